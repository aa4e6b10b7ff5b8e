/* SPDX-License-Identifier: MIT */
/* The driver's queue, on the best kind of memory that it and the engine agree on. */
#pragma once

#include "daemon/capture/source.h"
#include "daemon/capture/v4l2/layout.h"

struct buffer {
	void *data[CAMRING_MAX_PLANES];
	size_t length[CAMRING_MAX_PLANES];
	bool registered[CAMRING_MAX_PLANES];
	int64_t queued_ns;
};

struct buffer_queue {
	const struct device *device;
	const struct layout *layout;
	struct camring_engine *engine; /* NULL if only the CPU reads the buffers */
	uint32_t memory;	       /* enum v4l2_memory; 0 while there are none */
	uint32_t count;
	struct buffer at[VIDEO_MAX_FRAME];
};

struct filled_buffer {
	uint32_t index, flags, sequence;
	int64_t stamp_ns, queued_ns;
	uint8_t *data[CAMRING_MAX_PLANES];
	size_t bytes[CAMRING_MAX_PLANES]; /* that are really there */
};

/* Set the first three fields first. Starts the stream, and writes @info's path and copies. */
int buffers_start(struct buffer_queue *queue, uint32_t count, struct source_info *info,
		  struct camring_error *error);
void buffers_stop(struct buffer_queue *queue);

/* -EAGAIN, or a source's errors. */
int buffers_take(struct buffer_queue *queue, struct filled_buffer *filled,
		 struct camring_error *error);
int buffers_give(struct buffer_queue *queue, uint32_t index, struct camring_error *error);
