/* SPDX-License-Identifier: MIT */
/* Every access to shared atomics, by both sides. tests/model/slots.pml is the model of this. */
#pragma once

#include "ring/layout.h"

/* The writer's side. */

struct ring_pinned {
	uint64_t bits[RING_MAX_SLOTS / 64];
};

static inline bool ring_is_pinned(const struct ring_pinned *pinned, uint32_t slot)
{
	return pinned->bits[slot / 64] >> slot % 64 & 1;
}

/* Adds the slots that @page pins with its first @holds words. Garbage pins nothing else. */
void ring_collect_pins(const struct ring_page *page, uint32_t holds, struct ring_pinned *pinned);

/* An invalid slot that is not @pinned. There is one if @slots is history + all holds + 1. */
int ring_find_free_slot(const struct ring_header *header, uint32_t slots,
			const struct ring_pinned *pinned);

/* Makes @slot the head, and invalidates the frame that leaves the history. */
void ring_publish(struct ring_header *header, uint32_t slot, const struct ring_record *record);
void ring_withdraw_history(struct ring_header *header);

/* For a ring's end. From here on, a slot that is seen unpinned can never be pinned. */
void ring_invalidate_all(struct ring_header *header, uint32_t slots);

/* Whether that is a change. */
bool ring_set_state(struct ring_header *header, enum camring_state state);

uint32_t ring_read_ticket(const struct ring_page *page);
uint32_t ring_count_pins(const struct ring_page *page, uint32_t holds);
struct ring_progress ring_read_progress(const struct ring_page *page);

/* Either side. */

uint64_t ring_head(const struct ring_header *header);
int64_t ring_head_ns(const struct ring_header *header);
enum camring_state ring_state(const struct ring_header *header);

/* A reader's side. */

struct ring_view {
	const struct ring_header *header;
	struct ring_geometry geometry; /* a private copy, found sound */
	struct ring_page *page;
	uint64_t passed; /* no frame up to this sequence is wanted */
};

struct ring_pin {
	uint64_t sequence;
	uint32_t slot;
	const void *data; /* NULL if it is on the GPU */
	struct ring_record record;
};

bool ring_has_news(const struct ring_view *view);

/*
 * Pins the oldest or the newest frame after view->passed, with the unused word @hold. Frames that
 * are gone move view->passed on; the pinned one does not. False if none is left.
 */
bool ring_pin_next(struct ring_view *view, enum camring_mode mode, uint32_t hold,
		   struct ring_pin *pin);
void ring_unpin(struct ring_page *page, uint32_t hold);

/* Asks for a wake-up at the next change. Look for news once more before sleeping. */
void ring_arm(struct ring_page *page);

void ring_write_progress(struct ring_page *page, const struct ring_progress *progress);
