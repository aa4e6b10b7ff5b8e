// SPDX-License-Identifier: MIT
/* A damaged ring as a reader sees it: it stays in bounds, moves forward, and comes to an end. */
#include "common/cleanup.h"
#include "common/picture.h"
#include "ring/geometry.h"
#include "ring/slots.h"
#include "tests/fuzz/fuzz.h"

#define MAX_RING_BYTES (1 << 20)

static bool plan(struct input *input, struct ring_geometry *geometry)
{
	const struct format *format = format_get(input_take(input, 1));
	uint32_t width = input_take(input, 1) % 32, height = input_take(input, 1) % 32;
	uint32_t history = 1 + input_take(input, 1) % 4;
	struct camring_picture picture;

	if (!format || picture_init(&picture, format, CAMRING_LAYOUT_HWC, width, height, 0) < 0)
		return false;
	*geometry = ring_geometry_plan(&picture, history);
	ring_geometry_set_slots(geometry, history + 1);
	REQUIRE(ring_geometry_is_sound(geometry));
	input_damage(input, geometry, sizeof(*geometry));
	return ring_geometry_is_sound(geometry);
}

static void touch(const volatile char *bytes, size_t size)
{
	if (size) {
		(void)bytes[0];
		(void)bytes[size - 1];
	}
}

/* As a program would, by the picture's word. */
static void read_frame(const struct camring_picture *picture, const struct ring_pin *pin)
{
	touch(pin->data, pin->record.size);
	if (picture->format == CAMRING_FORMAT_MJPEG)
		return;
	for (unsigned plane = 0; plane < picture->planes; plane++) {
		size_t last_row =
			(size_t)(picture_rows(picture, plane) - 1) * picture->stride[plane];
		size_t end = picture->offset[plane] + last_row + picture_row_bytes(picture, plane);

		REQUIRE(end <= pin->record.size);
		touch(pin->data, end);
	}
}

static void read_all(struct ring_view *view, enum camring_mode mode)
{
	struct ring_pin pin;

	for (unsigned frames = 0; ring_pin_next(view, mode, 0, &pin); frames++) {
		REQUIRE(pin.sequence > view->passed && frames < view->geometry.history);
		if (pin.data)
			read_frame(&view->geometry.picture, &pin);
		else
			REQUIRE((pin.slot + 1) * view->geometry.slot_bytes <=
				view->geometry.gpu_bytes);
		ring_unpin(view->page, 0);
		view->passed = pin.sequence;
	}
	REQUIRE(!ring_has_news(view) && ring_count_pins(view->page, CAMRING_MAX_HOLDS) == 0);
	REQUIRE(ring_state(view->header) <= CAMRING_STREAMING);
}

static void publish_some(struct input *input, struct ring_header *header)
{
	const struct ring_record record = { header->geometry.picture.size };
	const struct ring_pinned none = {};

	for (uint64_t frames = input_take(input, 1) % 16; frames > 0; frames--) {
		int slot = ring_find_free_slot(header, header->geometry.max_slots, &none);

		if (slot >= 0)
			ring_publish(header, slot, &record);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct ring_page page = {};
	struct ring_view view = { .page = &page };
	CAMRING_AUTO_FREE void *ring = NULL;

	if (!plan(&input, &view.geometry))
		return 0;

	uint32_t slots = view.geometry.max_slots;
	uint64_t ring_bytes = ring_slot_offset(&view.geometry, slots);
	size_t header_bytes = sizeof(struct ring_header) + slots * sizeof(struct ring_descriptor);

	if (ring_bytes > MAX_RING_BYTES)
		return 0;
	REQUIRE(posix_memalign(&ring, CACHE_LINE_BYTES, ring_bytes) == 0);
	view.header = memset(ring, 0, header_bytes);
	memcpy(ring, &view.geometry, sizeof(view.geometry));
	publish_some(&input, ring);
	do {
		input_damage(&input, ring, header_bytes);
		read_all(&view, input_take(&input, 1) % 2);
	} while (input.size);
	return 0;
}
