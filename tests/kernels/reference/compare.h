/* SPDX-License-Identifier: MIT */
/*
 * Holds converted frames against the reference's unrounded values. The tolerances:
 *
 *   8 and 16 bits  less than 1 level, so a value that the format can hold exactly is exact
 *   32-bit floats  a 65535th of the way from black to white
 *   half floats    that, and 1 part in 2048 for their rounding
 *   native         every byte
 *
 * After a gamma curve, which is steep near black, anything deeper than 8 bits gets a 4096th of
 * the way to white (sRGB) or a 512th (a pure power, whose slope has no bound).
 *
 * Resampling adds what single floats lose of a position: 2^-21 of the way to white for each pixel
 * of the input's longer side, four times that in a warp, and more where a later stage is steep.
 */
#pragma once

#include "pixels.h"

struct verdict {
	double worst; /* as a share of the tolerance: below 1 passes */
	double got, expected;
	int plane, row, index;
};

/* Judges @count frames of one conversion at once, on every @row_step-th pair of rows. */
void ref_compare(const struct conversion *conversion, const struct frame *input,
		 struct frame *const *outputs, size_t count, int row_step,
		 struct verdict *verdicts);

/* The text lasts until the next call. */
const char *verdict_text(const struct verdict *verdict);
