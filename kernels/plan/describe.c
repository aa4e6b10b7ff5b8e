// SPDX-License-Identifier: MIT
/* Checks settings against each other, and says what pictures they describe. */
#include <math.h>

#include "common/picture.h"
#include "draw/decor.h"
#include "draw/mask.h"
#include "engine.h"
#include "plan/colour.h"
#include "plan/conflicts.h"
#include "plan/framing.h"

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

static int check_calibration(const struct input_settings *input, struct camring_error *error)
{
	if (input->distortion.count && !input->intrinsics.count)
		return error_blame(
			error, CAMRING_INPUT, "distortion",
			"distortion needs the intrinsics of the same calibration; add them");
	if (input->lens == LENS_FISHEYE && input->distortion.count != 4)
		return error_blame(error, CAMRING_INPUT, "distortion_model",
				   "a fisheye's distortion has 4 coefficients, not %u",
				   input->distortion.count);
	return 0;
}

/* In each colour channel of a floating-point picture, or 0 and 1. */
static void describe_levels(const struct output_settings *output, struct camring_picture *picture)
{
	for (unsigned channel = 0;
	     channel < 3 && sample_is_float(format_get(picture->format)->sample); channel++) {
		struct linear store = colour_store_map(output, picture, channel);

		picture->black[channel] = store.offset;
		picture->white[channel] = store.offset + store.scale;
	}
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

	int err = check_shift(input, error) ?: check_calibration(input, error) ?: masks_check(input, error);

	if (err < 0)
		return err;
	described.shift = (uint32_t)number_or(&input->shift, 0, format->shift);
	described.fields = input->fields;
	if (input->matrix)
		described.matrix = input->matrix;
	/* A mosaic has a black level instead, whatever its driver says. */
	if (input->range && format->model != MODEL_BAYER)
		described.range = input->range;
	describe_levels(&(struct output_settings){ .pixel_range = input->pixel_range }, &described);
	*picture = described;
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
	for (unsigned channel = 0; to->sample == SAMPLE_F16 && channel < format_channels(to);
	     channel++) {
		struct linear store = colour_store_map(out, picture, channel);

		if (fmaxf(fabsf(store.offset), fabsf(store.offset + store.scale)) >
		    LARGEST_HALF_FLOAT)
			return error_blame(error, CAMRING_OUTPUT, "format",
					   "pixel_range, mean and std give values past %d, the "
					   "limit of format %s; use 32f",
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
	struct framing framing;
	int err = input_describe(&settings->input, &in, error);

	err = err ?: conflicts_check(settings, to, error);
	err = err ?: decor_check(settings, error);
	err = err ?: framing_plan(settings, &framing, error);
	if (err != 0)
		return err;

	picture_init(&out, to, output->layout, framing.size.width, framing.size.height, 0);
	out.matrix = in.matrix;
	out.fields = framing_fields(&framing, in.fields);
	if (output->as.native)
		out.shift = in.shift;
	if (output->as.native || (from->model == MODEL_YUV && to->model == MODEL_YUV))
		out.range = in.range;
	describe_levels(
		output->as.native
			? &(struct output_settings){ .pixel_range = settings->input.pixel_range }
			: output,
		&out);
	err = check_levels(settings, &out, error);
	if (err == 0)
		*picture = out;
	return err;
}
