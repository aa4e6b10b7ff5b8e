// SPDX-License-Identifier: MIT
/* The composing kernel: sample, colour, filter, blend and pack a tile, through shared memory. */
#pragma once

#include "cuda/device/gather.cuh"

extern __shared__ uint4 dynamic_shared[];

/* A tile's channels, with room around it for a filter. Places count from the tile's corner. */
struct canvas {
	float *origin;
	int pitch, plane_floats;
	int left, top; /* in the output */
	int rows;

	__device__ __forceinline__ float &at(int channel, int x, int y) const
	{
		return origin[channel * plane_floats + y * pitch + x];
	}
};

template <bool HOT>
DEVICE void shade_batch(const plan &plan, batch<HOT> &some)
{
	if (plan.tone.enabled) {
		UNROLLED
		for (int i = 0; i < batch<HOT>::size; i++)
			tone_apply(&plan.tone, plan.tone.curved, some.pixel[i]);
	}
	if (plan.effects.meaning == MEANS_COLOUR) {
		UNROLLED
		for (int i = 0; i < batch<HOT>::size; i++)
			shade(&plan, MEANS_COLOUR, 0, 0, some.coverage[i], some.pixel[i]);
	} else {
		UNROLLED
		for (int i = 0; i < batch<HOT>::size; i++)
			shade(&plan, plan.effects.meaning, some.x[i], some.y[i], some.coverage[i],
			      some.pixel[i]);
	}
}

/* Where the picture's edges mirror @at to. Far from the picture any place in it will do. */
DEVICE int mirror_into(int at, int first, int count)
{
	return first + mirror(camring_clamp_index(at - first, -MAX_FILTER_RADIUS,
						  count + MAX_FILTER_RADIUS),
			      count);
}

/* Pixel @index of the tile and its margin. A warp's threads follow the input's rows. */
DEVICE int2 canvas_place(const plan &plan, int radius, unsigned index)
{
	int width = TILE_WIDTH + 2 * radius;

	if (radius) {
		int row = __float2int_rd((index + 0.5f) / width);

		return { (int)index - row * width - radius, row - radius };
	}
	if (plan.sampler.transposed)
		return { int(index / COMPOSE_HEIGHT), int(index % COMPOSE_HEIGHT) };
	return { int(index % TILE_WIDTH), int(index / TILE_WIDTH) };
}

/* Padding gets rubbish. */
template <bool HOT>
DEVICE void paint_picture(const launch &job, int radius, const canvas &tile)
{
	const plan &plan = job.plan;
	const rectangle &picture = plan.sampler.picture;
	constexpr int count = batch<HOT>::size;
	int first = threadIdx.x;

#pragma unroll 1
	do {
		batch<HOT> some;

		UNROLLED
		for (int i = 0; i < count; i++) {
			int2 place = canvas_place(plan, radius, first + i * BLOCK_THREADS);

			some.x[i] = tile.left + place.x;
			some.y[i] = tile.top + place.y;
			if (radius && !rectangle_holds(picture, some.x[i], some.y[i])) {
				some.x[i] = mirror_into(some.x[i], picture.x, picture.width);
				some.y[i] = mirror_into(some.y[i], picture.y, picture.height);
			}
		}
		gather_batch(job, some);
		shade_batch(plan, some);
		UNROLLED
		for (int i = 0; i < 4 * count; i++) {
			int2 place = canvas_place(plan, radius, first + i / 4 * BLOCK_THREADS);

			tile.at(i % 4, place.x, place.y) = some.pixel[i / 4][i % 4];
		}
		first += count * BLOCK_THREADS;
	} while (!HOT && first < (TILE_WIDTH + 2 * radius) * (tile.rows + 2 * radius));
}

/* In place, through @down: both first passes of each column. */
DEVICE void filter_channel(const plan_filter &filter, const canvas &tile, int channel,
			   float2 (*down)[FILTER_WIDTH])
{
	const int radius = filter.radius, row = threadIdx.x / 32, lane = threadIdx.x % 32;
	constexpr int columns = DIV_ROUND_UP(FILTER_WIDTH, 32);
	float2 sum[columns] = {};

	static_assert(BLOCK_THREADS / 32 == COMPOSE_HEIGHT, "a warp filters a row");
#pragma unroll 1
	for (int tap = 0; tap <= 2 * radius; tap++) {
		UNROLLED
		for (int i = 0; i < columns; i++) {
			float value = tile.at(
				channel, min(32 * i + lane, TILE_WIDTH + 2 * radius - 1) - radius,
				row + tap - radius);

			sum[i].x += filter.smooth[tap] * value;
			sum[i].y += filter.slope[tap] * value;
		}
	}
	__syncthreads();
	UNROLLED
	for (int i = 0; i < columns; i++) {
		if (32 * i + lane < FILTER_WIDTH)
			down[row][32 * i + lane] = sum[i];
		sum[i] = {};
	}
	__syncwarp();
#pragma unroll 1
	for (int tap = 0; tap <= 2 * radius; tap++) {
		UNROLLED
		for (int i = 0; i < TILE_WIDTH / 32; i++) {
			float2 value = down[row][32 * i + lane + tap];

			sum[i].x += (filter.gradient ? filter.slope[tap] : filter.smooth[tap]) *
				    value.x;
			sum[i].y += filter.smooth[tap] * value.y;
		}
	}
	UNROLLED
	for (int i = 0; i < TILE_WIDTH / 32; i++)
		tile.at(channel, 32 * i + lane, row) = filter_result(&filter, sum[i].x, sum[i].y);
}

DEVICE bool touches_tile(const rectangle &place, const canvas &tile)
{
	return place.x < tile.left + TILE_WIDTH && place.x + place.width > tile.left &&
	       place.y < tile.top + tile.rows && place.y + place.height > tile.top;
}

/* A threshold with no filter, the padding, and sprites; those that the tile has none of cost
 * little. */
DEVICE void finish_tile(const plan &plan, const canvas &tile)
{
	const plan_effects &effects = plan.effects;
	const rectangle &picture = plan.sampler.picture;
	bool thresholds = effects.filter.thresholds && !effects.filter.radius;
	bool padded =
		plan_is_padded(&plan) &&
		!(rectangle_holds(picture, tile.left, tile.top) &&
		  rectangle_holds(picture, tile.left + TILE_WIDTH - 1, tile.top + tile.rows - 1));
	unsigned sprites = __ballot_sync(
		~0u, threadIdx.x % 32 < effects.sprites &&
			     touches_tile(effects.sprite[threadIdx.x % MAX_SPRITES].place, tile));

	if (!thresholds && !padded && !sprites)
		return;
	__syncthreads();
#pragma unroll 1
	for (unsigned i = threadIdx.x; i < TILE_WIDTH * tile.rows; i += BLOCK_THREADS) {
		int column = i % TILE_WIDTH, row = i / TILE_WIDTH, x = tile.left + column,
		    y = tile.top + row;
		bool inside = rectangle_holds(picture, x, y);
		float pixel[4];

		UNROLLED
		for (int channel = 0; channel < 4; channel++) {
			pixel[channel] =
				inside ? tile.at(channel, column, row) : effects.pad[channel];
			if (thresholds && inside && channel < 3)
				pixel[channel] = filter_result(&effects.filter, pixel[channel], 0);
		}
		for (unsigned left = sprites; left; left &= left - 1) {
			const plan_sprite &sprite = effects.sprite[__ffs(left) - 1];

			if (rectangle_holds(sprite.place, x, y))
				blend_over(&effects.encode,
					   __ldg(sprite.pixels +
						 (size_t)(y - sprite.place.y) * sprite.place.width +
						 (x - sprite.place.x)),
					   pixel);
		}
		UNROLLED
		for (int channel = 0; channel < 4; channel++)
			tile.at(channel, column, row) = effects.meaning == MEANS_DEPTH
								? pixel[channel]
								: __saturatef(pixel[channel]);
	}
}

template <arrangement ORDER, sample_type TYPE>
DEVICE void pack_canvas(const launch &job, const canvas &tile, uint4 *staging)
{
	patch pixels = patch_of_thread(tile.left, tile.top);

	UNROLLED
	for (int i = 0; i < 4 * arrangement_channels(ORDER); i++) {
		int channel = i / 4, row = i / 2 % 2, x = i % 2 * 4;
		float4 four = (const float4 &)tile.at(channel, row_lane() * RUN + x,
						      row_team() * 2 + row);
		float(*to)[4] = &pixels.at[row][x];

		to[0][channel] = four.x, to[1][channel] = four.y, to[2][channel] = four.z,
		to[3][channel] = four.w;
	}
	pack_patch<ORDER, TYPE, true>(
		job, staging + row_team() * run_bytes<ORDER, TYPE>::row_vectors, pixels);
}

template <bool HOT>
DEVICE void compose_tile(const launch &job)
{
	uint4 *memory = dynamic_shared;
	const plan &plan = job.plan;
	int radius = HOT ? 0 : plan.effects.filter.radius, pitch = compose_pitch(radius);
	int rows = HOT ? COMPOSE_HEIGHT : job.tile_rows;
	const canvas tile = { (float *)memory + COMPOSE_SPARE_BYTES / 4 +
				      (radius ? radius * pitch + MAX_FILTER_RADIUS : 0),
			      pitch,
			      pitch * (COMPOSE_HEIGHT + 2 * radius),
			      (int)blockIdx.x * TILE_WIDTH,
			      (int)blockIdx.y * rows,
			      rows };

	static_assert(run_bytes<ARRANGE_QUAD, SAMPLE_F32>::row_vectors * 16 * COMPOSE_HEIGHT / 2 <=
			      COMPOSE_SPARE_BYTES,
		      "packing needs room");
	if (touches_tile(plan.sampler.picture, tile)) {
		paint_picture<HOT>(job, radius, tile);
		if (radius)
			__syncthreads();
#pragma unroll 1
		for (int channel = 0;
		     radius && channel < min(arrangement_channels(plan.out.arrangement), 3);
		     channel++)
			filter_channel(plan.effects.filter, tile, channel,
				       (float2(*)[FILTER_WIDTH])memory);
	}
	finish_tile(plan, tile);
	__syncthreads();
	if (row_team() >= rows / 2)
		return;
	switch (side_class(&plan.out)) {
#define X(order, type)                                                                  \
	case STORAGE_NAMED(order, type):                                                \
		if (!HOT || composes_hot_to(STORAGE_NAMED(order, type)))                \
			pack_canvas<ARRANGE_##order, SAMPLE_##type>(job, tile, memory); \
		break;
		OUTPUT_STORAGES(X)
#undef X
	}
}
