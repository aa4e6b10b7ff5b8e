// SPDX-License-Identifier: MIT
/*
 * Reading single pixels from device memory, whose caches make that affordable. Each kind of input
 * has add(), which adds the COUNT x COUNT neighbours from @x, @y to @sum, with their weights.
 */
#pragma once

#include "cuda/device/mosaic.cuh"

/* A small whole number's bits are a denormal float: the number over the product of these two. */
#define DENORMAL_LIFT 0x1p126f
#define DENORMAL_REST 0x1p23f

/* The host sees to it that samples are aligned. @offset is a constant, which costs nothing. */
DEVICE uint32_t fetch_bits(const launch &job, sample_type type, int plane, unsigned y,
			   unsigned index, int offset)
{
	if (sample_is_packed(type))
		return sample_load(type, row_of(job.input, plane, y), index + offset);

	const uint8_t *place = rows_below(job.input.data[plane] + index * (sample_bits(type) / 8),
					  y, job.input.stride[plane]);

	return type == SAMPLE_F32  ? __ldg((const uint32_t *)place + offset)
	       : type == SAMPLE_U8 ? __ldg(place + offset)
				   : __ldg((const uint16_t *)place + offset);
}

/* Whole numbers stay denormals, which spares their conversion. */
template <arrangement ORDER, sample_type TYPE>
DEVICE float fetch_channel(const launch &job, int channel, int x, int y)
{
	int plane = channel_plane(ORDER, channel);
	int leader = arrangement_is_subsampled(ORDER) && channel;
	uint32_t bits = fetch_bits(
		job, TYPE, plane, side_row(&job.plan.in, plane, y), channel_index(ORDER, leader, x),
		channel_index(ORDER, channel, 0) - channel_index(ORDER, leader, 0));

	return sample_is_float(TYPE)
		       ? float_value(TYPE, bits)
		       : __uint_as_float(channel_bits(job.plan, ORDER, TYPE, channel, bits));
}

template <arrangement ORDER, sample_type TYPE>
struct stored_pixels {
	const launch &job;

	template <int COUNT>
	METHOD void add(int x, int y, const float *across, const float *down, float sum[4]) const
	{
		const plan_side &in = job.plan.in;
		const bool whole = !sample_is_float(TYPE);

		UNROLLED
		for (int channel = 0; channel < arrangement_channels(ORDER); channel++) {
			float part = -0.0f;

			UNROLLED
			for (int i = 0; i < COUNT * COUNT; i++)
				part += across[i % COUNT] * (whole ? DENORMAL_LIFT : 1) *
					down[i / COUNT] *
					fetch_channel<ORDER, TYPE>(
						job, channel,
						i % COUNT ? min(x + 1, in.width - 1) : x,
						i / COUNT ? min(y + 1, in.height - 1) : y);
			sum[channel] += part * (whole ? DENORMAL_REST : 1);
		}
	}
};

/* mirror() of the COUNT + 2 places from the one before @at, or from the last of them back. */
template <int COUNT>
DEVICE void places_around(int at, int side, bool backwards, int *place)
{
	const int forwards[] = { abs(at - 1), at, min(at + 1, 2 * side - 3 - at),
				 max(min(at + 2, 2 * side - 4 - at), 0) };

	UNROLLED
	for (int i = 0; i < COUNT + 2; i++)
		place[i] = backwards ? forwards[COUNT + 1 - i] : forwards[i];
}

/* Four neighbours are read from their red or blue one on an even row, so their colours are known.
 */
template <sample_type TYPE>
struct bilinear_pixels {
	const launch &job;

	template <int COUNT>
	METHOD void add(int x, int y, const float *across, const float *down, float sum[4]) const
	{
		const plan &plan = job.plan;
		const int green_first = plan.mosaic.green_first;
		const int leftwards = COUNT == 2 ? (x ^ green_first) & 1 : 0,
			  upwards = COUNT == 2 ? y & 1 : 0;
		const int odd_column = COUNT == 2 ? green_first : x & 1,
			  odd_row = COUNT == 2 ? 0 : y & 1;
		const bool green = odd_column ^ odd_row ^ green_first;
		int columns[COUNT + 2], rows[COUNT + 2];
		framed_patch samples;
		float colour[2] = { -0.0f, -0.0f }; /* of the first row, and of the next */

		places_around<COUNT>(x, plan.in.width, leftwards, columns);
		places_around<COUNT>(y, plan.in.height, upwards, rows);
		UNROLLED
		for (int i = 0; i < (COUNT + 2) * (COUNT + 2); i++) {
			int column = i % (COUNT + 2), row = i / (COUNT + 2);
			linear level =
				plan.mosaic.level[odd_row ^ (~row & 1)][odd_column ^ (~column & 1)];
			float sample = DENORMAL_LIFT * fetch_channel<ARRANGE_MONO, TYPE>(
							       job, 0, columns[column], rows[row]);

			level.scale *= DENORMAL_REST;
			samples[row][column] = __saturatef(linear_apply(level, sample));
		}
		UNROLLED
		for (int i = 0; i < COUNT * COUNT; i++) {
			int column = i % COUNT, row = i / COUNT;
			site_colours site = bilinear_site(green != (column != row),
							  surround_at(samples, column, row));
			float weight = (leftwards ? across[COUNT - 1 - column] : across[column]) *
				       (upwards ? down[COUNT - 1 - row] : down[row]);

			colour[row] += weight * site.row_colour;
			colour[!row] += weight * site.other_colour;
			sum[1] += weight * site.green;
		}
		sum[0] += odd_row ? colour[1] : colour[0];
		sum[2] += odd_row ? colour[0] : colour[1];
	}
};
