/* SPDX-License-Identifier: MIT */
/* What the host code and the kernels agree on. */
#pragma once

#include "plan/plan.h"

#define BLOCK_THREADS 256

/* A block converts one tile at a time. */
#define TILE_WIDTH 128
#define TILE_HEIGHT 32

struct device_image {
	uint8_t *data[4];
	size_t stride[4];
	bool aligned; /* every row starts on 16 bytes, and the width is a multiple of 8 */
};

/* Every kernel's one argument. A grid has a column for each column of tiles, and any height. */
struct launch {
	struct plan plan;
	struct device_image input, output;
};

/*
 * The paths that get a kernel of their own, with every switch settled when it is compiled:
 * X(source, tone stage, input arrangement, input sample, output arrangement, output sample).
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
	X(PIXELS, 0, PLANAR, U8, TRIPLE, U8) \
	X(PIXELS, 0, MONO, U8, TRIPLE, U8) \
	X(PIXELS, 0, TRIPLE, U8, TRIPLE, U8) \
	X(PIXELS, 0, YUYV, U8, SEMIPLANAR, U8) \
	X(PIXELS, 0, UYVY, U8, SEMIPLANAR, U8)
/* clang-format on */

#define TILE_KERNEL(source, toned, in, in_sample, out, out_sample) \
	tile_##source##_##toned##_##in##_##in_sample##_##out##_##out_sample
