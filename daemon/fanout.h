/* SPDX-License-Identifier: MIT */
/*
 * The frame path: from a camera's frame to the rings of its streams. The camera thread takes no
 * lock here. The main loop swaps outlets in and out, and waits for the frame in progress.
 */
#pragma once

#include <stdatomic.h>

#include "daemon/capture/source.h"
#include "daemon/config/config.h"
#include "daemon/pacer.h"
#include "daemon/ring/writer.h"

/* The camera thread's own. It outlasts a stream's outlets, so that a reload upsets no count. */
struct rhythm {
	struct pacer pacer;
	unsigned first_readers; /* the writer's count, when the pacer last started */
};

/* One stream, as the camera thread sees it. */
struct outlet {
	struct ring_writer *writer;
	struct camring_pipeline *pipeline; /* NULL passes the compressed bytes on */
	struct camring_picture picture;
	struct camring_geometry geometry;
	struct pacer planned_pacer;
	struct rhythm *rhythm;
	int64_t converted_ns; /* the capture time of the last frame that it converted */
};

struct fanout {
	struct camring_engine *engine;
	_Atomic(struct outlet *) outlets[CONFIG_MAX_CAMERA_STREAMS];
	atomic_uint passes; /* odd while the camera thread uses outlets */

	/* The camera thread's own: the outlets of this pass. */
	struct outlet *open[CONFIG_MAX_CAMERA_STREAMS];
	unsigned open_count;
};

/* Main loop. Either may be NULL. On return, the camera thread no longer uses @old. */
void fanout_replace(struct fanout *fanout, const struct outlet *old, struct outlet *new);

/* Camera thread, before the first frame after a start or a rest. */
void fanout_restart(struct fanout *fanout);

/* Camera thread: the other calls go between these two. */
void fanout_begin(struct fanout *fanout);
void fanout_end(struct fanout *fanout);

/* Whether a compressed frame is worth decoding. */
bool fanout_needs_pixels(const struct fanout *fanout);

void fanout_count_drops(const struct fanout *fanout, enum ring_drop cause, uint64_t frames);

/* Converts and publishes for the streams that have readers. A failure is the engine's. */
int fanout_publish(const struct fanout *fanout, const struct source_frame *frame,
		   struct camring_error *error);
