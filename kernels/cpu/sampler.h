/* SPDX-License-Identifier: MIT */
/* The rows of the picture, sampled from the input. */
#pragma once

#include "cpu/byte-sampler.h"
#include "cpu/keeper.h"
#include "cpu/source.h"

/* What all threads share. */
struct sampler_tables {
	struct byte_sampler bytes;
	struct row_taps across;
	int first_column, columns; /* of the input, that @across reads */
	struct keeper keeper;
};

/* Those of a cubic's taps, which the next row of an enlargement needs again. */
#define KEPT_INPUT_ROWS 4

/* One for each thread. */
struct row_sampler {
	const struct sampler_tables *tables;
	struct row_source source;
	struct real_row input[KEPT_INPUT_ROWS], blended, to_keep;
	int input_y[KEPT_INPUT_ROWS];
	struct lookahead written; /* the caller may set it before a read */
};

void sampler_tables_init(struct sampler_tables *tables, const struct plan *plan,
			 const struct cpu_stages *stages, struct scratch *scratch);
void row_sampler_init(struct row_sampler *sampler, const struct sampler_tables *tables,
		      const struct plan *plan, struct scratch *scratch);

/* Before each pass over a frame. */
void row_sampler_forget(struct row_sampler *sampler);

/* The first pass, for kept rows @top up to @bottom. */
void row_sampler_keep(struct row_sampler *sampler, const struct cpu_frame *frame, int top,
		      int bottom);

/* How much of each pixel of row @y lies on the input, or NULL for all. */
const float *row_sampler_coverage(const struct row_sampler *sampler, int y);

void row_sampler_read(struct row_sampler *sampler, const struct cpu_frame *frame, int y,
		      const struct real_row *out);
