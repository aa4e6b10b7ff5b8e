/* SPDX-License-Identifier: MIT */
/* The keys that only the daemon has. All zero means "nothing set". */
#pragma once

#include <sys/types.h>

#include "engine.h"

#define CONFIG_MAX_NAME 40 /* bytes in a camera's or stream's name */

struct daemon_settings {
	enum camring_backend backend;
	uint32_t threads;
};

struct group_setting {
	bool given;
	gid_t id;
};

enum stream_memory { STREAM_MEMORY_HOST, STREAM_MEMORY_GPU };

struct stream_settings {
	struct output_settings output; /* first, so that output_keys apply to this struct too */
	char camera[CONFIG_MAX_NAME + 1];
	double fps;
	uint32_t slots;
	enum stream_memory memory;
	uint64_t max_memory_bytes;
	struct group_setting group;
	mode_t mode;
};

extern const struct setting daemon_keys[];
extern const struct setting stream_keys[]; /* without output_keys */
