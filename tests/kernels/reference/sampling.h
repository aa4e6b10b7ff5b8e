/* SPDX-License-Identifier: MIT */
/* Where each output pixel looks, found by undoing the stream's steps one by one. */
#pragma once

#include "source.h"

struct ref_box {
	int x, y, width, height;
};

/* The part of the output that is not a letterbox's bars. */
struct ref_box ref_picture_box(const struct conversion *conversion);

/* From a point of the output to the input. Whole coordinates are the centres of pixels. */
void ref_map_point(const struct conversion *conversion, double *x, double *y);

/*
 * As ref_source_pixel(), for a pixel of the output. Returns how much of it lies on the input, or
 * NAN where a rounding may pick either of two pixels. A warp's area is taken as linear.
 */
double ref_sample(const struct ref_source *source, int x, int y, double samples[4]);
