// SPDX-License-Identifier: MIT
/* Fetching a tile of one channel with the samples around it, and the bilinear demosaic. */
#pragma once

#include "cuda/device/patch.cuh"

/* The stored bytes of a tile, of @REACH rows above and below it, and of a vector on either side. */
template <sample_type TYPE, int REACH>
struct stored_tile {
	static constexpr int rows = TILE_HEIGHT + 2 * REACH;
	static constexpr int bits = TYPE == SAMPLE_U8	      ? 8
				    : TYPE == SAMPLE_PACKED10 ? 10
				    : TYPE == SAMPLE_PACKED12 ? 12
				    : TYPE == SAMPLE_PACKED14 ? 14
							      : 16;
	static constexpr int row_vectors = TILE_WIDTH * bits / 128 + 2;
	/* A row is fetched by one warp, or half of one. */
	static constexpr int lanes = row_vectors < 16 ? 16 : 32, teams = BLOCK_THREADS / lanes;
	static constexpr int rounds = DIV_ROUND_UP(rows, teams);
	uint4 vector[rows][row_vectors + 1]; /* the last is for a row that is not aligned */
};

/* Moves a row's bytes from @skew on to its start. */
DEVICE void straighten_row(uint4 *row, bool wanted, int lane, int skew)
{
	uint32_t word[4];

	__syncwarp();
	if (wanted)
		read_words<4>(row, 16 * lane + skew, word);
	__syncwarp();
	if (wanted)
		row[lane] = make_uint4(word[0], word[1], word[2], word[3]);
}

/* Unless SKEWED, rows start on vectors, and any vector that starts in one may be read. */
template <bool SKEWED, sample_type TYPE, int REACH>
DEVICE void fetch_vectors(const launch &job, int first, int top, stored_tile<TYPE, REACH> &tile)
{
	using shape = stored_tile<TYPE, REACH>;
	const plan_side &in = job.plan.in;
	const int lane = threadIdx.x % shape::lanes, team = threadIdx.x / shape::lanes;
	const int row_bytes = storage_bytes(ARRANGE_MONO, TYPE, 0, in.width);
	const bool fetches = lane < shape::row_vectors + SKEWED;
	uint4 loaded[shape::rounds];
	int skew[shape::rounds];

	/* All loads start before the first is needed. */
	UNROLLED
	for (int round = 0; round < shape::rounds; round++) {
		int row = team + round * shape::teams, y = top - REACH + row;

		y = SKEWED ? mirror(min(y, in.height + REACH), in.height)
			   : max(min(abs(y), 2 * in.height - 2 - y), 0);

		const uint8_t *bytes = row_of(job.input, 0, y);

		skew[round] = SKEWED ? misalignment(bytes + first) : 0;

		int start = first - skew[round] + 16 * lane;

		if (fetches && row < shape::rows && (SKEWED || (unsigned)start < row_bytes))
			loaded[round] =
				SKEWED ? load_row_vector(bytes, row_bytes, y, in.height, start)
				       : load_input<uint4>(rows_below(job.input.data[0] + start, y,
								      job.input.stride[0]));
	}
	UNROLLED
	for (int round = 0; round < shape::rounds; round++) {
		int row = team + round * shape::teams;

		if (fetches && row < shape::rows)
			tile.vector[row][lane] = loaded[round];
		if (SKEWED)
			straighten_row(tile.vector[row],
				       row < shape::rows && lane < shape::row_vectors, lane,
				       skew[round]);
	}
}

template <sample_type TYPE, int REACH>
DEVICE void fetch_tile(const launch &job, int left, int top, stored_tile<TYPE, REACH> &tile)
{
	const plan_side &in = job.plan.in;
	int first = (unsigned)left / RUN * sample_bits(TYPE) - 16;
	bool ends_whole = storage_bytes(ARRANGE_MONO, TYPE, 0, in.width) % 16 == 0 ||
			  top + TILE_HEIGHT + REACH < in.height;

	if (ends_whole && in.height > REACH && !misalignment(job.input.data[0]) &&
	    (first | job.input.stride[0]) % 16 == 0)
		fetch_vectors<false>(job, first, top, tile);
	else
		fetch_vectors<true>(job, first, top, tile);
	__syncthreads();
}

DEVICE const linear *level_of_row(const plan &plan, int y)
{
	return plan.mosaic.level[y & 1];
}

/*
 * COUNT samples of a fetched row, starting LEAD columns before its run @run, with the @levels of
 * even and odd columns. Columns outside the picture are rubbish. ROUGH lets the offset be
 * wrong by a 512th of a byte's step, which spares each byte an addition.
 */
template <int LEAD, int COUNT, bool ROUGH, sample_type TYPE, int REACH>
DEVICE void balanced_samples(const plan &plan, const stored_tile<TYPE, REACH> &tile,
			     const linear *levels, int run, int row, float *sample)
{
	constexpr int skipped = -LEAD & 3,
		      words = DIV_ROUND_UP(skipped + COUNT, 4) * (TYPE == SAMPLE_U8 ? 1 : 2);
	constexpr bool biased = ROUGH && TYPE == SAMPLE_U8;
	linear level[2] = { levels[0], levels[1] };
	const int offset = 16 + (2 * run - (LEAD + skipped) / 4) * (sample_bits(TYPE) / 2);
	uint32_t word[words];

	if (sample_is_packed(TYPE)) {
		read_words<words>(tile.vector[row], offset, word);
	} else {
		UNROLLED
		for (int i = 0; i < words; i++)
			word[i] =
				((const uint32_t *)((const uint8_t *)tile.vector[row] + offset))[i];
	}
	UNROLLED
	for (int i = 0; biased && i < 2; i++)
		level[i].offset -= BYTE_BIAS * level[i].scale;
	UNROLLED
	for (int i = 0; i < COUNT; i++)
		sample[i] = __saturatef(linear_apply(
			level[(i - LEAD) & 1],
			biased ? biased_byte(word, skipped + i)
			       : word_value(plan, ARRANGE_MONO, TYPE, 0, word, skipped + i)));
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

/* The balanced samples of a patch and around it. */
template <bool ROUGH, sample_type TYPE>
DEVICE void frame_patch(const launch &job, stored_tile<TYPE, 1> &tile, const patch &pixels,
			framed_patch &samples)
{
	fetch_tile(job, pixels.left, pixels.top, tile);
	UNROLLED
	for (int row = 0; row < 4; row++)
		balanced_samples<1, RUN + 2, ROUGH>(job.plan, tile, level_of_row(job.plan, row - 1),
						    row_lane(), 2 * row_team() + row, samples[row]);
	if (pixels.left == 0 || pixels.left + TILE_WIDTH >= job.plan.in.width)
		mirror_sides(job.plan.in.width, pixels.x, samples);
}

DEVICE void bilinear_patch(const plan &plan, const framed_patch &samples, patch &pixels)
{
	if (plan.mosaic.green_first)
		bilinear_sites<1>(samples, pixels);
	else
		bilinear_sites<0>(samples, pixels);
}
