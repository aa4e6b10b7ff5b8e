/* SPDX-License-Identifier: MIT */
/* Any storage to rows of floats, and a raw sensor's tone. */
#pragma once

#include "cpu/simd/storage.h"
#include "maths/colour.h"

/* By channel, in natural order. */
struct real_step {
	real at[4][STEP_VECTORS];
};

/* A @quarter of a step. Only the first move crosses between groups, which is slow. */
INLINE real pairs_to_real(words even, words odd, int quarter)
{
	const ints dealt = REAL_INDEX % 4 * GROUPS + REAL_INDEX / 4;
	const words zip = (WORD_INDEX & ~7) + (WORD_INDEX & 7) / 2 + WORD_INDEX % 2 * WORD_LANES;

	even = (words)PICK((real)even, (real)even, dealt);
	odd = (words)PICK((real)odd, (real)odd, dealt);
	return whole_to_real(
		widen_groups(PICK(even, odd, zip + (int16_t)(quarter / 2 * 4)), quarter % 2));
}

/* A @quarter of the step at @from, where each pixel has samples of its own that fill lanes. */
INLINE void load_in_order(enum arrangement arrangement, enum sample_type type,
			  const struct plan *plan, const uint8_t *from, int quarter, real pixel[4])
{
	words stored[4];

	if (type == SAMPLE_F32) {
		load_streams_real(
			from + storage_bytes(arrangement, type, 0, (size_t)quarter * REAL_LANES),
			arrangement_channels(arrangement), pixel);
		return;
	}
	from += storage_bytes(arrangement, type, 0, (size_t)quarter / 2 * WORD_LANES);
	if (sample_is_packed(type))
		stored[0] = load_packed(type, from);
	else if (type == SAMPLE_U8)
		stored[0] = widen_bytes(from);
	else
		load_words(from, (int)arrangement_samples(arrangement, 0, 1), stored);
	UNROLLED
	for (int channel = 0; channel < arrangement_channels(arrangement); channel++) {
		words own = channel_words(arrangement, type, plan, channel,
					  stored[channel_index(arrangement, channel, 0)]);

		pixel[channel] = type == SAMPLE_F16 ? widen_halves(own, quarter % 2)
						    : whole_to_real(widen_words(own, quarter % 2));
	}
}

INLINE void load_reals(enum arrangement arrangement, enum sample_type type, const struct plan *plan,
		       const struct stored_row *row, ptrdiff_t step, struct real_step *out)
{
	bool paired = arrangement_is_subsampled(arrangement) ||
		      (type == SAMPLE_U8 && arrangement != ARRANGE_MONO);
	const uint8_t *from = step_address(arrangement, type, row, 0, step);
	struct pairs pairs = {};

	if (paired)
		pairs = load_pairs(arrangement, type, false, plan, row, step);
	else
		prefetch_ahead(row, from, storage_bytes(arrangement, type, 0, (size_t)STEP));
	UNROLLED
	for (int i = 0; i < STEP_VECTORS; i++) {
		real pixel[4];

		if (!paired)
			load_in_order(arrangement, type, plan, from, i, pixel);
		UNROLLED
		for (int channel = 0; channel < arrangement_channels(arrangement); channel++) {
			real value = paired ? pairs_to_real(pairs.at[0][channel],
							    pairs.at[1][channel], i)
					    : pixel[channel];

			out->at[channel][i] = sample_is_float(type) ? tame_input(value) : value;
		}
	}
}

INLINE void unpack_steps(enum arrangement arrangement, enum sample_type type, int channels,
			 const struct plan *shared_plan, struct stored_row in, struct real_row out,
			 int count)
{
	/* A copy, which no store can change. */
	const struct plan plan = { .shift = shared_plan->shift, .mask = shared_plan->mask };

	for (ptrdiff_t step = 0; step < count / STEP; step++) {
		struct real_step reals;

		load_reals(arrangement, type, &plan, &in, step, &reals);
		UNROLLED
		for (int i = 0; i < channels * STEP_VECTORS; i++)
			STORE(out.channel[i / STEP_VECTORS] +
				      (step * STEP_VECTORS + i % STEP_VECTORS) * REAL_LANES,
			      reals.at[i / STEP_VECTORS][i % STEP_VECTORS]);
	}
}

INLINE void unpack_as(enum arrangement arrangement, enum sample_type type, const struct plan *plan,
		      const struct stored_row *in, const struct real_row *out, int count)
{
	if (arrangement_is_subsampled(arrangement) && plan_takes_luma_alone(plan))
		unpack_steps(arrangement_planes(arrangement) > 1 ? ARRANGE_MONO : arrangement, type,
			     1, plan, *in, *out, count);
	else
		unpack_steps(arrangement, type, arrangement_channels(arrangement), plan, *in, *out,
			     count);
}

static void unpack(const struct plan *plan, const struct stored_row *in, const struct real_row *out,
		   int count)
{
	switch (side_class(&plan->in)) {
#define X(arrangement, sample)                                                           \
	case STORAGE_NAMED(arrangement, sample):                                         \
		unpack_as(ARRANGE_##arrangement, SAMPLE_##sample, plan, in, out, count); \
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

/* How near a curve comes to its formula. The last two are for sRGB's only. */
enum fidelity { FAITHFUL, CLOSE, COARSE };

#ifdef real_rough_rsqrt
/*
 * Minimax polynomials in the fourth root, for less than half the work of a power. The cubic is
 * within a third of an 8-bit level, and the quartic, from an exact square root, within a 40th.
 */
INLINE real curve_within(enum fidelity fidelity, const struct curve *curve, real light)
{
	real lit = real_max(light, real_splat(curve->knee)), power;

	if (fidelity == FAITHFUL)
		return curve_apply(curve, light);
	if (fidelity == COARSE) {
		real root = real_rough_rsqrt(real_rough_rsqrt(lit));

		power = ((-0.13682493f * root + 0.95257621f) * root + 0.25579484f) * root -
			0.07176067f;
	} else {
		real square = real_sqrt(lit), root = square * real_rough_rsqrt(square);

		power = (0.19613404f - 0.33550456f * square) * root +
			((0.0813307f * square + 1.1226854f) * square - 0.06461125f);
	}
	return real_min(light * curve->toe_slope, power);
}
#else
#define curve_within(fidelity, curve, light) ((void)(fidelity), curve_apply(curve, light))
#endif

INLINE void tone_pixels(const struct plan_tone own, bool curved, enum fidelity fidelity,
			struct real_row row, int count)
{
	for (int x = 0; x < count; x += REAL_LANES) {
		real pixel[3];

		load_pixel(&row, x, 3, pixel);
		tone_apply(&own, false, pixel);
		UNROLLED
		for (int channel = 0; channel < 3; channel++)
			if (curved)
				pixel[channel] = curve_within(fidelity, &own.curve, pixel[channel]);
		store_pixel(&row, x, 3, pixel);
	}
}

/* Only a picture of the sensor's own pixels, or a filter's input, is worth more than CLOSE. */
static void tone(const struct plan *plan, const struct real_row *row, int count)
{
	bool resampled = plan->sampler.interpolation != INTERPOLATION_NEAREST ||
			 fabsf(plan->sampler.x.step) > 1;
	bool tensor = plan->out.arrangement == ARRANGE_CHW && sample_is_float(plan->out.sample);

	if (!plan->tone.curved)
		tone_pixels(plan->tone, false, FAITHFUL, *row, count);
	else if (plan->tone.coarse_srgb)
		tone_pixels(plan->tone, true, COARSE, *row, count);
	else if ((resampled || tensor) && !plan->effects.filter.radius &&
		 plan->tone.curve.toe_slope == 12.92f)
		tone_pixels(plan->tone, true, CLOSE, *row, count);
	else
		tone_pixels(plan->tone, true, FAITHFUL, *row, count);
}
