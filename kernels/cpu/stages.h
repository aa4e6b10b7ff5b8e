/* SPDX-License-Identifier: MIT */
/*
 * The CPU's inner loops, compiled once for each instruction set from simd/.
 *
 * Each works on a piece of a row in whole steps, so the caller rounds counts up and provides the
 * room. Nothing needs alignment.
 */
#pragma once

#include "maths/samples.h"

#define LONGEST_STEP 64
/* A step of packed samples is read in vectors that end up to this far past it. */
#define PACKED_OVERREAD_BYTES 8

/* A piece of one row, in each plane. */
struct stored_row {
	uint8_t *plane[4];
	uintptr_t ahead; /* bytes from a step to the one to prefetch */
};

struct real_row {
	float *channel[4];
};

/* White, where a mosaic is balanced into words: for the byte sampler, and for a plain demosaic. */
#define BALANCED_WORD_MAX 32767
#define PLAIN_WORD_MAX (UINT8_MAX << PLAIN_FRACTION_BITS)
#define PLAIN_FRACTION_BITS 5 /* four samples add up within a lane */

/* A mosaic row split by column parity, so that all lanes hold the same kind of site. */
struct mosaic_row {
	float *parity[2];
};

/* A plain pipeline: its colour map for 16-bit lanes, and its crop and flip. */
struct fixed_map {
	enum fixed_way {
		FIXED_MIXES,
		FIXED_REORDERS, /* it leaves values as they are */
		FIXED_DECODES,	/* YUV, where the first channel takes no U, and the last no V */
	} way;
	bool swapped;	    /* exchanges R with B, or U with V, from what that says */
	int16_t gain[3][3]; /* of samples less 128; of a mosaic's as they are, with a bit more */
	int16_t offset[3];  /* with the rounding half */

	int white;	     /* of the rows of words that a mosaic goes through; 0 if it does not */
	bool mirrored;	     /* steps run leftwards through the input, and are reversed */
	int left, top, down; /* the input's first pixel, and the way to its next row */

	bool cuts;   /* a gray result is then black or white */
	uint8_t cut; /* the greatest that is black */
};

#define FIXED_GAIN_BITS 12
#define FIXED_RESULT_BITS 5

/*
 * Rows of a plain pipeline: one, or two for a 4:2:0 output. A mosaic's in[].plane[1] and
 * [2] are the rows above and below.
 */
struct fixed_rows {
	struct stored_row in[2], out[2];
	const int16_t *balanced[3][2]; /* the same three rows as words, by column parity */
	int y[2];
	int first_step, last_step; /* those that touch the ends of the row, or -1 */
};

#define MOST_SUM_TERMS 4

/*
 * How to resample a row. Each vector of the result is a sum of terms, and each term picks its
 * lanes from a window of one or two vectors of the input.
 */
struct row_taps {
	size_t vectors;
	bool narrow, aligned; /* the windows: one vector wide, and starting on a vector */
	size_t *end;	      /* of each vector's terms */
	int *window;	      /* each term's first column */
	int32_t *pick;	      /* for each term and lane, from there */
	float *weight;
};

/* Weights are stored negated, so that a whole one fits in 16 bits. */
#define BYTE_WEIGHT_UNIT 32768.0f
#define MOST_ROW_PAIRS 5

/* What a mosaic's sample gives: red or blue, green in its own row, or green in the next rows. */
enum { AS_COLOUR, AS_GREEN, AS_NEXT_GREEN, MOSAIC_ROLES };

/*
 * How to resample a row of bytes. Each vector of the result is a sum of @terms. In a term, every
 * four lanes have a window of 16 bytes in each plane, and each lane weighs two samples from it.
 */
struct byte_taps {
	int vectors, terms; /* the vectors fill whole cache lines */
	bool balanced;	    /* a mosaic comes as words, with a plane for each column parity */
	int planes, picks, weights; /* vectors of each in a term */
	int32_t *window;
	int *like;	 /* the vector whose picks and weights each one uses */
	uint16_t *pick;	 /* by channel; in a mosaic, by column parity */
	int16_t *weight; /* in a mosaic, by role and then parity */
};

/*
 * A row's planes, and its weight. In a mosaic, the row and its like beyond the pair's other row,
 * and if balanced, their odd planes; then the weights of the red or blue in each, of the row's
 * green, and of the green in both.
 */
struct byte_row {
	const uint8_t *from[4];
	float weight[4];
};

#define WRITTEN_STREAMS 6

/* Memory that is about to be written, in streams of equal length. */
struct lookahead {
	uintptr_t stream[WRITTEN_STREAMS];
	size_t bytes;
};

/* The first row of a mosaic's pair has its red or blue in the even columns. */
struct byte_rows {
	int count;  /* even in a mosaic */
	bool alike; /* in weight, as a whole ratio makes them */
	struct byte_row row[2 * MOST_ROW_PAIRS];
	/* Prefetched at an even pace, so that memory works while the lanes do. */
	uintptr_t coming[3];
	size_t coming_bytes[3];
	const struct lookahead *written;
};

/* A whole number of pixels of any size, and of vectors. */
#define PATTERN_BYTES 192

/* One stored channel: a row of a matrix, or just one @source and its @scale. */
struct channel_map {
	float gain[3];
	int source;
	float scale, offset, low, high;
};

enum pack_way {
	PACK_MIXED,
	PACK_SCALED,
	PACK_AS_IT_IS,	/* floats, NaNs and all */
	PACK_LOOKED_UP, /* the first map gives an index, and a hole takes the one after the last */
};

struct packing {
	struct plan_side side;
	enum pack_way way;
	struct channel_map map[4];
	const uint32_t *table; /* of stored pixels */
	bool has_holes;
};

/* Where the pixels of a longest step look in the input. */
struct point_block {
	float x[LONGEST_STEP], y[LONGEST_STEP];
};

/* Pixels of four samples, to read in any order, with a spare row and a few spare columns. */
struct kept_frame {
	uint8_t *pixels;
	int stride; /* pixels */
	enum sample_type sample;
	int channels; /* that count */
	float scale;  /* from a sample back to its value */
	/* A warp's, row by row. Each step has a block for each subsample in turn. */
	struct point_block *points;
};

struct cpu_stages {
	const char *name;
	bool (*supported)(void);
	int step; /* pixels */

	void (*convert_fixed)(const struct plan *plan, const struct fixed_map *map,
			      const struct fixed_rows *rows, int count);
	/* Exactly @size bytes. @to may be @from. */
	void (*cut_bytes)(uint8_t cut, const uint8_t *from, uint8_t *to, size_t size);

	void (*unpack)(const struct plan *plan, const struct stored_row *in,
		       const struct real_row *out, int count);
	void (*tone)(const struct plan *plan, const struct real_row *row, int count);
	/* Takes two rows for a 4:2:0 output. */
	void (*pack)(const struct packing *packing, const struct real_row in[2],
		     const struct stored_row out[2], int count);

	/* To balanced samples: words up to @word_max, or floats if that is 0. */
	void (*unpack_mosaic)(const struct plan *plan, int word_max, int y,
			      const struct stored_row *in, const struct mosaic_row *out, int count);
	/* For the red or blue sites, at @parity, of rows[DIFFERENCE_REACH]. */
	void (*differences)(const struct mosaic_row *rows, int parity, float *out, int count);
	/* Of the middle one of three rows; @differences is NULL for bilinear. */
	void (*demosaic)(const struct mosaic_row rows[3], const float *const differences[3],
			 int parity, bool odd_row, const struct real_row *out, int count);

	/* @out may be one of @rows. */
	void (*weighted_sum)(const float *const *rows, const float *weights, int terms, float *out,
			     int count);
	void (*resample)(const struct row_taps *taps, int channels, const struct real_row *in,
			 const struct real_row *out);
	/* NULL where rows of floats are quicker. */
	void (*sample_bytes)(const struct byte_taps *taps, const struct byte_rows *rows,
			     const struct real_row *out);
	/* Row @y of the picture: at the frame's points, or with none, its column @y. */
	void (*read_kept)(const struct plan_sampler *sampler, const struct kept_frame *frame, int y,
			  const struct real_row *out);

	/* Row @y of the picture. @coverage may be NULL for full. */
	void (*shade_row)(const struct plan *plan, int y, const float *coverage,
			  const struct real_row *row, int count);
	/* Its first half for flow: RGB from 0 to 255, which packing then encodes. */
	void (*paint_flow)(const struct plan *plan, const struct real_row *row, int count);
	/* Of one channel, from the @rows around it. They may go a step past the ends of @between.
	 */
	void (*sobel_row)(const struct plan_filter *filter, const float *const *rows,
			  float *const between[2], float *out, int count);
	/* Updates the sums down a box's @columns, from which box_row() makes a row. */
	void (*box_move)(int radius, unsigned white, const float *entering, const float *leaving,
			 float *columns, int count);
	void (*box_row)(const struct plan_filter *filter, const float *columns, float *between,
			float *out, int count);
	void (*fill)(const float colour[4], const struct real_row *out, int count);
	/* Writes exactly @size bytes. */
	void (*repeat)(const uint8_t pattern[PATTERN_BYTES], uint8_t *to, size_t size);
	/* Reads exactly @count pixels of @rgba, and changes no more of @row. */
	void (*blend)(const struct affine *encode, const uint32_t *rgba, const struct real_row *row,
		      int count);
};

extern const struct cpu_stages avx512_stages, avx2_stages, neon_stages, portable_stages;

/* The column parity of the red or blue sites in row @y. */
static inline int mosaic_parity(const struct plan *plan, int y)
{
	return (plan->mosaic.green_first ^ y) & 1;
}

static inline size_t row_blocks(const struct plan_sampler *sampler)
{
	return (size_t)DIV_ROUND_UP(sampler->picture.width, LONGEST_STEP) * sampler->subsamples *
	       sampler->subsamples;
}

static inline int sampled_channels(const struct plan *plan)
{
	if (plan_takes_luma_alone(plan))
		return 1;
	return plan->source != SOURCE_PIXELS
		       ? 3
		       : MIN(arrangement_channels(plan->in.arrangement), 3 + plan->keeps_alpha);
}

/* Of the output. */
static inline int colour_channels(const struct plan *plan)
{
	return MIN(arrangement_channels(plan->out.arrangement), 3);
}

/* Those of the output that shading must make; alpha matters only if it is kept or drawn on. */
static inline int shaded_channels(const struct plan *plan)
{
	return plan->keeps_alpha || plan->effects.sprites ? 4 : colour_channels(plan);
}

/* Whether the levels only take bytes to 0..1. */
static inline bool mosaic_is_untouched(const struct plan *plan)
{
	for (int i = 0; i < 4; i++) {
		struct linear level = plan->mosaic.level[i / 2][i % 2];

		if (fabsf(level.scale * 255 - 1) > 1e-6f || level.offset != 0)
			return false;
	}
	return true;
}

/* sRGB's slope is at most 12.92. A pure power's has no bound, and shows any rounding near black. */
static inline bool tone_hides_rounding(const struct plan *plan)
{
	return !plan->tone.curved || plan->tone.curve.toe_slope < 13;
}
