/* SPDX-License-Identifier: MIT */
/* The input's pixels, as the reference reads them. */
#pragma once

#include "frame.h"
#include "recipe.h"

/* Where one channel of the input lies, and how its samples map to 0..1. */
struct ref_channel {
	bool present;
	int plane, first, step;
	bool paired; /* two neighbours share a sample */
	unsigned max;
	double zero, span;
};

struct ref_source {
	const struct conversion *conversion;
	const struct frame *frame;
	struct ref_channel channels[4];
};

struct ref_source ref_source_of(const struct conversion *conversion, const struct frame *input);

/* One stored sample. Black is 0 and white 1; Cb and Cr run from -0.5 to 0.5. */
double ref_source_sample(const struct ref_source *source, int index, int x, int y);

/* R, G, B or Y, Cb, Cr, and then alpha. A mosaic is balanced and demosaiced. */
void ref_source_pixel(const struct ref_source *source, int x, int y, double samples[4]);

/* Takes off the black level, and applies @balance and the gain. */
double ref_source_level(const struct ref_source *source, double sample, double balance);

/* A border mirrors without repeating its edge. */
static inline int ref_mirror(int at, int size)
{
	if (size == 1)
		return 0;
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
