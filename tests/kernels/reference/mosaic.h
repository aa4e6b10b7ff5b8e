/* SPDX-License-Identifier: MIT */
/* Measuring a demosaic: from a picture to its mosaic and back. Pictures are rgb8. */
#pragma once

#include "pixels.h"

#define BORDER_PIXELS 8

/* What a sensor with this 8-bit Bayer format would see. */
struct frame *mosaic_of(const struct frame *picture, const char *format);

/* The edge-directed method of Hamilton and Adams, as a yardstick. */
struct frame *hamilton_adams(const struct frame *mosaic);

/* Peak signal to noise over all three channels, in dB. */
struct cpsnr {
	double middle, border;
};

struct cpsnr cpsnr_between(const struct frame *truth, const struct frame *estimate);
