/* SPDX-License-Identifier: MIT */
/* Whole rows of the output, with every effect: shading, filter, padding and sprites. */
#pragma once

#include "cpu/sampler.h"

/* Those under a filter, and the one that has just left it. */
#define KEPT_SHADED_ROWS(radius) (2 * (radius) + 2)

/* One for each thread. */
struct composer {
	struct row_sampler sampler;
	bool shades;
	float white; /* in the rows that the filter takes, whose scale allows for that */
	struct plan_filter filter;
	struct real_row shaded[KEPT_SHADED_ROWS(MAX_FILTER_RADIUS)]; /* for a filter */
	int shaded_y[KEPT_SHADED_ROWS(MAX_FILTER_RADIUS)];
	float *between[2];	 /* its two passes */
	struct real_row running; /* a box's sums down the columns */
	int running_y;		 /* the row that is one move on */
};

static inline bool is_filtered(const struct plan *plan)
{
	return plan->effects.filter.radius || plan->effects.filter.thresholds;
}

void composer_init(struct composer *composer, const struct sampler_tables *tables,
		   const struct plan *plan, struct scratch *scratch);

/* Before each pass over a frame. */
void composer_forget(struct composer *composer, const struct plan *plan);

/* Channels from 0 to 1, in stored order. */
void composer_make_row(struct composer *composer, const struct cpu_frame *frame, int y,
		       const struct real_row *out);

/* The same for @count pixels from @x, a multiple of 4, of a plan that only converts. */
void composer_make_piece(struct composer *composer, const struct cpu_frame *frame, int x, int y,
			 int count, const struct real_row *out);
