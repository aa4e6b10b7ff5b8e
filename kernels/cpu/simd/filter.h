/* SPDX-License-Identifier: MIT */
/* A separable filter's two passes over one channel. */
#pragma once

#include "cpu/simd/real.h"
#include "maths/effects.h"

/*
 * One step of @smoothed and, for a gradient, of @sloped. The taps come in pairs around the middle,
 * equal in the smoothing and opposite in the slope.
 */
INLINE void convolve(const struct plan_filter *filter, bool gradient, int radius,
		     const float *const *to_smooth, const float *const *to_slope, size_t x,
		     real smoothed[STEP_VECTORS], real sloped[STEP_VECTORS])
{
	UNROLLED
	for (size_t i = 0; i < STEP_VECTORS; i++) {
		smoothed[i] =
			LOAD(real, to_smooth[radius] + x + i * REAL_LANES) * filter->smooth[radius];
		sloped[i] = real_splat(0);
	}
	for (int near = 0, far = 2 * radius; near < radius; near++, far--) {
		UNROLLED
		for (size_t i = 0; i < STEP_VECTORS; i++) {
			size_t at = x + i * REAL_LANES;

			smoothed[i] += (LOAD(real, to_smooth[near] + at) +
					LOAD(real, to_smooth[far] + at)) *
				       filter->smooth[far];
			if (gradient)
				sloped[i] += (LOAD(real, to_slope[far] + at) -
					      LOAD(real, to_slope[near] + at)) *
					     filter->slope[far];
		}
	}
}

INLINE void filter_passes(const struct plan_filter *restrict filter, bool gradient, int radius,
			  const float *const *restrict rows, float *const between[2], float *out,
			  int count)
{
	const float *columns[2][2 * MAX_FILTER_RADIUS + 1];
	real sum[2][STEP_VECTORS];
	float *const down[2] = { between[0], between[1] };

	for (int x = 0; x < count; x += STEP) {
		convolve(filter, gradient, radius, rows, rows, x, sum[0], sum[1]);
		UNROLLED
		for (size_t i = 0; i < STEP_VECTORS; i++) {
			STORE(down[0] + x + i * REAL_LANES, (real)sum[0][i]);
			if (gradient)
				STORE(down[1] + x + i * REAL_LANES, (real)sum[1][i]);
		}
	}
	for (int kind = 0; kind <= gradient; kind++) {
		for (int i = 1; i <= radius; i++) {
			down[kind][-i] = down[kind][mirror(-i, count)];
			down[kind][count - 1 + i] = down[kind][mirror(count - 1 + i, count)];
		}
		for (int i = 0; i <= 2 * radius; i++)
			columns[kind][i] = down[kind] + i - radius;
	}
	/* A gradient smooths what was sloped, and slopes what was smoothed. */
	for (int x = 0; x < count; x += STEP) {
		convolve(filter, gradient, radius, columns[gradient], columns[0], x, sum[0],
			 sum[1]);
		UNROLLED
		for (size_t i = 0; i < STEP_VECTORS; i++)
			STORE(out + x + i * REAL_LANES,
			      filter_result(filter, sum[0][i], sum[1][i]));
	}
}

static void filter_row(const struct plan_filter *filter, const float *const *rows,
		       float *const between[2], float *out, int count)
{
	if (filter->gradient)
		filter_passes(filter, true, filter->radius, rows, between, out, count);
	else
		filter_passes(filter, false, filter->radius, rows, between, out, count);
}
