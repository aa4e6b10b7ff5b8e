/* SPDX-License-Identifier: MIT */
/* Where an output pixel looks in the input. Positions count from the first pixel's edge. */
#pragma once

#include "plan/plan.h"

SHARED_INLINE float axis_centre(const struct plan_axis *axis, int index)
{
	return fmaf((float)index, axis->step, axis->start);
}

SHARED_INLINE struct camring_taps axis_taps(enum interpolation interpolation,
					    const struct plan_axis *axis, int index)
{
	return taps_around(interpolation, axis_centre(axis, index), axis->span);
}

SHARED_INLINE int axis_clamp(const struct plan_axis *axis, int pixel)
{
	return camring_clamp_index(pixel, axis->first, axis->last);
}

/* Point @index of the grid over a pixel, from the pixel's centre. */
SHARED_INLINE struct point warp_offset(const struct plan_sampler *sampler, int index)
{
	float step = quick_reciprocal((float)sampler->subsamples);
	float row = floorf(((float)index + 0.5f) * step),
	      column = (float)index - row * (float)sampler->subsamples;
	struct point offset = { (column + 0.5f) * step - 0.5f, (row + 0.5f) * step - 0.5f };

	return offset;
}

/* From a place in the output. The result can be anything, even NaN. */
SHARED_INLINE struct point warp_place(const struct plan_sampler *sampler, enum lens_kind kind,
				      struct point at)
{
	at = geometry_through(&sampler->warp, kind, at);
	at.x += 0.5f;
	at.y += 0.5f;
	return at;
}

/* Whatever is far outside lands just outside. */
SHARED_INLINE struct point warp_confine(const struct plan_sampler *sampler, struct point at)
{
	at.x = fminf(fmaxf(at.x, -1), (float)sampler->x.last + 2);
	at.y = fminf(fmaxf(at.y, -1), (float)sampler->y.last + 2);
	return at;
}

SHARED_INLINE struct point warp_point(const struct plan_sampler *sampler, int x, int y, int index)
{
	struct point at = warp_offset(sampler, index);

	at.x += (float)x;
	at.y += (float)y;
	return warp_confine(sampler, warp_place(sampler, lens_kind_of(&sampler->warp.undone), at));
}

/* The picture fades into the padding over one pixel, as if the padding were more pixels. */
SHARED_INLINE float axis_coverage(enum interpolation interpolation, const struct plan_axis *axis,
				  float at)
{
	float end = (float)(axis->last + 1), inside = MIN(at, end - at) + 0.5f;

	if (interpolation == INTERPOLATION_NEAREST)
		return at >= 0 && at < end ? 1 : 0;
	return CLAMP(inside, 0.0f, 1.0f);
}

SHARED_INLINE float warp_coverage(enum interpolation interpolation,
				  const struct plan_sampler *sampler, struct point at)
{
	return axis_coverage(interpolation, &sampler->x, at.x) *
	       axis_coverage(interpolation, &sampler->y, at.y);
}
