/* SPDX-License-Identifier: MIT */
/*
 * The stages after sampling, on `real` as in colour.h. The includer also defines `whole`, as
 * many 32-bit integers as a `real` has floats, and its primitives.
 */
#pragma once

#include "maths/colour.h"

REAL_INLINE real real_mix(real from, real to, real share)
{
	return from + (to - from) * share;
}

REAL_INLINE real word_channel(whole rgba, int channel)
{
	return whole_to_real(rgba >> 8 * channel & 255);
}

/* Between entries, so that deep samples show no bands and rounding changes no colour much. */
REAL_INLINE void palette_colour(const uint32_t *palette, real pixel[3])
{
	real at = real_saturate(pixel[0]) * (PALETTE_SIZE - 1.0f);
	whole index = real_to_whole(real_min(at, real_splat(PALETTE_SIZE - 2.0f)));
	whole before, after;

	gather_neighbours(palette, index, &before, &after);
	UNROLLED
	for (int channel = 0; channel < 3; channel++)
		pixel[channel] = real_mix(word_channel(before, channel),
					  word_channel(after, channel), at - whole_to_real(index));
}

/* How white a stored vector is at rest. An unknown one is black. */
REAL_INLINE real flow_white(const real pixel[2])
{
	return real_choose(real_abs(pixel[0]) + real_abs(pixel[1]) < UNKNOWN_FLOW, real_splat(255),
			   real_splat(0));
}

/* White at rest. Towards full speed: red going right, then green and blue, clockwise by thirds. */
REAL_INLINE void flow_colour(real white, real pixel[3])
{
	const float sine = 0.866025404f;
	real x = real_min(real_max(pixel[0], real_splat(-1e9f)), real_splat(1e9f));
	real y = real_min(real_max(pixel[1], real_splat(-1e9f)), real_splat(1e9f));
	real speed = real_sqrt(x * x + y * y + 1e-30f),
	     per_speed = real_divide(real_splat(1), speed);
	real along[3] = { x, sine * y - 0.5f * x, -sine * y - 0.5f * x };

	UNROLLED
	for (int channel = 0; channel < 3; channel++)
		pixel[channel] = white - white * real_saturate(speed) *
						 real_saturate(0.5f - along[channel] * per_speed);
}

/*
 * From a sampled pixel at @x, @y of the output to its channels from 0 to 1, or to a point.
 * @coverage is the share of the pixel that lies on the input.
 */
REAL_INLINE void shade(const struct plan *plan, enum meaning meaning, real x, real y, real coverage,
		       real pixel[4])
{
	const struct plan_effects *effects = &plan->effects;
	real white = flow_white(pixel);

	if (meaning != MEANS_COLOUR && effects->has_holes)
		coverage = real_choose((pixel[0] > 0.0f) & (pixel[0] < FLOAT_INPUT_LIMIT), coverage,
				       real_splat(0));
	if (meaning == MEANS_DEPTH) /* a row on the CPU still holds the last points, NaNs and all */
		pixel[1] = pixel[2] = real_splat(0);
	affine_apply(&plan->colour, pixel);
	pixel[3] = plan->keeps_alpha ? linear_apply(plan->alpha, pixel[3]) : real_splat(1);

	if (meaning == MEANS_DEPTH) {
		pixel[2] = pixel[0];
		pixel[0] = linear_apply(effects->ray[0], x) * pixel[2];
		pixel[1] = linear_apply(effects->ray[1], y) * pixel[2];
	} else if (meaning != MEANS_COLOUR) {
		if (meaning == MEANS_FLOW)
			flow_colour(white, pixel);
		else
			palette_colour(effects->palette, pixel);
		affine_apply(&effects->encode, pixel);
	}
	UNROLLED
	for (int channel = 0; channel < 4; channel++) {
		real value =
			meaning == MEANS_DEPTH ? pixel[channel] : real_saturate(pixel[channel]);

		pixel[channel] = real_choose(
			coverage < 1.0f,
			real_mix(real_splat(effects->pad[channel]), value, coverage), value);
	}
}

/* Of one channel: @first alone is a blur, or a pixel with no filter; both are a gradient. */
REAL_INLINE real filter_result(const struct plan_filter *filter, real first, real second)
{
	real value = real_saturate(
		(filter->gradient ? real_sqrt(first * first + second * second) : first) *
		filter->scale);

	return filter->thresholds
		       ? real_choose(value > filter->threshold, real_splat(1), real_splat(0))
		       : value;
}

/* Porter and Duff's "over", on colours that are not premultiplied. */
REAL_INLINE void blend_over(const struct affine *encode, whole rgba, real pixel[4])
{
	real colour[3] = { word_channel(rgba, 0), word_channel(rgba, 1), word_channel(rgba, 2) };
	real alpha = word_channel(rgba, 3) * (1 / 255.0f);

	pixel[3] = real_mix(pixel[3], real_splat(1), alpha);
	alpha = real_divide(alpha, real_max(pixel[3], real_splat(1e-6f)));
	affine_apply(encode, colour);
	UNROLLED
	for (int channel = 0; channel < 3; channel++)
		pixel[channel] = real_mix(pixel[channel], colour[channel], alpha);
}
