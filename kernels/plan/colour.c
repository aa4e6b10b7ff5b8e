// SPDX-License-Identifier: MIT
#include "plan/colour.h"

#include <math.h>

#include "maths/samples.h"

/* struct affine in double precision, so that folding loses nothing. */
struct map {
	double row[3][4];
};

static const struct map identity = { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };
static const struct map bytes_to_unit = {
	{ { 1 / 255.0, 0, 0 }, { 0, 1 / 255.0, 0 }, { 0, 0, 1 / 255.0 } }
};
static const struct map reversal = { { { 0, 0, 1 }, { 0, 1, 0 }, { 1, 0, 0 } } };

/* @first, and then @second. */
static struct map then(struct map first, struct map second)
{
	struct map both = {};

	for (int i = 0; i < 3; i++) {
		both.row[i][3] = second.row[i][3];
		for (int j = 0; j < 4; j++)
			for (int k = 0; k < 3; k++)
				both.row[i][j] += second.row[i][k] * first.row[k][j];
	}
	return both;
}

/* Of R, G and B. */
static const double *luma_weights(enum camring_matrix matrix)
{
	static const double weights[][3] = {
		[CAMRING_MATRIX_BT601] = { 0.299, 0.587, 0.114 },
		[CAMRING_MATRIX_BT709] = { 0.2126, 0.7152, 0.0722 },
		[CAMRING_MATRIX_BT2020] = { 0.2627, 0.6780, 0.0593 },
	};

	return weights[matrix];
}

/* Y runs from 0 to 1, Cb and Cr from -0.5 to 0.5. */
static struct map rgb_to_yuv(const double *k)
{
	double blue = 2 * (1 - k[2]), red = 2 * (1 - k[0]);

	return (struct map){ { { k[0], k[1], k[2] },
			       { -k[0] / blue, -k[1] / blue, 0.5 },
			       { 0.5, -k[1] / red, -k[2] / red } } };
}

static struct map yuv_to_rgb(const double *k)
{
	double blue = 2 * (1 - k[2]), red = 2 * (1 - k[0]);

	return (struct map){
		{ { 1, 0, red }, { 1, -blue * k[2] / k[1], -red * k[0] / k[1] }, { 1, blue, 0 } }
	};
}

static double full_scale(const struct camring_picture *picture)
{
	return sample_is_float(format_get(picture->format)->sample)
		       ? 1
		       : ldexp(1, (int)picture->bits) - 1;
}

static struct levels channel_levels(const struct camring_picture *picture, int channel)
{
	const struct format *format = format_get(picture->format);
	bool chroma = format->model == MODEL_YUV && channel > 0;
	double max =
		format->arrangement == ARRANGE_RGB565 ? rgb565_max(channel) : full_scale(picture);
	double level = sample_is_float(format->sample) ? max / 255 : (max + 1) / 256;

	if (picture->range == CAMRING_RANGE_LIMITED && channel < 3)
		return (struct levels){ (chroma ? 128 : 16) * level, (chroma ? 224 : 219) * level };
	return (struct levels){ chroma ? 128 * level : 0, max };
}

/* Where a format stores R, G, B or Y, Cb, Cr. */
static int stored_channel(const struct format *format, int channel)
{
	if (format->arrangement == ARRANGE_MONO)
		return 0;
	if (!format->swapped)
		return channel;
	return format->model == MODEL_YUV ? (3 - channel) % 3 : 2 - channel;
}

struct levels colour_input_levels(const struct input_settings *input,
				  const struct camring_picture *picture, int channel)
{
	struct levels levels = channel_levels(picture, channel);
	double low = number_or(&input->pixel_range, 0, 0);
	double span = number_or(&input->pixel_range, 1, 1) - low;

	return (struct levels){ low + levels.zero * span, levels.span * span };
}

static struct map samples_to_rgb(const struct input_settings *input,
				 const struct camring_picture *picture)
{
	struct map map = {};

	for (int channel = 0; channel < 3; channel++) {
		struct levels levels = colour_input_levels(input, picture, channel);

		map.row[channel][stored_channel(input->format, channel)] = 1 / levels.span;
		map.row[channel][3] = -levels.zero / levels.span;
	}
	return input->format->model == MODEL_YUV
		       ? then(map, yuv_to_rgb(luma_weights(picture->matrix)))
		       : map;
}

/* On Y, Cb and Cr. */
static struct map adjustment(const struct output_settings *output)
{
	double contrast = number_or(&output->contrast, 0, 1);
	double lift = 0.5 * (1 - contrast) + number_or(&output->brightness, 0, 0);
	double chroma = contrast * number_or(&output->saturation, 0, 1);
	double angle = number_or(&output->hue, 0, 0) * M_PI / 180;

	return (struct map){ { { contrast, 0, 0, lift },
			       { 0, chroma * cos(angle), -chroma * sin(angle) },
			       { 0, chroma * sin(angle), chroma * cos(angle) } } };
}

/* To stored order, where 1 is the largest stored value. */
static struct map yuv_to_samples(const struct camring_picture *picture)
{
	const struct format *format = format_get(picture->format);
	struct map map = {};

	for (int channel = 0; channel < (int)MIN(format_channels(format), 3); channel++) {
		struct levels levels = channel_levels(picture, channel);
		double *row = map.row[stored_channel(format, channel)];

		row[channel] = levels.span / full_scale(picture);
		row[3] = levels.zero / full_scale(picture);
	}
	return format->model == MODEL_RGB ? then(yuv_to_rgb(luma_weights(picture->matrix)), map)
					  : map;
}

static struct affine rounded(struct map map)
{
	struct affine affine;

	/* A zero that folding left as 1e-17 must stay a zero, for the paths that look for it. */
	for (int i = 0; i < 3; i++) {
		double largest =
			fmax(fabs(map.row[i][0]), fmax(fabs(map.row[i][1]), fabs(map.row[i][2])));

		for (int j = 0; j < 4; j++)
			affine.row[i][j] =
				fabs(map.row[i][j]) < largest * 1e-9 ? 0 : (float)map.row[i][j];
	}
	return affine;
}

struct linear colour_store_map(const struct output_settings *output,
			       const struct camring_picture *picture, unsigned channel)
{
	double low = number_or(&output->pixel_range, 0, 0);
	double high = number_or(&output->pixel_range, 1, full_scale(picture));
	double mean = channel < 3 ? number_or(&output->mean, channel, 0) : 0;
	double std = channel < 3 ? number_or(&output->std, channel, 1) : 1;

	return (struct linear){ (float)((high - low) / std), (float)((low - mean) / std) };
}

void colour_plan(struct plan *plan, const struct camring_settings *settings,
		 const struct camring_picture *in, const struct camring_picture *out,
		 bool developed)
{
	const struct input_settings *input = &settings->input;
	bool blue_first = developed && !plan->tone.enabled && input->format->red_y;
	struct map map = blue_first ? reversal : developed ? identity : samples_to_rgb(input, in);
	struct levels alpha = colour_input_levels(input, in, 3);

	map = then(map, rgb_to_yuv(luma_weights(in->matrix)));
	map = then(map, adjustment(&settings->output));
	plan->colour = rounded(then(map, yuv_to_samples(out)));

	map = then(bytes_to_unit, rgb_to_yuv(luma_weights(in->matrix)));
	plan->effects.encode = rounded(then(map, yuv_to_samples(out)));

	plan->keeps_alpha = input->format->alpha && format_get(out->format)->alpha;
	plan->alpha = plan->keeps_alpha ? (struct linear){ (float)(1 / alpha.span),
							   (float)(-alpha.zero / alpha.span) }
					: (struct linear){ 0, 1 };
	for (unsigned channel = 0; channel < 4; channel++)
		plan->store[channel] = colour_store_map(&settings->output, out, channel);
}
