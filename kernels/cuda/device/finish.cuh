// SPDX-License-Identifier: MIT
/* The stages of a batch after sampling: colour, padding and sprites, and storing. */
#pragma once

#include "cuda/device/gather.cuh"

template <int SIZE>
DEVICE void shade_batch(const plan &plan, batch<SIZE> &some)
{
	bool covered = true;

	UNROLLED
	for (int i = 0; i < SIZE; i++)
		covered &= some.coverage[i] == 1;
	if (plan.tone.enabled)
		tone_pixels<SIZE>(plan.tone, plan.tone.curved, some.pixel);
	if (plan.effects.meaning == MEANS_COLOUR && covered) {
		UNROLLED
		for (int i = 0; i < SIZE; i++)
			shade(&plan, MEANS_COLOUR, 0, 0, 1, some.pixel[i]);
	} else {
		UNROLLED
		for (int i = 0; i < SIZE; i++)
			shade(&plan, plan.effects.meaning, some.x[i], some.y[i], some.coverage[i],
			      some.pixel[i]);
	}
}

DEVICE bool rectangles_meet(const rectangle &a, const rectangle &b)
{
	return (a.x < b.x + b.width) & (b.x < a.x + a.width) & (a.y < b.y + b.height) &
	       (b.y < a.y + a.height);
}

/* What the pixels of a tile need after their colour and filter. Most tiles need nothing. */
struct finish {
	bool thresholds, pads;
	unsigned sprites; /* a bit for each */
};

DEVICE finish finish_for(const plan &plan, const rectangle &tile)
{
	const plan_effects &effects = plan.effects;
	const rectangle &picture = plan.sampler.picture;
	finish needs = { effects.filter.thresholds && !effects.filter.radius };

	needs.pads = (tile.x < picture.x) | (tile.y < picture.y) |
		     (tile.x + tile.width > picture.x + picture.width) |
		     (tile.y + tile.height > picture.y + picture.height);
	if (effects.sprites)
		needs.sprites = __ballot_sync(
			~0u,
			threadIdx.x % 32 < effects.sprites &&
				rectangles_meet(effects.sprite[threadIdx.x % MAX_SPRITES].place,
						tile));
	return needs;
}

DEVICE void blend_sprite(const plan_effects &effects, const plan_sprite &sprite, int x, int y,
			 float pixel[4])
{
	const rectangle &place = sprite.place;

	if (!rectangle_holds(place, x, y))
		return;
	blend_over(&effects.encode,
		   __ldg(sprite.pixels + (size_t)(y - place.y) * place.width + (x - place.x)),
		   pixel);
	UNROLLED
	for (int channel = 0; channel < 4; channel++)
		pixel[channel] = __saturatef(pixel[channel]);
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

template <arrangement ORDER, sample_type TYPE, class BITS, int SIZE>
DEVICE void scatter_as(const launch &job, const batch<SIZE> &some)
{
	const plan_side &out = job.plan.out;

	UNROLLED
	for (int channel = 0; channel < arrangement_channels(ORDER); channel++) {
		int plane = channel_plane(ORDER, channel);

		if (plane == 3 && out.planes < 4)
			return;
		UNROLLED
		for (int i = 0; i < SIZE; i++) {
			uint8_t *column =
				job.output.data[plane] +
				(unsigned)channel_index(ORDER, 0, some.x[i]) * sizeof(BITS);
			BITS *pixel =
				(BITS *)rows_below(column, some.y[i], job.output.stride[plane]);
			BITS bits = stored_bits(job.plan, TYPE, channel, some.pixel[i][channel]);

			if (some.x[i] < out.width && some.y[i] < out.height)
				pixel[channel_index(ORDER, channel, 0)] = bits;
		}
	}
}

/* Each sample by itself, with no packing. Neighbouring threads have neighbouring pixels. */
template <int SIZE>
DEVICE void scatter_batch(const launch &job, const batch<SIZE> &some)
{
	const plan_side &out = job.plan.out;

	if (out.sample == SAMPLE_F32)
		scatter_as<ARRANGE_CHW, SAMPLE_F32, uint32_t>(job, some);
	else if (out.sample == SAMPLE_F16)
		scatter_as<ARRANGE_CHW, SAMPLE_F16, uint16_t>(job, some);
	else if (out.arrangement == ARRANGE_TRIPLE)
		scatter_as<ARRANGE_TRIPLE, SAMPLE_U8, uint8_t>(job, some);
	else
		scatter_as<ARRANGE_MONO, SAMPLE_U8, uint8_t>(job, some);
}
