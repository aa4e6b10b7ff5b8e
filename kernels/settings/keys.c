// SPDX-License-Identifier: MIT
#include "settings/keys.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#define LIST_OF(count) (1u << (count))
#define HUGE_SAMPLE 1e9

SETTING_CHOICES(matrix_names, "", "bt601", "bt709", "bt2020")
SETTING_CHOICES(range_names, "", "limited", "full")
SETTING_CHOICES(layout_names, "hwc", "chw")
SETTING_CHOICES(develop_names, "auto", "off")
SETTING_CHOICES(demosaic_names, "quality", "bilinear")

static const char *input_format_names(unsigned index)
{
	const struct format *format = format_get(index + 1);

	return format ? format->name : NULL;
}

static const char *output_format_names(unsigned index)
{
	const struct format *format = format_get(index);

	if (!format)
		return index == 0 ? "native" : NULL;
	return format->output ? format->name : "";
}

static bool parse_input_format(UNUSED const struct setting *setting, const char *text, void *field)
{
	const struct format *format = format_from_name(text);

	if (format)
		*(const struct format **)field = format;
	return format;
}

static bool parse_output_format(UNUSED const struct setting *setting, const char *text, void *field)
{
	const struct format *format = format_from_name(text);
	struct output_format *as = field;

	if (format ? !format->output : strcasecmp(text, "native") != 0)
		return false;
	as->format = format;
	as->native = !format;
	return true;
}

static bool parse_one(const struct setting *setting, const char *text, void *field)
{
	return parse_list(setting, text, LIST_OF(1), field);
}

static bool parse_whole(const struct setting *setting, const char *text, void *field)
{
	uint32_t whole;

	return parse_count(setting, text, &whole) && parse_one(setting, text, field);
}

static bool parse_per_channel(const struct setting *setting, const char *text, void *field)
{
	return parse_list(setting, text, LIST_OF(1) | LIST_OF(3), field);
}

static bool parse_interval(const struct setting *setting, const char *text, void *field)
{
	struct numbers ends;

	return parse_list(setting, text, LIST_OF(2), &ends) &&
	       (float)ends.at[0] < (float)ends.at[1] &&
	       parse_list(setting, text, LIST_OF(2), field);
}

static bool parse_3x3(const struct setting *setting, const char *text, void *field)
{
	return parse_list(setting, text, LIST_OF(9), field);
}

static bool parse_automatic(const struct setting *setting, const char *text, uint32_t counts,
			    struct automatic *field)
{
	struct numbers fixed = { 0 };
	bool asked = strcasecmp(text, "auto") == 0;

	if (!asked && !parse_list(setting, text, counts, &fixed))
		return false;
	field->asked = asked;
	field->fixed = fixed;
	return true;
}

static bool parse_auto_or_one(const struct setting *setting, const char *text, void *field)
{
	return parse_automatic(setting, text, LIST_OF(1), field);
}

static bool parse_auto_or_three(const struct setting *setting, const char *text, void *field)
{
	return parse_automatic(setting, text, LIST_OF(3), field);
}

static bool parse_gamma(const struct setting *setting, const char *text, void *field)
{
	struct gamma *gamma = field;
	bool srgb = strcasecmp(text, "srgb") == 0;
	double power = srgb ? 2.4 : 1;

	if (!srgb && strcasecmp(text, "linear") != 0 && !parse_real(setting, text, &power))
		return false;
	gamma->srgb = srgb;
	gamma->power = power;
	return true;
}

#define IN(field) offsetof(struct input_settings, field)
#define OUT(field) offsetof(struct output_settings, field)

const struct setting input_keys[] = {
	{ "format", parse_input_format, IN(format), "a V4L2 fourcc or a name",
	  "the camera's best mode", "How the pixels are stored.", input_format_names },
	{ "size", parse_size, IN(size), "WIDTHxHEIGHT, each from 1 to 16384",
	  "the camera's best mode", "The frame's size in pixels." },
	{ "stride", parse_count, IN(stride_bytes), "a number of bytes up to 1048576",
	  "the driver's, else no padding", "From one row to the next.", .min = 1, .max = 1 << 20 },
	{ "matrix", parse_choice, IN(matrix), NULL, "the driver's, else bt601",
	  "The YUV matrix, and the weights of gray.", matrix_names },
	{ "range", parse_choice, IN(range), NULL,
	  "the driver's, else limited for YUV and full for the rest",
	  "Whether 8-bit black and white are 16 and 235, or 0 and 255.", range_names },
	{ "shift", parse_whole, IN(shift), "a whole number from 0 to 6", "the board's, else 0",
	  "How many bits up a 10- to 14-bit sample sits in its 16-bit word.", .max = 6 },
	{ "pixel_range", parse_interval, IN(pixel_range), "LOW,HIGH with LOW below HIGH", "0,1",
	  "Black and white in a floating-point input.", .min = -HUGE_SAMPLE, .max = HUGE_SAMPLE },
	{ 0 },
};

const struct setting output_keys[] = {
	{ "format", parse_output_format, OUT(as), "a V4L2 fourcc or a name", "rgb8",
	  "How to store the pixels; native keeps the camera's bytes.", output_format_names },
	{ "layout", parse_choice, OUT(layout), NULL, "hwc",
	  "Channels interleaved, or one plane for each.", layout_names },
	{ "pixel_range", parse_interval, OUT(pixel_range), "LOW,HIGH with LOW below HIGH", "0,1",
	  "Black and white in a floating-point stream.", .min = -HUGE_SAMPLE, .max = HUGE_SAMPLE },
	{ "mean", parse_per_channel, OUT(mean), "one number, or one for each channel", "0",
	  "Subtracted from floating-point samples, in the format's channel order.",
	  .min = -HUGE_SAMPLE, .max = HUGE_SAMPLE },
	{ "std", parse_per_channel, OUT(std), "one number above 0, or one for each channel", "1",
	  "Divides floating-point samples after mean.", .min = 1e-9, .max = HUGE_SAMPLE },
	{ "hue", parse_one, OUT(hue), "degrees from -360 to 360", "0",
	  "Turns colours from red towards yellow.", .min = -360, .max = 360 },
	{ "saturation", parse_one, OUT(saturation), "a factor from 0 to 10", "1",
	  "Scales the distance from gray.", .max = 10 },
	{ "brightness", parse_one, OUT(brightness), "a number from -1 to 1", "0",
	  "Added to every channel, where white is 1.", .min = -1, .max = 1 },
	{ "contrast", parse_one, OUT(contrast), "a factor from 0 to 10", "1",
	  "Scales the distance from middle gray.", .max = 10 },
	{ "develop", parse_choice, OUT(develop), NULL, "auto",
	  "A natural picture from a Bayer sensor, or its linear values.", develop_names },
	{ "demosaic", parse_choice, OUT(demosaic), NULL, "quality",
	  "How a Bayer sensor's missing colours are filled in.", demosaic_names },
	{ "black_level", parse_auto_or_one, OUT(black_level),
	  "auto, or a sample value at the sensor's depth", "auto; 0 with develop = off",
	  "What the sensor reads in the dark.", .max = 65535 },
	{ "white_balance", parse_auto_or_three, OUT(white_balance),
	  "auto, or gains R,G,B from 0.01 to 64", "auto; 1,1,1 with develop = off",
	  "Gains that make gray things gray.", .min = 0.01, .max = 64 },
	{ "gain", parse_auto_or_one, OUT(gain), "auto, or a factor from 0.01 to 256",
	  "auto while white_balance is; else 1", "Brightens a raw picture before its gamma curve.",
	  .min = 0.01, .max = 256 },
	{ "color_matrix", parse_3x3, OUT(color_matrix), "nine numbers from -16 to 16, row by row",
	  "a typical sensor's while white_balance is auto; else none",
	  "From the balanced sensor's RGB to linear sRGB.", .min = -16, .max = 16 },
	{ "gamma", parse_gamma, OUT(gamma), "srgb, linear, or a number from 0.2 to 5 such as 2.2",
	  "srgb; linear with develop = off", "The curve from linear light to samples.", .min = 0.2,
	  .max = 5 },
	{ 0 },
};

int camring_settings_new(struct camring_settings **settings)
{
	struct camring_settings *empty = calloc(1, sizeof(*empty));

	if (!empty)
		return -ENOMEM;
	*settings = empty;
	return 0;
}

void camring_settings_free(struct camring_settings *settings)
{
	free(settings);
}

int camring_settings_set(struct camring_settings *settings, enum camring_side side, const char *key,
			 const char *value, struct camring_error *error)
{
	const struct setting *tables[] = { side == CAMRING_INPUT ? input_keys : output_keys, NULL };
	const struct setting *setting = setting_find(tables[0], key);
	void *object = side == CAMRING_INPUT ? (void *)&settings->input : (void *)&settings->output;
	int err = setting ? setting_apply(setting, value, object, error)
			  : setting_unknown(tables, key, error);

	if (err < 0 && error)
		error->side = side;
	return err;
}
