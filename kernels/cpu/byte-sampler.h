/* SPDX-License-Identifier: MIT */
/*
 * Resizing straight from 8-bit samples, or a mosaic's balanced words, so that only the pixels that
 * are made become floats.
 */
#pragma once

#include "cpu/source.h"

/* All threads share it. */
struct byte_sampler {
	struct byte_taps across;
	struct reach *down; /* for each row of the picture */
	int word_rows;	    /* of a balanced mosaic, that one of those needs */
};

/* For an upright picture of @width by @height. */
void byte_sampler_init(struct byte_sampler *sampler, const struct plan *plan, int lanes, int width,
		       int height, struct scratch *scratch);

/* Whether the plan, with this frame's levels, can go this way. */
bool byte_sampler_applies(const struct byte_sampler *sampler, const struct plan *plan);

/* Row @y of the upright picture. Meanwhile @written is prefetched. */
void byte_sampler_read(const struct byte_sampler *sampler, struct row_source *source,
		       const struct cpu_frame *frame, int y, const struct lookahead *written,
		       const struct real_row *out);
