// SPDX-License-Identifier: MIT
#include "plan/conflicts.h"

#include "plan/effects.h"

#define MOST_SOBEL_RADIUS 3

struct need {
	bool met;
	const char *what;
};

struct use {
	const char *key;
	bool set;
	struct need need;
};

static int check_uses(const struct camring_settings *settings, const struct format *to,
		      const struct use *uses, size_t count, struct camring_error *error)
{
	for (const struct use *use = uses; use < uses + count; use++)
		if (use->set && !use->need.met)
			return error_blame(error, CAMRING_OUTPUT, use->key,
					   "%s needs %s (this stream is %s to %s)", use->key,
					   use->need.what, settings->input.format->name,
					   settings->output.as.native ? "native" : to->name);
	return 0;
}

static bool is_converted(const struct camring_settings *settings, const struct format *to)
{
	return !settings->output.as.native && to->model != MODEL_BAYER;
}

static bool is_picture(const struct camring_settings *settings, const struct format *to)
{
	return is_converted(settings, to) && to->model != MODEL_POINTS;
}

static double largest(const struct numbers *numbers)
{
	return fmax(numbers->at[0], fmax(numbers->at[1], numbers->at[2]));
}

static int check_format(const struct camring_settings *settings, const struct format *to,
			struct camring_error *error)
{
	const struct input_settings *in = &settings->input;
	const struct output_settings *out = &settings->output;
	const struct format *from = in->format;
	bool mosaic = !out->as.native && to->model == MODEL_BAYER,
	     points = !out->as.native && to->model == MODEL_POINTS;
	const struct use uses[] = {
		{ "format", mosaic, { from->model == MODEL_BAYER, "a Bayer camera" } },
		{ "format",
		  mosaic,
		  { from->red_x == to->red_x && from->red_y == to->red_y,
		    "the camera's Bayer order" } },
		{ "format", points, { from->model == MODEL_GRAY, "a depth or gray camera" } },
		{ "format", points, { in->intrinsics.count, "the camera's intrinsics" } },
		{ "format",
		  from->model == MODEL_POINTS,
		  { out->as.native, "to be native for points" } },
		{ "format",
		  from->model == MODEL_FLOW,
		  { out->as.native || to->model == MODEL_RGB || to->model == MODEL_YUV,
		    "to be RGB or YUV for flow" } },
	};

	return check_uses(settings, to, uses, ARRAY_SIZE(uses), error);
}

static int check_colour(const struct camring_settings *settings, const struct format *to,
			struct camring_error *error)
{
	const struct output_settings *out = &settings->output;
	const struct format *from = settings->input.format;
	bool picture = is_picture(settings, to),
	     plain = picture && effects_meaning(settings) == MEANS_COLOUR;
	struct need colours = { plain, "an RGB, gray or YUV stream with no colormap" };
	struct need floats = { picture && sample_is_float(to->sample),
			       "a floating-point RGB or gray stream, such as rgb32f" };
	struct need bayer = { plain && from->model == MODEL_BAYER,
			      "a Bayer camera and an RGB, gray or YUV stream" };
	struct need raw = {
		plain && from->arrangement == ARRANGE_MONO && !sample_is_float(from->sample),
		"a Bayer or gray camera, and an RGB, gray or YUV stream with no colormap"
	};
	const struct use uses[] = {
		{ "layout",
		  out->layout,
		  { is_converted(settings, to) && to->model != MODEL_YUV,
		    "an RGB, gray or xyz32f stream" } },
		{ "pixel_range", out->pixel_range.count, floats },
		{ "mean", out->mean.count, floats },
		{ "std", out->std.count, floats },
		{ "mean",
		  out->mean.count > 1,
		  { to->model != MODEL_GRAY, "to be one number for gray" } },
		{ "std",
		  out->std.count > 1,
		  { to->model != MODEL_GRAY, "to be one number for gray" } },
		{ "mean",
		  !out->pixel_range.count,
		  { largest(&out->mean) <= 2,
		    "to be on the scale of 0 to 1, or pixel_range = 0,255 beside it" } },
		{ "hue", out->hue.count, colours },
		{ "saturation", out->saturation.count, colours },
		{ "brightness", out->brightness.count, colours },
		{ "contrast", out->contrast.count, colours },
		{ "black_level", automatic_is_set(&out->black_level), raw },
		{ "white_balance", automatic_is_set(&out->white_balance), bayer },
		{ "gain", automatic_is_set(&out->gain), raw },
		{ "color_matrix", out->color_matrix.count, bayer },
		{ "gamma", out->gamma.power != 0, raw },
	};

	return check_uses(settings, to, uses, ARRAY_SIZE(uses), error);
}

static int check_geometry(const struct camring_settings *settings, const struct format *to,
			  struct camring_error *error)
{
	const struct input_settings *in = &settings->input;
	const struct output_settings *out = &settings->output;
	struct need sampled = { is_converted(settings, to),
				"a stream format other than native or Bayer" };
	struct need picture = { is_picture(settings, to), "an RGB, gray or YUV stream" };
	const struct use uses[] = {
		{ "undistort", out->undistort, sampled },
		{ "undistort",
		  out->undistort,
		  { in->intrinsics.count && in->distortion.count,
		    "the camera's intrinsics and distortion" } },
		{ "affine", out->affine.count, picture },
		{ "perspective", out->perspective.count, picture },
		{ "crop", out->crop.width, sampled },
		{ "flip", out->flip, sampled },
		{ "rotate", out->quarter_turns, sampled },
		{ "size",
		  out->size.width && (out->size.width != in->size.width ||
				      out->size.height != in->size.height),
		  sampled },
		{ "fit", out->fit, { out->size.width, "a size" } },
		{ "pad", out->pad.count, picture },
		{ "interpolation", out->interpolation, sampled },
	};

	return check_uses(settings, to, uses, ARRAY_SIZE(uses), error);
}

static int check_effects(const struct camring_settings *settings, const struct format *to,
			 struct camring_error *error)
{
	const struct output_settings *out = &settings->output;
	enum colour_model from = settings->input.format->model;
	enum meaning meaning = effects_meaning(settings);
	bool picture = is_picture(settings, to);
	struct need channels = { picture && to->model != MODEL_YUV, "an RGB or gray stream" };
	struct need filter = { out->filter, "a filter" };
	const struct use uses[] = {
		{ "colormap",
		  out->colormap.kind,
		  { picture && to->model != MODEL_GRAY, "an RGB or YUV stream" } },
		{ "colormap",
		  out->colormap.kind == COLORMAP_PALETTE,
		  { from == MODEL_GRAY || from == MODEL_YUV, "a gray, depth or YUV camera" } },
		{ "colormap",
		  out->colormap.kind == COLORMAP_FLOW,
		  { from == MODEL_FLOW, "flow32f input" } },
		{ "colormap_range",
		  automatic_is_set(&out->colormap_range),
		  { meaning == MEANS_PALETTE || meaning == MEANS_FLOW, "a colormap" } },
		{ "colormap_range",
		  meaning == MEANS_FLOW,
		  { number_or(&out->colormap_range.fixed, 0, 0) == 0, "to start at 0 for flow" } },
		{ "filter", out->filter, { picture, "an RGB, gray or YUV stream" } },
		{ "filter", out->filter == FILTER_SOBEL, channels },
		{ "filter_radius", out->filter_radius, filter },
		{ "filter_radius",
		  out->filter == FILTER_SOBEL,
		  { out->filter_radius <= MOST_SOBEL_RADIUS, "to be 3 or less for sobel" } },
		{ "filter_scale", out->filter_scale.count, filter },
		{ "filter_scale", out->filter_scale.count, channels },
		{ "threshold", out->threshold.count, channels },
	};

	return check_uses(settings, to, uses, ARRAY_SIZE(uses), error);
}

int conflicts_check(const struct camring_settings *settings, const struct format *to,
		    struct camring_error *error)
{
	int err = check_format(settings, to, error);

	err = err ?: check_colour(settings, to, error);
	err = err ?: check_geometry(settings, to, error);
	return err ?: check_effects(settings, to, error);
}
