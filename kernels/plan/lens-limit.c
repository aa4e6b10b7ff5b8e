// SPDX-License-Identifier: MIT
#include "plan/lens-limit.h"

#include "common/geometry.h"

/* From a tenth of a degree off the axis to 89.7 degrees. */
#define FIRST_RADIUS 0.002f
#define STEP 1.01f
#define STEPS 1160

/* From side to side, so that the tangential and thin prism terms cancel. */
static float bent_diameter(const struct camring_lens *lens, float radius)
{
	enum lens_kind kind = lens_kind_of(lens);

	return lens_distort(lens, kind, INFINITY, (struct point){ radius, 0 }).x -
	       lens_distort(lens, kind, INFINITY, (struct point){ -radius, 0 }).x;
}

float lens_limit(const struct camring_lens *lens)
{
	float radius = FIRST_RADIUS;

	for (int i = 0; i < STEPS; i++, radius *= STEP) {
		/* The fall must last: rational fits often have a pole and a zero that cancel. */
		if (bent_diameter(lens, radius * STEP) < bent_diameter(lens, radius) &&
		    bent_diameter(lens, radius * 1.2f) < bent_diameter(lens, radius * 0.95f))
			return radius * radius;
	}
	return INFINITY;
}
