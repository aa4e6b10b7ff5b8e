// SPDX-License-Identifier: MIT
/* The stages of a batch after sampling: colour, padding and sprites. */
#pragma once

#include "cuda/device/batch.cuh"

template <int SIZE>
DEVICE bool is_covered(const batch<SIZE> &some)
{
	bool covered = true;

	UNROLLED
	for (int i = 0; i < SIZE; i++)
		covered &= some.coverage[i] == 1;
	return covered;
}

/* For covered colours that keep no alpha. */
template <int SIZE>
DEVICE void colour_batch(const plan &plan, batch<SIZE> &some)
{
	__builtin_assume(!plan.keeps_alpha);
	UNROLLED
	for (int i = 0; i < SIZE; i++)
		shade(&plan, MEANS_COLOUR, 0, 0, 1, some.pixel[i]);
}

template <int SIZE>
DEVICE void shade_batch(const plan &plan, batch<SIZE> &some)
{
	if (plan.tone.enabled)
		tone_pixels<SIZE>(plan.tone, plan.tone.curved, some.pixel);
	if (plan.effects.meaning == MEANS_COLOUR && !plan.keeps_alpha && is_covered(some))
		return colour_batch(plan, some);
	UNROLLED
	for (int i = 0; i < SIZE; i++)
		shade(&plan, plan.effects.meaning, some.x[i], some.y[i], some.coverage[i],
		      some.pixel[i]);
}

DEVICE bool rectangles_meet(const rectangle &a, const rectangle &b)
{
	return (a.x < b.x + b.width) & (b.x < a.x + a.width) & (a.y < b.y + b.height) &
	       (b.y < a.y + a.height);
}

/* A bit for each. All of a warp's threads must ask. */
DEVICE unsigned sprites_on(const plan_effects &effects, const rectangle &tile)
{
	if (!effects.sprites)
		return 0;
	return __ballot_sync(
		~0u,
		threadIdx.x % 32 < effects.sprites &&
			rectangles_meet(effects.sprite[threadIdx.x % MAX_SPRITES].place, tile));
}

/* What the pixels of a tile need after their colour and filter. Most tiles need nothing. */
struct finish {
	bool thresholds, pads;
	unsigned sprites;
};

DEVICE finish finish_for(const plan &plan, const rectangle &tile)
{
	const plan_effects &effects = plan.effects;
	const rectangle &picture = plan.sampler.picture;
	finish needs = { effects.filter.thresholds && !effects.filter.radius };

	needs.pads = (tile.x < picture.x) | (tile.y < picture.y) |
		     (tile.x + tile.width > picture.x + picture.width) |
		     (tile.y + tile.height > picture.y + picture.height);
	needs.sprites = sprites_on(effects, tile);
	return needs;
}

DEVICE void saturate_pixel(float pixel[4])
{
	UNROLLED
	for (int channel = 0; channel < 4; channel++)
		pixel[channel] = __saturatef(pixel[channel]);
}

DEVICE void blend_sprite(const plan_effects &effects, const plan_sprite &sprite, int x, int y,
			 float pixel[4])
{
	const rectangle &place = sprite.place;

	if (!rectangle_holds(place, x, y))
		return;
	saturate_pixel(pixel);
	blend_over(&effects.encode,
		   __ldg(sprite.pixels + (size_t)(y - place.y) * place.width + (x - place.x)),
		   pixel);
	saturate_pixel(pixel);
}

template <int SIZE>
DEVICE void finish_batch(const plan &plan, const finish &needs, batch<SIZE> &some)
{
	const plan_effects &effects = plan.effects;

	if (needs.thresholds) {
		UNROLLED
		for (int i = 0; i < 3 * SIZE; i++)
			some.pixel[i / 3][i % 3] =
				filter_result(&effects.filter, some.pixel[i / 3][i % 3], 0);
	}
	if (needs.pads) {
		UNROLLED
		for (int i = 0; i < 4 * SIZE; i++) {
			float &value = some.pixel[i / 4][i % 4];

			value = rectangle_holds(plan.sampler.picture, some.x[i / 4], some.y[i / 4])
					? value
					: effects.pad[i % 4];
		}
	}
#pragma unroll 1
	for (unsigned left = needs.sprites; left; left &= left - 1) {
		UNROLLED
		for (int i = 0; i < SIZE; i++)
			blend_sprite(effects, effects.sprite[__ffs(left) - 1], some.x[i], some.y[i],
				     some.pixel[i]);
	}
}
