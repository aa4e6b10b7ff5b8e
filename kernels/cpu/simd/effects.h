/* SPDX-License-Identifier: MIT */
/* Shading, filtering and blending rows of floats. */
#pragma once

#include "cpu/simd/real.h"
#include "maths/effects.h"

INLINE void shade_pixels(const struct plan *restrict plan, enum meaning meaning, int channels,
			 int y, const float *coverage, struct real_row row, int count)
{
	const struct rectangle picture = plan->sampler.picture;

	for (int x = 0; x < count; x += REAL_LANES) {
		real pixel[4];

		load_pixel(&row, x, 4, pixel);
		shade(plan, meaning, whole_to_real(REAL_INDEX + picture.x + x),
		      real_splat((float)(picture.y + y)),
		      coverage ? LOAD(real, coverage + x) : real_splat(1), pixel);
		store_pixel(&row, x, channels, pixel);
	}
}

static void shade_row(const struct plan *plan, int y, const float *coverage,
		      const struct real_row *row, int count)
{
	bool is_colour = plan->effects.meaning == MEANS_COLOUR;

	if (is_colour && !coverage && shaded_channels(plan) == 1)
		shade_pixels(plan, MEANS_COLOUR, 1, y, NULL, *row, count);
	else if (is_colour && !coverage && shaded_channels(plan) == 3)
		shade_pixels(plan, MEANS_COLOUR, 3, y, NULL, *row, count);
	else if (is_colour)
		shade_pixels(plan, MEANS_COLOUR, 4, y, coverage, *row, count);
	else
		shade_pixels(plan, plan->effects.meaning, 4, y, coverage, *row, count);
}

static void paint_flow(const struct plan *plan, const struct real_row *shared_row, int count)
{
	const struct real_row row = *shared_row;
	const float scale[2] = { plan->colour.row[0][0], plan->colour.row[1][1] };

	for (int x = 0; x < count; x += REAL_LANES) {
		real stored[2];

		load_pixel(&row, x, 2, stored);

		real pixel[3] = { stored[0] * scale[0], stored[1] * scale[1] };

		flow_colour(flow_white(stored), pixel);
		store_pixel(&row, x, 3, pixel);
	}
}

static void cut_bytes(uint8_t cut, const uint8_t *from, uint8_t *to, size_t size)
{
	size_t at = 0;

	for (; at + VECTOR_BYTES <= size; at += VECTOR_BYTES)
		STORE(to + at, LOAD(bytes, from + at) > cut);
	for (; at < size; at++)
		to[at] = from[at] > cut ? 255 : 0;
}

static void fill(const float colour[4], const struct real_row *shared_out, int count)
{
	const real pixel[4] = { real_splat(colour[0]), real_splat(colour[1]), real_splat(colour[2]),
				real_splat(colour[3]) };
	const struct real_row out = *shared_out;

	for (int x = 0; x < count; x += REAL_LANES)
		store_pixel(&out, x, 4, pixel);
}

static void repeat(const uint8_t pattern[PATTERN_BYTES], uint8_t *to, size_t size)
{
	const bytes own[] = { LOAD(bytes, pattern), LOAD(bytes, pattern + VECTOR_BYTES),
			      LOAD(bytes, pattern + (size_t)2 * VECTOR_BYTES) };
	constexpr size_t period = sizeof(own);

	for (; size >= period; size -= period, to += period) {
		UNROLLED
		for (size_t i = 0; i < ARRAY_SIZE(own); i++)
			STORE(to + i * VECTOR_BYTES, (bytes)own[i]);
	}
	memcpy(to, pattern, size);
}

static void blend(const struct affine *restrict encode, const uint32_t *rgba,
		  const struct real_row *shared_row, int count)
{
	const struct real_row row = *shared_row;

	for (int x = 0; x < count; x += REAL_LANES) {
		whole sprite = {}; /* transparent past the end */
		real pixel[4];

		if (count - x >= REAL_LANES)
			sprite = LOAD(whole, rgba + x);
		else
			memcpy(&sprite, rgba + x, (count - x) * sizeof(*rgba));
		load_pixel(&row, x, 4, pixel);
		blend_over(encode, sprite, pixel);
		store_pixel(&row, x, 4, pixel);
	}
}
