/* SPDX-License-Identifier: MIT */
/* The ways of NVIDIA's driver for CSI sensors. A control that the user sets is left alone. */
#pragma once

#include "daemon/capture/v4l2/layout.h"
#include "daemon/capture/v4l2/modes.h"

bool jetson_drives(const struct device *device);

/* Takes the sensor back from NVIDIA's ISP stack and selects @mode, before the format is set. */
void jetson_prepare(const struct device *device, const struct camera_settings *settings,
		    const struct mode *mode);

/* Sets @layout again with a stride that the hardware can write, if it has none. */
int jetson_align_stride(const struct device *device, const struct camera_settings *settings,
			struct layout *layout, struct camring_error *error);

/* Returns the rate that the sensor now has, or 0 if it has no control for it. */
double jetson_set_fps(const struct device *device, const struct camera_settings *settings,
		      const struct mode *mode, double fps);

/* How far up its word a sample of @bits sits. False if that is a guess, for an unknown chip. */
bool jetson_shift(unsigned bits, unsigned *shift);

/* How far the driver's stamps are ahead of CLOCK_MONOTONIC_RAW. False if the kernel does not say.
 */
bool jetson_clock_offset(int64_t *offset_ns);
