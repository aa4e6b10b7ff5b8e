/* SPDX-License-Identifier: MIT */
/* A drawing is a list of marks. It keeps its memory when it is cleared. */
#pragma once

#include "common/cleanup.h"
#include "draw/mark.h"
#include "errors.h"

/* Bytes that grow. */
struct store {
	uint8_t *bytes;
	size_t used, room;
};

/* Makes room for @size bytes after those in use, and returns them, or NULL. */
void *store_reserve(struct store *store, size_t size);

struct camring_drawing {
	struct store marks, images;
	struct typesetter *typesetter; /* from the first text */
};

CAMRING_DEFINE_AUTO(camring_drawing)

static inline size_t drawing_mark_count(const struct camring_drawing *drawing)
{
	return drawing->marks.used / sizeof(struct mark);
}

static inline const struct mark *drawing_marks(const struct camring_drawing *drawing)
{
	return (const struct mark *)drawing->marks.bytes;
}

static inline uint32_t color_faded(uint32_t rgba, double opacity)
{
	return (rgba & ~0xffu) | (uint32_t)lround((rgba & 0xff) * opacity);
}

static inline bool coordinate_is_valid(float coordinate)
{
	return fabsf(coordinate) <= CAMRING_MAX_COORDINATE;
}

bool shape_is_valid(const struct shape *shape);

/* -EINVAL, -ENOMEM. */
int drawing_add_shape(struct camring_drawing *drawing, const struct shape *shape);

/* Copies tightly packed rgba8 pixels. -ENOMEM. */
int drawing_add_pixels(struct camring_drawing *drawing, struct rectangle place, const uint8_t *rgba,
		       double opacity);

/* Runs a pipeline whose output must be rgba8 into @store, past what is in use. */
int store_convert(struct store *store, struct camring_pipeline *to_rgba8,
		  const struct camring_image *image, struct camring_error *error);
