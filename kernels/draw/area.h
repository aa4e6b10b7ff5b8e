/* SPDX-License-Identifier: MIT */
/* Arithmetic on rectangles of whole pixels. */
#pragma once

#include "common/geometry.h"

static inline struct rectangle area_between(int left, int top, int right, int bottom)
{
	return (struct rectangle){ left, top, MAX(right - left, 0), MAX(bottom - top, 0) };
}

static inline int64_t area_pixels(struct rectangle area)
{
	return (int64_t)area.width * area.height;
}

static inline struct rectangle area_overlap(struct rectangle a, struct rectangle b)
{
	return area_between(MAX(a.x, b.x), MAX(a.y, b.y), MIN(a.x + a.width, b.x + b.width),
			    MIN(a.y + a.height, b.y + b.height));
}

/* An empty one adds nothing. */
static inline struct rectangle area_around(struct rectangle a, struct rectangle b)
{
	if (!area_pixels(a) || !area_pixels(b))
		return area_pixels(a) ? a : b;
	return area_between(MIN(a.x, b.x), MIN(a.y, b.y), MAX(a.x + a.width, b.x + b.width),
			    MAX(a.y + a.height, b.y + b.height));
}
