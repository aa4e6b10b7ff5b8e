/* SPDX-License-Identifier: MIT */
/* Any storage to and from rows of floats, with the colour stages. */
#pragma once

#include "cpu/simd/storage.h"
#include "maths/colour.h"

#define STEP_VECTORS (STEP / REAL_LANES)

/* By channel, in natural order. */
struct real_step {
	real at[4][STEP_VECTORS];
};

INLINE real words_to_real(enum sample_type type, words value, int half)
{
	return type == SAMPLE_F16 ? widen_halves(value, half)
				  : __builtin_convertvector(widen_words(value, half), real);
}

INLINE words real_to_words(enum sample_type type, real first, real second)
{
	if (type == SAMPLE_F16)
		return narrow_halves(first, second);
	return narrow_ints(__builtin_convertvector(first + 0.5f, ints),
			   __builtin_convertvector(second + 0.5f, ints));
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

/* What packing needs of a plan, as a copy that no store can alias. */
struct packing {
	struct affine colour;
	struct linear alpha, store[4];
	bool colours, keeps_alpha, points;
	int planes;
};

INLINE void colour_step(enum arrangement arrangement, const struct packing *packing,
			const struct real_row *row, ptrdiff_t step, struct real_step *out)
{
	UNROLLED
	for (int i = 0; i < STEP_VECTORS; i++) {
		size_t x = (step * STEP_VECTORS + i) * REAL_LANES;
		real pixel[4];

		load_pixel(row, x, 3, pixel);
		if (packing->colours)
			affine_apply(&packing->colour, pixel);
		pixel[3] = packing->keeps_alpha
				   ? linear_apply(packing->alpha, LOAD(real, row->channel[3] + x))
				   : real_splat(1);
		UNROLLED
		for (int channel = 0; channel < arrangement_channels(arrangement); channel++)
			out->at[channel][i] = pixel[channel];
	}
}

INLINE real finish(const struct packing *packing, int channel, real value)
{
	return linear_apply(packing->store[channel], real_saturate(value));
}

INLINE void store_floats(enum arrangement arrangement, const struct packing *packing,
			 const struct real_step *reals, const struct stored_row *row,
			 ptrdiff_t step)
{
	int channels = arrangement_channels(arrangement),
	    together = arrangement == ARRANGE_CHW ? 1 : channels;

	UNROLLED
	for (int i = 0; i < STEP_VECTORS; i++) {
		real pixel[4];

		UNROLLED
		for (int channel = 0; channel < channels; channel++)
			pixel[channel] = packing->points
						 ? reals->at[channel][i]
						 : finish(packing, channel, reals->at[channel][i]);
		UNROLLED
		for (int plane = 0; plane < arrangement_planes(arrangement); plane++) {
			size_t size = (size_t)together * VECTOR_BYTES;

			if (plane >= packing->planes)
				continue;

			uint8_t *to =
				step_address(arrangement, SAMPLE_F32, row, plane, step) + i * size;

			prefetch_ahead(row, to, size);
			store_streams_real(to, together, pixel + plane);
		}
	}
}

/* One value for each pair of pixels. */
INLINE words shared_chroma(const struct packing *packing, const struct real_step reals[2], int rows,
			   int channel)
{
	real mean[2];

	UNROLLED
	for (int i = 0; i < STEP_VECTORS; i += 2) {
		const real *top = &reals[0].at[channel][i],
			   *bottom = &reals[rows - 1].at[channel][i];
		real left = top[0] + bottom[0], right = top[1] + bottom[1];

		mean[i / 2] =
			finish(packing, channel,
			       0.25f * (unzip2_real(left, right, 0) + unzip2_real(left, right, 1)));
	}
	return real_to_words(SAMPLE_U8, mean[0], mean[1]);
}

INLINE void store_integers(enum arrangement arrangement, enum sample_type type,
			   const struct packing *packing, const struct real_step reals[2], int row,
			   const struct stored_row *out, ptrdiff_t step)
{
	struct pairs pairs;

	UNROLLED
	for (int channel = 0; channel < arrangement_channels(arrangement); channel++) {
		const real *at = reals[row].at[channel];
		words left = real_to_words(type, finish(packing, channel, at[0]),
					   finish(packing, channel, at[1]));
		words right = real_to_words(type, finish(packing, channel, at[2]),
					    finish(packing, channel, at[3]));

		pairs.at[0][channel] =
			channel && arrangement_is_subsampled(arrangement)
				? shared_chroma(packing, reals, output_rows_per_chroma(arrangement),
						channel)
				: unzip2_words(left, right, 0);
		pairs.at[1][channel] = unzip2_words(left, right, 1);
	}
	store_pairs(arrangement, type, &pairs, out, row ? 1 : packing->planes, step);
}

INLINE void pack_steps(enum arrangement arrangement, enum sample_type type,
		       const struct packing *packing, const struct real_row shared_in[2],
		       const struct stored_row shared_out[2], int count)
{
	int rows = output_rows_per_chroma(arrangement);
	const struct real_row in[2] = { shared_in[0], shared_in[rows - 1] };
	const struct stored_row out[2] = { shared_out[0], shared_out[rows - 1] };

	for (ptrdiff_t step = 0; step < count / STEP; step++) {
		struct real_step reals[2];

		UNROLLED
		for (int row = 0; row < rows; row++)
			colour_step(arrangement, packing, &in[row], step, &reals[row]);
		UNROLLED
		for (int row = 0; row < rows; row++) {
			if (type == SAMPLE_F32)
				store_floats(arrangement, packing, &reals[row], &out[row], step);
			else
				store_integers(arrangement, type, packing, reals, row, &out[row],
					       step);
		}
	}
}

static void pack(const struct plan *plan, bool colours, const struct real_row in[2],
		 const struct stored_row out[2], int count)
{
	const struct packing packing = {
		.colour = plan->colour,
		.alpha = colours ? plan->alpha : (struct linear){ 1, 0 },
		.store = { plan->store[0], plan->store[1], plan->store[2], plan->store[3] },
		.colours = colours,
		.keeps_alpha = plan->keeps_alpha,
		.points = plan->effects.meaning == MEANS_DEPTH,
		.planes = plan->out.planes,
	};

	switch (side_class(&plan->out)) {
#define X(arrangement, sample)                                                                \
	case STORAGE_NAMED(arrangement, sample):                                              \
		pack_steps(ARRANGE_##arrangement, SAMPLE_##sample, &packing, in, out, count); \
		break;
		OUTPUT_STORAGES(X)
#undef X
	default:
		break;
	}
}
