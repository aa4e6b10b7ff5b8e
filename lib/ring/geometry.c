// SPDX-License-Identifier: MIT
#include "ring/geometry.h"

#include <unistd.h>

#include "common/picture.h"

/* Far above any picture, and low enough that no sum of slots overflows. */
#define MAX_PART_BYTES (UINT64_C(1) << 40)

static uint64_t whole_pages(uint64_t bytes)
{
	return ROUND_UP(bytes, (uint64_t)sysconf(_SC_PAGESIZE));
}

static uint64_t header_bytes(uint32_t slots)
{
	return sizeof(struct ring_header) + (uint64_t)slots * sizeof(struct ring_descriptor);
}

struct ring_geometry ring_geometry_plan(const struct camring_picture *picture, uint32_t history)
{
	struct ring_geometry geometry = { RING_MAGIC, RING_VERSION, history };

	if (picture) {
		geometry.picture = *picture;
		geometry.slot_bytes = whole_pages(picture->size);
	}
	ring_geometry_set_slots(&geometry, 0);
	return geometry;
}

void ring_geometry_set_slots(struct ring_geometry *geometry, uint32_t max_slots)
{
	geometry->max_slots = max_slots;
	geometry->slots_offset = whole_pages(header_bytes(max_slots));
}

static bool plane_is_sound(const struct camring_picture *picture, unsigned plane)
{
	uint64_t row_bytes = picture_row_bytes(picture, plane);
	uint64_t span = (uint64_t)picture->stride[plane] * picture_rows(picture, plane);

	return picture->stride[plane] >= row_bytes && span <= picture->size &&
	       picture->offset[plane] <= picture->size - span;
}

static bool picture_is_sound(const struct camring_picture *picture)
{
	const struct format *format = format_get(picture->format);
	struct camring_picture packed;

	if (!format || picture->layout > CAMRING_LAYOUT_CHW ||
	    picture_init(&packed, format, picture->layout, picture->width, picture->height, 0) <
		    0 ||
	    picture->planes != packed.planes || picture->shift >= 16 ||
	    picture->fields > CAMRING_BOTTOM_FIRST)
		return false;
	if (format->arrangement == ARRANGE_COMPRESSED)
		return true;
	for (unsigned plane = 0; plane < picture->planes; plane++)
		if (!plane_is_sound(picture, plane))
			return false;
	return true;
}

bool ring_geometry_is_sound(const struct ring_geometry *geometry)
{
	if (geometry->magic != RING_MAGIC || geometry->version != RING_VERSION ||
	    geometry->history < 1 || geometry->history > RING_MAX_HISTORY ||
	    geometry->max_slots > RING_MAX_SLOTS ||
	    geometry->slots_offset < header_bytes(geometry->max_slots) ||
	    geometry->slots_offset > MAX_PART_BYTES || geometry->slot_bytes > MAX_PART_BYTES ||
	    ring_slot_offset(geometry, geometry->max_slots) > SIZE_MAX / 2)
		return false;
	if (geometry->gpu_bytes && geometry->gpu_bytes < geometry->max_slots * geometry->slot_bytes)
		return false;
	return geometry->max_slots == 0 || (geometry->picture.size <= geometry->slot_bytes &&
					    picture_is_sound(&geometry->picture));
}
