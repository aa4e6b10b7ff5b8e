// SPDX-License-Identifier: MIT
/* Sampling single pixels from device memory, whose caches make that affordable. */
#pragma once

#include "cuda/device/mosaic.cuh"
#include "maths/sampling.h"

/*
 * Pixels that a thread samples together, so that their loads overlap and switches cost less. The
 * hot path takes its whole share of a tile; the general one loops, and has no registers to spare.
 */
template <bool HOT>
struct batch {
	static constexpr int size = HOT ? TILE_WIDTH * COMPOSE_HEIGHT / BLOCK_THREADS : 1;
	int x[size], y[size]; /* in the output, and inside the picture */
	point at[size];	      /* in the input */
	float coverage[size];
	float pixel[size][4];
};

/* The host sees to it that samples are aligned. */
DEVICE float fetch_value(const plan &plan, arrangement order, sample_type type, int channel,
			 const uint8_t *row, int x)
{
	unsigned index = channel_index(order, channel, x);
	uint32_t bits = type == SAMPLE_F32	  ? __ldg((const uint32_t *)row + index)
			: sample_bits(type) == 16 ? __ldg((const uint16_t *)row + index)
			: type == SAMPLE_U8	  ? __ldg(row + index)
						  : sample_load(type, row, index);

	return channel_value(plan, order, type, channel, bits);
}

/* Each kind of input adds @weight[i] of COUNT x COUNT neighbours from @x, @y to @sum. */
template <arrangement ORDER, sample_type TYPE>
struct stored_pixels {
	template <int COUNT>
	DEVICE void add(const launch &job, int x, int y, const float *across, const float *down,
			float sum[4])
	{
		const plan &plan = job.plan;

		UNROLLED
		for (int i = 0; i < COUNT * COUNT; i++) {
			int column = i % COUNT ? min(x + 1, plan.in.width - 1) : x,
			    row = i / COUNT ? min(y + 1, plan.in.height - 1) : y;

			UNROLLED
			for (int channel = 0; channel < arrangement_channels(ORDER); channel++) {
				int plane = channel_plane(ORDER, channel);

				sum[channel] += across[i % COUNT] * down[i / COUNT] *
						fetch_value(plan, ORDER, TYPE, channel,
							    row_of(job.input, plane,
								   side_row(&plan.in, plane, row)),
							    column);
			}
		}
	}
};

/* mirror() for an @index at most two outside. */
DEVICE int mirror_near(int index, int count)
{
	return abs(count - 1 - abs(count - 1 - abs(index)));
}

template <sample_type TYPE>
struct bilinear_pixels {
	template <int COUNT>
	DEVICE void add(const launch &job, int x, int y, const float *across, const float *down,
			float sum[4])
	{
		const plan &plan = job.plan;
		bool green = (x ^ y ^ plan.mosaic.green_first) & 1;
		framed_patch samples;
		float colour[2] = {}; /* of row @y, and of the next */

		UNROLLED
		for (int i = 0; i < (COUNT + 2) * (COUNT + 2); i++) {
			int column = i % (COUNT + 2), row = i / (COUNT + 2);
			const uint8_t *bytes =
				row_of(job.input, 0, mirror_near(y + row - 1, plan.in.height));

			samples[row][column] = __saturatef(linear_apply(
				plan.mosaic.level[(y & 1) ^ (~row & 1)][(x & 1) ^ (~column & 1)],
				fetch_value(plan, ARRANGE_MONO, TYPE, 0, bytes,
					    mirror_near(x + column - 1, plan.in.width))));
		}
		UNROLLED
		for (int i = 0; i < COUNT * COUNT; i++) {
			int column = i % COUNT, row = i / COUNT;
			site_colours site = bilinear_site(green != (column != row),
							  surround_at(samples, column, row));
			float weight = across[column] * down[row];

			colour[row] += weight * site.row_colour;
			colour[!row] += weight * site.other_colour;
			sum[1] += weight * site.green;
		}
		sum[0] += y & 1 ? colour[1] : colour[0];
		sum[2] += y & 1 ? colour[0] : colour[1];
	}
};

template <class INPUT>
DEVICE void sample_nearest(const launch &job, point at, float pixel[4])
{
	const plan_sampler &sampler = job.plan.sampler;
	const float one = 1;

	INPUT::template add<1>(job, axis_clamp(&sampler.x, __float2int_rd(at.x)),
			       axis_clamp(&sampler.y, __float2int_rd(at.y)), &one, &one, pixel);
}

template <class INPUT>
DEVICE void sample_linear(const launch &job, point at, float pixel[4])
{
	float across[2], down[2];
	int x = linear_tap(&job.plan.sampler.x, at.x, &across[1]),
	    y = linear_tap(&job.plan.sampler.y, at.y, &down[1]);

	across[0] = 1 - across[1];
	down[0] = 1 - down[1];
	INPUT::template add<2>(job, x, y, across, down, pixel);
}

/* The weights of tap @first and the next, moved onto the two pixels from the one returned. */
DEVICE int tap_pair(interpolation method, const plan_axis &axis, camring_taps taps, int first,
		    float weight[2])
{
	int pixel = axis_clamp(&axis, first);
	float second =
		first + 1 < taps.first + taps.count ? tap_weight(method, taps, first + 1) : 0;
	bool same = axis_clamp(&axis, first + 1) == pixel;

	weight[0] = tap_weight(method, taps, first) + (same ? second : 0);
	weight[1] = same ? 0 : second;
	return pixel;
}

/* Any window, two taps each way at a time. Adds @share of its mean. */
template <class INPUT>
DEVICE void sample_window(const launch &job, point at, float share, float pixel[4])
{
	const plan_sampler &sampler = job.plan.sampler;
	interpolation method = sampler.interpolation;
	camring_taps columns = taps_around(method, at.x, sampler.x.span),
		     rows = taps_around(method, at.y, sampler.y.span);

	share /= taps_total(method, columns) * taps_total(method, rows);
#pragma unroll 1
	for (int row = rows.first; row < rows.first + rows.count; row += 2) {
		float across[2], down[2], line[4] = {};
		int y = tap_pair(method, sampler.y, rows, row, down);

#pragma unroll 1
		for (int column = columns.first; column < columns.first + columns.count;
		     column += 2) {
			int x = tap_pair(method, sampler.x, columns, column, across);

			INPUT::template add<2>(job, x, y, across, down, line);
		}
		UNROLLED
		for (int channel = 0; channel < 4; channel++)
			pixel[channel] += share * line[channel];
	}
}

template <class INPUT, bool HOT>
DEVICE void sample_batch(const launch &job, float share, batch<HOT> &some)
{
	const plan_sampler &sampler = job.plan.sampler;

	if (sampler.interpolation == INTERPOLATION_NEAREST) {
		UNROLLED
		for (int i = 0; i < batch<HOT>::size; i++)
			sample_nearest<INPUT>(job, some.at[i], some.pixel[i]);
	} else if (HOT) {
		UNROLLED
		for (int i = 0; i < batch<HOT>::size; i++)
			sample_linear<INPUT>(job, some.at[i], some.pixel[i]);
	} else {
		sample_window<INPUT>(job, some.at[0], share, some.pixel[0]);
	}
}

/* Subsample @index of each pixel, which counts for @share of it. */
template <bool HOT>
DEVICE void locate_batch(const plan_sampler &sampler, int index, float share, batch<HOT> &some)
{
	if (sampler.sampling == SAMPLING_WARP) {
		UNROLLED
		for (int i = 0; i < batch<HOT>::size; i++) {
			some.at[i] = warp_point(&sampler, some.x[i], some.y[i], index);
			some.coverage[i] -= share * (1 - warp_coverage(sampler.interpolation,
								       &sampler, some.at[i]));
		}
		return;
	}
	UNROLLED
	for (int i = 0; i < batch<HOT>::size; i++) {
		int column = some.x[i] - sampler.picture.x, row = some.y[i] - sampler.picture.y;

		some.at[i] = { axis_centre(&sampler.x, sampler.transposed ? row : column),
			       axis_centre(&sampler.y, sampler.transposed ? column : row) };
	}
}

/* From @some.x and @some.y to its pixels and their coverage. */
template <bool HOT>
DEVICE void gather_batch(const launch &job, batch<HOT> &some)
{
	const plan &plan = job.plan;
	int points = HOT ? 1 : plan.sampler.subsamples * plan.sampler.subsamples, index = 0;
	float share = points > 1 ? 1.0f / points : 1;

	UNROLLED
	for (int i = 0; i < batch<HOT>::size; i++) {
		some.coverage[i] = 1;
		some.pixel[i][0] = some.pixel[i][1] = some.pixel[i][2] = some.pixel[i][3] = 0;
	}
#pragma unroll 1
	do {
		locate_batch(plan.sampler, index, share, some);
		switch (plan.source == SOURCE_PIXELS ? side_class(&plan.in)
						     : ~side_class(&plan.in)) {
#define X(order, type)                                                                          \
	case STORAGE_NAMED(order, type):                                                        \
		if (!HOT || composes_hot_from(false, STORAGE_NAMED(order, type)))               \
			sample_batch<stored_pixels<ARRANGE_##order, SAMPLE_##type>>(job, share, \
										    some);      \
		break;
			INPUT_STORAGES(X)
#undef X
#define X(order, type)                                                                  \
	case ~STORAGE_NAMED(order, type):                                               \
		if (!HOT || composes_hot_from(true, STORAGE_NAMED(order, type)))        \
			sample_batch<bilinear_pixels<SAMPLE_##type>>(job, share, some); \
		break;
			MOSAIC_STORAGES(X)
#undef X
		}
	} while (++index < points);
}
