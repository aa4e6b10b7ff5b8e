/* SPDX-License-Identifier: MIT */
/* One thing in a drawing, and how it becomes pixels. */
#pragma once

#include "draw/area.h"
#include "draw/keys.h"

enum mark_kind {
	MARK_SHAPE,
	MARK_IMAGE,
	MARK_PLATE, /* a text's background, whose bounds hold the glyphs that follow */
	MARK_GLYPH,
};

struct mark {
	enum mark_kind kind;
	struct rectangle bounds;
	struct shape
		shape; /* every kind has its colour here; for an image, only the alpha counts */
	const uint8_t *coverage; /* a glyph's, with no padding */
	size_t image_offset;	 /* of an image's RGBA bytes among the drawing's */
};

/* RGBA bytes, not premultiplied and not padded, that stand for a part of the frame. */
struct canvas {
	struct rectangle place;
	uint8_t *rgba;
};

/* Every pixel that it may touch. */
struct rectangle shape_bounds(const struct shape *shape);

#define MAX_MARK_PIECES 16

/* Rectangles that hold all of the mark that lies in @frame, and little else. Some may be empty. */
unsigned mark_pieces(const struct mark *mark, struct rectangle frame,
		     struct rectangle pieces[MAX_MARK_PIECES]);

void mark_paint(const struct mark *mark, const uint8_t *images, const struct canvas *canvas);
