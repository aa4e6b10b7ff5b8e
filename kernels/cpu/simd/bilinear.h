/* SPDX-License-Identifier: MIT */
/* The bilinear demosaic of one step of bytes, in 16-bit lanes. */
#pragma once

#include "cpu/simd/storage.h"

/* Of 2^@bits samples: exact with two @fraction_bits or more, and rounded with none. */
INLINE words mean_of(int fraction_bits, int bits, words sum)
{
	return fraction_bits ? sum << (fraction_bits - bits)
			     : (sum + (int16_t)(1 << bits >> 1)) >> bits;
}

/* A step of three rows, from one sample before it and from one sample on. */
struct neighbours {
	words before[3], after[3];
};

/* The step from one sample to the @side, which is -1 or 1, mirrored where the row ends there. */
INLINE void load_shifted(const struct stored_row *row, ptrdiff_t step, int side, bool ends,
			 words out[3])
{
	words next = WORD_INDEX + (int16_t)side;

	next = SELECT((next & WORD_LANES) != 0, WORD_INDEX, next);
	UNROLLED
	for (int i = 0; i < 3; i++) {
		const uint8_t *at = row->plane[i] + step * (ptrdiff_t)STEP;

		if (__builtin_expect(ends, false)) {
			words own = LOAD(words, at), other = PICK(own, own, next);

			out[i] = high_bytes(side < 0 ? other : own) |
				 (words)((unsigned_words)(side < 0 ? own : other) << 8);
		} else {
			out[i] = LOAD(words, at + side);
		}
	}
}

INLINE struct pairs bilinear_phase(int fraction_bits, int parity, const struct neighbours *around)
{
	/* A pair is a red or blue site and a green one; the samples past each lie outside it. */
	words site[3], green[3], past_site[3], past_green[3];
	struct pairs pairs = {};

	UNROLLED
	for (int i = 0; i < 3; i++) {
		words before = around->before[i], after = around->after[i];

		site[i] = parity ? low_bytes(after) : high_bytes(before);
		green[i] = parity ? high_bytes(before) : low_bytes(after);
		past_site[i] = parity ? high_bytes(after) : low_bytes(before);
		past_green[i] = parity ? low_bytes(before) : high_bytes(after);
	}

	words upright = green[1] + green[2];

	pairs.at[parity][0] = mean_of(fraction_bits, 0, site[0]);
	pairs.at[parity][1] =
		mean_of(fraction_bits, 2, green[0] + past_site[0] + site[1] + site[2]);
	pairs.at[parity][2] = mean_of(fraction_bits, 2, upright + past_site[1] + past_site[2]);
	pairs.at[!parity][0] = mean_of(fraction_bits, 1, site[0] + past_green[0]);
	pairs.at[!parity][1] = mean_of(fraction_bits, 0, green[0]);
	pairs.at[!parity][2] = mean_of(fraction_bits, 1, upright);
	return pairs;
}

INLINE struct pairs load_bilinear(int fraction_bits, int parity_of_row, bool odd_row,
				  const struct fixed_rows *rows, int row, ptrdiff_t step)
{
	const struct stored_row *in = &rows->in[row];
	struct neighbours around;

	prefetch_ahead(in, in->plane[2] + step * (ptrdiff_t)STEP, (size_t)STEP);
	load_shifted(in, step, -1, step == rows->first_step, around.before);
	load_shifted(in, step, 1, step == rows->last_step, around.after);

	struct pairs pairs = parity_of_row ? bilinear_phase(fraction_bits, 1, &around)
					   : bilinear_phase(fraction_bits, 0, &around);

	if (odd_row) {
		UNROLLED
		for (int parity = 0; parity < 2; parity++) {
			words row_colour = pairs.at[parity][0];

			pairs.at[parity][0] = pairs.at[parity][2];
			pairs.at[parity][2] = row_colour;
		}
	}
	return pairs;
}
