// SPDX-License-Identifier: MIT
#include "camring.h"
#include "common/format.h"

const char *camring_format_name(uint32_t format)
{
	const struct format *known = format_get(format);

	return known ? known->name : NULL;
}

uint32_t camring_format_from_name(const char *name)
{
	const struct format *known = name ? format_from_name(name) : NULL;

	return known ? format_id(known) : 0;
}

const char *camring_state_name(enum camring_state state)
{
	static const char *const names[] = {
		[CAMRING_DISCONNECTED] = "disconnected",
		[CAMRING_OFFLINE] = "offline",
		[CAMRING_STALLED] = "stalled",
		[CAMRING_STREAMING] = "streaming",
	};

	return (size_t)state < ARRAY_SIZE(names) ? names[state] : NULL;
}
