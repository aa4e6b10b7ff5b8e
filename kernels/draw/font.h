/* SPDX-License-Identifier: MIT */
/* A font file's glyphs. Only the first request for a glyph at a size calls FreeType. */
#pragma once

#include "draw/area.h"
#include "errors.h"

/* Coverage bytes with no padding, placed relative to the pen on the baseline. */
struct stencil {
	struct rectangle place;
	uint8_t *coverage;
};

struct glyph {
	uint32_t code, size;
	int advance;
	struct stencil ink, halo; /* the halo is the ink, grown by font_halo_width() */
};

struct font;

/* -EINVAL, blaming the key "font". -ENOMEM. */
int font_open(const char *path, struct font **font, struct camring_error *error);
void font_free(struct font *font);

/* It lasts as long as the font. -EINVAL, blaming the key "text": the font lacks it. -ENOMEM. */
int font_glyph(struct font *font, uint32_t code, uint32_t size, const struct glyph **glyph,
	       struct camring_error *error);

/* From a line's top to its baseline, and to the next line's top. */
int font_ascent(const struct font *font, uint32_t size);
int font_line_height(const struct font *font, uint32_t size);

static inline double font_halo_width(uint32_t size)
{
	return MAX(size / 14.0, 1);
}
