/* SPDX-License-Identifier: MIT */
/* Which input pixels make one output pixel, along one axis, and how much each counts. */
#pragma once

#include "camring-sample.h"
#include "common/macros.h"

enum interpolation {
	INTERPOLATION_UNSET,
	INTERPOLATION_NEAREST,
	INTERPOLATION_LINEAR,
	INTERPOLATION_CUBIC,
	INTERPOLATION_AREA
};

/* @span is 1, but for an area. */
SHARED_INLINE struct camring_taps taps_around(enum interpolation interpolation, float centre,
					      float span)
{
	struct camring_taps taps = camring_taps_around(centre, span);

	if (interpolation == INTERPOLATION_NEAREST) {
		taps.first = (int)floorf(centre);
		taps.count = 1;
	} else if (interpolation == INTERPOLATION_CUBIC) {
		taps.first -= 1;
		taps.count = 4;
	}
	return taps;
}

/* Keys's kernel within 1 and beyond, with OpenCV's sharpness of -0.75. Vectors use these too. */
#define CUBIC_NEAR(d) ((1.25f * (d) - 2.25f) * (d) * (d) + 1.0f)
#define CUBIC_FAR(d) (-0.75f * ((d) - 1.0f) * ((d) - 2.0f) * ((d) - 2.0f))

SHARED_INLINE float cubic_weight(float distance)
{
	float d = fabsf(distance), inner = CUBIC_NEAR(d), outer = CUBIC_FAR(d);

	return d < 1 ? inner : outer;
}

/* The weights add up to taps_total(). */
SHARED_INLINE float tap_weight(enum interpolation interpolation, struct camring_taps taps,
			       int pixel)
{
	if (interpolation == INTERPOLATION_NEAREST)
		return 1;
	return interpolation == INTERPOLATION_CUBIC ? cubic_weight((float)pixel - taps.low)
						    : camring_taps_overlap(taps, pixel);
}

SHARED_INLINE float taps_total(enum interpolation interpolation, struct camring_taps taps)
{
	return interpolation == INTERPOLATION_NEAREST || interpolation == INTERPOLATION_CUBIC
		       ? 1
		       : taps.high - taps.low;
}
