// SPDX-License-Identifier: MIT
/*
 * A slot is reused only when it is invalid and unpinned. The reader stores its pin and then loads
 * the slot's sequence; the writer stores 0 in the sequence and then loads the pins. All four are
 * sequentially consistent, as is every access here that names no order, so at least one side sees
 * the other's store. Tickets and the head pair up in the same way, so no wake-up is lost.
 */
#include "ring/slots.h"

#include <string.h>

#include "common/format.h"
#include "ring/geometry.h"

void ring_collect_pins(const struct ring_page *page, uint32_t holds, struct ring_pinned *pinned)
{
	for (uint32_t hold = 0; hold < holds; hold++) {
		uint32_t slot = atomic_load(&page->pins[hold]) - 1;

		if (slot < RING_MAX_SLOTS)
			pinned->bits[slot / 64] |= UINT64_C(1) << slot % 64;
	}
}

/* The lowest, so that a few slots take turns and stay in the cache. */
int ring_find_free_slot(const struct ring_header *header, uint32_t slots,
			const struct ring_pinned *pinned)
{
	for (uint32_t slot = 0; slot < slots; slot++)
		if (!ring_is_pinned(pinned, slot) &&
		    atomic_load(&header->descriptors[slot].sequence) == 0)
			return (int)slot;
	return -1;
}

void ring_publish(struct ring_header *header, uint32_t slot, const struct ring_record *record)
{
	uint64_t sequence = ring_head(header) + 1;
	uint32_t history = header->geometry.history;

	header->descriptors[slot].record = *record;
	/* Pairs with the load in try_pin(): whoever sees this also sees the record and pixels. */
	atomic_store(&header->descriptors[slot].sequence, sequence);
	atomic_store(&header->index[sequence % RING_INDEX_SIZE], slot);
	atomic_store_explicit(&header->head_ns, record->publish_ns, memory_order_relaxed);
	atomic_store(&header->head, sequence);

	/* Only now, so that a writer killed at any point leaves a readable head. */
	if (sequence > history) {
		uint32_t oldest =
			atomic_load(&header->index[(sequence - history) % RING_INDEX_SIZE]);

		atomic_store(&header->descriptors[oldest].sequence, 0);
	}
}

void ring_withdraw_history(struct ring_header *header)
{
	uint64_t head = ring_head(header);
	uint64_t floor = atomic_load(&header->floor);

	/* Two threads may be here, and the floor must not sink. */
	while (floor < head && !atomic_compare_exchange_weak(&header->floor, &floor, head))
		continue;
}

void ring_invalidate_all(struct ring_header *header, uint32_t slots)
{
	for (uint32_t slot = 0; slot < slots; slot++)
		atomic_store(&header->descriptors[slot].sequence, 0);
}

bool ring_set_state(struct ring_header *header, enum camring_state state)
{
	if (ring_state(header) == state)
		return false;
	if (state != CAMRING_STREAMING)
		ring_withdraw_history(header);
	atomic_store(&header->state, state);
	return true;
}

uint32_t ring_read_ticket(const struct ring_page *page)
{
	return atomic_load(&page->ticket);
}

uint32_t ring_count_pins(const struct ring_page *page, uint32_t holds)
{
	uint32_t count = 0;

	for (uint32_t hold = 0; hold < holds; hold++)
		count += atomic_load(&page->pins[hold]) != 0;
	return count;
}

struct ring_progress ring_read_progress(const struct ring_page *page)
{
	uint64_t words[ARRAY_SIZE(page->progress)];
	struct ring_progress progress;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = atomic_load_explicit(&page->progress[i], memory_order_relaxed);
	memcpy(&progress, words, sizeof(progress));
	return progress;
}

uint64_t ring_head(const struct ring_header *header)
{
	return atomic_load(&header->head);
}

int64_t ring_head_ns(const struct ring_header *header)
{
	return atomic_load_explicit(&header->head_ns, memory_order_relaxed);
}

enum camring_state ring_state(const struct ring_header *header)
{
	uint32_t state = atomic_load(&header->state);

	return state <= CAMRING_STREAMING ? state : CAMRING_OFFLINE;
}

bool ring_has_news(const struct ring_view *view)
{
	uint64_t head = ring_head(view->header);

	return head > view->passed && head > atomic_load(&view->header->floor);
}

static bool size_is_sound(const struct camring_picture *picture, uint64_t size)
{
	return size == picture->size ||
	       (size < picture->size &&
		format_get(picture->format)->arrangement == ARRANGE_COMPRESSED);
}

static bool try_pin(const struct ring_view *view, uint64_t sequence, uint32_t hold,
		    struct ring_pin *pin)
{
	const struct ring_header *header = view->header;
	uint32_t slot = atomic_load(&header->index[sequence % RING_INDEX_SIZE]);

	if (slot >= view->geometry.max_slots)
		return false;
	atomic_store(&view->page->pins[hold], slot + 1);
	if (atomic_load(&header->descriptors[slot].sequence) == sequence) {
		pin->sequence = sequence;
		pin->slot = slot;
		pin->data =
			view->geometry.gpu_bytes
				? NULL
				: (const char *)header + ring_slot_offset(&view->geometry, slot);
		pin->record = header->descriptors[slot].record;
		if (size_is_sound(&view->geometry.picture, pin->record.size))
			return true;
	}
	ring_unpin(view->page, hold);
	return false;
}

bool ring_pin_next(struct ring_view *view, enum camring_mode mode, uint32_t hold,
		   struct ring_pin *pin)
{
	uint64_t reach = mode == CAMRING_EVERY ? view->geometry.history : 1;

	for (;;) {
		uint64_t head = ring_head(view->header);
		uint64_t floor = atomic_load(&view->header->floor);

		view->passed = MAX(view->passed, MAX(floor, head - MIN(head, reach)));
		if (view->passed >= head)
			return false;
		if (try_pin(view, view->passed + 1, hold, pin))
			return true;
		view->passed++; /* Invalidation is for good. */
	}
}

void ring_unpin(struct ring_page *page, uint32_t hold)
{
	/* Pairs with ring_collect_pins(): our reads of the slot come before its reuse. */
	atomic_store_explicit(&page->pins[hold], 0, memory_order_release);
}

void ring_arm(struct ring_page *page)
{
	atomic_fetch_add(&page->ticket, 1);
}

void ring_write_progress(struct ring_page *page, const struct ring_progress *progress)
{
	uint64_t words[ARRAY_SIZE(page->progress)];

	memcpy(words, progress, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		atomic_store_explicit(&page->progress[i], words[i], memory_order_relaxed);
}
