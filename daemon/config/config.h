/* SPDX-License-Identifier: MIT */
/* What a configuration file asks for. Failures are explained as "FILE:LINE: [SECTION]: ...". */
#pragma once

#include "daemon/capture/settings.h"
#include "daemon/config/keys.h"

#define CONFIG_MAX_CAMERAS 64
#define CONFIG_MAX_STREAMS 256
#define CONFIG_MAX_CAMERA_STREAMS 32

/* Where a section and its keys stand in the file. */
struct section {
	const char *kind, *file;
	char name[CONFIG_MAX_NAME + 1];
	unsigned line; /* 0 if no file has it */
	unsigned key_count;
	struct key_line {
		const char *key;
		unsigned line;
	} *keys;
};

struct camera_config {
	struct section section;
	struct camera_settings settings;
	bool on_demand; /* held only while someone reads it */
};

struct stream_config {
	struct section section;
	struct stream_settings settings;
	const struct camera_config *camera;
};

struct config {
	char *path;
	bool automatic; /* it names no camera, so every camera is offered */
	struct section section;
	struct daemon_settings settings;
	unsigned camera_count, stream_count;
	struct camera_config *cameras[CONFIG_MAX_CAMERAS];
	struct stream_config *streams[CONFIG_MAX_STREAMS];
};

/* Reads @text, which @path only names, and opens nothing. -EINVAL, -ENOMEM. */
int config_parse(const char *path, const char *text, size_t size, struct config **config,
		 struct camring_error *error);

/*
 * Reads the file, or with @optional takes a missing one as empty, then the files that it names, and
 * checks all that can be known without a camera. It makes the file's folder the working directory,
 * so that relative paths in any key start there. Whatever is wrong with the file is -EINVAL.
 */
int config_load(const char *path, bool optional, struct config **config,
		struct camring_error *error);

void config_free(struct config *config);
CAMRING_DEFINE_AUTO(config)

/* They return NULL if memory runs out. The caller keeps to the limits. */
struct camera_config *config_add_camera(struct config *config, const char *name);
struct stream_config *config_add_stream(struct config *config, const char *name);

/* By name, in any case. NULL if there is none. */
struct camera_config *config_find_camera(const struct config *config, const char *name);
struct stream_config *config_find_stream(const struct config *config, const char *name);

/* The line that sets @key, or 0. @use counts the lines of a repeating key from 0. */
unsigned section_key_line(const struct section *section, const char *key, unsigned use);

/* Starts @error with the place of the key that it blames, or else of the section. Returns @err. */
int section_locate(const struct section *section, int err, struct camring_error *error);

/* The same for a planner's error, which may blame the stream's camera. */
int stream_config_locate(const struct stream_config *stream, int err, struct camring_error *error);

/* Starts @error with a place. @section may be NULL, and @line 0. Returns @err. */
int config_error_at(const char *file, unsigned line, const struct section *section, int err,
		    struct camring_error *error);
