// SPDX-License-Identifier: MIT
#include "ring/address.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "camring.h"

bool ring_name_is_valid(const char *name)
{
	size_t length = strnlen(name, CAMRING_MAX_NAME + 1);

	if (length == 0 || length > CAMRING_MAX_NAME || name[0] == '.' || name[0] == '-')
		return false;
	for (const unsigned char *at = (const unsigned char *)name; *at; at++)
		if (*at < ' ' || *at == 0x7f || *at == '/')
			return false;
	return true;
}

static void add(struct ring_directories *directories, const char *path, const char *suffix)
{
	snprintf(directories->at[directories->count++], PATH_MAX, "%s%s", path, suffix);
}

void ring_find_directories(struct ring_directories *directories)
{
	const char *chosen = secure_getenv("CAMRING_DIR");
	const char *runtime = secure_getenv("XDG_RUNTIME_DIR");

	directories->count = 0;
	if (chosen && *chosen) {
		add(directories, chosen, "");
		return;
	}
	if (runtime && *runtime)
		add(directories, runtime, "/camring");
	add(directories, RING_SERVICE_DIRECTORY, "");
}

int ring_address_init(struct sockaddr_un *address, const char *directory, const char *name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };

	int length = snprintf(address->sun_path, sizeof(address->sun_path), "%s%s%s",
			      directory ? directory : "", directory ? "/" : "", name);

	return length < 0 || (size_t)length > RING_MAX_PATH ? -ENAMETOOLONG : 0;
}
