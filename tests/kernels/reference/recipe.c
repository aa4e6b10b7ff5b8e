// SPDX-License-Identifier: MIT
#include "recipe.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings/keys.h"

void recipe_add(struct recipe *recipe, enum camring_side side, const char *format, ...)
{
	char *keys = recipe->keys[side];
	size_t length = strlen(keys), room = sizeof(recipe->keys[side]) - length - 1;
	va_list arguments;

	keys[length] = ' ';
	va_start(arguments, format);
	if ((size_t)vsnprintf(keys + length + 1, room, format, arguments) >= room)
		abort();
	va_end(arguments);
}

const char *recipe_text(const struct recipe *recipe)
{
	static char text[3 * sizeof(*recipe)];
	struct recipe copy = *recipe;
	char *end = text;

	text[1] = '\0';
	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++) {
		char *rest = copy.keys[side], *word;

		while ((word = strtok_r(rest, " ", &rest)))
			end = stpcpy(stpcpy(end, side == CAMRING_INPUT ? " -i " : " -o "), word);
	}
	return text + 1;
}

int recipe_plan(const struct recipe *recipe, struct camring_engine *engine,
		struct camring_pipeline **pipeline, struct camring_error *error)
{
	struct camring_settings *settings = NULL;
	struct recipe copy = *recipe;
	int err = camring_settings_new(&settings);

	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++) {
		char *rest = copy.keys[side], *value;

		while (err == 0 && (value = strtok_r(rest, " ", &rest))) {
			const char *key = strsep(&value, "=");

			err = camring_settings_set(settings, side, key, value, error);
		}
	}
	if (err == 0)
		err = camring_pipeline_new(engine, settings, pipeline, error);
	camring_settings_free(settings);
	return err;
}

/* "" if the key is missing. The value ends at a space. */
static const char *value_of(const char *keys, const char *key)
{
	const char *value = "";

	for (const char *at = strstr(keys, key); at; at = strstr(at + 1, key))
		if ((at == keys || at[-1] == ' ') && at[strlen(key)] == '=')
			value = at + strlen(key) + 1;
	return value;
}

static bool says(const char *keys, const char *key, const char *word)
{
	const char *value = value_of(keys, key);

	return strcspn(value, " ") == strlen(word) && strncmp(value, word, strlen(word)) == 0;
}

/* One number stands for all. A word leaves @numbers alone. */
static void read_numbers(const char *keys, const char *key, double *numbers, int count)
{
	const char *first = value_of(keys, key), *value = first;

	for (int i = 0; i < count; i++) {
		char *end;
		double number = strtod(value, &end);

		if (end == value)
			return;
		numbers[i] = number;
		if (*end == ',' || *end == 'x')
			value = end + 1;
		else if (value != first)
			return;
	}
}

static void read_side(const char *keys, struct conversion_side *side)
{
	double size[2] = { side->width, side->height }, shift;

	for (size_t i = 0; i < ref_format_count; i++)
		if (says(keys, "format", ref_formats[i].name))
			side->format = ref_formats[i];
	if (says(keys, "layout", "chw"))
		side->format = ref_format_as_chw(&side->format);
	shift = side->format.shift;
	read_numbers(keys, "shift", &shift, 1);
	side->format.shift = (int)shift;
	read_numbers(keys, "size", size, 2);
	side->width = (int)size[0];
	side->height = (int)size[1];
	side->limited = says(keys, "range", "limited") ||
			(side->format.model == REF_YUV && !says(keys, "range", "full"));
	side->pixel_range[1] = 1;
	read_numbers(keys, "pixel_range", side->pixel_range, 2);
}

/* ITU-R BT.601, BT.709 and BT.2020. */
static void read_matrix(const char *keys, struct conversion *to)
{
	bool bt709 = says(keys, "matrix", "bt709"), bt2020 = says(keys, "matrix", "bt2020");

	to->kr = bt709 ? 0.2126 : bt2020 ? 0.2627 : 0.299;
	to->kb = bt709 ? 0.0722 : bt2020 ? 0.0593 : 0.114;
}

static void read_raw(const char *keys, struct conversion *to)
{
	bool demosaiced = to->in.format.model == REF_BAYER && to->out.format.model != REF_BAYER;

	read_numbers(keys, "black_level", &to->black_level, 1);
	read_numbers(keys, "white_balance", to->white_balance, 3);
	read_numbers(keys, "gain", &to->gain, 1);
	read_numbers(keys, "color_matrix", to->color_matrix, 9);
	read_numbers(keys, "gamma", &to->gamma, 1);
	to->srgb = says(keys, "gamma", "srgb") ||
		   (demosaiced && says(keys, "gamma", "") && !says(keys, "develop", "off"));
	to->developed = to->srgb || to->gamma != 1 ||
			(demosaiced ? !says(keys, "color_matrix", "")
				    : to->gain != 1 || to->black_level != 0);
}

static void read_warp(const struct recipe *recipe, struct framing_keys *to)
{
	const char *input = recipe->keys[CAMRING_INPUT], *output = recipe->keys[CAMRING_OUTPUT];

	to->warp[0] = to->warp[4] = to->warp[8] = 1;
	read_numbers(output, "affine", to->warp, 6);
	read_numbers(output, "perspective", to->warp, 9);
	read_numbers(input, "intrinsics", to->intrinsics, 4);
	read_numbers(input, "distortion", to->distortion, 12);
	to->fisheye = says(input, "distortion_model", "fisheye");
	to->undistort = says(output, "undistort", "yes");
	to->warped =
		to->undistort || !says(output, "affine", "") || !says(output, "perspective", "");
}

/* Also sets the output's size, for a size key to replace. */
static void read_framing(const char *keys, struct conversion *conversion)
{
	struct framing_keys *to = &conversion->framing;
	double degrees = 0;

	to->crop[2] = conversion->in.width;
	to->crop[3] = conversion->in.height;
	read_numbers(keys, "crop", to->crop, 4);
	read_numbers(keys, "rotate", &degrees, 1);
	read_numbers(keys, "pad", to->pad, 3);
	to->quarter_turns = (int)degrees / 90 & 3;
	to->flip_x = says(keys, "flip", "horizontal") || says(keys, "flip", "both");
	to->flip_y = says(keys, "flip", "vertical") || says(keys, "flip", "both");
	to->letterbox = says(keys, "fit", "letterbox");
	to->fill = says(keys, "fit", "crop");
	to->interpolation = says(keys, "interpolation", "nearest")  ? REF_NEAREST
			    : says(keys, "interpolation", "linear") ? REF_LINEAR
			    : says(keys, "interpolation", "cubic")  ? REF_CUBIC
								    : REF_AREA;
	if (says(keys, "interpolation", "") && strcmp(conversion->in.format.name, "z16") == 0)
		to->interpolation = REF_NEAREST;
	to->resamples = to->warped || to->quarter_turns || to->flip_x || to->flip_y ||
			!says(keys, "crop", "") || !says(keys, "size", "");
	conversion->out.width = (int)to->crop[2 + to->quarter_turns % 2];
	conversion->out.height = (int)to->crop[3 - to->quarter_turns % 2];
}

/* The palettes' colours are the library's; another test holds them against matplotlib's. */
static void read_palette(const char *keys, struct effects *to)
{
	const char *value = value_of(keys, "colormap");
	struct camring_settings settings = {};
	char name[32];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(value, " "), value);
	to->has_palette = *name && camring_settings_set(&settings, CAMRING_OUTPUT, "colormap", name,
							NULL) == 0;
	memcpy(to->palette, settings.output.colormap.rgb, sizeof(to->palette));
	read_numbers(keys, "colormap_range", to->range, 2);
}

static void read_filter(const char *keys, struct effects *to)
{
	double radius = !says(keys, "filter", "");

	read_numbers(keys, "filter_radius", &radius, 1);
	to->radius = (int)radius;
	to->sobel = says(keys, "filter", "sobel");
	to->scale = 1;
	read_numbers(keys, "filter_scale", &to->scale, 1);
	to->threshold = NAN;
	read_numbers(keys, "threshold", &to->threshold, 1);
}

struct conversion recipe_read(const struct recipe *recipe)
{
	const char *input = recipe->keys[CAMRING_INPUT], *output = recipe->keys[CAMRING_OUTPUT];
	struct conversion to = {
		.in.format = *ref_format_find("rgb8"),
		.out.format = *ref_format_find("rgb8"),
		.native = says(output, "format", "native"),
		.std = { 1, 1, 1 },
		.saturation = 1,
		.contrast = 1,
		.white_balance = { 1, 1, 1 },
		.gain = 1,
		.color_matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
		.gamma = 1,
	};

	read_side(input, &to.in);
	read_matrix(input, &to);
	read_warp(recipe, &to.framing);
	read_framing(output, &to);
	read_side(output, &to.out);
	if (to.native)
		to.out = to.in;
	if (to.in.format.model == REF_YUV && to.out.format.model == REF_YUV)
		to.out.limited = to.in.limited;
	read_numbers(output, "mean", to.mean, 3);
	read_numbers(output, "std", to.std, 3);
	read_numbers(output, "hue", &to.hue_degrees, 1);
	read_numbers(output, "saturation", &to.saturation, 1);
	read_numbers(output, "brightness", &to.brightness, 1);
	read_numbers(output, "contrast", &to.contrast, 1);
	read_raw(output, &to);
	read_palette(output, &to.effects);
	read_filter(output, &to.effects);
	return to;
}
