/* SPDX-License-Identifier: MIT */
/* A conversion as two lists of KEY=VALUE words, read by the reference and by the library apart. */
#pragma once

#include "camring-kernels.h"
#include "common/macros.h"
#include "formats.h"

struct recipe {
	char keys[2][400]; /* by enum camring_side */
};

/* Of a key given twice, the later counts. */
PRINTF_LIKE(3, 4)
void recipe_add(struct recipe *recipe, enum camring_side side, const char *format, ...);

/* As arguments for `camring convert`. The text lasts until the next call. */
const char *recipe_text(const struct recipe *recipe);

/* Hands the keys to the library. */
int recipe_plan(const struct recipe *recipe, struct camring_engine *engine,
		struct camring_pipeline **pipeline, struct camring_error *error);

/* The same keys as the reference reads them, with their defaults. */
struct conversion {
	struct conversion_side {
		struct ref_format format;
		int width, height;
		bool limited;
		double pixel_range[2];
	} in, out;
	bool native;
	double kr, kb; /* the luma weights of red and blue */
	double mean[3], std[3];
	double hue_degrees, saturation, brightness, contrast;

	bool developed; /* a mosaic always is, gray only by its keys */
	double black_level, white_balance[3], gain, color_matrix[9];
	bool srgb;
	double gamma;
};

/* The reference has no automatic development: a Bayer recipe must turn it off or fix it all. */
struct conversion recipe_read(const struct recipe *recipe);
