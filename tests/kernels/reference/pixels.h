/* SPDX-License-Identifier: MIT */
/* What each pixel should become, in double precision, written from the standards. */
#pragma once

#include "frame.h"
#include "recipe.h"

/* Black is 0 and white 1, Cb and Cr run from -0.5 to 0.5, and nothing is clamped yet. */
struct ref_pixel {
	double rgb[3];
	double y, cb, cr;
	double alpha;
	double mosaic; /* for a Bayer output, which has nothing else */
};

/* Row @y of the output. */
void ref_pixel_row(const struct conversion *conversion, const struct frame *input, int y,
		   struct ref_pixel *row);

/* A border mirrors without repeating its edge. @size is at least 2. */
static inline int ref_mirror(int at, int size)
{
	while (at < 0 || at >= size)
		at = at < 0 ? -at : 2 * (size - 1) - at;
	return at;
}

/* 0 for red, 1 for green, 2 for blue. */
static inline int ref_site_colour(const struct ref_format *format, int x, int y)
{
	char letter = format->tile[(y & 1) * 2 + (x & 1)];

	return letter == 'R' ? 0 : letter == 'G' ? 1 : 2;
}

static inline double ref_clamp(double value, double max)
{
	return value < 0 ? 0 : value > max ? max : value;
}
