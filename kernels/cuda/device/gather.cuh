// SPDX-License-Identifier: MIT
/* Sampling single pixels from device memory, whose caches make that affordable. */
#pragma once

#include "cuda/device/transfer.cuh"
#include "maths/sampling.h"

/* The host sees to it that samples are aligned. */
DEVICE float fetch_value(const plan &plan, arrangement order, sample_type type, int channel,
			 const uint8_t *row, int x)
{
	int index = channel_index(order, channel, x);
	uint32_t bits = type == SAMPLE_F32	  ? __ldg((const uint32_t *)row + index)
			: sample_bits(type) == 16 ? __ldg((const uint16_t *)row + index)
			: type == SAMPLE_U8	  ? __ldg(row + index)
						  : sample_load(type, row, index);

	return channel_value(plan, order, type, channel, bits);
}

DEVICE const uint8_t *input_row(const launch &job, int plane, int y)
{
	return row_of(job.input, plane, side_row(&job.plan.in, plane, y));
}

/* The weights of a window of the input, not yet divided by their total. */
struct window {
	interpolation method;
	camring_taps across, down;
};

template <arrangement ORDER, sample_type TYPE>
DEVICE void gather_pixels(const launch &job, const window &taps, float sum[4])
{
	const plan &plan = job.plan;

#pragma unroll 1
	for (int y = taps.down.first; y < taps.down.first + taps.down.count; y++) {
		float row_weight = tap_weight(taps.method, taps.down, y);
		int row = axis_clamp(&plan.sampler.y, y);

#pragma unroll 2
		for (int x = taps.across.first; x < taps.across.first + taps.across.count; x++) {
			float weight = row_weight * tap_weight(taps.method, taps.across, x);

			UNROLLED
			for (int channel = 0; channel < arrangement_channels(ORDER); channel++)
				sum[channel] +=
					weight *
					fetch_value(
						plan, ORDER, TYPE, channel,
						input_row(job, channel_plane(ORDER, channel), row),
						axis_clamp(&plan.sampler.x, x));
		}
	}
}

/* mirror() for an @index at most one outside. */
DEVICE int mirror_once(int index, int count)
{
	return index == count ? count - 2 : abs(index);
}

/* Three samples of a mosaic's column. */
struct column {
	float middle, ends;
};

template <sample_type TYPE>
DEVICE column fetch_column(const plan &plan, const uint8_t *const rows[3], int x, int y)
{
	float sample[3];

	x = mirror_once(x, plan.in.width);
	UNROLLED
	for (int i = 0; i < 3; i++)
		sample[i] = __saturatef(
			linear_apply(plan.mosaic.level[(y + i + 1) & 1][x & 1],
				     fetch_value(plan, ARRANGE_MONO, TYPE, 0, rows[i], x)));
	return { sample[1], sample[0] + sample[2] };
}

/* Demosaics each pixel of the window bilinearly, sliding along its rows. */
template <sample_type TYPE>
DEVICE void gather_mosaic(const launch &job, const window &taps, float sum[4])
{
	const plan &plan = job.plan;

#pragma unroll 1
	for (int tap_y = taps.down.first; tap_y < taps.down.first + taps.down.count; tap_y++) {
		int y = axis_clamp(&plan.sampler.y, tap_y),
		    x = axis_clamp(&plan.sampler.x, taps.across.first);
		const uint8_t *rows[3] = { input_row(job, 0, mirror_once(y - 1, plan.in.height)),
					   input_row(job, 0, y),
					   input_row(job, 0, mirror_once(y + 1, plan.in.height)) };
		column left = fetch_column<TYPE>(plan, rows, x - 1, y),
		       own = fetch_column<TYPE>(plan, rows, x, y);
		float row_weight = tap_weight(taps.method, taps.down, tap_y), line[3] = {};

#pragma unroll 1
		for (int tap_x = taps.across.first; tap_x < taps.across.first + taps.across.count;
		     tap_x++) {
			column right = fetch_column<TYPE>(plan, rows, x + 1, y);
			site_colours site = bilinear_site((x ^ y ^ plan.mosaic.green_first) & 1,
							  { own.middle, left.middle + right.middle,
							    own.ends, left.ends + right.ends });
			float weight = row_weight * tap_weight(taps.method, taps.across, tap_x);

			line[0] += weight * site.row_colour;
			line[1] += weight * site.green;
			line[2] += weight * site.other_colour;
			if (axis_clamp(&plan.sampler.x, tap_x + 1) != x)
				left = own, own = right, x++;
		}
		sum[0] += y & 1 ? line[2] : line[0];
		sum[1] += line[1];
		sum[2] += y & 1 ? line[0] : line[2];
	}
}

/* Adds @share of the window's mean to @pixel. */
template <class PATH>
DEVICE void gather(const launch &job, const window &taps, float share, float pixel[4])
{
	float sum[4] = {};

	if (PATH::source(job.plan) == SOURCE_PIXELS) {
		switch (PATH::in(job.plan)) {
#define X(order, type)                                                         \
	case STORAGE_NAMED(order, type):                                       \
		gather_pixels<ARRANGE_##order, SAMPLE_##type>(job, taps, sum); \
		break;
			INPUT_STORAGES(X)
#undef X
		}
	} else {
		switch (PATH::in(job.plan)) {
#define X(order, type)                                        \
	case STORAGE_NAMED(order, type):                      \
		gather_mosaic<SAMPLE_##type>(job, taps, sum); \
		break;
			MOSAIC_STORAGES(X)
#undef X
		}
	}
	share = __fdividef(share, taps_total(taps.method, taps.across) *
					  taps_total(taps.method, taps.down));
	UNROLLED
	for (int channel = 0; channel < 4; channel++)
		pixel[channel] += share * sum[channel];
}

/* Pixel @x, @y of the output, which lies in the picture. Returns how much of it is on the input. */
template <class PATH>
DEVICE float sample_pixel(const launch &job, int x, int y, float pixel[4])
{
	const plan_sampler &sampler = job.plan.sampler;
	bool warped = PATH::general && sampler.sampling == SAMPLING_WARP;
	int points = warped ? sampler.subsamples * sampler.subsamples : 1;
	int column = x - sampler.picture.x, row = y - sampler.picture.y;
	interpolation method = PATH::general ? sampler.interpolation : INTERPOLATION_AREA;
	window taps = { method, axis_taps(method, &sampler.x, sampler.transposed ? row : column),
			axis_taps(method, &sampler.y, sampler.transposed ? column : row) };
	float covered = 0, each = 1.0f / points;

	pixel[0] = pixel[1] = pixel[2] = pixel[3] = 0;
#pragma unroll 1
	for (int i = 0; i < points; i++) {
		if (warped) {
			point at = warp_point(&sampler, x, y, i);

			taps = { method, taps_around(method, at.x, 1),
				 taps_around(method, at.y, 1) };
			covered += warp_coverage(method, &sampler, at);
		}
		gather<PATH>(job, taps, each, pixel);
	}
	return warped && covered < points ? covered * each : 1;
}
