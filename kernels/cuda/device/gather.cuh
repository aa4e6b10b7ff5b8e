// SPDX-License-Identifier: MIT
/* Sampling: from places in the output to their weighted input pixels. */
#pragma once

#include "cuda/device/pixels.cuh"
#include "maths/sampling.h"

/*
 * Pixels that a thread takes together, so that their loads overlap and switches cost less. Without
 * a warp they lie in one column of the input, and share the work for it.
 */
template <int SIZE>
struct batch {
	int x[SIZE], y[SIZE]; /* in the output */
	point at[SIZE];	      /* in the input */
	float coverage[SIZE];
	float pixel[SIZE][4];
};

template <class INPUT>
DEVICE void sample_nearest(const plan_sampler &sampler, const INPUT &input, point at,
			   float pixel[4])
{
	const float one = 1;

	input.template add<1>(axis_clamp(&sampler.x, __float2int_rd(at.x)),
			      axis_clamp(&sampler.y, __float2int_rd(at.y)), &one, &one, pixel);
}

/* Adds @share of the pixel. */
template <class INPUT>
DEVICE void sample_linear(const plan_sampler &sampler, const INPUT &input, point at, float share,
			  float pixel[4])
{
	float across[2], down[2];
	int x = linear_tap(&sampler.x, at.x, &across[1]),
	    y = linear_tap(&sampler.y, at.y, &down[1]);

	across[0] = 1 - across[1];
	down[1] *= share;
	down[0] = share - down[1];
	input.template add<2>(x, y, across, down, pixel);
}

/* The weights of tap @index and the next, moved onto the two pixels from the one returned. */
DEVICE int tap_pair(interpolation method, const plan_axis &axis, camring_taps taps, int index,
		    float weight[2])
{
	int tap = taps.first + index, pixel = axis_clamp(&axis, tap);
	bool same = (tap < axis.first) | (tap >= axis.last);
	float first = tap_weight(method, taps, tap), second = tap_weight(method, taps, tap + 1);

	weight[0] = same ? first + second : first;
	weight[1] = same ? 0 : second;
	return pixel;
}

/* Any window, two taps each way at a time. Adds @share of its mean. */
template <class INPUT, int SIZE>
DEVICE void sample_window(const plan_sampler &sampler, const INPUT &input, interpolation method,
			  float share, batch<SIZE> &some)
{
	camring_taps columns = taps_around(method, some.at[0].x, sampler.x.span), rows[SIZE];
	/* Rows are summed apart, or a vast area would lose its last pixels to rounding. */
	const bool apart = SIZE == 1 || method != INTERPOLATION_CUBIC;
	int most_rows = 0;

	UNROLLED
	for (int i = 0; i < SIZE; i++) {
		rows[i] = taps_around(method, some.at[i].y, sampler.y.span);
		most_rows = max(most_rows, rows[i].count);
	}
#pragma unroll 1
	for (int row = 0; row < most_rows; row += 2) {
		float across[2], down[SIZE][2], line[SIZE][4] = {};
		int y[SIZE];

		UNROLLED
		for (int i = 0; i < SIZE; i++)
			y[i] = tap_pair(method, sampler.y, rows[i], row, down[i]);
#pragma unroll 1
		for (int column = 0; column < columns.count; column += 2) {
			int x = tap_pair(method, sampler.x, columns, column, across);

			UNROLLED
			for (int i = 0; i < SIZE; i++)
				input.template add<2>(x, y[i], across, down[i],
						      apart ? line[i] : some.pixel[i]);
		}
		UNROLLED
		for (int i = 0; apart && i < 4 * SIZE; i++)
			some.pixel[i / 4][i % 4] +=
				line[i / 4][i % 4] *
				real_divide(share, taps_total(method, columns) *
							   taps_total(method, rows[i / 4]));
	}
}

template <class STYLE, class INPUT, int SIZE>
DEVICE void sample_batch(const plan_sampler &sampler, const INPUT &input, float share,
			 batch<SIZE> &some)
{
	interpolation method = STYLE::method(sampler);

	if (method == INTERPOLATION_NEAREST) {
		UNROLLED
		for (int i = 0; i < SIZE; i++)
			sample_nearest(sampler, input, some.at[i], some.pixel[i]);
	} else if (!STYLE::general && (method == INTERPOLATION_LINEAR || STYLE::warps(sampler))) {
		UNROLLED
		for (int i = 0; i < SIZE; i++)
			sample_linear(sampler, input, some.at[i], share, some.pixel[i]);
	} else {
		sample_window(sampler, input, method, share, some);
	}
}

template <int SIZE>
DEVICE void locate_on_axes(const plan_sampler &sampler, bool transposed, batch<SIZE> &some)
{
	UNROLLED
	for (int i = 0; i < SIZE; i++)
		some.at[i] = { axis_centre(&sampler.x, transposed ? some.y[0] - sampler.picture.y
								  : some.x[0] - sampler.picture.x),
			       axis_centre(&sampler.y, transposed
							       ? some.x[i] - sampler.picture.x
							       : some.y[i] - sampler.picture.y) };
}

template <lens_kind KIND, int SIZE>
DEVICE void warp_batch(const plan_sampler &sampler, point offset, batch<SIZE> &some)
{
	UNROLLED
	for (int i = 0; i < SIZE; i++)
		some.at[i] =
			warp_place(&sampler, KIND, { some.x[i] + offset.x, some.y[i] + offset.y });
}

/* Subsample @index of each pixel, which counts for @share of it. */
template <class STYLE, int SIZE>
DEVICE void locate_in_warp(const plan_sampler &sampler, int index, float share, batch<SIZE> &some)
{
	interpolation method = STYLE::method(sampler);
	point offset =
		method == INTERPOLATION_AREA ? warp_offset(&sampler, index) : point{ -0.0f, -0.0f };

	if (lens_kind_of(&sampler.warp.undone) == LENS_KIND_NONE)
		warp_batch<LENS_KIND_NONE>(sampler, offset, some);
	else if (lens_kind_of(&sampler.warp.undone) == LENS_KIND_PINHOLE)
		warp_batch<LENS_KIND_PINHOLE>(sampler, offset, some);
	else
		warp_batch<LENS_KIND_FISHEYE>(sampler, offset, some);

	bool inner = true;

	UNROLLED
	for (int i = 0; i < SIZE; i++)
		inner &= (some.at[i].x >= 1) & (some.at[i].x <= sampler.x.last) &
			 (some.at[i].y >= 1) & (some.at[i].y <= sampler.y.last);
	if (inner)
		return;
	UNROLLED
	for (int i = 0; i < SIZE; i++)
		some.coverage[i] -= share * (1 - warp_coverage(method, &sampler, some.at[i]));
}

template <int SIZE>
DEVICE void clear_batch(batch<SIZE> &some)
{
	UNROLLED
	for (int i = 0; i < SIZE; i++) {
		some.coverage[i] = 1;
		/* Adding to minus zero is no work at all. */
		some.pixel[i][0] = some.pixel[i][1] = some.pixel[i][2] = some.pixel[i][3] = -0.0f;
	}
}

/* From @some.x and @some.y to its pixels and their coverage. */
template <class STYLE, int SIZE>
DEVICE void gather_batch(const launch &job, batch<SIZE> &some)
{
	const plan &plan = job.plan;
	const plan_sampler &sampler = plan.sampler;
	int points = STYLE::points(sampler), index = 0;
	float share = points > 1 ? 1.0f / points : 1;

	clear_batch(some);
#pragma unroll 1
	do {
		if (STYLE::warps(sampler))
			locate_in_warp<STYLE>(sampler, index, share, some);
		else
			locate_on_axes(sampler, STYLE::transposes(sampler), some);
		switch (plan.source == SOURCE_PIXELS ? side_class(&plan.in)
						     : ~side_class(&plan.in)) {
#define X(order, type)                                                                            \
	case STORAGE_NAMED(order, type):                                                          \
		if (STYLE::general || composes_hot_from(false, STORAGE_NAMED(order, type)))       \
			sample_batch<STYLE>(sampler,                                              \
					    stored_pixels<ARRANGE_##order, SAMPLE_##type>{ job }, \
					    share, some);                                         \
		else                                                                              \
			__builtin_assume(false);                                                  \
		break;
			INPUT_STORAGES(X)
#undef X
#define X(order, type)                                                                             \
	case ~STORAGE_NAMED(order, type):                                                          \
		if (STYLE::general || composes_hot_from(true, STORAGE_NAMED(order, type)))         \
			sample_batch<STYLE>(sampler, bilinear_pixels<SAMPLE_##type>{ job }, share, \
					    some);                                                 \
		else                                                                               \
			__builtin_assume(false);                                                   \
		break;
			MOSAIC_STORAGES(X)
#undef X
		default:
			__builtin_assume(false);
		}
	} while (++index < points);
}
