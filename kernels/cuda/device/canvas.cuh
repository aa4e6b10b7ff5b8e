// SPDX-License-Identifier: MIT
/* A tile's channels in shared memory, where they are filtered and from where they are packed. */
#pragma once

#include "cuda/device/gather.cuh"

extern __shared__ uint4 dynamic_shared[];

/* It has room around it for a filter. Places count from the tile's corner. */
struct canvas {
	float *origin;
	int pitch, plane_floats;
	rectangle tile;

	METHOD float &at(int channel, int x, int y) const
	{
		return origin[channel * plane_floats + y * pitch + x];
	}
};

DEVICE canvas canvas_for(const rectangle &tile, int radius)
{
	int pitch = compose_pitch(radius);

	return { (float *)dynamic_shared + COMPOSE_SPARE_BYTES / 4 +
			 (radius ? radius * pitch + MAX_FILTER_RADIUS : 0),
		 pitch, pitch * compose_canvas_rows(radius), tile };
}

template <int SIZE>
DEVICE void canvas_put(const plan &plan, const canvas &canvas, int2 first, int2 step,
		       const batch<SIZE> &some)
{
	UNROLLED
	for (int channel = 0; channel < 4; channel++) {
		if (channel == 3 && arrangement_channels(plan.out.arrangement) < 4)
			return;
		UNROLLED
		for (int i = 0; i < SIZE; i++)
			canvas.at(channel, first.x + i * step.x, first.y + i * step.y) =
				some.pixel[i][channel];
	}
}

/* In place. A warp filters a row, through the first passes of its columns. */
template <bool GRADIENT>
DEVICE void filter_channel(const plan_filter &filter, const canvas &canvas, int channel)
{
	constexpr int columns = DIV_ROUND_UP(FILTER_WIDTH, 32);
	const int radius = filter.radius, row = threadIdx.x / 32, lane = threadIdx.x % 32;
	float *smoothed = (float *)dynamic_shared + 2 * row * FILTER_WIDTH + lane,
	      *sloped = smoothed + FILTER_WIDTH;
	float first[columns] = {}, second[columns] = {};

	static_assert(BLOCK_THREADS / 32 == COMPOSE_HEIGHT, "a warp filters a row");
#pragma unroll 1
	for (int tap = 0; tap <= 2 * radius; tap++) {
		const float *from = &canvas.at(channel, lane - radius, row + tap - radius);

		UNROLLED
		for (int i = 0; i < columns; i++) {
			float value = 32 * i < TILE_WIDTH || lane < 2 * radius ? from[32 * i] : 0;

			first[i] += filter.smooth[tap] * value;
			second[i] += filter.slope[tap] * value;
		}
	}
	__syncthreads();
	UNROLLED
	for (int i = 0; i < columns; i++) {
		if (32 * i + lane < FILTER_WIDTH) {
			smoothed[32 * i] = first[i];
			if (GRADIENT)
				sloped[32 * i] = second[i];
		}
		first[i] = second[i] = 0;
	}
	__syncwarp();
#pragma unroll 1
	for (int tap = 0; tap <= 2 * radius; tap++) {
		UNROLLED
		for (int i = 0; i < TILE_WIDTH / 32; i++) {
			first[i] += (GRADIENT ? filter.slope : filter.smooth)[tap] *
				    smoothed[32 * i + tap];
			if (GRADIENT)
				second[i] += filter.smooth[tap] * sloped[32 * i + tap];
		}
	}
	UNROLLED
	for (int i = 0; i < TILE_WIDTH / 32; i++)
		canvas.at(channel, 32 * i + lane, row) =
			filter_result(&filter, first[i], second[i]);
}

DEVICE void filter_canvas(const plan &plan, const canvas &canvas)
{
	__syncthreads();
#pragma unroll 1
	for (int channel = 0; channel < min(arrangement_channels(plan.out.arrangement), 3);
	     channel++) {
		if (plan.effects.filter.gradient)
			filter_channel<true>(plan.effects.filter, canvas, channel);
		else
			filter_channel<false>(plan.effects.filter, canvas, channel);
	}
}

template <arrangement ORDER, sample_type TYPE>
DEVICE void pack_canvas_as(const launch &job, const canvas &canvas)
{
	patch pixels = patch_of_thread(canvas.tile.x, canvas.tile.y);

	UNROLLED
	for (int i = 0; i < 4 * arrangement_channels(ORDER); i++) {
		int channel = i / 4, row = i / 2 % 2, x = i % 2 * 4;
		float4 four = (const float4 &)canvas.at(channel, row_lane() * RUN + x,
							row_team() * 2 + row);
		float (*to)[4] = &pixels.at[row][x];

		to[0][channel] = four.x, to[1][channel] = four.y, to[2][channel] = four.z,
		to[3][channel] = four.w;
	}
	pack_patch<ORDER, TYPE, true>(
		job, dynamic_shared + row_team() * run_bytes<ORDER, TYPE>::row_vectors, pixels);
}

template <bool GENERAL>
DEVICE void pack_canvas(const launch &job, const canvas &canvas)
{
	static_assert(run_bytes<ARRANGE_QUAD, SAMPLE_F32>::row_vectors * 16 * COMPOSE_HEIGHT / 2 <=
			      COMPOSE_SPARE_BYTES,
		      "packing needs room");
	__syncthreads();
	if (row_team() >= canvas.tile.height / 2)
		return;
	switch (side_class(&job.plan.out)) {
#define X(order, type)                                                               \
	case STORAGE_NAMED(order, type):                                             \
		if (GENERAL || composes_hot_to(STORAGE_NAMED(order, type)))          \
			pack_canvas_as<ARRANGE_##order, SAMPLE_##type>(job, canvas); \
		break;
		OUTPUT_STORAGES(X)
#undef X
	}
}
