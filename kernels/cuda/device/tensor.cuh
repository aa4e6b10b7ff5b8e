// SPDX-License-Identifier: MIT
/*
 * A tensor from the quality demosaic. Pixel by pixel, that would repeat most of its work many
 * times, so a block demosaics the input under its part of the output, and samples the result.
 */
#pragma once

#include "cuda/device/compose.cuh"
#include "cuda/device/tile.cuh"

typedef float demosaiced_tile[3][TILE_HEIGHT][TILE_WIDTH];

static_assert(sizeof(demosaiced_tile) <= TENSOR_SHARED_BYTES &&
		      sizeof(quality_tile) <= TENSOR_SHARED_BYTES,
	      "they take turns in shared memory");

struct demosaiced_pixels {
	int left, top; /* in the input */

	template <int COUNT>
	METHOD void add(int x, int y, const float *across, const float *down, float sum[4]) const
	{
		const demosaiced_tile &tile = *(const demosaiced_tile *)dynamic_shared;

		UNROLLED
		for (int i = 0; i < 3 * COUNT * COUNT; i++) {
			int channel = i % 3, column = i / 3 % COUNT, row = i / 3 / COUNT;

			/* Only taps that count for nothing lie past the tile. */
			sum[channel] += across[column] * down[row] *
					tile[channel][min(y - top + row, TILE_HEIGHT - 1)]
					    [min(x - left + column, TILE_WIDTH - 1)];
		}
	}
};

/* The first input pixel that @count pixels of the picture use, from its pixel @index. */
DEVICE int first_tap(interpolation method, const plan_axis &axis, int index, int count)
{
	return pair_for(axis,
			axis_taps(method, &axis, axis.step < 0 ? index + count - 1 : index).first);
}

DEVICE demosaiced_pixels demosaic_under(const launch &job, const rectangle &part)
{
	const plan_sampler &sampler = job.plan.sampler;
	demosaiced_tile &tile = *(demosaiced_tile *)dynamic_shared;
	patch pixels = patch_of_thread(first_tap(sampler.interpolation, sampler.x,
						 part.x - sampler.picture.x, part.width) &
					       -RUN,
				       first_tap(sampler.interpolation, sampler.y,
						 part.y - sampler.picture.y, part.height) &
					       -2);

	demosaic_patch<path<SOURCE_QUALITY, ANY, ANY, ANY>>(job, dynamic_shared, pixels);
	__syncthreads();
	UNROLLED
	for (int i = 0; i < 4 * 3; i++) {
		int channel = i / 4, row = i / 2 % 2, x = i % 2 * 4;
		const float (*from)[4] = &pixels.at[row][x];

		(float4 &)tile[channel][2 * row_team() + row][row_lane() * RUN + x] = make_float4(
			from[0][channel], from[1][channel], from[2][channel], from[3][channel]);
	}
	__syncthreads();
	return { pixels.left, pixels.top };
}

DEVICE void compose_tensor(const launch &job)
{
	const plan_sampler &sampler = job.plan.sampler;
	const rectangle part = { job.area.x + (int)blockIdx.x * job.part_width,
				 job.area.y + (int)blockIdx.y * job.part_height, job.part_width,
				 job.part_height };
	const finish needs = finish_for(job.plan, part);
	const demosaiced_pixels input = rectangles_meet(sampler.picture, part)
						? demosaic_under(job, part)
						: demosaiced_pixels{};

#pragma unroll 1
	for (int index = threadIdx.x; index < part.width * part.height; index += BLOCK_THREADS) {
		int row = divide_small(index, part.width);
		batch<1> one;

		place_batch(part, { index - row * part.width, row }, {}, one);
		clear_batch(one);
		if (!needs.pads || rectangle_holds(sampler.picture, one.x[0], one.y[0])) {
			locate_on_axes(sampler, false, one);
			sample_batch<style<WALK_ROWS, ANY, false, 1>>(sampler, input, 1, one);
			shade_batch(job.plan, one);
		}
		finish_batch(job.plan, needs, one);
		scatter_batch<false>(job, one);
	}
}
