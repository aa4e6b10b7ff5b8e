/* SPDX-License-Identifier: MIT */
/* The reference's colour formulas. Both work in place, and leave the last clamp to the caller. */
#pragma once

#include "source.h"

/* From the input's samples to RGB, developed and adjusted. False for a hole in a depth frame. */
bool ref_colour(const struct ref_source *source, double pixel[3]);

/* From RGB to the output's channels, as shares of the largest sample. */
void ref_encode(const struct conversion *conversion, double pixel[3]);
