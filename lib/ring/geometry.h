/* SPDX-License-Identifier: MIT */
/* Where things lie in a ring. */
#pragma once

#include "ring/layout.h"

/* With a NULL @picture the ring is only a header. @max_slots starts at 0. */
struct ring_geometry ring_geometry_plan(const struct camring_picture *picture, uint32_t history);
void ring_geometry_set_slots(struct ring_geometry *geometry, uint32_t max_slots);

/* Whether every descriptor, slot, plane and row lies within the ring's greatest size. */
bool ring_geometry_is_sound(const struct ring_geometry *geometry);

/* What a ring with so many @slots takes, on the host or on the GPU. */
static inline uint64_t ring_memory_bytes(const struct ring_geometry *geometry, uint32_t slots)
{
	return geometry->slots_offset + slots * geometry->slot_bytes;
}

/* Where @slot starts in the file, and so the size of a file with that many slots. */
static inline uint64_t ring_slot_offset(const struct ring_geometry *geometry, uint32_t slot)
{
	return geometry->slots_offset + (geometry->gpu_bytes ? 0 : slot * geometry->slot_bytes);
}
