/* SPDX-License-Identifier: MIT */
/* A V4L2 camera as a source. negotiate.c agrees on a mode, and camera.c runs the stream. */
#pragma once

#include "daemon/capture/backend.h"
#include "daemon/capture/v4l2/exposure.h"
#include "daemon/capture/v4l2/modes.h"
#include "daemon/capture/v4l2/signal.h"
#include "daemon/capture/v4l2/snapshot.h"
#include "daemon/capture/v4l2/stamps.h"

struct camera {
	struct source source;
	const struct camera_settings *settings;
	struct device device;
	struct video_signal signal;
	struct mode mode;
	struct layout layout;
	struct snapshot found; /* its controls, if we set any */

	struct buffer_queue queue;
	struct stamps stamps;
	struct exposure_loop exposure;
	uint32_t held_index;
	struct source_frame held;
};

/* Sets the open device's mode, rate and controls, and describes the result in the source's info. */
int camera_negotiate(struct camera *camera, struct camring_error *error);

/* What a whole frame puts in one of its buffers. The last row may lack its padding. */
size_t camera_bytes_needed(const struct camera *camera, uint32_t buffer);
