/* SPDX-License-Identifier: MIT */
/* Any storage to rows of floats, and a raw sensor's tone. */
#pragma once

#include "cpu/simd/storage.h"
#include "maths/colour.h"

/* By channel, in natural order. */
struct real_step {
	real at[4][STEP_VECTORS];
};

INLINE real words_to_real(enum sample_type type, words value, int half)
{
	return type == SAMPLE_F16 ? widen_halves(value, half)
				  : __builtin_convertvector(widen_words(value, half), real);
}

INLINE void load_reals(enum arrangement arrangement, enum sample_type type, const struct plan *plan,
		       const struct stored_row *row, ptrdiff_t step, struct real_step *out)
{
	int channels = arrangement_channels(arrangement);
	struct pairs pairs = { 0 };

	if (type != SAMPLE_F32)
		pairs = load_pairs(arrangement, type, plan, row, step);
	UNROLLED
	for (int i = 0; i < STEP_VECTORS; i++) {
		real pixel[4];

		if (type == SAMPLE_F32)
			load_streams_real(step_address(arrangement, type, row, 0, step) +
						  (size_t)i * channels * VECTOR_BYTES,
					  channels, pixel);
		UNROLLED
		for (int channel = 0; channel < channels; channel++) {
			real value =
				type == SAMPLE_F32
					? pixel[channel]
					: words_to_real(type,
							zip2_words(pairs.at[0][channel],
								   pairs.at[1][channel], i / 2),
							i % 2);

			out->at[channel][i] = sample_is_float(type) ? tame_input(value) : value;
		}
	}
}

INLINE void unpack_steps(enum arrangement arrangement, enum sample_type type,
			 const struct plan *plan, struct stored_row in, struct real_row out,
			 int count)
{
	for (ptrdiff_t step = 0; step < count / STEP; step++) {
		struct real_step reals;

		load_reals(arrangement, type, plan, &in, step, &reals);
		UNROLLED
		for (int i = 0; i < arrangement_channels(arrangement) * STEP_VECTORS; i++)
			STORE(out.channel[i / STEP_VECTORS] +
				      (step * STEP_VECTORS + i % STEP_VECTORS) * REAL_LANES,
			      reals.at[i / STEP_VECTORS][i % STEP_VECTORS]);
	}
}

static void unpack(const struct plan *plan, const struct stored_row *in, const struct real_row *out,
		   int count)
{
	switch (side_class(&plan->in)) {
#define X(arrangement, sample)                                                                \
	case STORAGE_NAMED(arrangement, sample):                                              \
		unpack_steps(ARRANGE_##arrangement, SAMPLE_##sample, plan, *in, *out, count); \
		break;
		INPUT_STORAGES(X)
#undef X
	default:
		break;
	}
}

INLINE void load_pixel(const struct real_row *row, size_t x, int channels, real *pixel)
{
	UNROLLED
	for (int channel = 0; channel < channels; channel++)
		pixel[channel] = LOAD(real, row->channel[channel] + x);
}

INLINE void store_pixel(const struct real_row *row, size_t x, int channels, const real *pixel)
{
	UNROLLED
	for (int channel = 0; channel < channels; channel++)
		STORE(row->channel[channel] + x, pixel[channel]);
}

#ifdef real_rough_rsqrt
/* A minimax cubic in the fourth root, for a third of the work of a power. */
INLINE real coarse_curve(const struct curve *curve, real light)
{
	real root = real_rough_rsqrt(real_rough_rsqrt(real_max(light, real_splat(curve->knee))));

	return real_min(light * curve->toe_slope,
			((-0.13682493f * root + 0.95257621f) * root + 0.25579484f) * root -
				0.07176067f);
}
#else
#define coarse_curve curve_apply
#endif

INLINE void tone_pixels(const struct plan_tone own, bool coarse, struct real_row row, int count)
{
	for (int x = 0; x < count; x += REAL_LANES) {
		real pixel[3];

		load_pixel(&row, x, 3, pixel);
		tone_apply(&own, own.curved && !coarse, pixel);
		UNROLLED
		for (int channel = 0; channel < 3; channel++)
			pixel[channel] =
				coarse ? coarse_curve(&own.curve, pixel[channel]) : pixel[channel];
		store_pixel(&row, x, 3, pixel);
	}
}

static void tone(const struct plan *plan, const struct real_row *row, int count)
{
	if (plan->tone.coarse_srgb)
		tone_pixels(plan->tone, true, *row, count);
	else
		tone_pixels(plan->tone, false, *row, count);
}
