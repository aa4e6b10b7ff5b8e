/* SPDX-License-Identifier: MIT */
/*
 * The two kinds of shared memory. Each has one side that writes it, and the other maps it
 * read-only.
 *
 *   the ring, by the daemon:    | header | descriptors | slot 0 | slot 1 | ... as far as it has
 * grown a page, by each reader:     | pins | ticket | progress |
 */
#pragma once

#include <assert.h>
#include <stdatomic.h>

#include "camring.h"
#include "ring/limits.h"

#define RING_MAGIC 0x676e6972u /* "ring" */
#define RING_VERSION 1u	       /* of the layout and the messages */

#define CACHE_LINE_BYTES 64
#define RING_PAGE_BYTES 4096

/* More than the history, so that a new frame's entry never replaces a readable one's. */
#define RING_INDEX_SIZE (2 * RING_MAX_HISTORY)

/* Fixed for a ring's life. A stream whose picture is not known yet has no slots. */
struct ring_geometry {
	uint32_t magic, version;
	uint32_t history, max_slots;
	uint64_t slots_offset, slot_bytes;
	uint64_t gpu_bytes; /* not 0: the slots are device memory, and the file is only a header */
	uint8_t gpu_uuid[16]; /* of that device */
	struct camring_picture picture;
};

struct ring_record {
	uint64_t size;
	int64_t capture_ns, dequeue_ns, publish_ns;
	int64_t driver_stamp_ns;
	uint64_t driver_sequence;
	uint64_t drops; /* of all causes, since the stream began */
	double fps;
	uint32_t flags;
	uint32_t outages; /* how often the camera has stopped streaming */
	struct camring_geometry geometry;
};

struct ring_descriptor {
	alignas(CACHE_LINE_BYTES) _Atomic uint64_t sequence; /* 0: the slot is invalid */
	struct ring_record record;
};

struct ring_header {
	struct ring_geometry geometry;

	alignas(CACHE_LINE_BYTES) _Atomic uint64_t head; /* the newest sequence; the first is 1 */
	_Atomic uint64_t floor;				 /* frames up to here are withdrawn */
	_Atomic int64_t head_ns;			 /* when the head was published */
	_Atomic uint32_t state; /* enum camring_state; DISCONNECTED once the ring is retired */

	/* Each sequence's slot. Only the slot's own sequence says whether it is still there. */
	alignas(CACHE_LINE_BYTES) _Atomic uint32_t index[RING_INDEX_SIZE];
	struct ring_descriptor descriptors[];
};

/* For `camring top`. The daemon passes it on, and relies on none of it. */
struct ring_progress {
	uint64_t position; /* the last sequence taken or passed over */
	uint64_t received, missed;
	uint64_t latency_sum_ns;  /* from capture to acquire */
	uint64_t delivery_sum_ns; /* from publish to acquire */
};

struct ring_page {
	_Atomic uint32_t pins[CAMRING_MAX_HOLDS]; /* a slot + 1, or 0 */
	_Atomic uint32_t ticket;		  /* each new value asks for one wake-up */
	alignas(CACHE_LINE_BYTES) _Atomic uint64_t progress[sizeof(struct ring_progress) / 8];
};

static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "atomics must work between processes");
static_assert(offsetof(struct ring_geometry, picture) == 56,
	      "a new layout needs a new RING_VERSION");
static_assert(sizeof(struct ring_descriptor) == 256, "a new layout needs a new RING_VERSION");
static_assert(sizeof(struct ring_header) - offsetof(struct ring_header, head) == 2112,
	      "a new layout needs a new RING_VERSION");
static_assert(sizeof(struct ring_page) == 256, "a new layout needs a new RING_VERSION");
