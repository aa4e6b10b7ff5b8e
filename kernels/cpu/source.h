/* SPDX-License-Identifier: MIT */
/* The input's pixels as floats, unpacked and, from a mosaic, demosaiced. One for each thread. */
#pragma once

#include "cpu/rows.h"
#include "cpu/scratch.h"

/* Pixels at a time: two rows of them, in floats, leave room in a 32 KiB L1 cache. */
#define PIECE 512

/* Two neighbouring rows reach this many. */
#define KEPT_MOSAIC_ROWS (2 * DIFFERENCE_REACH + 4)
#define KEPT_BILINEAR_ROWS 4
#define KEPT_DIFFERENCE_ROWS 4

struct row_source {
	struct spare_step spare;
	int word_max; /* white in rows of words, or 0 for floats */
	int mosaic_rows;
	struct mosaic_row mosaic[KEPT_MOSAIC_ROWS];
	float *differences[KEPT_DIFFERENCE_ROWS];
	int mosaic_y[KEPT_MOSAIC_ROWS], differences_y[KEPT_DIFFERENCE_ROWS]; /* what each holds */
};

/* Whether each row of the picture is a run of the input's pixels that can be read as it is. */
static inline bool takes_runs(const struct plan_sampler *sampler)
{
	return sampler->interpolation == INTERPOLATION_NEAREST && sampler->x.step == 1 &&
	       (int)sampler->x.start % 4 == 0;
}

/* With @word_rows, keeps that many rows of a mosaic as words, for row_source_mosaic() alone. */
void row_source_init(struct row_source *source, const struct plan *plan, int word_rows,
		     int word_max, struct scratch *scratch);

/* Before each frame. */
void row_source_forget(struct row_source *source);

/* Balanced samples. Rows past the edges are mirrored, and so are the columns beside them. */
const struct mosaic_row *row_source_mosaic(struct row_source *source, const struct cpu_frame *frame,
					   int y);

/* @count pixels from @x, a multiple of 4, and maybe more, up to a whole step. */
void row_source_read(struct row_source *source, const struct cpu_frame *frame, int x, int y,
		     int count, const struct real_row *out);
