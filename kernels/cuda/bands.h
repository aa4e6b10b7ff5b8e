/* SPDX-License-Identifier: MIT */
/* Cutting a frame into bands, so that PCIe carries results out while the rest comes in. */
#pragma once

#include "cuda/route.h"

/* The input's rows from @top up to @bottom, which arrive after all above them. */
struct band {
	int top, bottom;
};

struct banding {
	int count, height;
	int margin;    /* the rows above and below a tile that it reads */
	double growth; /* from each band to the next */
};

/* @written_bytes are what goes back across the bus. */
struct banding banding_for(const struct plan_side *input, size_t written_bytes, bool overlaps);

/* It can be empty. */
struct band banding_get(const struct banding *banding, int index);

/* The part of the output that @band completes the input for, in whole blocks of the kernel. */
struct rectangle band_tiles(const struct plan *plan, struct band band);
struct rectangle band_composed(const struct plan *plan, const struct compose_kernel *kernel,
			       struct band band);
