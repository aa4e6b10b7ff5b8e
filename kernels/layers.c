// SPDX-License-Identifier: MIT
/* The small images that a pipeline keeps where its back end can read them: sprites and palette. */
#include <errno.h>

#include "backend.h"

static int layer_fill(struct camring_engine *engine, struct layer *layer,
		      const struct sprite *sprite, struct camring_error *error)
{
	size_t row_bytes = (size_t)sprite->place.width * 4,
	       bytes = row_bytes * sprite->place.height;

	if (bytes > layer->room) {
		/* With room to spare, since a text's width changes from frame to frame. */
		size_t room = bytes + bytes / 2;
		void *pixels;
		int err = camring_memory_alloc(engine, CAMRING_MEMORY_DEVICE, room, &pixels, error);

		if (err < 0)
			return err;
		camring_memory_free(engine, CAMRING_MEMORY_DEVICE, layer->pixels);
		*layer = (struct layer){ .pixels = pixels, .room = room };
	}

	int err =
		engine->backend->copy_rows(engine, layer->pixels, row_bytes, sprite->rgba,
					   sprite->stride, row_bytes, sprite->place.height, error);

	layer->place = err ? (struct rectangle){} : sprite->place;
	return err;
}

static struct sprite visible_part(const struct sprite *sprite, const struct plan_side *out)
{
	struct rectangle place = sprite->place;
	int64_t left = MAX(place.x, 0), right = MIN((int64_t)place.x + place.width, out->width);
	int64_t top = MAX(place.y, 0), bottom = MIN((int64_t)place.y + place.height, out->height);

	if (left >= right || top >= bottom)
		return (struct sprite){};
	return (struct sprite){ { (int)left, (int)top, (int)(right - left), (int)(bottom - top) },
				sprite->rgba + (top - place.y) * sprite->stride +
					(left - place.x) * 4,
				sprite->stride };
}

int pipeline_set_sprite(struct camring_pipeline *pipeline, unsigned index,
			const struct sprite *sprite, struct camring_error *error)
{
	enum colour_model model = format_get(pipeline->output.format)->model;
	struct sprite visible =
		sprite ? visible_part(sprite, &pipeline->plan.out) : (struct sprite){};
	struct plan_effects *effects = &pipeline->plan.effects;
	int err = 0;

	if (index >= MAX_SPRITES)
		return error_set(error, -EINVAL, "a pipeline has %d layers", MAX_SPRITES);
	if (pipeline->native || model == MODEL_BAYER || model == MODEL_POINTS)
		return error_set(error, -EINVAL, "drawing needs an RGB, gray or YUV output");
	if (visible.rgba)
		err = layer_fill(pipeline->engine, &pipeline->layers[index], &visible, error);
	else
		pipeline->layers[index].place = visible.place;

	effects->sprites = 0;
	for (const struct layer *layer = pipeline->layers; layer < pipeline->layers + MAX_SPRITES;
	     layer++)
		if (layer->place.width)
			effects->sprite[effects->sprites++] =
				(struct plan_sprite){ layer->place, layer->pixels };
	return err;
}

int layers_load_palette(struct camring_pipeline *pipeline, const struct colormap *colormap,
			struct camring_error *error)
{
	uint8_t rgba[PALETTE_SIZE][4] = {};

	if (pipeline->plan.effects.meaning != MEANS_PALETTE)
		return 0;
	if (!colormap->loaded)
		return error_blame(error, CAMRING_OUTPUT, "colormap",
				   "the library reads no files; give the colours of %s to "
				   "camring_settings_set_palette()",
				   colormap->file);
	for (int i = 0; i < 3 * PALETTE_SIZE; i++)
		rgba[i / 3][i % 3] = colormap->rgb[i / 3][i % 3];

	int err = layer_fill(
		pipeline->engine, &pipeline->palette,
		&(struct sprite){ { 0, 0, PALETTE_SIZE, 1 }, (uint8_t *)rgba, sizeof(rgba) },
		error);

	pipeline->plan.effects.palette = pipeline->palette.pixels;
	return err;
}

void layers_release(struct camring_pipeline *pipeline)
{
	camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE, pipeline->palette.pixels);
	for (int i = 0; i < MAX_SPRITES; i++)
		camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE,
				    pipeline->layers[i].pixels);
}
