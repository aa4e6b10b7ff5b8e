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

/* Of the pixel @after pixels after @x, a constant. Whole numbers stay denormals, unconverted. */
template <arrangement ORDER, sample_type TYPE>
DEVICE float fetch_channel(const launch &job, int channel, int x, int after, int y)
{
	const int plane = channel_plane(ORDER, channel);
	const int chroma = arrangement_is_subsampled(ORDER) && channel;
	uint32_t bits = fetch_bits(job, TYPE, plane, side_row(&job.plan.in, plane, y),
				   channel_index(ORDER, chroma, chroma ? x + after : x),
				   channel_index(ORDER, channel, chroma ? 0 : after) -
					   channel_index(ORDER, chroma, 0));

	return sample_is_float(TYPE)
		       ? float_value(TYPE, bits)
		       : __uint_as_float(channel_bits(job.plan, ORDER, TYPE, channel, bits));
}

/* @fetch gives a neighbour's channel, from its column and row. */
template <int COUNT, class FETCH>
DEVICE void add_neighbours(int channels, bool denormals, const float *across, const float *down,
			   float sum[4], FETCH fetch)
{
	UNROLLED
	for (int channel = 0; channel < channels; channel++) {
		float part = -0.0f;

		UNROLLED
		for (int i = 0; i < COUNT * COUNT; i++)
			part += across[i % COUNT] * (denormals ? DENORMAL_LIFT : 1) *
				down[i / COUNT] * fetch(channel, i % COUNT, i / COUNT);
		sum[channel] += part * (denormals ? DENORMAL_REST : 1);
	}
}

/* With PAIRS, all neighbours lie in the input, so those in a row share an address. */
template <arrangement ORDER, sample_type TYPE, bool PAIRS, bool LUMA_ALONE = false>
struct stored_pixels {
	const launch &job;

	template <int COUNT>
	METHOD void add(int x, int y, const float *across, const float *down, float sum[4]) const
	{
		const plan_side &in = job.plan.in;

		add_neighbours<COUNT>(
			LUMA_ALONE ? 1 : arrangement_channels(ORDER), !sample_is_float(TYPE),
			across, down, sum, [&](int channel, int column, int row) {
				return PAIRS ? fetch_channel<ORDER, TYPE>(job, channel, x, column,
									  y + row)
					     : fetch_channel<ORDER, TYPE>(
						       job, channel,
						       column ? min(x + 1, in.width - 1) : x, 0,
						       row ? min(y + 1, in.height - 1) : y);
			});
	}
};

/* Interleaved bytes, in rows of whole words. A load takes longer than picking its bytes apart. */
template <arrangement ORDER>
struct pixels_in_words {
	const launch &job;

	METHOD uint32_t word_at(unsigned byte, int y, int after) const
	{
		return fetch_bits(job, SAMPLE_F32, 0, y, byte / 4, after);
	}

	/* The words of pixel @x and the next, or for three channels the bytes from @x on. */
	METHOD void load_pair(int x, int y, uint32_t word[2]) const
	{
		const unsigned byte = channel_index(ORDER, 0, x);

		word[0] = word_at(byte, y, 0);
		word[1] = arrangement_is_subsampled(ORDER) ? word_at(byte + 2, y, 0)
							   : word_at(byte, y, 1);
		if (ORDER == ARRANGE_TRIPLE) {
			uint32_t third = byte % 4 == 3 ? word_at(byte, y, 2) : 0;

			word[0] = __funnelshift_r(word[0], word[1], 8 * byte);
			word[1] = __funnelshift_r(word[1], third, 8 * byte);
		}
	}

	template <int COUNT>
	METHOD void add(int x, int y, const float *across, const float *down, float sum[4]) const
	{
		uint32_t word[2][2];

		__builtin_assume(COUNT == 2);
		load_pair(x, y, word[0]);
		load_pair(x, y + 1, word[1]);
		add_neighbours<COUNT>(
			arrangement_channels(ORDER), true, across, down, sum,
			[&](int channel, int column, int row) {
				return __uint_as_float(
					arrangement_is_subsampled(ORDER)
						? byte_of(word[row][column],
							  channel_index(ORDER, channel,
									(x + column) & 1))
						: word_byte(word[row],
							    channel_index(ORDER, channel, column)));
			});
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
			float sample = DENORMAL_LIFT *
				       fetch_channel<ARRANGE_MONO, TYPE>(job, 0, columns[column], 0,
									 rows[row]);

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
