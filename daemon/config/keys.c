// SPDX-License-Identifier: MIT
#include "daemon/config/keys.h"

#include <grp.h>
#include <string.h>
#include <strings.h>

#include "daemon/capture/settings.h"
#include "ring/limits.h"

SETTING_CHOICES(memory_names, "host", "gpu")

static bool parse_bytes(const struct setting *setting, const char *text, void *field)
{
	static const char prefixes[] = "kmgt";
	size_t length = strspn(text, "0123456789.");
	const char *unit = text + length + strspn(text + length, " \t");
	const char *prefix = *unit ? strchr(prefixes, *unit | 0x20) : NULL;
	char digits[32];
	struct numbers number;

	if (prefix)
		unit++;
	if (*unit && strcasecmp(unit, "b") != 0 && !(prefix && strcasecmp(unit, "ib") == 0))
		return false;
	if (snprintf(digits, sizeof(digits), "%.*s", (int)length, text) >= (int)sizeof(digits) ||
	    !numbers_read(digits, &number))
		return false;

	double bytes =
		number.at[0] * (double)(UINT64_C(1) << (prefix ? prefix - prefixes + 1 : 0) * 10);

	if (bytes < setting->min || bytes > setting->max)
		return false;
	*(uint64_t *)field = (uint64_t)bytes;
	return true;
}

static bool parse_group(const struct setting *setting, const char *text, void *field)
{
	const struct group *entry = getgrnam(text);
	struct group_setting *group = field;
	uint32_t id = entry ? entry->gr_gid : 0;

	if (!entry && !parse_count(setting, text, &id))
		return false;
	group->given = true;
	group->id = id;
	return true;
}

/* Connecting to a socket takes write permission, so 0640 would not do what it seems to say. */
static bool parse_mode([[maybe_unused]] const struct setting *setting, const char *text,
		       void *field)
{
	if (strncasecmp(text, "0o", 2) == 0)
		text += 2;
	text += strspn(text, "0");
	if (strlen(text) != 3 || strspn(text, "067") != 3)
		return false;
	*(mode_t *)field = strtoul(text, NULL, 8) & 0666;
	return true;
}

#define DAEMON(field) offsetof(struct daemon_settings, field)
#define STREAM(field) offsetof(struct stream_settings, field)

const struct setting daemon_keys[] = {
	{ "backend", parse_choice, DAEMON(backend), NULL, "auto",
	  "Where frames are converted; auto takes CUDA if it works, and cuda never falls back.",
	  backend_names },
	{ "threads", parse_count, DAEMON(threads), "a whole number from 1 to 64",
	  "chosen from the number of cores",
	  "The most CPU threads that one camera's heavy conversions use.", .min = 1, .max = 64 },
	{},
};

const struct setting stream_keys[] = {
	{ "camera", parse_text, STREAM(camera), "the NAME of a [camera NAME] section",
	  "the only camera", "Whose frames the stream is made of.", .max = CONFIG_MAX_NAME + 1 },
	{ "fps", parse_rate, STREAM(fps), "a number or ratio from 0.001 to 100000", "every frame",
	  "Publishes at most this many frames a second, evenly spaced.", .min = MIN_FPS,
	  .max = MAX_FPS },
	{ "slots", parse_count, STREAM(slots), "a whole number from 1 to 256", "4",
	  "Frames of history: how far a reader of every frame may fall behind.", .min = 1,
	  .max = RING_MAX_HISTORY },
	{ "memory", parse_choice, STREAM(memory), NULL, "host",
	  "Where the slots are. gpu takes all of max_memory at once, and cannot stop a reader from "
	  "writing.",
	  memory_names },
	{ "max_memory", parse_bytes, STREAM(max_memory_bytes),
	  "a size from 64K to 1T, such as 512M, in powers of 1024", "room for 32 readers",
	  "The most shared memory that the ring takes; readers past it are refused.",
	  .min = 1 << 16, .max = 0x1p40 },
	{ "group", parse_group, STREAM(group), "the name or number of a group on this machine",
	  "video for the service; none for a user's own daemon", "The group that may read.",
	  .max = UINT32_MAX - 1 },
	{ "mode", parse_mode, STREAM(mode),
	  "0600 (the daemon's user), 0660 (and the group), 0606 or 0666 (everyone)",
	  "0660 with a group, else 0600", "The permissions of the stream's socket." },
	{},
};
