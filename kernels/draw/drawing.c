// SPDX-License-Identifier: MIT
#include "draw/drawing.h"

#include <errno.h>
#include <string.h>

#include "common/format.h"
#include "draw/text.h"

void *store_reserve(struct store *store, size_t size)
{
	if (store->used + size > store->room || !store->bytes) {
		size_t room = MAX(MAX(store->used + size, 2 * store->room), 1);
		uint8_t *bytes = realloc(store->bytes, room);

		if (!bytes)
			return NULL;
		*store = (struct store){ bytes, store->used, room };
	}
	return store->bytes + store->used;
}

int store_convert(struct store *store, struct camring_pipeline *to_rgba8,
		  const struct camring_image *image, struct camring_error *error)
{
	const struct camring_picture *picture = camring_pipeline_picture(to_rgba8, CAMRING_OUTPUT);

	if (picture->format != CAMRING_FORMAT_RGBA8 || picture->planes != 1)
		return error_blame(
			error, CAMRING_OUTPUT, "format",
			"the image's pipeline makes %s%s; give it format = rgba8 and no layout",
			picture->layout == CAMRING_LAYOUT_CHW ? "planar " : "",
			format_get(picture->format)->name);

	/* CUDA finishes a copy into pageable memory before it returns, on any stream. */
	void *pixels = store_reserve(store, picture->size);

	if (!pixels)
		return error_set(error, -ENOMEM, "out of memory");

	struct camring_image output = camring_image_at(picture, pixels);

	return camring_pipeline_run(to_rgba8, image, &output, error);
}

int camring_drawing_new(struct camring_drawing **drawing)
{
	struct camring_drawing *empty = calloc(1, sizeof(*empty));

	if (!empty)
		return -ENOMEM;
	*drawing = empty;
	return 0;
}

void camring_drawing_free(struct camring_drawing *drawing)
{
	if (!drawing)
		return;
	typesetter_free(drawing->typesetter);
	free(drawing->marks.bytes);
	free(drawing->images.bytes);
	free(drawing);
}

void camring_drawing_clear(struct camring_drawing *drawing)
{
	drawing->marks.used = drawing->images.used = 0;
}

static int add_mark(struct camring_drawing *drawing, const struct mark *mark)
{
	struct mark *last = store_reserve(&drawing->marks, sizeof(*last));

	if (!last)
		return -ENOMEM;
	*last = *mark;
	drawing->marks.used += sizeof(*last);
	return 0;
}

bool shape_is_valid(const struct shape *shape)
{
	bool is_line = shape->kind == SHAPE_LINE;

	for (size_t i = 0; i < ARRAY_SIZE(shape->at); i++)
		if (!coordinate_is_valid(shape->at[i]) || (i >= 2 && !is_line && shape->at[i] < 0))
			return false;
	return shape->thickness == CAMRING_FILLED
		       ? !is_line
		       : shape->thickness > 0 && shape->thickness <= CAMRING_MAX_SIDE;
}

int drawing_add_shape(struct camring_drawing *drawing, const struct shape *shape)
{
	if (!shape_is_valid(shape))
		return -EINVAL;
	return add_mark(drawing, &(struct mark){ MARK_SHAPE, shape_bounds(shape), *shape });
}

int camring_drawing_line(struct camring_drawing *drawing, float x1, float y1, float x2, float y2,
			 uint32_t color, float thickness)
{
	return drawing_add_shape(
		drawing, &(struct shape){ SHAPE_LINE, { x1, y1, x2, y2 }, color, thickness });
}

int camring_drawing_rectangle(struct camring_drawing *drawing, float x, float y, float width,
			      float height, uint32_t color, float thickness)
{
	return drawing_add_shape(
		drawing,
		&(struct shape){ SHAPE_RECTANGLE, { x, y, width, height }, color, thickness });
}

int camring_drawing_circle(struct camring_drawing *drawing, float x, float y, float radius,
			   uint32_t color, float thickness)
{
	return drawing_add_shape(
		drawing, &(struct shape){ SHAPE_CIRCLE, { x, y, radius }, color, thickness });
}

/* Of the pixels that lie just past the images in use. */
static int add_image(struct camring_drawing *drawing, struct rectangle place, double opacity)
{
	int err = add_mark(drawing, &(struct mark){ MARK_IMAGE,
						    place,
						    { .color = color_faded(0xff, opacity) },
						    .image_offset = drawing->images.used });

	if (err == 0)
		drawing->images.used += 4 * area_pixels(place);
	return err;
}

int drawing_add_pixels(struct camring_drawing *drawing, struct rectangle place, const uint8_t *rgba,
		       double opacity)
{
	void *copy = store_reserve(&drawing->images, 4 * area_pixels(place));

	if (!copy)
		return -ENOMEM;
	memcpy(copy, rgba, 4 * area_pixels(place));
	return add_image(drawing, place, opacity);
}

int camring_drawing_image(struct camring_drawing *drawing, int x, int y,
			  struct camring_pipeline *to_rgba8, const struct camring_image *image,
			  float opacity, struct camring_error *error)
{
	const struct camring_picture *picture = camring_pipeline_picture(to_rgba8, CAMRING_OUTPUT);

	if (!coordinate_is_valid((float)x) || !coordinate_is_valid((float)y) ||
	    !(opacity >= 0 && opacity <= 1))
		return error_set(error, -EINVAL,
				 "an image needs a place within %d pixels of the origin, and an "
				 "opacity from 0 to 1",
				 CAMRING_MAX_COORDINATE);

	int err = store_convert(&drawing->images, to_rgba8, image, error);

	if (err == 0 &&
	    add_image(drawing,
		      (struct rectangle){ x, y, (int)picture->width, (int)picture->height },
		      opacity) < 0)
		return error_set(error, -ENOMEM, "out of memory");
	return err;
}
