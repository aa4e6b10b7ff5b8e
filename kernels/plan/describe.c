// SPDX-License-Identifier: MIT
/* Checks settings against each other, and says what pictures they describe. */
#include <math.h>

#include "common/picture.h"
#include "engine.h"
#include "plan/colour.h"

#define LARGEST_HALF_FLOAT 65504

static int check_shift(const struct input_settings *input, struct camring_error *error)
{
	const struct format *format = input->format;
	int room = format->sample == SAMPLE_U16 ? 16 - format->bits : 0;

	if (number_or(&input->shift, 0, 0) <= room)
		return 0;
	if (!room)
		return error_blame(error, CAMRING_INPUT, "shift",
				   "shift does not apply to %s, which has no spare bits; remove it",
				   format->name);
	return error_blame(error, CAMRING_INPUT, "shift",
			   "shift can be at most %d for %s, whose samples have %d bits", room,
			   format->name, format->bits);
}

int input_describe(const struct input_settings *input, struct camring_picture *picture,
		   struct camring_error *error)
{
	const struct format *format = input->format;
	struct size size = input->size;
	struct camring_picture described;

	if (!format)
		return error_blame(error, CAMRING_INPUT, "format",
				   "the input's format is not known; set it, as in format = yuyv");
	if (picture_init(&described, format, CAMRING_LAYOUT_HWC, size.width, size.height, 0) < 0)
		return error_blame(
			error, CAMRING_INPUT, "size",
			"the input needs a size of up to %dx%d; set it, as in size = 1920x1080",
			CAMRING_MAX_SIDE, CAMRING_MAX_SIDE);
	if (format->model == MODEL_BAYER && MIN(size.width, size.height) < 2)
		return error_blame(error, CAMRING_INPUT, "size", "size must be at least 2x2 for %s",
				   format->name);
	if (picture_init(&described, format, CAMRING_LAYOUT_HWC, size.width, size.height,
			 input->stride_bytes) < 0)
		return error_blame(error, CAMRING_INPUT, "stride",
				   "stride must be at least %u bytes for %u pixels of %s",
				   described.stride[0], size.width, format->name);
	if (input->pixel_range.count && !sample_is_float(format->sample))
		return error_blame(
			error, CAMRING_INPUT, "pixel_range",
			"pixel_range applies to floating-point formats, not to %s; remove it",
			format->name);

	int err = check_shift(input, error);

	if (err < 0)
		return err;
	if (input->matrix)
		described.matrix = input->matrix;
	/* A mosaic has a black level instead, whatever its driver says. */
	if (input->range && format->model != MODEL_BAYER)
		described.range = input->range;
	*picture = described;
	return 0;
}

struct need {
	bool met;
	const char *what;
};

/* A key that would have no effect is a mistake, and its author should hear of it. */
static int check_needs(const struct camring_settings *settings, const struct format *to,
		       struct camring_error *error)
{
	const struct output_settings *out = &settings->output;
	const struct format *from = settings->input.format;
	bool converts = !out->as.native && to->model != MODEL_BAYER;
	struct need picture = { converts, "a stream format other than native or Bayer" };
	struct need floats = { converts && sample_is_float(to->sample),
			       "a floating-point stream format, such as rgb32f" };
	struct need channels = { converts && to->model != MODEL_YUV,
				 "an RGB or gray stream format" };
	struct need bayer = { converts && from->model == MODEL_BAYER,
			      "a Bayer camera and an RGB, gray or YUV stream" };
	struct need raw = { converts && from->arrangement == ARRANGE_MONO &&
				    !sample_is_float(from->sample),
			    "a Bayer or gray camera and an RGB, gray or YUV stream" };
	const struct {
		const char *key;
		bool set;
		struct need need;
	} uses[] = {
		{ "layout", out->layout, channels },
		{ "pixel_range", out->pixel_range.count, floats },
		{ "mean", out->mean.count, floats },
		{ "std", out->std.count, floats },
		{ "hue", out->hue.count, picture },
		{ "saturation", out->saturation.count, picture },
		{ "brightness", out->brightness.count, picture },
		{ "contrast", out->contrast.count, picture },
		{ "black_level", automatic_is_set(&out->black_level), raw },
		{ "white_balance", automatic_is_set(&out->white_balance), bayer },
		{ "gain", automatic_is_set(&out->gain), raw },
		{ "color_matrix", out->color_matrix.count, bayer },
		{ "gamma", out->gamma.power != 0, raw },
	};

	for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
		if (uses[i].set && !uses[i].need.met)
			return error_blame(
				error, CAMRING_OUTPUT, uses[i].key,
				"%s needs %s, but this is %s to %s; remove it or change the format",
				uses[i].key, uses[i].need.what, from->name,
				out->as.native ? "native" : to->name);
	return 0;
}

static int check_mosaic(const struct format *from, const struct format *to,
			struct camring_error *error)
{
	if (from->model != MODEL_BAYER)
		return error_blame(error, CAMRING_OUTPUT, "format",
				   "format %s needs a Bayer camera, but this one gives %s",
				   to->name, from->name);
	if (from->red_x != to->red_x || from->red_y != to->red_y)
		return error_blame(
			error, CAMRING_OUTPUT, "format",
			"format %s is not in the order of the camera's %s; use that order",
			to->name, from->name);
	return 0;
}

static int check_levels(const struct camring_settings *settings,
			const struct camring_picture *picture, struct camring_error *error)
{
	const struct output_settings *out = &settings->output;
	const struct format *to = format_get(picture->format);
	unsigned max = (1u << MIN(settings->input.format->bits, 16)) - 1;

	if (number_or(&out->black_level.fixed, 0, 0) >= max)
		return error_blame(error, CAMRING_OUTPUT, "black_level",
				   "black_level must be below %u, the largest sample of %s", max,
				   settings->input.format->name);
	if (MAX(out->mean.count, out->std.count) > format_channels(to)) {
		const char *key = out->mean.count > 1 ? "mean" : "std";

		return error_blame(error, CAMRING_OUTPUT, key, "%s takes one number for %s", key,
				   to->name);
	}
	for (unsigned channel = 0; to->sample == SAMPLE_F16 && channel < format_channels(to);
	     channel++) {
		struct linear store = colour_store_map(out, picture, channel);

		if (fmaxf(fabsf(store.offset), fabsf(store.offset + store.scale)) >
		    LARGEST_HALF_FLOAT)
			return error_blame(error, CAMRING_OUTPUT, "format",
					   "pixel_range, mean and std give values past %d, the "
					   "limit of %s; use 32f",
					   LARGEST_HALF_FLOAT, to->name);
	}
	return 0;
}

int output_describe(const struct camring_settings *settings, struct camring_picture *picture,
		    struct camring_error *error)
{
	const struct output_settings *output = &settings->output;
	const struct format *from = settings->input.format;
	const struct format *to = output->as.native ? from : output->as.format ?: format_get(CAMRING_FORMAT_RGB8);
	struct camring_picture in, out;
	int err = input_describe(&settings->input, &in, error);

	if (err == 0)
		err = check_needs(settings, to, error);
	if (err == 0 && to->model == MODEL_BAYER)
		err = check_mosaic(from, to, error);
	if (err < 0)
		return err;

	picture_init(&out, to, output->layout, in.width, in.height, 0);
	out.matrix = in.matrix;
	if (output->as.native || (from->model == MODEL_YUV && to->model == MODEL_YUV))
		out.range = in.range;
	err = check_levels(settings, &out, error);
	if (err == 0)
		*picture = out;
	return err;
}
