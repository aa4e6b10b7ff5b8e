// SPDX-License-Identifier: MIT
/* Sampling: from places in the output to their weighted input pixels. */
#pragma once

#include "cuda/device/batch.cuh"
#include "cuda/device/pixels.cuh"
#include "maths/sampling.h"

template <class INPUT>
DEVICE void sample_nearest(const plan_sampler &sampler, const INPUT &input, point at,
			   float pixel[4])
{
	const float one = 1;

	input.template add<1>(axis_clamp(&sampler.x, __float2int_rd(at.x)),
			      axis_clamp(&sampler.y, __float2int_rd(at.y)), &one, &one, pixel);
}

/* The first of the two pixels nearest to @at, and the @share of the second. The axis has two. */
DEVICE int pair_around(const plan_axis &axis, float at, float *share)
{
	int first = (int)fmaxf(fminf(at - 0.5f, (float)(axis.last - 1)), (float)axis.first);

	*share = __saturatef(at - 0.5f - (float)first);
	return first;
}

/* Adds @share of the pixel. */
template <class INPUT>
DEVICE void sample_linear(const plan_sampler &sampler, const INPUT &input, point at, float share,
			  float pixel[4])
{
	float across[2], down[2];
	int x = pair_around(sampler.x, at.x, &across[1]),
	    y = pair_around(sampler.y, at.y, &down[1]);

	across[0] = 1 - across[1];
	down[1] *= share;
	down[0] = share - down[1];
	input.template add<2>(x, y, across, down, pixel);
}

/* The first of the two pixels that stand for @tap and the next. */
DEVICE int pair_for(const plan_axis &axis, int tap)
{
	return max(min(tap, axis.last - 1), axis.first);
}

/* The weights of tap @index and the next, moved onto the two pixels from the one returned. */
DEVICE int tap_pair(interpolation method, const plan_axis &axis, camring_taps taps, int index,
		    float weight[2])
{
	int tap = taps.first + index, pixel = pair_for(axis, tap);
	float first = tap_weight(method, taps, tap),
	      both = first + tap_weight(method, taps, tap + 1);

	weight[0] = (tap < pixel) | (axis.first == axis.last) ? both : tap > pixel ? 0 : first;
	weight[1] = both - weight[0];
	return pixel;
}

/* Any window, two taps each way at a time. Adds @share of its mean. */
template <class INPUT, int SIZE>
DEVICE void sample_window(const plan_sampler &sampler, const INPUT &input, interpolation method,
			  float share, batch<SIZE> &some)
{
	camring_taps columns[SIZE], rows[SIZE];
	/* Rows are summed apart, or a vast area would lose its last pixels to rounding. */
	const bool apart = SIZE == 1 || method != INTERPOLATION_CUBIC;
	int most_rows = 0;

	UNROLLED
	for (int i = 0; i < SIZE; i++) {
		columns[i] = taps_around(method, some.at[i].x, sampler.x.span);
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
		for (int column = 0; column < columns[0].count; column += 2) {
			UNROLLED
			for (int i = 0; i < SIZE; i++) {
				int x = tap_pair(method, sampler.x, columns[i], column, across);

				input.template add<2>(x, y[i], across, down[i],
						      apart ? line[i] : some.pixel[i]);
			}
		}
		UNROLLED
		for (int i = 0; apart && i < 4 * SIZE; i++)
			some.pixel[i / 4][i % 4] +=
				line[i / 4][i % 4] *
				real_divide(share, taps_total(method, columns[0]) *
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
	} else if (!STYLE::general && (method == INTERPOLATION_LINEAR ||
				       (STYLE::warps(sampler) && method == INTERPOLATION_AREA))) {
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

	const point middle = { 0.5f * (sampler.x.last + 1), 0.5f * (sampler.y.last + 1) };
	bool inner = true;

	UNROLLED
	for (int i = 0; i < SIZE; i++)
		inner &= (fabsf(some.at[i].x - middle.x) <= middle.x - 1) &
			 (fabsf(some.at[i].y - middle.y) <= middle.y - 1);
	if (inner)
		return;
	UNROLLED
	for (int i = 0; i < SIZE; i++) {
		some.at[i] = warp_confine(&sampler, some.at[i]);
		some.coverage[i] -= share * (1 - warp_coverage(method, &sampler, some.at[i]));
	}
}

/* From @some.x and @some.y to its pixels and their coverage. */
template <class STYLE, int SIZE>
DEVICE void gather_batch(const launch &job, batch<SIZE> &some)
{
	const plan_sampler &sampler = job.plan.sampler;
	int points = STYLE::points(sampler), index = 0;
	float share = points > 1 ? 1.0f / points : 1;

	clear_batch(some);
#pragma unroll 1
	do {
		if (STYLE::warps(sampler))
			locate_in_warp<STYLE>(sampler, index, share, some);
		else
			locate_on_axes(sampler, STYLE::transposes(sampler), some);
		switch (job.reader) {
#define READ(reader, hot, ...)                                                         \
	case reader:                                                                   \
		if (hot)                                                               \
			sample_batch<STYLE>(sampler, __VA_ARGS__{ job }, share, some); \
		else                                                                   \
			__builtin_assume(false);                                       \
		break;
#define X(order, type)                                                               \
	READ(READER(PIXELS, STORAGE_NAMED(order, type)),                             \
	     STYLE::general || composes_hot_from(false, STORAGE_NAMED(order, type)), \
	     stored_pixels<ARRANGE_##order, SAMPLE_##type, !STYLE::general>)
			INPUT_STORAGES(X)
#undef X
#define X(order, type)                                                              \
	READ(READER(MOSAIC, STORAGE_NAMED(order, type)),                            \
	     STYLE::general || composes_hot_from(true, STORAGE_NAMED(order, type)), \
	     bilinear_pixels<SAMPLE_##type>)
			MOSAIC_STORAGES(X)
#undef X
#define X(order)                                           \
	READ(READER(LUMA, STORAGE_NAMED(order, U8)), true, \
	     stored_pixels<ARRANGE_##order, SAMPLE_U8, !STYLE::general, true>)
			X(YUYV)
			X(UYVY)
#undef X
#define X(order, type)                                                   \
	READ(READER(WORDS, STORAGE_NAMED(order, type)), !STYLE::general, \
	     pixels_in_words<ARRANGE_##order>)
			HOT_COMPOSE_WORDS(X)
#undef X
#undef READ
		default:
			__builtin_assume(false);
		}
	} while (++index < points);
}
