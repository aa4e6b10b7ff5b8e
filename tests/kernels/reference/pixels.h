/* SPDX-License-Identifier: MIT */
/* What each pixel should become, in double precision, written from the standards. */
#pragma once

#include "sampling.h"

/*
 * R, G, B or gray or Y, Cb, Cr, and then alpha, as shares of the largest sample. They may still
 * need clamping. NAN stands for a sample that a rounding can rightly send either way.
 */
struct ref_pixel {
	double channel[4];
};

/* The output of a conversion, worked out as its rows are asked for. */
struct ref_picture *ref_picture_new(const struct conversion *conversion, const struct frame *input);
void ref_picture_free(struct ref_picture *picture);
CAMRING_DEFINE_AUTO(ref_picture)

void ref_picture_row(struct ref_picture *picture, int y, struct ref_pixel *row);
