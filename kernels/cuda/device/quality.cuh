// SPDX-License-Identifier: MIT
/* The quality demosaic of a tile: balanced samples, then colour differences, then pixels. */
#pragma once

#include "cuda/device/mosaic.cuh"

/* A run on either side, which is a whole group of any packing. */
#define HALO_WIDTH (TILE_WIDTH + 2 * RUN)
#define HALO_RUNS (HALO_WIDTH / RUN)
#define HALO_HEIGHT (TILE_HEIGHT + 2 * DEMOSAIC_REACH)

struct quality_tile {
	/* The halves of all runs lie apart, so that neighbouring threads meet in no bank. */
	float4 sample[HALO_HEIGHT][2][HALO_RUNS];
	union {
		stored_tile<SAMPLE_U16, DEMOSAIC_REACH> widest;
		/* Of the red and blue sites, from one row and one run before the tile. */
		float4 difference[TILE_HEIGHT + 2][HALO_RUNS];
	};

	/* Both count from the tile's corner. */
	METHOD float &sample_at(int x, int y)
	{
		return (&sample[DEMOSAIC_REACH + y][x >> 2 & 1][1 + (x >> 3)].x)[x & 3];
	}

	METHOD float &difference_at(int x, int y)
	{
		return (&difference[1 + y][1].x)[x >> 1];
	}
};

DEVICE void spread(float4 four, float *value)
{
	value[0] = four.x, value[1] = four.y, value[2] = four.z, value[3] = four.w;
}

template <sample_type TYPE>
DEVICE void balance_tile(const launch &job, int left, int top, quality_tile &tile)
{
	auto &stored = *(stored_tile<TYPE, DEMOSAIC_REACH> *)&tile.widest;

	fetch_tile(job, left, top, stored);
#pragma unroll 1
	for (unsigned i = threadIdx.x; i < HALO_RUNS * HALO_HEIGHT; i += BLOCK_THREADS) {
		int run = i % HALO_RUNS, y = i / HALO_RUNS;
		float sample[RUN];

		balanced_samples<0, RUN, false>(job.plan, stored,
						level_of_row(job.plan, y - DEMOSAIC_REACH), run - 1,
						y, sample);
		tile.sample[y][0][run] = make_float4(sample[0], sample[1], sample[2], sample[3]);
		tile.sample[y][1][run] = make_float4(sample[4], sample[5], sample[6], sample[7]);
	}
	__syncthreads();
}

DEVICE void mirror_columns(int width, int left, quality_tile &tile)
{
#pragma unroll 1
	for (unsigned i = threadIdx.x; i < HALO_HEIGHT * 2 * DEMOSAIC_REACH; i += BLOCK_THREADS) {
		int y = (int)(i / (2 * DEMOSAIC_REACH)) - DEMOSAIC_REACH,
		    beyond = (int)(i % (2 * DEMOSAIC_REACH)) - DEMOSAIC_REACH;
		int x = beyond < 0 ? beyond : width + beyond;

		if (x >= left - RUN && x < left + TILE_WIDTH + RUN)
			tile.sample_at(x - left, y) = tile.sample_at(mirror(x, width) - left, y);
	}
	__syncthreads();
}

/* The ring of sites just outside the tile, one for each of the first threads. */
DEVICE void ring_differences(int green_first, quality_tile &tile)
{
	constexpr int across = TILE_WIDTH / 2, taps = 2 * DIFFERENCE_REACH + 1;
	int i = threadIdx.x, y = i < across	  ? -1
				 : i < 2 * across ? TILE_HEIGHT
						  : i - 2 * across - 1;
	int parity = (y ^ green_first) & 1, x = i < 2 * across ? i % across * 2 + parity
						: parity       ? -1
							       : TILE_WIDTH;
	float row[taps], column[taps];

	if (y > TILE_HEIGHT)
		return;
	UNROLLED
	for (int tap = 0; tap < taps; tap++) {
		row[tap] = tile.sample_at(x + tap - DIFFERENCE_REACH, y);
		column[tap] = tile.sample_at(x, y + tap - DIFFERENCE_REACH);
	}
	tile.difference_at(x, y) = green_difference(row, column);
}

/* Half a patch at a time, to spare registers. */
template <int GREEN_FIRST>
DEVICE void patch_differences(quality_tile &tile)
{
	constexpr int reach = DIFFERENCE_REACH;
	const int run = 1 + row_lane(), y = DEMOSAIC_REACH + 2 * row_team();
	float own[2][RUN / 2];

	static_assert(reach == RUN / 2, "a half run's neighbours are the halves beside it");
	UNROLLED
	for (int half = 0; half < 2; half++) {
		float tall[2 * reach + 2][4], wide[3 * 4], column[2 * reach + 1];

		UNROLLED
		for (int row = 0; row < 2 * reach + 2; row++)
			spread(tile.sample[y + row - reach][half][run], tall[row]);
		UNROLLED
		for (int row = 0; row < 2; row++) {
			UNROLLED
			for (int i = 0; i < 3; i++)
				spread(tile.sample[y + row][(half + i - 1) & 1]
						  [run + ((half + i - 1) >> 1)],
				       wide + 4 * i);
			UNROLLED
			for (int at = row ^ GREEN_FIRST; at < 4; at += 2) {
				UNROLLED
				for (int tap = 0; tap <= 2 * reach; tap++)
					column[tap] = tall[row + tap][at];
				own[row][2 * half + at / 2] = green_difference(wide + at, column);
			}
		}
	}
	UNROLLED
	for (int row = 0; row < 2; row++)
		tile.difference[1 + 2 * row_team() + row][run] =
			make_float4(own[row][0], own[row][1], own[row][2], own[row][3]);
}

template <int GREEN_FIRST>
DEVICE void quality_sites(quality_tile &tile, patch &pixels)
{
	const int run = 1 + row_lane(), y = 2 * row_team();
	framed_patch differences;

	patch_differences<GREEN_FIRST>(tile);
	__syncthreads();

	/* Each difference stands for its green neighbour too, whose own is never used. */
	UNROLLED
	for (int row = 0; row < 4; row++) {
		const float4 *from = &tile.difference[y + row][run];
		float own[RUN / 2];

		spread(*from, own);
		UNROLLED
		for (int i = -1; i <= RUN; i++)
			differences[row][i + 1] = i < 0	     ? from[-1].w
						  : i == RUN ? from[1].x
							     : own[i >> 1];
	}
	UNROLLED
	for (int row = 0; row < 2; row++) {
		float sample[RUN];

		spread(tile.sample[DEMOSAIC_REACH + y + row][0][run], sample);
		spread(tile.sample[DEMOSAIC_REACH + y + row][1][run], sample + 4);
		UNROLLED
		for (int x = 0; x < RUN; x++)
			place_site(quality_site((x ^ row ^ GREEN_FIRST) & 1, sample[x],
						surround_at(differences, x, row)),
				   x, row, pixels);
	}
}

/* After balance_tile(). */
DEVICE void quality_patch(const plan &plan, quality_tile &tile, patch &pixels)
{
	if (pixels.left == 0 || pixels.left + TILE_WIDTH + DEMOSAIC_REACH > plan.in.width)
		mirror_columns(plan.in.width, pixels.left, tile);
	ring_differences(plan.mosaic.green_first, tile);
	if (plan.mosaic.green_first)
		quality_sites<1>(tile, pixels);
	else
		quality_sites<0>(tile, pixels);
}
