/* SPDX-License-Identifier: MIT */
/* From a drawing to a pipeline's sprites. */
#pragma once

#include "draw/drawing.h"
#include "engine.h"

/* A run of a pipeline's layers. */
struct layer_range {
	unsigned first, count;
	unsigned used; /* the first so many hold a sprite */
};

/*
 * Fills @areas with at most @limit rectangles, no more than MAX_SPRITES, that hold all that is
 * drawn inside @frame. They may overlap. Returns how many.
 */
unsigned drawing_cover(const struct camring_drawing *drawing, struct rectangle frame,
		       unsigned limit, struct rectangle *areas);

/* Makes @layers show @drawing, or nothing for NULL. It paints in @scratch. -ENOMEM, -EIO. */
int sprites_show(struct layer_range *layers, struct camring_pipeline *pipeline,
		 const struct camring_drawing *drawing, struct store *scratch,
		 struct camring_error *error);

/* Lets one layer show any drawing up to @height rows high without allocating. */
int sprites_reserve(struct layer_range *layers, struct camring_pipeline *pipeline, int height,
		    struct store *scratch, struct camring_error *error);
