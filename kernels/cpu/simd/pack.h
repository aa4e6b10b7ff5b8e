/* SPDX-License-Identifier: MIT */
/* Rows of floats to any storage. */
#pragma once

#include "cpu/simd/real.h"

/* What a loop works with, as copies that no store can alias. */
struct packer {
	enum pack_way way;
	struct channel_map map[4];
	struct real_row in[2];
	struct stored_row out[2];
};

INLINE real mapped(const struct packer *packer, int row, int channel, size_t x)
{
	const struct channel_map *map = &packer->map[channel];
	real pixel[4];

	load_pixel(&packer->in[row], x, 4, pixel);
	if (packer->way == PACK_AS_IT_IS)
		return pixel[channel];
	if (packer->way == PACK_SCALED || channel == 3)
		return pixel[channel] * map->scale + map->offset;
	return affine_row((float[]){ map->gain[0], map->gain[1], map->gain[2], map->offset },
			  pixel[0], pixel[1], pixel[2]);
}

INLINE real clamped(const struct packer *packer, int channel, real value)
{
	const struct channel_map *map = &packer->map[channel];

	return packer->way == PACK_AS_IT_IS
		       ? value
		       : real_min(real_max(value, real_splat(map->low)), real_splat(map->high));
}

INLINE real finished(const struct packer *packer, int row, int channel, size_t x)
{
	return clamped(packer, channel, mapped(packer, row, channel, x));
}

INLINE words real_to_words(enum sample_type type, real first, real second)
{
	return type == SAMPLE_F16 ? narrow_halves(first, second)
				  : narrow_ints(real_to_whole(first), real_to_whole(second));
}

INLINE words finished_words(enum sample_type type, const struct packer *packer, int row,
			    int channel, size_t x)
{
	return real_to_words(type, finished(packer, row, channel, x),
			     finished(packer, row, channel, x + REAL_LANES));
}

/* Floats and 16-bit samples, where each pixel has all its own. */
INLINE void pack_wide(enum sample_type type, int channels, const struct packer *packer, size_t x)
{
	size_t pixel_bytes = (size_t)channels * sample_bits(type) / 8;
	uint8_t *to = packer->out[0].plane[0] + x * pixel_bytes;

	prefetch_ahead(&packer->out[0], to, STEP * pixel_bytes);
	UNROLLED
	for (size_t i = 0; i < STEP; i += VECTOR_BYTES * 8 / sample_bits(type)) {
		words narrow[4];
		real wide[4];

		UNROLLED
		for (int channel = 0; channel < channels; channel++) {
			if (type == SAMPLE_F32)
				wide[channel] = finished(packer, 0, channel, x + i);
			else
				narrow[channel] = finished_words(type, packer, 0, channel, x + i);
		}
		if (type == SAMPLE_F32)
			store_streams_real(to + i * pixel_bytes, channels, wide);
		else
			store_words(to + i * pixel_bytes, channels, narrow);
	}
}

/* Gray or RGB. */
INLINE void pack_own_bytes(int channels, const struct packer *packer, size_t x)
{
	uint8_t *to = packer->out[0].plane[0] + x * channels;
	whole sample[STEP_VECTORS][4];

	UNROLLED
	for (int i = 0; i < STEP_VECTORS * channels; i++) {
		int vector = i / channels, channel = i % channels;

		sample[vector][channel] = real_to_whole(
			real_min(mapped(packer, 0, channel, x + (size_t)vector * REAL_LANES),
				 real_splat(UINT8_MAX)));
	}
	prefetch_ahead(&packer->out[0], to, (size_t)STEP * channels);
	if (channels == 1)
		store_gray_bytes(to, sample);
	else
		store_colour_bytes(to, channels, sample);
}

/* One value for each pair of pixels. */
INLINE words shared_chroma(const struct packer *packer, int rows, int channel, size_t x)
{
	real sum[STEP_VECTORS], mean[2];

	UNROLLED
	for (size_t i = 0; i < STEP_VECTORS; i++)
		sum[i] = mapped(packer, 0, channel, x + i * REAL_LANES) +
			 mapped(packer, rows - 1, channel, x + i * REAL_LANES);
	UNROLLED
	for (int i = 0; i < STEP_VECTORS; i += 2)
		mean[i / 2] = clamped(packer, channel,
				      0.25f * (unzip2_real(sum[i], sum[i + 1], 0) +
					       unzip2_real(sum[i], sum[i + 1], 1)));
	return real_to_words(SAMPLE_U8, mean[0], mean[1]);
}

INLINE void pack_yuv_bytes(enum arrangement arrangement, const struct packer *packer, size_t x)
{
	int rows = output_rows_per_chroma(arrangement);
	struct pairs pairs = {};

	UNROLLED
	for (int channel = 1; channel < arrangement_channels(arrangement); channel++)
		pairs.at[0][channel] = shared_chroma(packer, rows, channel, x);
	UNROLLED
	for (int row = 0; row < rows; row++) {
		words left = finished_words(SAMPLE_U8, packer, row, 0, x),
		      right = finished_words(SAMPLE_U8, packer, row, 0, x + WORD_LANES);

		pairs.at[0][0] = unzip2_words(left, right, 0);
		pairs.at[1][0] = unzip2_words(left, right, 1);
		store_pairs(arrangement, SAMPLE_U8, &pairs, &packer->out[row], row ? 1 : 3,
			    (ptrdiff_t)(x / STEP));
	}
}

INLINE void pack_steps(enum arrangement arrangement, enum sample_type type, enum pack_way way,
		       const struct channel_map *map, const struct real_row in[2],
		       const struct stored_row out[2], size_t count)
{
	int channels = arrangement_channels(arrangement);
	struct packer packer = { way };

	UNROLLED
	for (int channel = 0; channel < channels; channel++)
		packer.map[channel] = map[channel];
	UNROLLED
	for (int row = 0; row < output_rows_per_chroma(arrangement); row++) {
		packer.out[row] = out[row];
		UNROLLED
		for (int i = 0; i < 4; i++)
			packer.in[row].channel[i] =
				in[row].channel[way == PACK_MIXED ? i : packer.map[i].source];
	}
	for (size_t x = 0; x < count; x += STEP) {
		if (type != SAMPLE_U8)
			pack_wide(type, channels, &packer, x);
		else if (!arrangement_is_subsampled(arrangement))
			pack_own_bytes(channels, &packer, x);
		else
			pack_yuv_bytes(arrangement, &packer, x);
	}
}

static void pack_plane(int storage, enum pack_way way, const struct channel_map *map,
		       const struct real_row in[2], const struct stored_row out[2], int count)
{
	switch (storage) {
#define X(arrangement, sample)                                                                     \
	case STORAGE_NAMED(arrangement, sample):                                                   \
		if (!WRITES(STORAGE_NAMED(arrangement, sample)))                                   \
			break;                                                                     \
		if (way == PACK_MIXED)                                                             \
			pack_steps(ARRANGE_##arrangement, SAMPLE_##sample, PACK_MIXED, map, in,    \
				   out, count);                                                    \
		else if (SAMPLE_##sample == SAMPLE_F32 && way == PACK_AS_IT_IS)                    \
			pack_steps(ARRANGE_##arrangement, SAMPLE_F32, PACK_AS_IT_IS, map, in, out, \
				   count);                                                         \
		else                                                                               \
			pack_steps(ARRANGE_##arrangement, SAMPLE_##sample, PACK_SCALED, map, in,   \
				   out, count);                                                    \
		break;
		COMMON_STORAGES(X)
#undef X
	default:
		break;
	}
}

/* Single loads are quicker than a gather instruction. */
INLINE void look_up(size_t pixel_bytes, const struct packing *packing, const struct real_row *in,
		    const struct stored_row *out, size_t count)
{
	const struct packer packer = { PACK_SCALED, { packing->map[0] }, { *in }, { *out } };
	const uint32_t *table = packing->table;
	const bool has_holes = packing->has_holes;

	for (size_t x = 0; x < count; x += STEP) {
		uint8_t *to = packer.out[0].plane[0] + x * pixel_bytes;
		int32_t index[STEP];

		UNROLLED
		for (size_t i = 0; i < STEP; i += REAL_LANES) {
			real at = finished(&packer, 0, 0, x + i);

			if (has_holes)
				at = real_choose(LOAD(real, packer.in[0].channel[0] + x + i) > 0.0f,
						 at, real_splat(packer.map[0].high + 1));
			store_index(index + i, real_to_whole(at));
		}
		prefetch_ahead(&packer.out[0], to, STEP * pixel_bytes);
		UNROLLED
		for (size_t i = 0; i < STEP - 1; i++)
			store_single_pixel(to, i, pixel_bytes, table[index[i]]);
		store_single_pixel(to, STEP - 1, pixel_bytes, table[index[STEP - 1]]);
	}
}

static void pack(const struct packing *packing, const struct real_row in[2],
		 const struct stored_row out[2], int count)
{
	const struct plan_side *side = &packing->side;

	if (packing->way == PACK_LOOKED_UP && side->arrangement == ARRANGE_TRIPLE)
		look_up(3, packing, in, out, count);
	else if (packing->way == PACK_LOOKED_UP)
		look_up(4, packing, in, out, count);
	else if (side->arrangement != ARRANGE_CHW)
		pack_plane(side_class(side), packing->way, packing->map, in, out, count);
	for (int plane = 0; side->arrangement == ARRANGE_CHW && plane < side->planes; plane++)
		pack_plane(STORAGE_CLASS(ARRANGE_MONO, side->sample),
			   plane == 3 ? PACK_SCALED : packing->way, &packing->map[plane], in,
			   (struct stored_row[2]){ { { out->plane[plane] }, out->ahead } }, count);
}
