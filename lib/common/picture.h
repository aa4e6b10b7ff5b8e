/* SPDX-License-Identifier: MIT */
/* Where the planes and rows of a frame lie. */
#pragma once

#include "common/format.h"

/*
 * Lays the planes out one after another, as V4L2 does. @stride_bytes is the first plane's, or 0
 * for no padding. Matrix and range get the format's usual values. A compressed format has one
 * plane, no stride, and a size that bounds any frame.
 * -EINVAL: a side is 0 or past CAMRING_MAX_SIDE, or the stride is shorter than a row.
 */
int picture_init(struct camring_picture *picture, const struct format *format,
		 enum camring_layout layout, uint32_t width, uint32_t height,
		 uint32_t stride_bytes);

enum arrangement picture_arrangement(const struct camring_picture *picture);

/* Without padding. */
size_t picture_row_bytes(const struct camring_picture *picture, unsigned plane);
uint32_t picture_rows(const struct camring_picture *picture, unsigned plane);
