/* SPDX-License-Identifier: MIT */
/*
 * A ring's slots in device memory. They are one allocation of the ring's greatest size: a reader
 * gets its descriptor once, and must reach every frame even after the daemon has died.
 */
#pragma once

#include "errors.h"
#include "ring/gpu.h"
#include "ring/layout.h"

struct gpu_slots {
	struct ring_gpu gpu;
	struct ring_gpu_mapping mapping;
	int fd; /* for readers; start it at -1 */
};

/* Allocates @geometry's slots, and tells it where they are. Call the next even after a failure. */
int gpu_slots_init(struct gpu_slots *slots, struct ring_geometry *geometry,
		   struct camring_error *error);
void gpu_slots_finish(struct gpu_slots *slots);
