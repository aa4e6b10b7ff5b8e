/* SPDX-License-Identifier: MIT */
/* The input of a frame grabber, whose size and rate are set by what is plugged into it. */
#pragma once

#include "daemon/capture/settings.h"
#include "daemon/capture/v4l2/device.h"

struct video_signal {
	bool external;	   /* false for a camera with a sensor of its own */
	struct size size;  /* 0 unless the signal is digital */
	bool bottom_first; /* the field that the sender transmits first, if it interlaces */
	double fps;	   /* 0 if unknown */
};

/* Whether the connector in use takes a video signal. It changes nothing. */
bool signal_is_external(const struct device *device);

/* Selects the configured connector, and sets the driver to the signal on it. -ENOLINK. */
int signal_lock(const struct device *device, const struct camera_settings *settings,
		struct video_signal *signal, struct camring_error *error);

/* After the driver has announced a change: -ENOLINK if the signal is gone, else -ESTALE. */
int signal_explain_change(const struct device *device, struct camring_error *error);
