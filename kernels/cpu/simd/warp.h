/* SPDX-License-Identifier: MIT */
/* Reading a kept frame in any order. */
#pragma once

#include "cpu/simd/real.h"
#include "maths/effects.h"

#define WARP_ROWS_AHEAD 4
#define BLOCKS_AHEAD 8

/* A kept frame, with what its loops are compiled for. */
struct reader {
	enum sample_type sample;
	int channels;
	const uint8_t *pixels;
	int stride;
};

INLINE ptrdiff_t kept_pixel_bytes(struct reader reader)
{
	return sample_bits(reader.sample) / 2;
}

/* The four 32-bit words at each lane's pixel, and @skip pixels on. */
INLINE void gather_words(struct reader reader, const int32_t index[REAL_LANES], ptrdiff_t skip,
			 ints word[4])
{
	const uint8_t *base = reader.pixels + skip * kept_pixel_bytes(reader);
	real loaded[4];

	UNROLLED
	for (int lane = 0; lane < 4; lane++) {
		const uint8_t *from[GROUPS];

		UNROLLED
		for (int group = 0; group < GROUPS; group++)
			from[group] = base + index[4 * group + lane] * kept_pixel_bytes(reader);
		loaded[lane] = (real)load_groups_at(from);
	}
	transpose_groups(loaded);
	UNROLLED
	for (int i = 0; i < 4; i++)
		word[i] = (ints)loaded[i];
}

/* A sample below the top of its word is left where it is, so it comes out this much larger. */
INLINE int sample_lift(struct reader reader, int channel)
{
	int bits = sample_bits(reader.sample), shift = channel * bits % 32;

	return shift + bits < 32 ? shift : 0;
}

/* @count is 1, or 2 for the pixels on their right too. */
INLINE void gather_pixels(struct reader reader, const int32_t index[REAL_LANES], ptrdiff_t skip,
			  int count, real pixel[2][4])
{
	int bits = sample_bits(reader.sample);
	ints word[8];

	gather_words(reader, index, skip, word);
	if (reader.sample == SAMPLE_F32 && count == 2)
		gather_words(reader, index, skip + 1, word + 4);
	UNROLLED
	for (int i = 0; i < count * reader.channels; i++) {
		int side = i / reader.channels, channel = i % reader.channels;
		int at = (4 * side + channel) * bits;
		unsigned_ints own = (unsigned_ints)word[at / 32];

		if (reader.sample == SAMPLE_F32)
			pixel[side][channel] = (real)own;
		else if (at % 32 + bits == 32)
			pixel[side][channel] = whole_to_real((ints)(own >> at % 32));
		else
			pixel[side][channel] =
				whole_to_real((ints)(own & ((1u << bits) - 1) << at % 32));
	}
}

INLINE void store_sum(struct reader reader, float scale, bool adds, const real sum[4],
		      const struct real_row *out, size_t x)
{
	UNROLLED
	for (int channel = 0; channel < reader.channels; channel++) {
		real value = sum[channel] * (scale / (float)(1 << sample_lift(reader, channel)));

		if (adds)
			value += LOAD(real, out->channel[channel] + x);
		STORE(out->channel[channel] + x, value);
	}
}

INLINE whole nearest_tap(const struct plan_axis *axis, real at)
{
	return real_to_whole(real_min(real_max(at, real_splat(0)), real_splat((float)axis->last)));
}

INLINE void add_tap(struct reader reader, whole where, real weight, real sum[4])
{
	int32_t index[REAL_LANES];
	real pixel[2][4];

	store_index(index, where);
	gather_pixels(reader, index, 0, 1, pixel);
	UNROLLED
	for (int channel = 0; channel < reader.channels; channel++)
		sum[channel] += pixel[0][channel] * weight;
}

INLINE void cubic_taps(const struct plan_axis *axis, real at, whole tap[4], real weight[4])
{
	/* A point lies at most 1 before the edge, and truncation needs it positive. */
	real before = whole_to_real(real_to_whole(at + 1.5f)) - 2.0f, share = at - 0.5f - before;

	UNROLLED
	for (int i = 0; i < 4; i++) {
		real distance = i < 2 ? share + (float)(1 - i) : (float)(i - 1) - share;

		tap[i] = nearest_tap(axis, before + (float)(i - 1));
		weight[i] = i % 3 ? CUBIC_NEAR(distance) : CUBIC_FAR(distance);
	}
}

INLINE void add_cubic(struct reader reader, const struct plan_sampler *sampler, real x, real y,
		      real sum[4])
{
	whole column[4], row[4];
	real across[4], down[4];

	cubic_taps(&sampler->x, x, column, across);
	cubic_taps(&sampler->y, y, row, down);
	for (int i = 0; i < 16; i++)
		add_tap(reader, row[i / 4] * reader.stride + column[i % 4],
			down[i / 4] * across[i % 4], sum);
}

INLINE void add_linear(struct reader reader, const int32_t index[REAL_LANES], real across,
		       real down, real sum[4])
{
	UNROLLED
	for (int row = 0; row < 2; row++) {
		real pixel[2][4];

		gather_pixels(reader, index, row ? reader.stride : 0, 2, pixel);
		UNROLLED
		for (int channel = 0; channel < reader.channels; channel++)
			sum[channel] += real_mix(pixel[0][channel], pixel[1][channel], across) *
					(row ? down : 1.0f - down);
	}
}

/* The first of the two pixels around @at, and the @share of the second. */
INLINE whole linear_tap(const struct plan_axis *axis, real at, real *share)
{
	real inside = real_min(real_max(at - 0.5f, real_splat((float)axis->first)),
			       real_splat((float)axis->last));
	whole first = real_to_whole(inside);

	*share = inside - whole_to_real(first);
	return first;
}

/* The pixels that a block's points lie on, or just after. Those @ahead of them are prefetched. */
struct places {
	int32_t index[LONGEST_STEP];
	float across[LONGEST_STEP], down[LONGEST_STEP];
};

INLINE void find_places(struct reader reader, const struct plan_sampler *sampler,
			const struct point_block *block, ptrdiff_t ahead, struct places *places)
{
	for (int i = 0; i < LONGEST_STEP; i += REAL_LANES) {
		real across, down;
		whole column = linear_tap(&sampler->x, LOAD(real, block->x + i), &across),
		      row = linear_tap(&sampler->y, LOAD(real, block->y + i), &down);

		STORE(places->index + i, row * reader.stride + column);
		STORE(places->across + i, across);
		STORE(places->down + i, down);
	}
	UNROLLED
	for (int i = 0; i < LONGEST_STEP; i += 4)
		prefetch((uintptr_t)reader.pixels +
			 (places->index[i] + ahead) * kept_pixel_bytes(reader));
}

INLINE void warp_block(struct reader reader, const struct plan_sampler *sampler,
		       const struct point_block *block, ptrdiff_t ahead, float scale, bool adds,
		       const struct real_row *out, size_t x)
{
	struct places places;

	find_places(reader, sampler, block, ahead, &places);
	for (int i = 0; i < LONGEST_STEP; i += REAL_LANES) {
		real sum[4] = {}, at_x = LOAD(real, block->x + i), at_y = LOAD(real, block->y + i);

		if (sampler->interpolation == INTERPOLATION_NEAREST)
			add_tap(reader,
				nearest_tap(&sampler->y, at_y) * reader.stride +
					nearest_tap(&sampler->x, at_x),
				real_splat(1), sum);
		else if (sampler->interpolation == INTERPOLATION_CUBIC)
			add_cubic(reader, sampler, at_x, at_y, sum);
		else
			add_linear(reader, places.index + i, LOAD(real, places.across + i),
				   LOAD(real, places.down + i), sum);
		store_sum(reader, scale, adds, sum, out, x + i);
	}
}

INLINE void warp_row(struct reader reader, float scale, const struct plan_sampler *restrict sampler,
		     const struct point_block *blocks, const struct point_block *coming,
		     struct real_row out)
{
	int each = sampler->subsamples * sampler->subsamples;

	for (int x = 0; x < sampler->picture.width; x += LONGEST_STEP) {
		for (int i = 0; i < each; i++, blocks++, coming++) {
			ptrdiff_t ahead = (ptrdiff_t)(coming->y[0] - blocks->y[0]) * reader.stride +
					  (ptrdiff_t)(coming->x[0] - blocks->x[0]);

			UNROLLED
			for (size_t at = 0; at < sizeof(*coming); at += CACHE_LINE_BYTES)
				prefetch((uintptr_t)coming + BLOCKS_AHEAD * sizeof(*coming) + at);
			warp_block(reader, sampler, blocks, ahead, scale / (float)each, i > 0, &out,
				   x);
		}
	}
}

INLINE void column_row(struct reader reader, float scale, int x, struct real_row out, int count)
{
	for (int y = 0; y < count; y += REAL_LANES) {
		whole row = REAL_INDEX + y;
		real sum[4] = {};

		add_tap(reader, (row & (row < count)) * reader.stride + x, real_splat(1), sum);
		store_sum(reader, scale, false, sum, &out, y);
	}
}

INLINE void read_as(enum sample_type sample, int channels, const struct plan_sampler *sampler,
		    const struct kept_frame *frame, int y, const struct real_row *out)
{
	struct reader reader = { sample, channels, frame->pixels, frame->stride };

	if (frame->points)
		warp_row(reader, frame->scale, sampler, frame->points + y * row_blocks(sampler),
			 frame->points + MIN(y + WARP_ROWS_AHEAD, sampler->picture.height - 1) *
						 row_blocks(sampler),
			 *out);
	else
		column_row(reader, frame->scale, y, *out, sampler->picture.width);
}

INLINE void read_samples(enum sample_type sample, const struct plan_sampler *sampler,
			 const struct kept_frame *frame, int y, const struct real_row *out)
{
	if (frame->channels == 1)
		read_as(sample, 1, sampler, frame, y, out);
	else if (frame->channels <= 3)
		read_as(sample, 3, sampler, frame, y, out);
	else
		read_as(sample, 4, sampler, frame, y, out);
}

static void read_kept(const struct plan_sampler *sampler, const struct kept_frame *frame, int y,
		      const struct real_row *out)
{
	if (frame->sample == SAMPLE_U8)
		read_samples(SAMPLE_U8, sampler, frame, y, out);
	else if (frame->sample == SAMPLE_U16)
		read_samples(SAMPLE_U16, sampler, frame, y, out);
	else
		read_samples(SAMPLE_F32, sampler, frame, y, out);
}
