// SPDX-License-Identifier: MIT
/* The composing kernel, with a thread for each output pixel: sample, colour, filter, blend, pack.
 */
#pragma once

#include "cuda/device/gather.cuh"
#include "cuda/device/path.cuh"

struct output_tile {
	float chroma[2][COMPOSE_HEIGHT][COMPOSE_WIDTH];
	/* Each row's planes lie one after another, a quarter of it apart. */
	uint4 bytes[COMPOSE_HEIGHT][COMPOSE_WIDTH + 1];
};

struct place {
	int left, top;	 /* of the tile */
	int column, row; /* of this thread's pixel in it */
};

template <class PATH>
DEVICE void shade_pixel(const launch &job, int x, int y, float pixel[4])
{
	const plan &plan = job.plan;
	float coverage = sample_pixel<PATH>(job, x, y, pixel);

	if (PATH::toned(plan))
		tone_apply(&plan.tone, plan.tone.curved, pixel);
	shade(&plan, PATH::general ? plan.effects.meaning : MEANS_COLOUR, x, y, coverage, pixel);
}

/* Where the picture's edges mirror @at to. Far from the picture any place in it will do. */
DEVICE int mirror_into(int at, int first, int count)
{
	return first + mirror(camring_clamp_index(at - first, -MAX_FILTER_RADIUS,
						  count + MAX_FILTER_RADIUS),
			      count);
}

DEVICE void filter_pixel(const plan_filter &filter, filter_tile &tile, int column, int row,
			 float pixel[4])
{
	int width = COMPOSE_WIDTH + 2 * filter.radius;

	__syncthreads();
	for (int i = threadIdx.x; i < 3 * COMPOSE_HEIGHT * width; i += BLOCK_THREADS) {
		int x = i % width, y = i / width % COMPOSE_HEIGHT,
		    channel = i / width / COMPOSE_HEIGHT;
		float smooth = 0, slope = 0;

		for (int tap = 0; tap <= 2 * filter.radius; tap++) {
			smooth += filter.smooth[tap] * tile.shaded[channel][y + tap][x];
			slope += filter.slope[tap] * tile.shaded[channel][y + tap][x];
		}
		tile.down[0][channel][y][x] = smooth;
		tile.down[1][channel][y][x] = slope;
	}
	__syncthreads();
	UNROLLED
	for (int channel = 0; channel < 3; channel++) {
		float first = 0, second = 0;

		for (int tap = 0; tap <= 2 * filter.radius; tap++) {
			first += (filter.gradient ? filter.slope[tap] : filter.smooth[tap]) *
				 tile.down[0][channel][row][column + tap];
			second += filter.smooth[tap] * tile.down[1][channel][row][column + tap];
		}
		pixel[channel] = filter_result(&filter, first, second);
	}
	pixel[3] = tile.shaded[3][row + filter.radius][column + filter.radius];
}

/* A pixel of the picture, or rubbish outside it. One loop serves with and without a filter. */
template <class PATH>
DEVICE void picture_pixel(const launch &job, const place &at, bool inside, filter_tile &tile,
			  float pixel[4])
{
	const plan_filter &filter = job.plan.effects.filter;
	const rectangle &picture = job.plan.sampler.picture;
	int radius = PATH::general ? filter.radius : 0, width = COMPOSE_WIDTH + 2 * radius;

#pragma unroll 1
	for (int i = threadIdx.x; i < width * (COMPOSE_HEIGHT + 2 * radius) && (inside || radius);
	     i += BLOCK_THREADS) {
		int x = at.left + at.column, y = at.top + at.row;

		if (radius) {
			x = mirror_into(at.left - radius + i % width, picture.x, picture.width);
			y = mirror_into(at.top - radius + i / width, picture.y, picture.height);
		}
		shade_pixel<PATH>(job, x, y, pixel);
		if (!radius)
			break;
		UNROLLED
		for (int channel = 0; channel < 4; channel++)
			tile.shaded[channel][i / width][i % width] = pixel[channel];
	}
	if (radius) {
		filter_pixel(filter, tile, at.column, at.row, pixel);
	} else if (PATH::general && filter.thresholds) {
		UNROLLED
		for (int channel = 0; channel < 3; channel++)
			pixel[channel] = filter_result(&filter, pixel[channel], 0);
	}
}

DEVICE void blend_sprites(const plan_effects &effects, int x, int y, float pixel[4])
{
#pragma unroll 1
	for (int i = 0; i < effects.sprites; i++) {
		const rectangle &place = effects.sprite[i].place;

		if (rectangle_holds(place, x, y))
			blend_over(&effects.encode,
				   __ldg(effects.sprite[i].pixels +
					 (size_t)(y - place.y) * place.width + (x - place.x)),
				   pixel);
	}
}

DEVICE void put_sample(sample_type type, void *row, int index, uint32_t bits)
{
	if (type == SAMPLE_F32)
		((uint32_t *)row)[index] = bits;
	else if (type == SAMPLE_U8)
		((uint8_t *)row)[index] = bits;
	else
		((uint16_t *)row)[index] = bits;
}

/* A warp's floats in a plane of their own are whole cache lines already. */
DEVICE bool stores_directly(const launch &job, arrangement order, sample_type type)
{
	return type == SAMPLE_F32 && (order == ARRANGE_CHW || order == ARRANGE_MONO) &&
	       job.output.aligned;
}

template <arrangement ORDER, sample_type TYPE>
DEVICE void pack_pixel(const launch &job, const place &at, int column, int row, output_tile &tile,
		       float pixel[4])
{
	const plan &plan = job.plan;
	const int together = output_rows_per_chroma(ORDER), y = at.top + row;
	bool direct = stores_directly(job, ORDER, TYPE);

	if (arrangement_is_subsampled(ORDER)) {
		tile.chroma[0][row][column] = pixel[1];
		tile.chroma[1][row][column] = pixel[2];
		__syncthreads();
		UNROLLED
		for (int i = 0; i < 2; i++) {
			int partner = row ^ (together - 1);

			pixel[1 + i] =
				0.25f *
				((tile.chroma[i][row][column] + tile.chroma[i][row][column ^ 1]) +
				 (tile.chroma[i][partner][column] +
				  tile.chroma[i][partner][column ^ 1]));
		}
	}
	UNROLLED
	for (int channel = 0; channel < arrangement_channels(ORDER); channel++) {
		int plane = channel_plane(ORDER, channel);
		uint32_t bits = TYPE == SAMPLE_F32 && plan.effects.meaning == MEANS_DEPTH
					? __float_as_uint(pixel[channel])
					: stored_bits(plan, TYPE, channel, pixel[channel]);

		if (direct && plane < plan.out.planes && row == at.row && column == at.column)
			put_sample(TYPE, row_of(job.output, plane, y), at.left + column, bits);
		else if (!direct && !(channel && column % 2 && arrangement_is_subsampled(ORDER)))
			put_sample(TYPE, &tile.bytes[row][plane * COMPOSE_WIDTH / 4],
				   channel_index(ORDER, channel, column), bits);
	}
}

DEVICE void store_tile(const launch &job, const place &at, int column, int row,
		       const output_tile &tile)
{
	const plan_side &out = job.plan.out;
	int y = at.top + row, planes = y & out.chroma_row_shift ? 1 : out.planes;

	__syncthreads();
#pragma unroll 1
	for (int plane = 0; plane < planes && y < out.height; plane++)
		store_row(row_of(job.output, plane, side_row(&out, plane, y)) +
				  side_bytes(&out, plane, at.left),
			  &tile.bytes[row][plane * COMPOSE_WIDTH / 4],
			  side_bytes(&out, plane, min(out.width - at.left, COMPOSE_WIDTH)), column,
			  COMPOSE_WIDTH);
}

template <class PATH>
DEVICE void compose_tile(const launch &job)
{
	__shared__ output_tile output;
	extern __shared__ filter_tile filtered[]; /* only where the plan has a filter */
	const plan &plan = job.plan;
	int column = threadIdx.x % COMPOSE_WIDTH, row = threadIdx.x / COMPOSE_WIDTH;
	place at = { (int)blockIdx.x * COMPOSE_WIDTH, (int)blockIdx.y * COMPOSE_HEIGHT };

	/* Past the edge the last pixel repeats, as an odd edge's chroma wants. */
	at.column = min(column, plan.out.width - 1 - at.left);
	at.row = min(row, plan.out.height - 1 - at.top);

	int x = at.left + at.column, y = at.top + at.row;
	bool inside = rectangle_holds(plan.sampler.picture, x, y);
	float pixel[4] = {};

	picture_pixel<PATH>(job, at, inside, filtered[0], pixel);
	UNROLLED
	for (int channel = 0; channel < 4; channel++)
		pixel[channel] = inside ? pixel[channel] : plan.effects.pad[channel];
	blend_sprites(plan.effects, x, y, pixel);

	switch (side_class(&plan.out)) {
#define X(order, type)                                                                           \
	case STORAGE_NAMED(order, type):                                                         \
		pack_pixel<ARRANGE_##order, SAMPLE_##type>(job, at, column, row, output, pixel); \
		break;
		OUTPUT_STORAGES(X)
#undef X
	}
	if (!stores_directly(job, plan.out.arrangement, plan.out.sample))
		store_tile(job, at, column, row, output);
}
