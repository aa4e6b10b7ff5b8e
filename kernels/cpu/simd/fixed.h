/* SPDX-License-Identifier: MIT */
/* Plain 8-bit pipelines, from load to store in 16-bit lanes. */
#pragma once

#include "cpu/simd/storage.h"

/* The bilinear demosaic stands in the list of inputs as one more arrangement. */
#define ARRANGE_MOSAIC ARRANGE_COMPRESSED
#define MOSAIC_FRACTION_BITS 2

#define FIXED_OUTPUTS(X) X(MONO, U8) X(TRIPLE, U8) X(QUAD, U8) YUV8_STORAGES(X)
#define FIXED_INPUTS(X) FIXED_OUTPUTS(X) X(MOSAIC, U8)

/* Four times each colour, which keeps the means exact. */
INLINE struct pairs load_bilinear_phase(int parity, const struct stored_row *row, ptrdiff_t step)
{
	/* A pair is a red or blue site and a green one; the samples past each lie in other pairs.
	 */
	words site[3], green[3], past_site[3], past_green[3];
	struct pairs pairs = { 0 };

	UNROLLED
	for (int i = 0; i < 3; i++) {
		const uint8_t *at = row->plane[i] + step * (ptrdiff_t)STEP;
		words before = LOAD(words, at - 1), after = LOAD(words, at + 1);

		site[i] = parity ? low_bytes(after) : high_bytes(before);
		green[i] = parity ? high_bytes(before) : low_bytes(after);
		past_site[i] = parity ? high_bytes(after) : low_bytes(before);
		past_green[i] = parity ? low_bytes(before) : high_bytes(after);
	}

	words upright = green[1] + green[2];

	pairs.at[parity][0] = site[0] << 2;
	pairs.at[parity][1] = green[0] + past_site[0] + site[1] + site[2];
	pairs.at[parity][2] = upright + past_site[1] + past_site[2];
	pairs.at[!parity][0] = (site[0] + past_green[0]) << 1;
	pairs.at[!parity][1] = green[0] << 2;
	pairs.at[!parity][2] = upright << 1;
	return pairs;
}

INLINE struct pairs load_bilinear(const struct plan *plan, const struct stored_row *row, int y,
				  ptrdiff_t step)
{
	struct pairs pairs = mosaic_parity(plan, y) ? load_bilinear_phase(1, row, step)
						    : load_bilinear_phase(0, row, step);

	prefetch_ahead(row, row->plane[0] + step * (ptrdiff_t)STEP, (size_t)STEP);
	if (y & 1) {
		UNROLLED
		for (int parity = 0; parity < 2; parity++) {
			words row_colour = pairs.at[parity][0];

			pairs.at[parity][0] = pairs.at[parity][2];
			pairs.at[parity][2] = row_colour;
		}
	}
	return pairs;
}

INLINE struct pairs load_plain(enum arrangement from, const struct plan *plan, bool mirrored,
			       const struct stored_row *row, ptrdiff_t step)
{
	struct pairs pairs = load_pairs(from, SAMPLE_U8, plan, row, mirrored ? -step : step);

	UNROLLED
	for (int channel = 0; channel < arrangement_channels(from); channel++) {
		words even = pairs.at[0][channel], odd = pairs.at[1][channel];

		if (__builtin_expect(mirrored, false)) {
			pairs.at[0][channel] = PICK(odd, odd, WORD_LANES - 1 - WORD_INDEX);
			pairs.at[1][channel] = PICK(even, even, WORD_LANES - 1 - WORD_INDEX);
		}
		/* Said again, so that the compiler still knows it. */
		if (channel && arrangement_is_subsampled(from))
			pairs.at[1][channel] = pairs.at[0][channel];
	}
	return pairs;
}

struct fixed_lanes {
	words gain[3][3], offset[3];
};

INLINE words word_splat(int value)
{
	return (words){ 0 } + (int16_t)value;
}

/* To FIXED_RESULT_BITS. What two pixels or channels share, the compiler works out once. */
INLINE void map_pixel(enum arrangement from, enum arrangement to, const struct fixed_lanes *map,
		      int fraction_bits, words pixel[4])
{
	/* Luma counts the same in red, green and blue. */
	bool even_luma = arrangement_is_subsampled(from) && !arrangement_is_subsampled(to);
	int inputs = from == ARRANGE_MONO ? 1 : 3;
	words in[3];

	UNROLLED
	for (int j = 0; j < inputs; j++)
		in[j] = pixel[j] << (15 + FIXED_RESULT_BITS - FIXED_GAIN_BITS - fraction_bits);
	UNROLLED
	for (int i = 0; i < 3; i++) {
		pixel[i] = map->offset[i];
		UNROLLED
		for (int j = inputs - 1; j >= 0; j--)
			pixel[i] +=
				multiply_rounding(in[j], map->gain[even_luma && j == 0 ? 0 : i][j]);
	}
}

/* The only orders are as stored, first and last swapped, and chroma swapped. */
INLINE void reorder_pixel(enum arrangement from, enum arrangement to, bool swapped,
			  int fraction_bits, words pixel[4])
{
	int partner = arrangement_is_subsampled(to) ? 1 : 0;
	words last = pixel[2];

	if (from == ARRANGE_MONO) {
		pixel[1] = pixel[2] = pixel[0];
	} else if (swapped) {
		pixel[2] = pixel[partner];
		pixel[partner] = last;
	}
	UNROLLED
	for (int i = 0; i < 3; i++)
		pixel[i] += (int16_t)(1 << fraction_bits >> 1);
}

INLINE words mean_chroma(const struct pairs pairs[2], int rows, int channel, int fraction_bits,
			 bool shared)
{
	/* Four results could overflow a lane; bare samples cannot, and need their rounding half. */
	int dropped = fraction_bits ? 2 : 0, count = shared ? rows : 2 * rows;
	words sum = word_splat(fraction_bits ? 0 : count / 2);

	UNROLLED
	for (int i = 0; i < count; i++)
		sum += pairs[i % rows].at[i / rows][channel] >> dropped;
	return sum >> (fraction_bits - dropped + __builtin_ctz(count));
}

INLINE void store_fixed(enum arrangement from, enum arrangement to, struct pairs pairs[2],
			int fraction_bits, const struct fixed_rows *rows, ptrdiff_t step)
{
	int count = output_rows_per_chroma(to);
	bool shared = arrangement_is_subsampled(from) && !fraction_bits;
	struct pairs out[2] = { pairs[0], pairs[count - 1] };

	UNROLLED
	for (int row = 0; row < count; row++) {
		UNROLLED
		for (int i = 0; i < 6; i++) {
			bool averaged = arrangement_is_subsampled(to) && i >= 2;

			out[row].at[i % 2][i / 2] =
				averaged ? mean_chroma(pairs, count, i / 2, fraction_bits, shared)
					 : pairs[row].at[i % 2][i / 2] >> fraction_bits;
		}
		store_pairs(to, SAMPLE_U8, &out[row], &rows->out[row], row ? 1 : 3, step);
	}
}

INLINE void convert_steps(enum arrangement from, enum arrangement to, bool reorders,
			  const struct plan *shared_plan, const struct fixed_map *map,
			  const struct fixed_rows *shared_rows, int count)
{
	/* Copies, since a store through a byte pointer could change the originals. */
	const struct plan plan = { .mosaic.green_first = shared_plan->mosaic.green_first };
	const struct fixed_rows rows = *shared_rows;
	const bool swapped = map->swapped && to != ARRANGE_MONO, mirrored = map->mirrored;
	const words opaque = word_splat(shared_plan->keeps_alpha ? 0 : 255);
	int fraction_bits = from == ARRANGE_MOSAIC ? MOSAIC_FRACTION_BITS : 0;
	struct fixed_lanes lanes;

	UNROLLED
	for (int i = 0; i < 9; i++) {
		lanes.gain[i / 3][i % 3] = word_splat(map->gain[i / 3][i % 3]);
		lanes.offset[i / 3] = word_splat(map->offset[i / 3]);
	}
	for (ptrdiff_t step = 0; step < count / STEP; step++) {
		struct pairs pairs[2];

		UNROLLED
		for (int row = 0; row < output_rows_per_chroma(to); row++) {
			pairs[row] =
				from == ARRANGE_MOSAIC
					? load_bilinear(&plan, &rows.in[row], rows.y[row], step)
					: load_plain(from, &plan, mirrored, &rows.in[row], step);
			UNROLLED
			for (int parity = 0; parity < 2; parity++) {
				words *pixel = pairs[row].at[parity];

				if (reorders)
					reorder_pixel(from, to, swapped, fraction_bits, pixel);
				else
					map_pixel(from, to, &lanes, fraction_bits, pixel);
				pixel[3] |= opaque;
			}
		}
		store_fixed(from, to, pairs, reorders ? fraction_bits : FIXED_RESULT_BITS, &rows,
			    step);
	}
}

/* Elsewhere a map is never a mere change of order, so that loop need not be compiled. */
INLINE bool fixed_can_reorder(enum arrangement from, enum arrangement to)
{
	return to == ARRANGE_MONO
		       ? from == ARRANGE_MONO || arrangement_is_subsampled(from)
		       : arrangement_is_subsampled(from) == arrangement_is_subsampled(to);
}

INLINE void convert_from(enum arrangement from, const struct plan *plan,
			 const struct fixed_map *map, const struct fixed_rows *rows, int count)
{
	switch (plan->out.arrangement) {
#define X(to, sample)                                                                     \
	case ARRANGE_##to:                                                                \
		if (fixed_can_reorder(from, ARRANGE_##to) && map->reorders)               \
			convert_steps(from, ARRANGE_##to, true, plan, map, rows, count);  \
		else                                                                      \
			convert_steps(from, ARRANGE_##to, false, plan, map, rows, count); \
		break;
		FIXED_OUTPUTS(X)
#undef X
	default:
		break;
	}
}

#define X(from, sample)                                                                       \
	static void convert_from_##from(const struct plan *plan, const struct fixed_map *map, \
					const struct fixed_rows *rows, int count)             \
	{                                                                                     \
		convert_from(ARRANGE_##from, plan, map, rows, count);                         \
	}
FIXED_INPUTS(X)
#undef X

static void convert_fixed(const struct plan *plan, const struct fixed_map *map,
			  const struct fixed_rows *rows, int count)
{
	static __typeof__(convert_fixed) *const loops[] = {
#define X(from, sample) [ARRANGE_##from] = convert_from_##from,
		FIXED_INPUTS(X)
#undef X
	};
	enum arrangement from = plan->first_plane_only ? ARRANGE_MONO : plan->in.arrangement;

	loops[plan->source == SOURCE_PIXELS ? from : ARRANGE_MOSAIC](plan, map, rows, count);
}
