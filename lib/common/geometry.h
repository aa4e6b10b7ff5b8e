/* SPDX-License-Identifier: MIT */
/* From a stream's pixels back to its camera's, for readers and for both back ends. */
#pragma once

#include <math.h>

#include "camring-format.h"
#include "common/macros.h"

struct rectangle {
	int32_t x, y, width, height;
};

struct point {
	float x, y;
};

SHARED_INLINE int rectangle_holds(struct rectangle rectangle, int x, int y)
{
	return (unsigned)(x - rectangle.x) < (unsigned)rectangle.width &&
	       (unsigned)(y - rectangle.y) < (unsigned)rectangle.height;
}

/* Where the lens puts the ray through @ideal; both are in focal lengths from the centre. */
SHARED_INLINE struct point lens_distort(const struct camring_lens *lens, struct point ideal)
{
	const float *d = lens->distortion;
	float x = ideal.x, y = ideal.y, r2 = x * x + y * y;
	struct point bent;

	if (lens->fisheye) { /* Kannala and Brandt's model */
		float r = sqrtf(r2), angle = atanf(r), a2 = angle * angle;
		float scale =
			r < 1e-6f ? 1
				  : angle *
					    (1 +
					     a2 * (d[0] + a2 * (d[1] + a2 * (d[2] + a2 * d[3])))) /
					    r;

		bent.x = x * scale;
		bent.y = y * scale;
	} else { /* Brown and Conrady's, with rational and thin prism terms */
		float scale = (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) /
			      (1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));

		bent.x = x * scale + 2 * d[2] * x * y + d[3] * (r2 + 2 * x * x) +
			 r2 * (d[8] + r2 * d[9]);
		bent.y = y * scale + 2 * d[3] * x * y + d[2] * (r2 + 2 * y * y) +
			 r2 * (d[10] + r2 * d[11]);
	}
	return bent;
}

/* NaN for a point beyond a perspective warp's horizon. */
SHARED_INLINE struct point geometry_to_sensor(const struct camring_geometry *geometry,
					      struct point at)
{
	const struct camring_lens *lens = &geometry->undone;
	const float *h = geometry->to_camera;
	float w = h[6] * at.x + h[7] * at.y + h[8], inverse = w > 0 ? 1 / w : NAN;
	struct point seen = { (h[0] * at.x + h[1] * at.y + h[2]) * inverse,
			      (h[3] * at.x + h[4] * at.y + h[5]) * inverse };

	if (lens->fx != 0) {
		struct point ideal = { (seen.x - lens->cx) / lens->fx,
				       (seen.y - lens->cy) / lens->fy };
		struct point bent = lens_distort(lens, ideal);

		seen.x = bent.x * lens->fx + lens->cx;
		seen.y = bent.y * lens->fy + lens->cy;
	}
	return seen;
}
