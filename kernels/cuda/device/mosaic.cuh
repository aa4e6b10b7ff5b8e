// SPDX-License-Identifier: MIT
/* Demosaicing a tile, which needs the samples around it too. */
#pragma once

#include "cuda/device/patch.cuh"

/* Columns are fetched in fours, a whole group of any packing, and rows in pairs. */
#define HALO_COLUMNS 8
#define HALO_ROWS (DIFFERENCE_REACH + 2)
#define HALO_WIDTH (TILE_WIDTH + 2 * HALO_COLUMNS)
#define HALO_HEIGHT (TILE_HEIGHT + 2 * HALO_ROWS)

/* The stored bytes of a tile and @reach rows above and below it. */
template <sample_type TYPE, int REACH>
struct stored_tile {
	static constexpr int rows = TILE_HEIGHT + 2 * REACH;
	static constexpr int row_vectors = HALO_WIDTH * (TYPE == SAMPLE_U8 ? 1 : 2) / 16 + 1;
	uint4 vector[rows * row_vectors + 1];
	int origin[rows]; /* the byte of @vector at which the picture's row would start */
};

template <sample_type TYPE, int REACH>
DEVICE void fetch_tile(const launch &job, int left, int top, stored_tile<TYPE, REACH> &tile)
{
	constexpr int vectors = tile.rows * tile.row_vectors,
		      rounds = DIV_ROUND_UP(vectors, BLOCK_THREADS);
	const plan_side &in = job.plan.in;
	int first = (left - HALO_COLUMNS) / RUN * sample_bits(TYPE),
	    row_size = storage_bytes(ARRANGE_MONO, TYPE, 0, in.width);
	uint4 loaded[rounds];

	/* All loads start before the first is needed. */
	UNROLLED
	for (int round = 0; round < rounds; round++) {
		unsigned i = round * BLOCK_THREADS + threadIdx.x, y = i / tile.row_vectors,
			 column = i % tile.row_vectors;

		if (i >= vectors)
			break;

		const uint8_t *row =
			job.input.data[0] +
			mirror(min(top - REACH + (int)y, in.height + REACH), in.height) *
				job.input.stride[0];
		int start = first - misalignment(row + first);

		loaded[round] = load_row_vector(row, row_size, start + 16 * column);
		if (column == 0)
			tile.origin[y] = 16 * i - start;
	}
	UNROLLED
	for (int round = 0; round < rounds; round++)
		if (round * BLOCK_THREADS + threadIdx.x < vectors)
			tile.vector[round * BLOCK_THREADS + threadIdx.x] = loaded[round];
	__syncthreads();
}

/*
 * COUNT balanced samples of a fetched row, starting LEAD columns before @x, a multiple of 4.
 * @levels are those of the row's even and odd columns. Columns outside the picture are rubbish.
 */
template <int LEAD, int COUNT, sample_type TYPE, int REACH>
DEVICE void balanced_samples(const plan &plan, const stored_tile<TYPE, REACH> &tile, int x, int row,
			     const linear *levels, float *sample)
{
	constexpr int skipped = -LEAD & 3,
		      words = DIV_ROUND_UP(skipped + COUNT, 4) * (TYPE == SAMPLE_U8 ? 1 : 2);
	uint32_t word[words];

	read_words<words>(tile.vector,
			  tile.origin[row] + ((x - LEAD - skipped) >> 2) * (sample_bits(TYPE) / 2),
			  word);
	UNROLLED
	for (int i = 0; i < COUNT; i++)
		sample[i] = __saturatef(
			linear_apply(levels[(i - LEAD) & 1],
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
DEVICE void bilinear_patch(const launch &job, stored_tile<TYPE, 1> &tile, patch &pixels)
{
	const plan &plan = job.plan;
	framed_patch samples;

	fetch_tile(job, pixels.x - row_lane() * RUN, pixels.y - row_team() * 2, tile);
	UNROLLED
	for (int row = 0; row < 4; row++)
		balanced_samples<1, RUN + 2>(plan, tile, pixels.x, 2 * row_team() + row,
					     plan.mosaic.level[~row & 1], samples[row]);
	if (pixels.x == 0 || pixels.x + RUN >= plan.in.width)
		mirror_sides(plan.in.width, pixels.x, samples);
	if (plan.mosaic.green_first)
		bilinear_sites<1>(samples, pixels);
	else
		bilinear_sites<0>(samples, pixels);
}

struct quality_tile {
	float sample[HALO_HEIGHT][HALO_WIDTH];
	union {
		stored_tile<SAMPLE_U16, HALO_ROWS> widest;
		/* Of the red and blue sites, from one row and four sites before the tile. */
		float difference[TILE_HEIGHT + 2][HALO_WIDTH / 2];
	};
};

template <sample_type TYPE>
DEVICE void balance_tile(const launch &job, int left, int top, quality_tile &tile)
{
	constexpr int fours = HALO_WIDTH / 4;
	auto &stored = *(stored_tile<TYPE, HALO_ROWS> *)&tile.widest;

	fetch_tile(job, left, top, stored);
	for (unsigned i = threadIdx.x; i < fours * HALO_HEIGHT / 2; i += BLOCK_THREADS) {
		int x = i % fours * 4, y = i / fours * 2;

		UNROLLED
		for (int row = 0; row < 2; row++) {
			float sample[4];

			balanced_samples<0, 4>(job.plan, stored, left - HALO_COLUMNS + x, y + row,
					       job.plan.mosaic.level[row], sample);
			*(float4 *)&tile.sample[y + row][x] =
				make_float4(sample[0], sample[1], sample[2], sample[3]);
		}
	}
	__syncthreads();
}

template <int COUNT>
DEVICE void read_floats(const float *from, float *value)
{
	UNROLLED
	for (int i = 0; i < COUNT; i += 4) {
		float4 four = *(const float4 *)(from + i);

		value[i] = four.x, value[i + 1] = four.y, value[i + 2] = four.z,
		value[i + 3] = four.w;
	}
}

/* The ring of sites just outside the tile, one for each of the first threads. */
template <int GREEN_FIRST>
DEVICE void ring_differences(quality_tile &tile)
{
	constexpr int across = TILE_WIDTH / 2, taps = 2 * DIFFERENCE_REACH + 1;
	int i = threadIdx.x, y = i < across	  ? -1
				 : i < 2 * across ? TILE_HEIGHT
						  : i - 2 * across - 1;
	int parity = (y ^ GREEN_FIRST) & 1, x = i < 2 * across ? i % across * 2 + parity
						: parity       ? -1
							       : TILE_WIDTH;
	float row[taps], column[taps];

	if (y > TILE_HEIGHT)
		return;
	UNROLLED
	for (int tap = 0; tap < taps; tap++) {
		row[tap] = tile.sample[HALO_ROWS + y][HALO_COLUMNS + x + tap - DIFFERENCE_REACH];
		column[tap] = tile.sample[HALO_ROWS + y + tap - DIFFERENCE_REACH][HALO_COLUMNS + x];
	}
	tile.difference[y + 1][(HALO_COLUMNS + x) >> 1] = green_difference(row, column);
}

template <int GREEN_FIRST>
DEVICE void quality_sites(quality_tile &tile, patch &pixels)
{
	constexpr int reach = DIFFERENCE_REACH;
	const int x = HALO_COLUMNS + row_lane() * RUN, y = 2 * row_team();
	float tall[2 * reach + 2][RUN], wide[2][RUN + 2 * reach];
	framed_patch differences;

	ring_differences<GREEN_FIRST>(tile);
	UNROLLED
	for (int row = 0; row < 2 * reach + 2; row++)
		read_floats<RUN>(&tile.sample[HALO_ROWS + y + row - reach][x], tall[row]);
	UNROLLED
	for (int row = 0; row < 2; row++) {
		float own[RUN / 2], column[2 * reach + 1];

		read_floats<RUN + 2 * reach>(&tile.sample[HALO_ROWS + y + row][x - reach],
					     wide[row]);
		UNROLLED
		for (int site = 0; site < RUN / 2; site++) {
			int at = 2 * site + (row ^ GREEN_FIRST);

			UNROLLED
			for (int tap = 0; tap <= 2 * reach; tap++)
				column[tap] = tall[row + tap][at];
			own[site] = green_difference(wide[row] + at, column);
		}
		*(float4 *)&tile.difference[y + row + 1][x / 2] =
			make_float4(own[0], own[1], own[2], own[3]);
	}
	__syncthreads();

	/* Each difference stands for its green neighbour too, whose own is never used. */
	UNROLLED
	for (int row = 0; row < 4; row++) {
		const float *from = &tile.difference[y + row][x / 2];
		float own[RUN / 2];

		read_floats<RUN / 2>(from, own);
		UNROLLED
		for (int i = -1; i <= RUN; i++)
			differences[row][i + 1] = i < 0 || i == RUN ? from[i >> 1] : own[i >> 1];
	}
	UNROLLED
	for (int i = 0; i < 2 * RUN; i++) {
		int at = i % RUN, row = i / RUN;

		place_site(quality_site((at ^ row ^ GREEN_FIRST) & 1, wide[row][reach + at],
					surround_at(differences, at, row)),
			   at, row, pixels);
	}
}

DEVICE void mirror_columns(int width, int left, quality_tile &tile)
{
	for (unsigned i = threadIdx.x; i < HALO_HEIGHT * 2 * HALO_COLUMNS; i += BLOCK_THREADS) {
		float *row = tile.sample[i / (2 * HALO_COLUMNS)] + HALO_COLUMNS - left;
		int beyond = (int)(i % (2 * HALO_COLUMNS)) - HALO_COLUMNS,
		    x = beyond < 0 ? beyond : width + beyond;

		if (x >= left - HALO_COLUMNS && x < left + TILE_WIDTH + HALO_COLUMNS &&
		    beyond <= DIFFERENCE_REACH)
			row[x] = row[mirror(x, width)];
	}
	__syncthreads();
}

/* After balance_tile(). */
DEVICE void quality_patch(const plan &plan, quality_tile &tile, patch &pixels)
{
	int left = pixels.x - row_lane() * RUN;

	if (left == 0 || left + TILE_WIDTH + HALO_COLUMNS > plan.in.width)
		mirror_columns(plan.in.width, left, tile);
	if (plan.mosaic.green_first)
		quality_sites<1>(tile, pixels);
	else
		quality_sites<0>(tile, pixels);
}
