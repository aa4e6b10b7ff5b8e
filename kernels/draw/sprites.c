// SPDX-License-Identifier: MIT
/* Blending costs time for every pixel of a sprite, so sprites hug what is drawn. */
#include "draw/sprites.h"

#include <errno.h>
#include <string.h>

#define SPRITE_COST_PIXELS 1024 /* what one more sprite is taken to cost */

struct cover {
	unsigned count, limit;
	struct rectangle areas[MAX_SPRITES + 1];
};

static int64_t joining_cost(struct rectangle a, struct rectangle b)
{
	return area_pixels(area_around(a, b)) - area_pixels(a) - area_pixels(b);
}

/* Joins the cheapest pair, if that pays or if there are too many. */
static bool cover_join(struct cover *cover)
{
	struct rectangle *areas = cover->areas;
	int64_t least = cover->count > cover->limit ? INT64_MAX : SPRITE_COST_PIXELS;
	unsigned kept = 0, joined = 0;

	for (unsigned i = 0; i < cover->count; i++) {
		for (unsigned j = i + 1; j < cover->count; j++) {
			int64_t cost = joining_cost(areas[i], areas[j]);

			if (cost < least) {
				least = cost;
				kept = i;
				joined = j;
			}
		}
	}
	if (!joined)
		return false;
	areas[kept] = area_around(areas[kept], areas[joined]);
	areas[joined] = areas[--cover->count];
	return true;
}

static void cover_add(struct cover *cover, struct rectangle piece)
{
	if (!area_pixels(piece))
		return;
	cover->areas[cover->count++] = piece;
	while (cover_join(cover))
		;
}

unsigned drawing_cover(const struct camring_drawing *drawing, struct rectangle frame,
		       unsigned limit, struct rectangle *areas)
{
	struct rectangle pieces[MAX_MARK_PIECES], whole = {};
	struct cover cover = { .limit = limit };
	int64_t pixels = 0;

	for (size_t i = 0; i < drawing_mark_count(drawing); i++)
		for (unsigned left = mark_pieces(drawing_marks(drawing) + i, frame, pieces);
		     left-- > 0;)
			cover_add(&cover, pieces[left]);
	for (unsigned i = 0; i < cover.count; i++) {
		areas[i] = cover.areas[i];
		whole = area_around(whole, areas[i]);
		pixels += area_pixels(areas[i]);
	}
	if (pixels <= area_pixels(whole))
		return cover.count;
	areas[0] = whole;
	return 1;
}

static void canvas_erase(const struct canvas *canvas, struct rectangle area)
{
	const struct rectangle *place = &canvas->place;

	area = area_overlap(area, *place);
	for (int y = area.y; area.width && y < area.y + area.height; y++)
		memset(canvas->rgba +
			       4 * ((size_t)(y - place->y) * place->width + (area.x - place->x)),
		       0, 4 * (size_t)area.width);
}

static int canvas_new(struct rectangle place, struct store *scratch, struct canvas *canvas,
		      struct camring_error *error)
{
	*canvas = (struct canvas){ place, store_reserve(scratch, 4 * area_pixels(place)) };
	if (!canvas->rgba)
		return error_set(error, -ENOMEM, "out of memory");
	canvas_erase(canvas, place);
	return 0;
}

static int canvas_show(const struct canvas *canvas, struct camring_pipeline *pipeline,
		       unsigned layer, struct camring_error *error)
{
	return pipeline_set_sprite(
		pipeline, layer,
		&(struct sprite){ canvas->place, canvas->rgba, 4 * (size_t)canvas->place.width },
		error);
}

static struct rectangle frame_of(const struct camring_pipeline *pipeline)
{
	const struct camring_picture *picture = camring_pipeline_picture(pipeline, CAMRING_OUTPUT);

	return (struct rectangle){ 0, 0, (int)picture->width, (int)picture->height };
}

int sprites_show(struct layer_range *layers, struct camring_pipeline *pipeline,
		 const struct camring_drawing *drawing, struct store *scratch,
		 struct camring_error *error)
{
	struct rectangle areas[MAX_SPRITES];
	unsigned count =
		drawing ? drawing_cover(drawing, frame_of(pipeline), layers->count, areas) : 0;
	struct canvas canvas;
	int err = 0;

	layers->used = MAX(layers->used, count);
	for (unsigned i = 0; i < count && err == 0; i++) {
		err = canvas_new(areas[i], scratch, &canvas, error);
		if (err < 0)
			break;
		for (size_t mark = 0; mark < drawing_mark_count(drawing); mark++)
			mark_paint(drawing_marks(drawing) + mark, drawing->images.bytes, &canvas);
		/* Where sprites overlap, the first has it all. */
		for (unsigned earlier = 0; earlier < i; earlier++)
			canvas_erase(&canvas, areas[earlier]);
		err = canvas_show(&canvas, pipeline, layers->first + i, error);
	}
	while (layers->used > (err ? 0 : count))
		pipeline_set_sprite(pipeline, layers->first + --layers->used, NULL, NULL);
	return err;
}

int sprites_reserve(struct layer_range *layers, struct camring_pipeline *pipeline, int height,
		    struct store *scratch, struct camring_error *error)
{
	struct rectangle place = frame_of(pipeline);
	struct canvas canvas;

	place.height = MIN(place.height, height);
	layers->used = 1;
	return canvas_new(place, scratch, &canvas, error)
		       ?: canvas_show(&canvas, pipeline, layers->first, error);
}
