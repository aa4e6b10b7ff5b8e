/* SPDX-License-Identifier: MIT */
/* The filters on one channel: a pass down the columns, then one along the row. */
#pragma once

#include "cpu/simd/real.h"
#include "maths/effects.h"

static void mirror_ends(float *row, int count, int radius)
{
	for (int i = 1; i <= radius; i++) {
		row[-i] = row[mirror(-i, count)];
		row[count - 1 + i] = row[mirror(count - 1 + i, count)];
	}
}

/* The taps come in pairs around the middle, equal in the smoothing and opposite in the slope. */
INLINE void convolve(const struct plan_filter *filter, int radius, const float *const *to_smooth,
		     const float *const *to_slope, size_t x, real *smoothed, real *sloped)
{
	*smoothed = LOAD(real, to_smooth[radius] + x) * filter->smooth[radius];
	*sloped = real_splat(-0.0f);
	for (int near = 0, far = 2 * radius; near < radius; near++, far--) {
		*smoothed += (LOAD(real, to_smooth[near] + x) + LOAD(real, to_smooth[far] + x)) *
			     filter->smooth[far];
		*sloped += (LOAD(real, to_slope[far] + x) - LOAD(real, to_slope[near] + x)) *
			   filter->slope[far];
	}
}

INLINE void sobel_passes(struct plan_filter filter, int radius, const float *const *restrict rows,
			 float *smoothed, float *sloped, float *out, int count)
{
	const float *columns[2][2 * MAX_FILTER_RADIUS + 1];
	real sum[2];

	filter.gradient = true;
	for (int x = 0; x < count; x += REAL_LANES) {
		convolve(&filter, radius, rows, rows, x, &sum[0], &sum[1]);
		STORE(smoothed + x, (real)sum[0]);
		STORE(sloped + x, (real)sum[1]);
	}
	mirror_ends(smoothed, count, radius);
	mirror_ends(sloped, count, radius);
	for (int i = 0; i <= 2 * radius; i++) {
		columns[0][i] = smoothed + i - radius;
		columns[1][i] = sloped + i - radius;
	}
	/* What was sloped is now smoothed, and what was smoothed is sloped. */
	for (int x = 0; x < count; x += REAL_LANES) {
		convolve(&filter, radius, columns[1], columns[0], x, &sum[0], &sum[1]);
		STORE(out + x, filter_result(&filter, sum[0], sum[1]));
	}
}

static void sobel_row(const struct plan_filter *filter, const float *const *rows,
		      float *const between[2], float *out, int count)
{
	if (filter->radius == 1)
		sobel_passes(*filter, 1, rows, between[0], between[1], out, count);
	else
		sobel_passes(*filter, filter->radius, rows, between[0], between[1], out, count);
}

static void box_move(int radius, unsigned white, const float *entering, const float *leaving,
		     float *columns, int count)
{
	/* Adding it rounds values up to @white so that a column's sum is exact, and never drifts.
	 */
	const float power_of_two = (float)(0x80000000u >> __builtin_clz((2 * radius + 1) * white));

	for (int x = 0; x < count; x += REAL_LANES)
		STORE(columns + x,
		      LOAD(real, columns + x) + ((LOAD(real, entering + x) + power_of_two) -
						 (LOAD(real, leaving + x) + power_of_two)));
	mirror_ends(columns, count, radius);
}

/* Adds @terms steps, each @pitch on from the last. */
INLINE void add_steps(const float *from, int terms, ptrdiff_t pitch, real sum[STEP_VECTORS])
{
	for (int term = 0; term < terms; term++, from += pitch) {
		__asm__("" : "+r"(from)); /* or GCC keeps loads for later terms, which is slower */
		UNROLLED
		for (size_t i = 0; i < STEP_VECTORS; i++)
			sum[i] += LOAD(real, from + i * REAL_LANES);
	}
}

/* Each lane and the three after it. Moves within groups are quicker than unaligned loads. */
INLINE real sums_of_four(const float *from)
{
	const real first = LOAD(real, from), next = LOAD(real, from + 4);
	real term[4];

	UNROLLED
	for (int i = 0; i < 4; i++)
		term[i] = PICK(first, next,
			       REAL_INDEX + i + (REAL_INDEX % 4 + i) / 4 * (REAL_LANES - 4));
	return (term[0] + term[1]) + (term[2] + term[3]);
}

static void box_row(const struct plan_filter *filter, const float *columns, float *four_columns,
		    float *out, int count)
{
	const int side = 2 * filter->radius + 1;
	/* A wide box is made of sums of four columns, where that saves enough loads. */
	const int fours = side > 8 ? side / 4 : 0;
	const struct plan_filter mean = { .scale = filter->scale / (float)(side * side),
					  .thresholds = filter->thresholds,
					  .threshold = filter->threshold };
	const float *left = columns - filter->radius;

	for (int x = 0; fours && x < count + side; x += REAL_LANES)
		STORE(four_columns + x, sums_of_four(left + x));
	for (int x = 0; x < count; x += STEP) {
		real sum[STEP_VECTORS] = { -(real){}, -(real){}, -(real){}, -(real){} };

		add_steps(left + x + side - 1, 1, 0, sum);
		add_steps(four_columns + x, fours, 4, sum);
		add_steps(left + x + (ptrdiff_t)4 * fours, side - 1 - 4 * fours, 1, sum);
		UNROLLED
		for (size_t i = 0; i < STEP_VECTORS; i++)
			STORE(out + x + i * REAL_LANES, filter_result(&mean, sum[i], sum[i]));
	}
}
