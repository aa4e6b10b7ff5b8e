/* SPDX-License-Identifier: MIT */
/* Where things lie in a ring. */
#pragma once

#include "ring/layout.h"

/* With a NULL @picture the ring is only a header. @max_slots starts at 0. */
struct ring_geometry ring_geometry_plan(const struct camring_picture *picture, uint32_t history);
void ring_geometry_set_slots(struct ring_geometry *geometry, uint32_t max_slots);

/* Whether every descriptor, slot, plane and row lies within the ring's greatest size. */
bool ring_geometry_is_sound(const struct ring_geometry *geometry);

/* Where @slot starts, and so the size of a ring with that many slots. */
static inline uint64_t ring_slot_offset(const struct ring_geometry *geometry, uint32_t slot)
{
	return geometry->slots_offset + slot * geometry->slot_bytes;
}
