/* SPDX-License-Identifier: MIT */
/* A conversion as two lists of KEY=VALUE words, read by the reference and by the library apart. */
#pragma once

#include "camring-kernels.h"
#include "common/macros.h"
#include "formats.h"

struct recipe {
	char keys[2][512]; /* by enum camring_side */
};

/* Of a key given twice, the later counts. */
PRINTF_LIKE(3, 4)
void recipe_add(struct recipe *recipe, enum camring_side side, const char *format, ...);

/* As arguments for `camring convert`. The text lasts until the next call. */
const char *recipe_text(const struct recipe *recipe);

/* Hands the keys to the library. */
int recipe_plan(const struct recipe *recipe, struct camring_engine *engine,
		struct camring_pipeline **pipeline, struct camring_error *error);

enum ref_interpolation { REF_AREA, REF_NEAREST, REF_LINEAR, REF_CUBIC };

struct framing_keys {
	bool resamples, warped;
	bool undistort, fisheye;
	double intrinsics[4], distortion[12];
	double warp[9]; /* forwards, as OpenCV takes it */
	double crop[4]; /* x, y, width, height */
	bool flip_x, flip_y;
	int quarter_turns;
	bool letterbox, fill; /* fit = letterbox, fit = crop */
	enum ref_interpolation interpolation;
	double pad[3];
};

struct effects {
	bool has_palette;
	uint8_t palette[256][3];
	double range[2]; /* in stored samples */
	int radius;	 /* 0 for no filter */
	bool sobel;
	double scale;
	double threshold; /* NAN for none */
};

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

	bool developed; /* there is a matrix, a curve or a gray sensor's level, and so a clamp */
	double black_level, white_balance[3], gain, color_matrix[9];
	bool srgb;
	double gamma;

	struct framing_keys framing;
	struct effects effects;
};

/* The reference has no automatic settings: a recipe must turn them off or fix them. */
struct conversion recipe_read(const struct recipe *recipe);
