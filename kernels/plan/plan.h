/* SPDX-License-Identifier: MIT */
/*
 * A plan is a pipeline reduced to numbers: plain data that both back ends run, and that a CUDA
 * kernel takes as its argument. Channels keep the order in which they are stored; the matrices
 * absorb channel order, depth and range.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/storage.h"

/* Every storage class that is read or written, as X(arrangement, sample type). */
/* clang-format off */
#define EACH_DEPTH(X, arrangement) \
	X(arrangement, U8) X(arrangement, U16) X(arrangement, F16) X(arrangement, F32)
#define PACKED_STORAGES(X) X(MONO, PACKED10) X(MONO, PACKED12) X(MONO, PACKED14)
#define MOSAIC_STORAGES(X) X(MONO, U8) X(MONO, U16) PACKED_STORAGES(X)
#define YUV8_STORAGES(X) X(YUYV, U8) X(UYVY, U8) X(SEMIPLANAR, U8) X(PLANAR, U8)
#define COMMON_STORAGES(X) EACH_DEPTH(X, MONO) EACH_DEPTH(X, TRIPLE) EACH_DEPTH(X, QUAD) YUV8_STORAGES(X)
#define INPUT_STORAGES(X) COMMON_STORAGES(X) PACKED_STORAGES(X) X(SEMIPLANAR, U16) X(RGB565, U16)
#define OUTPUT_STORAGES(X) COMMON_STORAGES(X) EACH_DEPTH(X, CHW)
/* clang-format on */

/* One number for the pair, to switch on. */
#define STORAGE_CLASS(arrangement, sample) ((int)(arrangement)*8 + (int)(sample))
#define STORAGE_NAMED(arrangement, sample) STORAGE_CLASS(ARRANGE_##arrangement, SAMPLE_##sample)

struct plan_side {
	enum arrangement arrangement;
	enum sample_type sample;
	int width, height;
	int planes;
	int chroma_row_shift; /* 1 where two rows share their chroma */
};

/* out[i] = row[i][0..2] . in + row[i][3] */
struct affine {
	float row[3][4];
};

struct linear {
	float scale, offset;
};

enum source { SOURCE_PIXELS, SOURCE_BILINEAR, SOURCE_QUALITY };

/* How far the quality demosaic looks for a colour difference; a pixel needs one more. */
#define DIFFERENCE_REACH 4

/* Demosaicing gives the colour of the even rows, then green, then the colour of the odd rows. */
struct plan_mosaic {
	int green_first;	   /* the top left sample is green */
	struct linear level[2][2]; /* by row and column parity: sample to balanced 0..1 */
};

/* min(toe_slope * x, scale * max(x, knee)^exponent + offset) */
struct curve {
	float toe_slope, knee, exponent, scale, offset;
};

/* From a raw sensor's linear values to display values. */
struct plan_tone {
	bool enabled;
	bool curved;
	struct affine matrix;
	struct curve curve;
};

struct plan {
	struct plan_side in, out;
	uint32_t shift, mask; /* find the sample in a 16-bit word */
	enum source source;
	struct plan_mosaic mosaic;
	struct plan_tone tone;
	struct affine colour; /* to 0..1 */
	bool keeps_alpha;
	struct linear alpha;	/* to 0..1 */
	struct linear store[4]; /* from 0..1 to the stored value */
};

SHARED_INLINE int side_class(const struct plan_side *side)
{
	return STORAGE_CLASS(side->arrangement, side->sample);
}

SHARED_INLINE size_t side_bytes(const struct plan_side *side, int plane, size_t pixels)
{
	return storage_bytes(side->arrangement, side->sample, plane, pixels);
}

/* The row of a plane that holds row @y of the picture. */
SHARED_INLINE int side_row(const struct plan_side *side, int plane, int y)
{
	return plane ? y >> side->chroma_row_shift : y;
}
