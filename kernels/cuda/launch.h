/* SPDX-License-Identifier: MIT */
/* What the host code and the kernels agree on. */
#pragma once

#include "plan/plan.h"

#define BLOCK_THREADS 256
#define MOST_STATIC_SHARED_BYTES (48 * 1024)

/* The tile kernels leave pixels in their places, and a block takes one tile at a time. */
#define TILE_WIDTH 128
#define TILE_HEIGHT 32

/* The composing kernels do everything else, on lower tiles. */
#define COMPOSE_HEIGHT 8
#define LARGEST_BATCH (COMPOSE_HEIGHT * TILE_WIDTH / BLOCK_THREADS)
#define FILTER_WIDTH (TILE_WIDTH + 2 * MAX_FILTER_RADIUS)
/* For a filter's first pass, and then for packing. */
#define COMPOSE_SPARE_BYTES (sizeof(float) * 2 * COMPOSE_HEIGHT * FILTER_WIDTH)

/* Floats from row to row. With no filter, a column's floats lie in different banks. */
SHARED_INLINE int compose_pitch(int filter_radius)
{
	return filter_radius ? FILTER_WIDTH : TILE_WIDTH + 4;
}

/* Without a filter, each thread makes one batch of pixels. */
SHARED_INLINE int compose_rows(int filter_radius, int batch)
{
	return filter_radius ? COMPOSE_HEIGHT : batch * BLOCK_THREADS / TILE_WIDTH;
}

SHARED_INLINE int compose_canvas_rows(int filter_radius)
{
	return ROUND_UP(COMPOSE_HEIGHT + 2 * filter_radius, LARGEST_BATCH);
}

SHARED_INLINE size_t compose_shared_bytes(int filter_radius)
{
	return COMPOSE_SPARE_BYTES + sizeof(float) * 4 * compose_pitch(filter_radius) *
					     compose_canvas_rows(filter_radius);
}

#define TENSOR_SHARED_BYTES (sizeof(float) * 3 * TILE_WIDTH * TILE_HEIGHT)

struct device_image {
	uint8_t *data[4];
	uint32_t stride[4];
	bool aligned; /* every row starts on 16 bytes, and the width is a multiple of 8 */
};

/* How a composing kernel gets a pixel: one number to switch on. */
enum reading { READING_PIXELS, READING_MOSAIC, READING_LUMA, READING_WORDS, READINGS };
#define READER(reading, storage) ((storage) * READINGS + READING_##reading)

/* Every kernel's one argument. */
struct launch {
	struct plan plan;
	struct device_image input, output;
	/* Of the output. It starts a tile, and the grid covers it, unless its kernel loops. */
	struct rectangle area;
	/* The rest is for the composing kernels. */
	struct rectangle plain; /* tiles that start here need only sampling and the colour map */
	int reader;
	bool scatters;		     /* as route_scatters() */
	int part_width, part_height; /* of the output, for a block of tensor_from_quality */
};

/* Which way the output's rows run through the input. */
enum walk { WALK_ROWS, WALK_COLUMNS, WALK_WARP };

SHARED_INLINE enum walk walk_of(const struct plan_sampler *sampler)
{
	return sampler->sampling == SAMPLING_WARP ? WALK_WARP
	       : sampler->transposed		  ? WALK_COLUMNS
						  : WALK_ROWS;
}

/* What a tile kernel does besides the colour map. A tone stage here has a curve. */
enum shading { SHADING_PLAIN, SHADING_TONE, SHADING_PALETTE, SHADING_FLOW, SHADING_SOBEL };

/*
 * The paths that get a kernel of their own, with every switch settled when it is compiled:
 * X(source, shading, input arrangement, input sample, output arrangement, output sample).
 */
/* clang-format off */
#define TO_COMMON_OUTPUTS(X, ...) \
	X(__VA_ARGS__, TRIPLE, U8) X(__VA_ARGS__, QUAD, U8) X(__VA_ARGS__, MONO, U8)
#define HOT_TILE_PATHS(X) \
	TO_COMMON_OUTPUTS(X, PIXELS, PLAIN, YUYV, U8) \
	TO_COMMON_OUTPUTS(X, PIXELS, PLAIN, UYVY, U8) \
	TO_COMMON_OUTPUTS(X, PIXELS, PLAIN, SEMIPLANAR, U8) \
	TO_COMMON_OUTPUTS(X, BILINEAR, PLAIN, MONO, U8) \
	TO_COMMON_OUTPUTS(X, BILINEAR, PLAIN, MONO, U16) \
	TO_COMMON_OUTPUTS(X, QUALITY, TONE, MONO, U8) \
	TO_COMMON_OUTPUTS(X, QUALITY, TONE, MONO, U16) \
	X(QUALITY, TONE, MONO, PACKED10, TRIPLE, U8) \
	X(QUALITY, PLAIN, MONO, U8, TRIPLE, U16) \
	X(QUALITY, PLAIN, MONO, U16, TRIPLE, U16) \
	X(BILINEAR, PLAIN, MONO, U16, TRIPLE, U16) \
	X(PIXELS, PLAIN, TRIPLE, U8, MONO, U8) \
	X(PIXELS, PLAIN, QUAD, U8, TRIPLE, U8) \
	X(PIXELS, PLAIN, PLANAR, U8, TRIPLE, U8) \
	X(PIXELS, PLAIN, MONO, U8, TRIPLE, U8) \
	X(PIXELS, PLAIN, TRIPLE, U8, TRIPLE, U8) \
	X(PIXELS, PLAIN, YUYV, U8, SEMIPLANAR, U8) \
	X(PIXELS, PLAIN, UYVY, U8, SEMIPLANAR, U8) \
	X(PIXELS, PLAIN, TRIPLE, U8, PLANAR, U8) \
	X(PIXELS, PALETTE, MONO, U8, TRIPLE, U8) \
	X(PIXELS, PALETTE, MONO, U16, TRIPLE, U8) \
	X(PIXELS, FLOW, DUO, F32, TRIPLE, U8) \
	X(PIXELS, SOBEL, MONO, U8, MONO, U8) \
	X(PIXELS, SOBEL, MONO, U16, MONO, U8)

/*
 * The composing kernels that know their way, each for all the storages below:
 * X(walk, interpolation, filter, pixels in a thread's batch, blocks on an SM).
 * LINEAR takes NEAREST too.
 */
#define HOT_COMPOSE_STYLES(X) \
	X(ROWS, LINEAR, 0, 4, 4) X(ROWS, LINEAR, 1, 4, 4) X(ROWS, CUBIC, 0, 4, 4) X(ROWS, AREA, 0, 2, 4) \
	X(COLUMNS, LINEAR, 0, 4, 6) X(WARP, LINEAR, 0, 4, 4) X(WARP, CUBIC, 0, 2, 4) X(WARP, AREA, 0, 2, 4)
#define HOT_COMPOSE_INPUTS(X) YUV8_STORAGES(X) X(MONO, U8) X(MONO, U16) X(TRIPLE, U8) X(TRIPLE, U16) X(QUAD, U8)
#define HOT_COMPOSE_WORDS(X) X(YUYV, U8) X(UYVY, U8) X(TRIPLE, U8) X(QUAD, U8)
#define HOT_COMPOSE_MOSAICS(X) X(MONO, U8) X(MONO, U16)
#define HOT_COMPOSE_OUTPUTS(X) \
	X(MONO, U8) X(MONO, U16) X(TRIPLE, U8) X(QUAD, U8) X(SEMIPLANAR, U8) X(TRIPLE, F32)
/* clang-format on */

#define TILE_KERNEL(source, shading, in, in_sample, out, out_sample) \
	tile_##source##_##shading##_##in##_##in_sample##_##out##_##out_sample
#define COMPOSE_KERNEL(walk, method, filters) compose_##walk##_##method##_##filters

/* A hot path from a mosaic to RGB takes only colour maps that keep or reverse the channels. */
#define HOT_PATH_KEEPS_COLOURS(source, out_class) \
	((source) != SOURCE_PIXELS && (out_class) / 8 != ARRANGE_MONO)

/* Only these take a shorter grid. In the others a loop costs more registers than it is worth. */
#define HOT_PATH_LOOPS(source, shading) ((source) == SOURCE_PIXELS && (shading) != SHADING_SOBEL)

#define OR_IS_CLASS(arrangement, sample) || storage == STORAGE_NAMED(arrangement, sample)

SHARED_INLINE bool composes_hot_from(bool mosaic, int storage)
{
	return mosaic ? false HOT_COMPOSE_MOSAICS(OR_IS_CLASS)
		      : false HOT_COMPOSE_INPUTS(OR_IS_CLASS);
}

SHARED_INLINE bool composes_hot_to(int storage)
{
	return false HOT_COMPOSE_OUTPUTS(OR_IS_CLASS);
}
