// SPDX-License-Identifier: MIT
/* The composing kernels: sample, colour, filter, blend and pack a tile. */
#pragma once

#include "cuda/device/canvas.cuh"
#include "cuda/device/scatter.cuh"

/* What a kernel knows when it is compiled, as HOT_COMPOSE_STYLES lists it. */
template <int WALK, int METHOD_OR_ANY, bool FILTERS, int BATCH>
struct style {
	static constexpr bool general = WALK == ANY, filters = FILTERS;
	static constexpr int batch_size = BATCH;

	DEVICE bool warps(const plan_sampler &sampler)
	{
		return (general ? walk_of(&sampler) : WALK) == WALK_WARP;
	}
	DEVICE bool transposes(const plan_sampler &sampler)
	{
		return (general ? walk_of(&sampler) : WALK) == WALK_COLUMNS;
	}
	DEVICE interpolation method(const plan_sampler &sampler)
	{
		if (METHOD_OR_ANY == ANY)
			return sampler.interpolation;
		return METHOD_OR_ANY == INTERPOLATION_LINEAR &&
				       sampler.interpolation == INTERPOLATION_NEAREST
			       ? INTERPOLATION_NEAREST
			       : interpolation(METHOD_OR_ANY);
	}
	DEVICE int points(const plan_sampler &sampler)
	{
		return warps(sampler) && method(sampler) == INTERPOLATION_AREA
			       ? sampler.subsamples * sampler.subsamples
			       : 1;
	}
	DEVICE int radius(const plan &plan)
	{
		return FILTERS ? plan.effects.filter.radius : 0;
	}
};

/* @index / @divisor, for numbers that a tile holds. */
DEVICE int divide_small(unsigned index, int divisor)
{
	return __float2int_rd(real_divide(index + 0.5f, divisor));
}

template <int SIZE>
DEVICE void place_batch(const rectangle &tile, int2 first, int2 step, batch<SIZE> &some)
{
	UNROLLED
	for (int i = 0; i < SIZE; i++) {
		some.x[i] = tile.x + first.x + i * step.x;
		some.y[i] = tile.y + first.y + i * step.y;
	}
}

/* Where the picture's edges mirror @at to. Far from the picture any place in it will do. */
DEVICE int mirror_into(int at, int first, int count)
{
	return first + mirror(camring_clamp_index(at - first, -MAX_FILTER_RADIUS,
						  count + MAX_FILTER_RADIUS),
			      count);
}

/* The tile and the filter's margin around it. Padding gets rubbish. */
template <class STYLE>
DEVICE void paint_for_filter(const launch &job, const canvas &canvas, int radius)
{
	constexpr int size = STYLE::batch_size;
	const rectangle &picture = job.plan.sampler.picture, &tile = canvas.tile;
	const int width = TILE_WIDTH + 2 * radius,
		  batches = width * DIV_ROUND_UP(COMPOSE_HEIGHT + 2 * radius, size);
	const bool inner = rectangle_holds(picture, tile.x - radius, tile.y - radius) &&
			   rectangle_holds(picture, tile.x + tile.width + radius,
					   tile.y + tile.height + radius);

#pragma unroll 1
	for (int index = threadIdx.x; index < batches; index += BLOCK_THREADS) {
		int group = divide_small(index, width);
		int2 first = { index - group * width - radius, group * size - radius },
		     step = { 0, 1 };
		batch<size> some;

		place_batch(tile, first, step, some);
		if (!inner) {
			UNROLLED
			for (int i = 0; i < size; i++) {
				some.x[i] = i ? some.x[0]
					      : mirror_into(some.x[0], picture.x, picture.width);
				some.y[i] = mirror_into(some.y[i], picture.y, picture.height);
			}
		}
		gather_batch<STYLE>(job, some);
		shade_batch(job.plan, some);
		canvas_put(job.plan, canvas, first, step, some);
	}
}

/* Each warp takes the row that it filtered. */
DEVICE void finish_filtered(const plan &plan, const finish &needs, const canvas &canvas)
{
	if (!needs.pads && !needs.sprites)
		return;
#pragma unroll 1
	for (int2 place = { int(threadIdx.x % 32), int(threadIdx.x / 32) }; place.x < TILE_WIDTH;
	     place.x += 32) {
		batch<1> one;

		place_batch(canvas.tile, place, {}, one);
		UNROLLED
		for (int channel = 0; channel < 4; channel++)
			one.pixel[0][channel] = canvas.at(channel, place.x, place.y);
		finish_batch(plan, needs, one);
		canvas_put(plan, canvas, place, {}, one);
	}
}

/* With no filter, a thread has one batch. A warp's threads follow the input's rows. */
template <class STYLE>
DEVICE void paint_plainly(const launch &job, const canvas &canvas)
{
	constexpr int size = STYLE::batch_size, rows = size * BLOCK_THREADS / TILE_WIDTH;
	const bool transposed = STYLE::transposes(job.plan.sampler);
	const unsigned thread = threadIdx.x;
	const int2 first =
		transposed ? int2{ int(thread / rows), int(thread % rows) }
			   : int2{ int(thread % TILE_WIDTH), int(thread / TILE_WIDTH * size) };
	const int2 step = transposed ? int2{ TILE_WIDTH / size, 0 } : int2{ 0, 1 };
	const bool plain = rectangle_holds(job.plain, canvas.tile.x, canvas.tile.y),
		   scatters = !transposed && job.scatters;
	batch<size> some;

	place_batch(canvas.tile, first, step, some);
	if (plain || rectangles_meet(job.plan.sampler.picture, canvas.tile)) {
		gather_batch<STYLE>(job, some);
		if (!plain || !is_covered(some))
			shade_batch(job.plan, some);
		else if (scatters)
			return scatter_batch<true>(job, some);
		else
			colour_batch(job.plan, some);
	}
	if (!plain)
		finish_batch(job.plan, finish_for(job.plan, canvas.tile), some);
	if (scatters)
		scatter_batch<false>(job, some);
	else
		canvas_put(job.plan, canvas, first, step, some);
}

template <class STYLE>
DEVICE void compose_tile(const launch &job)
{
	const plan &plan = job.plan;
	const int radius = STYLE::radius(plan), rows = compose_rows(radius, STYLE::batch_size);
	const canvas canvas = canvas_for({ job.area.x + (int)blockIdx.x * TILE_WIDTH,
					   job.area.y + (int)blockIdx.y * rows, TILE_WIDTH, rows },
					 radius);

	if (STYLE::general ? radius : STYLE::filters) {
		if (rectangles_meet(plan.sampler.picture, canvas.tile)) {
			paint_for_filter<STYLE>(job, canvas, radius);
			filter_canvas(plan, canvas);
		}
		finish_filtered(plan, finish_for(plan, canvas.tile), canvas);
	} else {
		paint_plainly<STYLE>(job, canvas);
		if (job.scatters)
			return;
	}
	pack_canvas<STYLE::general>(job, canvas);
}
