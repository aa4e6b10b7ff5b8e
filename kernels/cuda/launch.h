/* SPDX-License-Identifier: MIT */
/* What the host code and the kernels agree on. */
#pragma once

#include "plan/plan.h"

#define BLOCK_THREADS 256
#define MOST_STATIC_SHARED_BYTES (48 * 1024)

/* The tile kernels only convert, and a block takes one tile at a time. */
#define TILE_WIDTH 128
#define TILE_HEIGHT 32

/* The composing kernel does everything else, on lower tiles. */
#define COMPOSE_HEIGHT 8
#define FILTER_WIDTH (TILE_WIDTH + 2 * MAX_FILTER_RADIUS)
/* For a filter's first pass, and then for packing. */
#define COMPOSE_SPARE_BYTES (sizeof(float) * 2 * COMPOSE_HEIGHT * FILTER_WIDTH)

/* Floats from row to row. With no filter, a column's floats lie in different banks. */
SHARED_INLINE int compose_pitch(int filter_radius)
{
	return filter_radius ? FILTER_WIDTH : TILE_WIDTH + 4;
}

SHARED_INLINE size_t compose_shared_bytes(int filter_radius)
{
	return COMPOSE_SPARE_BYTES + sizeof(float) * 4 * compose_pitch(filter_radius) *
					     (COMPOSE_HEIGHT + 2 * filter_radius);
}

struct device_image {
	uint8_t *data[4];
	uint32_t stride[4];
	bool aligned; /* every row starts on 16 bytes, and the width is a multiple of 8 */
};

/* Every kernel's one argument. A grid covers the output, unless its kernel loops. */
struct launch {
	struct plan plan;
	struct device_image input, output;
	int top, bottom; /* the rows that a tile kernel converts; @top starts a tile */
	int tile_rows;	 /* of a composing kernel: 2 or COMPOSE_HEIGHT */
};

/*
 * The paths that get a kernel of their own, with every switch settled when it is compiled:
 * X(source, tone curve, input arrangement, input sample, output arrangement, output sample).
 */
/* clang-format off */
#define TO_COMMON_OUTPUTS(X, ...) \
	X(__VA_ARGS__, TRIPLE, U8) X(__VA_ARGS__, QUAD, U8) X(__VA_ARGS__, MONO, U8)
#define HOT_TILE_PATHS(X) \
	TO_COMMON_OUTPUTS(X, PIXELS, 0, YUYV, U8) \
	TO_COMMON_OUTPUTS(X, PIXELS, 0, UYVY, U8) \
	TO_COMMON_OUTPUTS(X, PIXELS, 0, SEMIPLANAR, U8) \
	TO_COMMON_OUTPUTS(X, BILINEAR, 0, MONO, U8) \
	TO_COMMON_OUTPUTS(X, BILINEAR, 0, MONO, U16) \
	TO_COMMON_OUTPUTS(X, QUALITY, 1, MONO, U8) \
	TO_COMMON_OUTPUTS(X, QUALITY, 1, MONO, U16) \
	X(QUALITY, 1, MONO, PACKED10, TRIPLE, U8) \
	X(QUALITY, 0, MONO, U8, TRIPLE, U16) \
	X(QUALITY, 0, MONO, U16, TRIPLE, U16) \
	X(BILINEAR, 0, MONO, U16, TRIPLE, U16) \
	X(PIXELS, 0, TRIPLE, U8, MONO, U8) \
	X(PIXELS, 0, QUAD, U8, TRIPLE, U8) \
	X(PIXELS, 0, PLANAR, U8, TRIPLE, U8) \
	X(PIXELS, 0, MONO, U8, TRIPLE, U8) \
	X(PIXELS, 0, TRIPLE, U8, TRIPLE, U8) \
	X(PIXELS, 0, YUYV, U8, SEMIPLANAR, U8) \
	X(PIXELS, 0, UYVY, U8, SEMIPLANAR, U8)

/* The composing kernel has one hot path: nearest or linear, with no filter, for these storages. */
#define HOT_COMPOSE_INPUTS(X) YUV8_STORAGES(X) X(MONO, U8) X(MONO, U16) X(TRIPLE, U8) X(TRIPLE, U16) X(QUAD, U8)
#define HOT_COMPOSE_MOSAICS(X) X(MONO, U8) X(MONO, U16) X(MONO, PACKED10)
#define HOT_COMPOSE_OUTPUTS(X) \
	X(MONO, U8) X(TRIPLE, U8) X(QUAD, U8) X(SEMIPLANAR, U8) X(TRIPLE, F32) X(CHW, F16) X(CHW, F32)
/* clang-format on */

#define TILE_KERNEL(source, toned, in, in_sample, out, out_sample) \
	tile_##source##_##toned##_##in##_##in_sample##_##out##_##out_sample

/* A hot path from a mosaic to RGB takes only colour maps that keep or reverse the channels. */
#define HOT_PATH_KEEPS_COLOURS(source, out_class) \
	((source) != SOURCE_PIXELS && (out_class) / 8 != ARRANGE_MONO)

/* Only these take a shorter grid. In the others a loop costs more registers than it is worth. */
#define HOT_PATH_LOOPS(source) ((source) == SOURCE_PIXELS)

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
