/* SPDX-License-Identifier: MIT */
/*
 * A plan is a pipeline reduced to numbers: plain data that both back ends run, and that a CUDA
 * kernel takes as its argument. Channels keep the order in which they are stored; the matrices
 * absorb channel order, depth and range.
 */
#pragma once

#include <stdint.h>

#include "bounds.h"
#include "common/geometry.h"
#include "common/storage.h"
#include "maths/taps.h"

/* Every storage class that is read or written, as X(arrangement, sample type). */
/* clang-format off */
#define EACH_DEPTH(X, arrangement) \
	X(arrangement, U8) X(arrangement, U16) X(arrangement, F16) X(arrangement, F32)
#define PACKED_STORAGES(X) X(MONO, PACKED10) X(MONO, PACKED12) X(MONO, PACKED14)
#define MOSAIC_STORAGES(X) X(MONO, U8) X(MONO, U16) PACKED_STORAGES(X)
#define YUV8_STORAGES(X) X(YUYV, U8) X(UYVY, U8) X(SEMIPLANAR, U8) X(PLANAR, U8)
#define COMMON_STORAGES(X) EACH_DEPTH(X, MONO) EACH_DEPTH(X, TRIPLE) EACH_DEPTH(X, QUAD) YUV8_STORAGES(X)
#define INPUT_STORAGES(X) COMMON_STORAGES(X) PACKED_STORAGES(X) X(SEMIPLANAR, U16) X(RGB565, U16) X(DUO, F32)
#define OUTPUT_STORAGES(X) COMMON_STORAGES(X) EACH_DEPTH(X, CHW)
/* clang-format on */

/* One number for the pair, to switch on. */
#define STORAGE_CLASS(arrangement, sample) ((int)(arrangement) * 8 + (int)(sample))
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

/* Wilder floats would spread NaN through a matrix's zeros, so inputs are clamped to this. */
#define FLOAT_INPUT_LIMIT 1e20f

/* Pixels a frame. Middlebury's files mark an unknown vector by more, and NaN reads as more. */
#define UNKNOWN_FLOW 1e9f

struct linear {
	float scale, offset;
};

enum source { SOURCE_PIXELS, SOURCE_BILINEAR, SOURCE_QUALITY };

/* How far the quality demosaic looks for a colour difference, and for a pixel. */
#define DIFFERENCE_REACH 4
#define DEMOSAIC_REACH (DIFFERENCE_REACH + 1)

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
	bool coarse_srgb; /* the curve is sRGB's, and a third of an 8-bit level is near enough */
	struct affine matrix;
	struct curve curve;
};

enum sampling { SAMPLING_NONE, SAMPLING_AXES, SAMPLING_WARP };

/* Along one axis of the input, where pixel i covers i to i + 1. */
struct plan_axis {
	float start, step; /* the centre of the picture's first pixel, and the way to the next */
	float span;	   /* how much a pixel averages */
	int first, last;   /* the pixels that may be used */
};

struct plan_sampler {
	enum sampling sampling;
	enum interpolation interpolation;
	struct rectangle picture; /* within the output; the rest is padding */
	bool transposed;	  /* the picture's rows run down the input's columns */
	struct plan_axis x, y;
	struct camring_geometry warp;
	int subsamples; /* of a warp, each way */
};

/* What the colour map's result stands for. */
enum meaning { MEANS_COLOUR, MEANS_PALETTE, MEANS_FLOW, MEANS_DEPTH };

/* A separable blur, or the length of a gradient made of @slope one way and @smooth the other. */
struct plan_filter {
	int radius; /* 0 for none */
	bool gradient;
	float smooth[2 * MAX_FILTER_RADIUS + 1], slope[2 * MAX_FILTER_RADIUS + 1];
	float scale;
	bool thresholds;
	float threshold;
};

/* Inside the output. The pixels are RGBA words, in the back end's memory, with no padding. */
struct plan_sprite {
	struct rectangle place;
	const uint32_t *pixels;
};

/* The stages between colour and pack, which a plain conversion leaves out. */
struct plan_effects {
	enum meaning meaning;
	const uint32_t *palette; /* PALETTE_SIZE RGBA words, in the back end's memory */
	bool has_holes;		 /* a sample of 0 is no measurement */
	struct linear ray[2];	 /* from a pixel's column and row to X / Z and Y / Z */
	struct plan_filter filter;
	struct affine encode; /* from RGB bytes to what the colour map gives */
	float pad[4];
	int sprites;
	struct plan_sprite sprite[MAX_SPRITES];
};

struct plan {
	struct plan_side in, out;
	uint32_t shift, mask; /* find the sample in a 16-bit word */
	enum source source;
	struct plan_mosaic mosaic;
	struct plan_tone tone;
	struct affine colour;  /* to 0..1 */
	bool first_plane_only; /* there are others, but the output takes nothing from them */
	bool keeps_alpha;
	struct linear alpha;	/* to 0..1 */
	struct linear store[4]; /* from 0..1 to the stored value */
	struct plan_sampler sampler;
	struct plan_effects effects;
};

SHARED_INLINE bool plan_is_padded(const struct plan *plan)
{
	return plan->sampler.picture.width < plan->out.width ||
	       plan->sampler.picture.height < plan->out.height;
}

/* Whether a pixel of the picture is more than its samples through the colour map. */
SHARED_INLINE bool plan_reshades(const struct plan *plan)
{
	return plan->effects.meaning != MEANS_COLOUR || plan->effects.filter.radius ||
	       plan->effects.filter.thresholds || plan->sampler.sampling == SAMPLING_WARP;
}

/* Sprites apart, which come and go. */
SHARED_INLINE bool plan_has_effects(const struct plan *plan)
{
	return plan_reshades(plan) || plan_is_padded(plan);
}

/* Each output pixel is its input pixel in another format, and no more. */
SHARED_INLINE bool plan_only_converts(const struct plan *plan)
{
	return plan->sampler.sampling == SAMPLING_NONE && !plan_has_effects(plan);
}

SHARED_INLINE bool plan_takes_luma_alone(const struct plan *plan)
{
	return arrangement_is_subsampled(plan->in.arrangement) &&
	       plan->out.arrangement == ARRANGE_MONO && plan->colour.row[0][1] == 0 &&
	       plan->colour.row[0][2] == 0;
}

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

SHARED_INLINE size_t side_total_bytes(const struct plan_side *side)
{
	size_t bytes = 0;

	for (int plane = 0; plane < side->planes; plane++)
		bytes += side_bytes(side, plane, side->width) *
			 (side_row(side, plane, side->height - 1) + 1);
	return bytes;
}
