/* SPDX-License-Identifier: MIT */
/* One ring's shared memory, which grows as readers come. */
#pragma once

#include "daemon/ring/gpu-slots.h"
#include "daemon/ring/writer.h"
#include "ring/geometry.h"
#include "ring/slots.h"

struct ring_memory {
	const struct ring_hooks *hooks;
	int fd;
	int readers_fd; /* read-only */
	struct gpu_slots on_gpu;
	struct ring_header *header;
	struct ring_geometry geometry;
	atomic_uint slots;		 /* that are ready for use */
	bool registered[RING_MAX_SLOTS]; /* the hook took a run of slots that starts here */
};

/* Fails if no such ring could be made, however much else were freed. It takes nothing. */
int ring_memory_check(const struct ring_settings *settings, const struct camring_picture *picture,
		      struct camring_error *error);

/* Starts offline, with room for one reader. @picture may be NULL. @hooks must outlive it. */
int ring_memory_new(const struct ring_settings *settings, const struct camring_picture *picture,
		    const struct ring_hooks *hooks, struct ring_memory **memory,
		    struct camring_error *error);
void ring_memory_free(struct ring_memory *memory);
CAMRING_DEFINE_AUTO(ring_memory)

/* Makes room for readers with @holds between them, while frames are published. -ENOSPC. */
int ring_memory_reserve(struct ring_memory *memory, uint32_t holds, struct camring_error *error);

/* Gives back the pages of all other slots, though readers still map them. Only freeing may follow.
 */
void ring_memory_keep_only(struct ring_memory *memory, const struct ring_pinned *pinned);

void *ring_memory_slot(const struct ring_memory *memory, uint32_t slot);
