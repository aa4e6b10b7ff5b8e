// SPDX-License-Identifier: MIT
#include <math.h>

#include "camring.h"

/* The fisheye model needs these two, and libcamring links no maths library. */

static float square_root(float square)
{
	double root = square > 1 ? square : 1, last;

	if (square == 0)
		return 0;
	do { /* Heron's method, which falls until it is there */
		last = root;
		root = (root + square / root) / 2;
	} while (root < last);
	return (float)root;
}

/* Of 0 or more. Halving the angle three times leaves a tangent below 0.2, for a short series. */
static float arc_tangent(float tangent)
{
	double t = tangent, sum = 0;

	for (int i = 0; i < 3; i++)
		t /= 1 + (double)square_root((float)(1 + t * t));
	for (int power = 11; power > 0; power -= 2)
		sum = 1.0 / power - t * t * sum;
	return (float)(8 * t * sum);
}

#define sqrtf square_root
#define atanf arc_tangent
#include "common/geometry.h"

void camring_map_to_sensor(const struct camring_frame *frame, const float *points, size_t count,
			   float *mapped)
{
	for (size_t i = 0; i < 2 * count; i += 2) {
		struct point seen = geometry_to_sensor(&frame->geometry,
						       (struct point){ points[i], points[i + 1] });

		mapped[i] = seen.x;
		mapped[i + 1] = seen.y;
	}
}
