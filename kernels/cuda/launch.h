/* SPDX-License-Identifier: MIT */
/* What the host code and the kernels agree on. */
#pragma once

#include "plan/plan.h"

#define BLOCK_THREADS 256

/* The tile kernels only convert, and a block takes one tile at a time. */
#define TILE_WIDTH 128
#define TILE_HEIGHT 32

/* The composing kernels do everything else, with a thread for each pixel of a smaller tile. */
#define COMPOSE_WIDTH 32
#define COMPOSE_HEIGHT 8

#define FILTER_WIDTH (COMPOSE_WIDTH + 2 * MAX_FILTER_RADIUS)
#define FILTER_HEIGHT (COMPOSE_HEIGHT + 2 * MAX_FILTER_RADIUS)

/* A tile's pixels with what a filter needs around them, and the filter's first pass. */
struct filter_tile {
	float shaded[4][FILTER_HEIGHT][FILTER_WIDTH];
	float down[2][3][COMPOSE_HEIGHT][FILTER_WIDTH];
};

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

/* The same for resizing by area or linearly, to any output: X(source, arrangement, sample). */
#define HOT_COMPOSE_PATHS(X) \
	X(PIXELS, YUYV, U8) X(PIXELS, UYVY, U8) X(PIXELS, SEMIPLANAR, U8) X(PIXELS, PLANAR, U8) \
	X(PIXELS, TRIPLE, U16) X(BILINEAR, MONO, U8) X(BILINEAR, MONO, U16)
/* clang-format on */

#define TILE_KERNEL(source, toned, in, in_sample, out, out_sample) \
	tile_##source##_##toned##_##in##_##in_sample##_##out##_##out_sample
#define COMPOSE_KERNEL(source, in, in_sample) compose_##source##_##in##_##in_sample

/* A hot path from a mosaic to RGB takes only colour maps that keep or reverse the channels. */
#define HOT_PATH_KEEPS_COLOURS(source, out_class) \
	((source) != SOURCE_PIXELS && (out_class) / 8 != ARRANGE_MONO)

/* Only these take a shorter grid. In the others a loop costs more registers than it is worth. */
#define HOT_PATH_LOOPS(source) ((source) == SOURCE_PIXELS)
