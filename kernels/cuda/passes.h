/* SPDX-License-Identifier: MIT */
/* Which kernels run a plan, and their launches. */
#pragma once

#include "cuda/memory.h"

/* A frame as kernels and copies each address it. */
struct frame {
	const struct camring_image *image;
	struct device_image located;
	enum place place;
};

struct frame frame_locate(const struct cuda_engine *cuda, const struct plan_side *side,
			  const struct camring_image *image);

/* Makes @frame the image @staged, which gets device memory if it has none. */
int frame_stage(struct cuda_engine *cuda, const struct plan_side *side,
		struct camring_image *staged, struct frame *frame, struct camring_error *error);

/* All zero at first. Free the first plane of @demosaiced. */
struct passes {
	bool prepared, composing; /* sprites can change the latter between frames */
	bool loops;		  /* the tile kernel can run on a small grid */
	CUfunction tile, compose;
	struct camring_image demosaiced;
};

/* Whether the plan reads its input at random, so that it must be in device memory. */
bool passes_gather(const struct plan *plan);

/* Finds the kernels and memory that the plan needs as it now stands. */
int passes_prepare(struct cuda_engine *cuda, struct passes *passes, const struct plan *plan,
		   struct camring_error *error);

/* For input rows @top, which starts a tile, up to @bottom. Composing waits for the last. */
int passes_run(struct cuda_engine *cuda, struct passes *passes, const struct plan *plan,
	       const struct frame *input, const struct frame *output, int top, int bottom,
	       struct camring_error *error);
