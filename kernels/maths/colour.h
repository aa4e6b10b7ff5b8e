/* SPDX-License-Identifier: MIT */
/*
 * The colour formulas. The includer defines `real` (a float in CUDA, a vector of them on the CPU),
 * REAL_INLINE and the real_*() primitives.
 */
#pragma once

#include "plan/plan.h"

/* NaN becomes the low limit. */
REAL_INLINE real tame_input(real value)
{
	return real_min(real_max(value, real_splat(-FLOAT_INPUT_LIMIT)),
			real_splat(FLOAT_INPUT_LIMIT));
}

REAL_INLINE real linear_apply(struct linear map, real value)
{
	return value * map.scale + map.offset;
}

/* The first channel is added last, so that two pixels with the same chroma share the rest. */
REAL_INLINE real affine_row(const float row[4], real a, real b, real c)
{
	return a * row[0] + (b * row[1] + (c * row[2] + row[3]));
}

REAL_INLINE void affine_apply(const struct affine *map, real pixel[3])
{
	real a = pixel[0], b = pixel[1], c = pixel[2];

	pixel[0] = affine_row(map->row[0], a, b, c);
	pixel[1] = affine_row(map->row[1], a, b, c);
	pixel[2] = affine_row(map->row[2], a, b, c);
}

REAL_INLINE real curve_apply(const struct curve *curve, real light)
{
	real power = real_pow(real_max(light, real_splat(curve->knee)), curve->exponent);

	return real_min(light * curve->toe_slope, power * curve->scale + curve->offset);
}

REAL_INLINE void tone_apply(const struct plan_tone *tone, bool curved, real pixel[3])
{
	affine_apply(&tone->matrix, pixel);
	UNROLLED
	for (int channel = 0; channel < 3; channel++) {
		pixel[channel] = real_saturate(pixel[channel]);
		if (curved)
			pixel[channel] = curve_apply(&tone->curve, pixel[channel]);
	}
}
