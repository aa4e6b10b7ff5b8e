/* SPDX-License-Identifier: MIT */
/* What the kinds of source have in common. Each puts a struct source first in its own struct. */
#pragma once

#include "daemon/capture/pace.h"

#define DEFAULT_BUFFERS 4

struct source_ops {
	int (*start)(struct source *source, struct camring_error *error);
	int (*dequeue)(struct source *source, struct source_frame *frame,
		       struct camring_error *error);
	int (*requeue)(struct source *source, struct camring_error *error); /* may be NULL */
	void (*free)(struct source *source);
	void (*take_back)(struct source *source); /* may be NULL */
};

struct source {
	const struct source_ops *ops;
	struct source_info info;
	struct camring_picture picture; /* of info.input */
	struct camring_engine *engine;
	int fd;
	struct pace pace; /* a file's or a pattern's */
	void *pixels;	  /* mapped memory for frames that we make ourselves */
};

/* Allocates a zeroed struct of @size bytes that starts with a struct source. */
void *source_new(size_t size, const struct source_ops *ops);

/* Lays out info.input as the picture, and fills in what that leaves to defaults. */
int source_describe(struct source *source, struct camring_error *error);

/* The same for compressed frames of info.input.size, which will be decoded to @decoded. */
int source_describe_mjpeg(struct source *source, enum camring_format decoded,
			  struct camring_error *error);

/* From the @format that a camera's driver names to what its samples really are. */
int source_describe_samples(const struct camera_settings *settings, const struct format **format,
			    struct camring_error *error);

/* Allocates source->pixels, and reports the path as "@how into mapped memory". */
int source_allocate(struct source *source, size_t size, const char *how,
		    struct camring_error *error);

PRINTF_LIKE(2, 3) void source_warn(struct source *source, const char *format, ...);

int camera_source_open(const struct camera_settings *settings, struct source **out,
		       struct camring_error *error);
int file_source_open(const struct camera_settings *settings, const char *path, struct source **out,
		     struct camring_error *error);
int pattern_source_open(const struct camera_settings *settings, const char *name,
			struct source **out, struct camring_error *error);
