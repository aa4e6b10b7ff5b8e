/* SPDX-License-Identifier: MIT */
/* Launching a plan's kernels. */
#pragma once

#include "cuda/bands.h"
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
	bool prepared, has_sprites;
	enum route route;
	struct tile_kernel tile_kernel;
	struct compose_kernel compose_kernel;
	CUfunction tile, compose;
	struct camring_image demosaiced;
	struct frame between; /* the same */
};

/* Finds the kernels and memory that the plan needs as it now stands. Call it before each frame. */
int passes_prepare(struct cuda_engine *cuda, struct passes *passes, const struct plan *plan,
		   struct camring_error *error);

/* One plan's work on one frame. */
struct work {
	const struct cuda_engine *cuda;
	const struct passes *passes;
	const struct plan *plan;
	const struct frame *input, *output;
};

/* Each queues its kernel, if the plan has one, for the output that @band makes possible. */
int work_convert(const struct work *work, CUstream stream, struct band band,
		 struct camring_error *error);
int work_compose(const struct work *work, CUstream stream, struct band band,
		 struct camring_error *error);
