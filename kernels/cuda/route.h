/* SPDX-License-Identifier: MIT */
/* Which kernels run a plan. */
#pragma once

#include "cuda/launch.h"

enum route {
	ROUTE_TILES,
	ROUTE_COMPOSE,
	ROUTE_TENSOR,		  /* the quality demosaic, sampled by the same kernel */
	ROUTE_TILES_THEN_COMPOSE, /* the quality demosaic first, into device memory */
};

enum route route_of(const struct plan *plan);

/* Whether the plan reads its input at random, a sample at a time, so that those must be aligned. */
bool route_gathers(const struct plan *plan);

/* Whether it gathers along the rows, and takes less than the whole frame. */
bool route_skims(const struct plan *plan);

/* Whether its tiles read the rows and columns around them. */
bool route_overlaps(const struct plan *plan);

/* Whether each sample is stored by itself, and must be aligned. Only device memory is @cached. */
bool route_scatters(const struct plan *plan, bool cached);

/* The plan as its tile kernel takes it, and as its other kernel does. */
struct plan route_tile_plan(const struct plan *plan);
struct plan route_compose_plan(const struct plan *plan);

struct tile_kernel {
	const char *name;
	bool loops; /* it can run on a small grid */
};

struct compose_kernel {
	const char *name;
	int width, height; /* of the output, for each block */
	size_t shared_bytes;
	bool hot;
};

struct tile_kernel route_tile_kernel(const struct plan *plan);
struct compose_kernel route_compose_kernel(const struct plan *plan);

/* A launch's @reader and @plain, from the composing kernel's plan. */
int route_reader(const struct plan *plan, const struct compose_kernel *kernel,
		 const struct device_image *input);
struct rectangle route_plain_corners(const struct plan *plan, const struct compose_kernel *kernel);
