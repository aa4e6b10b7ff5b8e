/* SPDX-License-Identifier: MIT */
/* Demosaicing in floats. */
#pragma once

#include "cpu/simd/real.h"
#include "maths/demosaic.h"

INLINE words balanced_words(struct linear level, float white, words samples)
{
	struct linear map = { level.scale * white, level.offset * white + 0.5f };
	whole half[2];

	UNROLLED
	for (int i = 0; i < 2; i++)
		half[i] = real_to_whole(
			real_min(linear_apply(map, whole_to_real(widen_groups(samples, i))),
				 real_splat(white)));
	return narrow_groups(half[0], half[1]);
}

INLINE void unpack_mosaic_steps(enum sample_type type, bool as_words, float white,
				const struct plan *plan, int y, struct stored_row in,
				struct mosaic_row out, int count)
{
	const struct linear level[2] = { plan->mosaic.level[y & 1][0],
					 plan->mosaic.level[y & 1][1] };

	for (ptrdiff_t step = 0; step < count / STEP; step++) {
		struct pairs pairs = load_pairs(ARRANGE_MONO, type, false, plan, &in, step);

		UNROLLED
		for (int i = 0; i < 4; i++) {
			int parity = i / 2, half = i % 2;

			if (!as_words)
				STORE(out.parity[parity] + (2 * step + half) * REAL_LANES,
				      real_saturate(linear_apply(
					      level[parity], whole_to_real(widen_words(
								     pairs.at[parity][0], half)))));
			else if (!half)
				STORE(out.parity[parity] + step * REAL_LANES,
				      balanced_words(level[parity], white, pairs.at[parity][0]));
		}
	}
}

static void unpack_mosaic(const struct plan *plan, int word_max, int y, const struct stored_row *in,
			  const struct mosaic_row *out, int count)
{
	switch (plan->in.sample) {
#define X(arrangement, sample)                                                                     \
	case SAMPLE_##sample:                                                                      \
		if (word_max)                                                                      \
			unpack_mosaic_steps(SAMPLE_##sample, true, (float)word_max, plan, y, *in,  \
					    *out, count);                                          \
		else                                                                               \
			unpack_mosaic_steps(SAMPLE_##sample, false, 1, plan, y, *in, *out, count); \
		break;
		MOSAIC_STORAGES(X)
#undef X
	default:
		break;
	}
}

/* Where the samples @offset columns right of the even ones start. */
INLINE const float *mosaic_column(const struct mosaic_row *row, int offset)
{
	return row->parity[offset & 1] + (offset >> 1);
}

static void differences(const struct mosaic_row *rows, int parity, float *out, int count)
{
	enum { TAPS = 2 * DIFFERENCE_REACH + 1 };
	const float *sites = mosaic_column(&rows[DIFFERENCE_REACH], parity);
	const float *greens = mosaic_column(&rows[DIFFERENCE_REACH], parity + 1);
	const float *down[TAPS];

	UNROLLED
	for (int i = 0; i < TAPS; i++)
		down[i] = mosaic_column(&rows[i], parity);
	for (ptrdiff_t x = 0; x < count / 2; x += REAL_LANES) {
		real row[TAPS], column[TAPS];

		UNROLLED
		for (int i = 0; i < TAPS; i++) {
			row[i] = LOAD(real,
				      (i % 2 ? greens : sites) + x + ((i - DIFFERENCE_REACH) >> 1));
			column[i] = LOAD(real, down[i] + x);
		}
		STORE(out + x, green_difference(row, column));
	}
}

INLINE real value_at(const struct mosaic_row *row, int offset, int x)
{
	return LOAD(real, mosaic_column(row, offset) + x);
}

INLINE struct surround surround_at(const struct mosaic_row rows[3], int offset, int x)
{
	return (struct surround){
		value_at(&rows[1], offset, x),
		value_at(&rows[1], offset - 1, x) + value_at(&rows[1], offset + 1, x),
		value_at(&rows[0], offset, x) + value_at(&rows[2], offset, x),
		value_at(&rows[0], offset - 1, x) + value_at(&rows[2], offset - 1, x) +
			(value_at(&rows[0], offset + 1, x) + value_at(&rows[2], offset + 1, x)),
	};
}

INLINE void demosaic_steps(bool quality, int parity, const struct mosaic_row samples[3],
			   const struct mosaic_row spread[3], struct real_row out, int count)
{
	for (int x = 0; x < count / 2; x += REAL_LANES) {
		struct site_colours site[2];

		UNROLLED
		for (int i = 0; i < 2; i++)
			site[i] = quality ? quality_site(i != parity, value_at(&samples[1], i, x),
							 surround_at(spread, i, x))
					  : bilinear_site(i != parity, surround_at(samples, i, x));
		UNROLLED
		for (int half = 0; half < 2; half++) {
			real pixel[3] = { zip2_real(site[0].row_colour, site[1].row_colour, half),
					  zip2_real(site[0].green, site[1].green, half),
					  zip2_real(site[0].other_colour, site[1].other_colour,
						    half) };

			store_pixel(&out, 2 * x + half * REAL_LANES, 3, pixel);
		}
	}
}

static void demosaic(const struct mosaic_row rows[3], const float *const differences_of[3],
		     int parity, bool odd_row, const struct real_row *out, int count)
{
	const struct real_row to = { { out->channel[odd_row ? 2 : 0], out->channel[1],
				       out->channel[odd_row ? 0 : 2] } };
	const struct mosaic_row samples[3] = { rows[0], rows[1], rows[2] };
	struct mosaic_row spread[3];

	if (!differences_of) {
		if (parity)
			demosaic_steps(false, 1, samples, NULL, to, count);
		else
			demosaic_steps(false, 0, samples, NULL, to, count);
		return;
	}
	/* A row has differences at one parity only, and the other is never used. */
	for (int i = 0; i < 3; i++)
		spread[i] = (struct mosaic_row){ { (float *)differences_of[i],
						   (float *)differences_of[i] } };
	if (parity)
		demosaic_steps(true, 1, samples, spread, to, count);
	else
		demosaic_steps(true, 0, samples, spread, to, count);
}
