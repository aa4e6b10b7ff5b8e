// SPDX-License-Identifier: MIT
/* Fetching a tile of a mosaic with the samples around it, and the bilinear demosaic. */
#pragma once

#include "cuda/device/patch.cuh"

/* A run on either side, which is a whole group of any packing. */
#define HALO_WIDTH (TILE_WIDTH + 2 * RUN)

/* The stored bytes of a tile and @REACH rows above and below it. */
template <sample_type TYPE, int REACH>
struct stored_tile {
	static constexpr int rows = TILE_HEIGHT + 2 * REACH;
	static constexpr int bits = TYPE == SAMPLE_U8	      ? 8
				    : TYPE == SAMPLE_PACKED10 ? 10
				    : TYPE == SAMPLE_PACKED12 ? 12
							      : 16;
	static constexpr int row_vectors = DIV_ROUND_UP(HALO_WIDTH * bits / 8 + 15, 16);
	uint4 vector[rows * row_vectors + 1];
	int origin[rows]; /* the byte of @vector at which the picture's row would start */
};

/* With INNER, no row is the picture's first or last, so any vector near one may be read. */
template <bool INNER, sample_type TYPE, int REACH>
DEVICE void fetch_vectors(const launch &job, int left, int top, stored_tile<TYPE, REACH> &tile)
{
	using shape = stored_tile<TYPE, REACH>;
	constexpr int vectors = shape::rows * shape::row_vectors;
	constexpr int together = INNER ? DIV_ROUND_UP(vectors, BLOCK_THREADS) : 1;
	const plan_side &in = job.plan.in;
	int first = (left / RUN - 1) * sample_bits(TYPE);

#pragma unroll 1
	for (unsigned base = threadIdx.x; base < vectors; base += together * BLOCK_THREADS) {
		uint4 loaded[together];

		/* All loads start before the first is needed. */
		UNROLLED
		for (int round = 0; round < together; round++) {
			unsigned i = min(base + round * BLOCK_THREADS, vectors - 1),
				 y = i / shape::row_vectors, column = i % shape::row_vectors;
			int source_y = INNER ? top - REACH + y
					     : mirror(min(top - REACH + (int)y, in.height + REACH),
						      in.height);
			const uint8_t *row = row_of(job.input, 0, source_y);
			int start = first - misalignment(row + first);

			loaded[round] =
				INNER ? load_input<uint4>(row + (start + 16 * (int)column))
				      : load_row_vector(
						row, storage_bytes(ARRANGE_MONO, TYPE, 0, in.width),
						source_y, in.height, start + 16 * column);
			if (column == 0)
				tile.origin[y] = 16 * i - start;
		}
		UNROLLED
		for (int round = 0; round < together; round++)
			if (base + round * BLOCK_THREADS < vectors)
				tile.vector[base + round * BLOCK_THREADS] = loaded[round];
		if (INNER)
			break;
	}
}

template <sample_type TYPE, int REACH>
DEVICE void fetch_tile(const launch &job, int left, int top, stored_tile<TYPE, REACH> &tile)
{
	const plan_side &in = job.plan.in;

	if (top > REACH && top + TILE_HEIGHT + REACH < in.height && in.width >= 2 * HALO_WIDTH)
		fetch_vectors<true>(job, left, top, tile);
	else
		fetch_vectors<false>(job, left, top, tile);
	__syncthreads();
}

/*
 * COUNT balanced samples of a fetched row, starting LEAD columns before @x, a multiple of 4.
 * Columns outside the picture are rubbish.
 */
template <int LEAD, int COUNT, sample_type TYPE, int REACH>
DEVICE void balanced_samples(const plan &plan, const stored_tile<TYPE, REACH> &tile, int x, int row,
			     float *sample)
{
	constexpr int skipped = -LEAD & 3,
		      words = DIV_ROUND_UP(skipped + COUNT, 4) * (TYPE == SAMPLE_U8 ? 1 : 2);
	const linear *levels = plan.mosaic.level[(row - REACH) & 1];
	const linear level[2] = { levels[0], levels[1] };
	uint32_t word[words];

	read_words<words>(tile.vector,
			  tile.origin[row] + ((x - LEAD - skipped) >> 2) * (sample_bits(TYPE) / 2),
			  word);
	UNROLLED
	for (int i = 0; i < COUNT; i++)
		sample[i] = __saturatef(
			linear_apply(level[(i - LEAD) & 1],
				     word_value(plan, ARRANGE_MONO, TYPE, 0, word, skipped + i)));
}

/* Values around a patch: one more on every side. */
typedef float framed_patch[4][RUN + 2];

DEVICE surround surround_at(const framed_patch &value, int x, int row)
{
	const float *above = value[row] + x, *own = value[row + 1] + x, *below = value[row + 2] + x;

	return { own[1], own[0] + own[2], above[1] + below[1],
		 (above[0] + below[0]) + (above[2] + below[2]) };
}

DEVICE void place_site(site_colours site, int x, int row, patch &pixels)
{
	pixels.at[row][x][2 * row] = site.row_colour;
	pixels.at[row][x][1] = site.green;
	pixels.at[row][x][2 - 2 * row] = site.other_colour;
	pixels.at[row][x][3] = 0;
}

template <int GREEN_FIRST>
DEVICE void bilinear_sites(const framed_patch &samples, patch &pixels)
{
	UNROLLED
	for (int i = 0; i < 2 * RUN; i++)
		place_site(bilinear_site((i ^ i / RUN ^ GREEN_FIRST) & 1,
					 surround_at(samples, i % RUN, i / RUN)),
			   i % RUN, i / RUN, pixels);
}

DEVICE void mirror_sides(int width, int x, framed_patch &samples)
{
	UNROLLED
	for (int row = 0; row < 4; row++) {
		float *sample = samples[row] + 1;

		sample[-1] = x == 0 ? sample[1] : sample[-1];
		UNROLLED
		for (int i = 1; i <= RUN; i++)
			sample[i] = x + i == width ? sample[i - 2] : sample[i];
	}
}

template <sample_type TYPE>
DEVICE void bilinear_samples(const launch &job, stored_tile<TYPE, 1> &tile, const patch &pixels,
			     framed_patch &samples)
{
	fetch_tile(job, pixels.left, pixels.top, tile);
	UNROLLED
	for (int row = 0; row < 4; row++)
		balanced_samples<1, RUN + 2>(job.plan, tile, pixels.x, 2 * row_team() + row,
					     samples[row]);
}

DEVICE void bilinear_patch(const plan &plan, framed_patch &samples, patch &pixels)
{
	if (pixels.left == 0 || pixels.left + TILE_WIDTH >= plan.in.width)
		mirror_sides(plan.in.width, pixels.x, samples);
	if (plan.mosaic.green_first)
		bilinear_sites<1>(samples, pixels);
	else
		bilinear_sites<0>(samples, pixels);
}
