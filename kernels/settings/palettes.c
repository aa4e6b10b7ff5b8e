// SPDX-License-Identifier: MIT
#include "settings/palettes.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "settings/palette-data.h"

static const struct {
	const char *name;
	enum colormap_kind kind;
	const uint32_t *colours; /* NULL for a gray ramp */
} named[] = {
	{ "none", COLORMAP_NONE },
	{ "viridis", COLORMAP_PALETTE, viridis },
	{ "inferno", COLORMAP_PALETTE, inferno },
	{ "magma", COLORMAP_PALETTE, magma },
	{ "plasma", COLORMAP_PALETTE, plasma },
	{ "turbo", COLORMAP_PALETTE, turbo },
	{ "gray", COLORMAP_PALETTE },
	{ "flow", COLORMAP_FLOW },
};

const char *colormap_names(unsigned index)
{
	return index < ARRAY_SIZE(named) ? named[index].name : NULL;
}

static bool means_inverted(const char *ending)
{
	return strcasecmp(ending, "_r") == 0 ||
	       (*ending && strchr("-_ ", *ending) && strcasecmp(ending + 1, "inverted") == 0);
}

static bool find_named(const char *text, struct colormap *colormap)
{
	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		size_t length = strlen(named[i].name);

		if (strncasecmp(text, named[i].name, length) != 0)
			continue;

		bool palette = named[i].kind == COLORMAP_PALETTE,
		     inverted = palette && means_inverted(text + length);

		if (text[length] && !inverted)
			return false;
		colormap->kind = named[i].kind;
		colormap->loaded = palette;
		for (uint32_t at = 0; palette && at < PALETTE_SIZE; at++) {
			uint32_t colour = named[i].colours ? named[i].colours[at] : at * 0x010101;

			for (int channel = 0; channel < 3; channel++)
				colormap->rgb[inverted ? PALETTE_SIZE - 1 - at : at][channel] =
					colour >> (16 - 8 * channel);
		}
		return true;
	}
	return false;
}

bool parse_colormap([[maybe_unused]] const struct setting *setting, const char *text, void *field)
{
	struct colormap colormap = { COLORMAP_PALETTE };

	/* A mistyped name should get a suggestion, not be looked for as a file. */
	if (strpbrk(text, "./") ? !parse_text(&(struct setting){ .max = sizeof(colormap.file) },
					      text, colormap.file)
				: !find_named(text, &colormap))
		return false;
	memcpy(field, &colormap, sizeof(colormap));
	return true;
}

void colormap_load(struct colormap *colormap, const uint8_t *rgb, size_t count)
{
	colormap->kind = COLORMAP_PALETTE;
	colormap->loaded = true;
	for (size_t i = 0; i < PALETTE_SIZE; i++) {
		double at = (double)(i * (count - 1)) / (PALETTE_SIZE - 1);
		size_t before = MIN((size_t)at, count - 2);
		const uint8_t *from = rgb + 3 * before;

		for (int channel = 0; channel < 3; channel++)
			colormap->rgb[i][channel] = (uint8_t)lround(
				from[channel] +
				(at - (double)before) * (from[3 + channel] - from[channel]));
	}
}

int camring_settings_set_palette(struct camring_settings *settings, const uint8_t *rgb,
				 size_t count)
{
	if (count < 2)
		return -EINVAL;
	colormap_load(&settings->output.colormap, rgb, count);
	return 0;
}
