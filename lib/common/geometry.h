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

/* On a GPU, a division spends most of its time on denormals. */
SHARED_INLINE float quick_reciprocal(float value)
{
#ifdef __CUDA_ARCH__
	asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
	return value;
#else
	return 1 / value;
#endif
}

/* A loop over many points gives this as a constant, and so has no branch. */
enum lens_kind { LENS_KIND_NONE, LENS_KIND_PINHOLE, LENS_KIND_FISHEYE };

SHARED_INLINE enum lens_kind lens_kind_of(const struct camring_lens *lens)
{
	return lens->fx == 0   ? LENS_KIND_NONE
	       : lens->fisheye ? LENS_KIND_FISHEYE
			       : LENS_KIND_PINHOLE;
}

/*
 * Where the lens puts the ray through @ideal; both are in focal lengths from the centre. Past the
 * squared radius @limit, the distortion stays as it is there.
 */
SHARED_INLINE struct point lens_distort(const struct camring_lens *lens, enum lens_kind kind,
					float limit, struct point ideal)
{
	const float *d = lens->distortion;
	float x = ideal.x, y = ideal.y, r2 = MIN(x * x + y * y, limit);
	struct point bent;

	if (kind == LENS_KIND_FISHEYE) { /* Kannala and Brandt's model */
		float r = sqrtf(r2), angle = atanf(r), a2 = angle * angle;
		float bent_angle =
			angle * (1 + a2 * (d[0] + a2 * (d[1] + a2 * (d[2] + a2 * d[3]))));
		float scale = r < 1e-6f ? 1 : bent_angle * quick_reciprocal(r);

		bent.x = x * scale;
		bent.y = y * scale;
	} else { /* Brown and Conrady's, with rational and thin prism terms */
		float scale = (1 + r2 * (d[0] + r2 * (d[1] + r2 * d[4]))) *
			      quick_reciprocal(1 + r2 * (d[5] + r2 * (d[6] + r2 * d[7])));

		/* Most of the tangential terms are a scale too. */
		scale += 2 * d[2] * y;
		scale += 2 * d[3] * x;
		bent.x = x * scale + r2 * (d[3] + d[8] + r2 * d[9]);
		bent.y = y * scale + r2 * (d[2] + d[10] + r2 * d[11]);
	}
	return bent;
}

/* NaN for a point beyond a perspective warp's horizon. */
SHARED_INLINE struct point geometry_through(const struct camring_geometry *geometry,
					    enum lens_kind kind, struct point at)
{
	const struct camring_lens *lens = &geometry->undone;
	const float *h = geometry->to_camera;
	float w = h[7] * at.y + (h[6] * at.x + h[8]), inverse = w > 0 ? quick_reciprocal(w) : NAN;
	struct point seen = { (h[1] * at.y + (h[0] * at.x + h[2])) * inverse,
			      (h[4] * at.y + (h[3] * at.x + h[5])) * inverse };

	if (kind != LENS_KIND_NONE) {
		struct point ideal = { (seen.x - lens->cx) * quick_reciprocal(lens->fx),
				       (seen.y - lens->cy) * quick_reciprocal(lens->fy) };
		struct point bent = lens_distort(lens, kind, geometry->undone_limit, ideal);

		seen.x = bent.x * lens->fx + lens->cx;
		seen.y = bent.y * lens->fy + lens->cy;
	}
	return seen;
}

SHARED_INLINE struct point geometry_to_sensor(const struct camring_geometry *geometry,
					      struct point at)
{
	return geometry_through(geometry, lens_kind_of(&geometry->undone), at);
}
