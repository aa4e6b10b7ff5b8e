/* SPDX-License-Identifier: MIT */
/* Automatic exposure for raw sensors, which have none of their own. */
#pragma once

#include "daemon/capture/source.h"
#include "daemon/capture/v4l2/controls.h"

struct exposure_lever {
	struct control control; /* id 0: missing, or the user's to set */
	int64_t value;
};

struct exposure_loop {
	bool running;
	struct exposure_lever time, gain;
	bool settled;
	double damping;
	double last_stops;
	int64_t changed_ns;
	unsigned frames_since; /* captured after that change */
};

/* Decides whether the loop runs. -EINVAL: it was asked for, and this camera cannot have it. */
int exposure_plan(struct exposure_loop *loop, const struct device *device,
		  const struct camera_settings *settings, const struct source_info *info,
		  struct camring_error *error);

/* Takes hold of the controls, once the stream has started. */
void exposure_start(struct exposure_loop *loop, const struct device *device,
		    const struct camera_settings *settings, double fps);

/* Counts a frame, and says whether it shows the last change and should be measured. */
bool exposure_wants(struct exposure_loop *loop, int64_t capture_ns);

void exposure_step(struct exposure_loop *loop, const struct device *device,
		   struct exposure_reading reading);
