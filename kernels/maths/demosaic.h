/* SPDX-License-Identifier: MIT */
/*
 * The demosaic formulas, on `real` as in colour.h.
 *
 * The quality method works on green minus red or blue, which is smooth wherever the hue is. It
 * estimates that difference along the row and along the column, and trusts each estimate by how
 * little it varies. The weights are continuous, so rounding cannot flip a decision.
 */
#pragma once

#include "plan/plan.h"

struct estimate {
	real difference, roughness;
};

/* @line holds 2 * DIFFERENCE_REACH + 1 samples, with a red or blue one in the middle. */
REAL_INLINE struct estimate estimate_along(const real *line)
{
	/* About one 8-bit level; variation below this is noise. */
	const float noise_floor = 0.006f;
	real step[5];
	struct estimate estimate;

	/* Twice (the other colour - this colour), corrected by this colour's curvature. */
	UNROLLED
	for (int i = 0; i < 5; i++)
		step[i] =
			(line[i + 1] + line[i + 3] - line[i + 2]) - 0.5f * (line[i] + line[i + 4]);

	estimate.difference = 0.25f * step[2] - 0.125f * (step[1] + step[3]);
	estimate.roughness = real_abs(step[0] - step[2]) + real_abs(step[1] - step[3]) +
			     real_abs(step[2] - step[4]) + noise_floor;
	return estimate;
}

REAL_INLINE real green_difference(const real *row, const real *column)
{
	struct estimate across = estimate_along(row), down = estimate_along(column);
	real doubt_across = across.roughness * across.roughness;
	real doubt_down = down.roughness * down.roughness;

	return across.difference + (down.difference - across.difference) *
					   real_divide(doubt_across, doubt_across + doubt_down);
}

/* A value at a site, and the sums of its neighbours' values. */
struct surround {
	real centre, sideways, upright, diagonal;
};

struct site_colours {
	real row_colour, green, other_colour;
};

/* @around holds samples. */
REAL_INLINE struct site_colours bilinear_site(bool green, struct surround around)
{
	struct site_colours site;

	site.row_colour = green ? 0.5f * around.sideways : around.centre;
	site.green = green ? around.centre : 0.25f * (around.sideways + around.upright);
	site.other_colour = green ? 0.5f * around.upright : 0.25f * around.diagonal;
	return site;
}

/* @around holds differences; those of green sites are not used. */
REAL_INLINE struct site_colours quality_site(bool green, real sample, struct surround around)
{
	struct site_colours site = bilinear_site(green, around);

	site.green = green ? sample : sample + around.centre;
	site.row_colour = green ? real_saturate(sample - site.row_colour) : sample;
	site.other_colour = real_saturate(site.green - site.other_colour);
	site.green = green ? site.green : real_saturate(site.green);
	return site;
}
