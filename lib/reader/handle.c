// SPDX-License-Identifier: MIT
#include "reader/handle.h"

#include <errno.h>
#include <stdlib.h>

#include "reader/failure.h"

static int check_options(const struct camring_options *options)
{
	if (options->mode > CAMRING_EVERY)
		return fail_static(-EINVAL, "the mode is CAMRING_LATEST or CAMRING_EVERY");
	if (options->holds > CAMRING_MAX_HOLDS)
		return fail(-EINVAL, "a reader may hold %d frames at most, not %u",
			    CAMRING_MAX_HOLDS, options->holds);
	for (size_t i = 0; i < ARRAY_SIZE(options->reserved); i++)
		if (options->reserved[i])
			return fail_static(-EINVAL, "an option is set that this libcamring lacks; "
						    "start with options that are all zero");
	return 0;
}

int camring_open(const char *name, const struct camring_options *options, struct camring **ring)
{
	struct camring_options chosen = options ? *options : (struct camring_options){};
	int err = check_options(&chosen);

	if (err < 0)
		return err;
	if (!chosen.holds)
		chosen.holds = CAMRING_DEFAULT_HOLDS;

	struct camring *opened = calloc(1, sizeof(*opened) + chosen.holds * sizeof(struct hold));

	if (!opened)
		return fail_errno("open the stream");
	err = connection_open(&opened->connection, name, &chosen);
	if (err < 0) {
		camring_close(opened);
		return err;
	}
	*ring = opened;
	return 0;
}

static void release(struct camring *ring, uint32_t hold)
{
	struct link *link = atomic_load_explicit(&ring->holds[hold].link, memory_order_relaxed);

	ring_unpin(link->view.page, hold);
	/* Pairs with first_free_hold(), which may then reuse the hold and its pin. */
	atomic_store_explicit(&ring->holds[hold].link, NULL, memory_order_release);
	link_unref(link);
}

static int first_free_hold(const struct camring *ring)
{
	for (uint32_t hold = 0; hold < ring->connection.options.holds; hold++)
		if (!atomic_load_explicit(&ring->holds[hold].link, memory_order_acquire))
			return (int)hold;
	return -1;
}

static int oldest_fenced_hold(const struct camring *ring)
{
	int oldest = -1;

	for (uint32_t left = atomic_load(&ring->fenced); left; left &= left - 1) {
		int hold = __builtin_ctz(left);

		if (oldest < 0 ||
		    ring->holds[hold].frame.publish_ns < ring->holds[oldest].frame.publish_ns)
			oldest = hold;
	}
	return oldest;
}

/* Whether it released one. */
static bool release_fenced(struct camring *ring, bool wait)
{
	int hold = oldest_fenced_hold(ring);

	if (hold < 0 || !device_fence_is_passed(&ring->holds[hold].link->device, hold, wait))
		return false;
	atomic_fetch_and(&ring->fenced, ~(UINT32_C(1) << hold));
	release(ring, hold);
	return true;
}

int handle_find_free_hold(struct camring *ring)
{
	while (release_fenced(ring, first_free_hold(ring) < 0))
		continue;

	int hold = first_free_hold(ring);

	if (hold < 0)
		return fail_static(-ENOBUFS, "all of this reader's holds are in use; release a "
					     "frame, or open the stream with more holds");
	return hold;
}

struct link *handle_find_link(struct camring *ring, const struct camring_frame *frame,
			      uint32_t *hold)
{
	uintptr_t index = ((uintptr_t)frame - (uintptr_t)ring->holds) / sizeof(struct hold);

	if (index >= ring->connection.options.holds || atomic_load(&ring->fenced) >> index & 1)
		return NULL;
	*hold = index;
	return atomic_load_explicit(&ring->holds[index].link, memory_order_acquire);
}

/* The pins end with the socket. Clearing them would let a forked child unpin its parent's. */
void camring_close(struct camring *ring)
{
	if (!ring)
		return;
	for (uint32_t hold = 0; hold < ring->connection.options.holds; hold++) {
		struct link *link = atomic_load(&ring->holds[hold].link);

		if (atomic_load(&ring->fenced) >> hold & 1)
			device_fence_is_passed(&link->device, hold, true);
		link_unref(link);
	}
	connection_close(&ring->connection);
	free(ring);
}

static void describe(struct camring_frame *frame, const struct link *link,
		     const struct ring_pin *pin)
{
	const struct camring_picture *picture = &link->view.geometry.picture;
	const struct ring_record *record = &pin->record;

	frame->data = pin->data;
	frame->size = record->size;
	frame->width = picture->width;
	frame->height = picture->height;
	frame->stride = picture->stride[0];
	frame->flags = record->flags;
	if (link->progress.received && record->outages != link->outages)
		frame->flags |= CAMRING_FRAME_AFTER_OUTAGE;
	frame->picture = *picture;
	frame->sequence = pin->sequence;
	frame->missed = link->after_gap ? CAMRING_MISSED_UNKNOWN
					: (int64_t)MIN(pin->sequence - link->last - 1, INT64_MAX);
	frame->unpaired = link->unpaired;
	frame->dropped = record->drops - MIN(record->drops, link->drops);
	frame->capture_ns = record->capture_ns;
	frame->dequeue_ns = record->dequeue_ns;
	frame->publish_ns = record->publish_ns;
	frame->driver_stamp_ns = record->driver_stamp_ns;
	frame->driver_sequence = record->driver_sequence;
	frame->fps = record->fps;
	frame->geometry = record->geometry;
}

static uint64_t age_ns(int64_t then_ns, int64_t now_ns)
{
	return then_ns < now_ns ? (uint64_t)now_ns - (uint64_t)then_ns : 0;
}

static void advance(struct link *link, const struct ring_pin *pin, int64_t now_ns)
{
	struct ring_progress *progress = &link->progress;

	progress->position = pin->sequence;
	progress->received++;
	progress->missed += pin->sequence - link->last - 1;
	progress->latency_sum_ns += age_ns(pin->record.capture_ns, now_ns);
	progress->delivery_sum_ns += age_ns(pin->record.publish_ns, now_ns);
	ring_write_progress(link->view.page, progress);

	link->view.passed = link->last = pin->sequence;
	link->drops = MAX(link->drops, pin->record.drops);
	link->outages = pin->record.outages;
	link->unpaired = 0;
	link->after_gap = false;
}

const struct camring_frame *handle_deliver(struct camring *ring, uint32_t hold,
					   const struct ring_pin *pin, int64_t now_ns)
{
	struct link *link = ring->connection.link;

	describe(&ring->holds[hold].frame, link, pin);
	ring->holds[hold].slot = pin->slot;
	advance(link, pin, now_ns);
	link_ref(link);
	atomic_store_explicit(&ring->holds[hold].link, link, memory_order_release);
	return &ring->holds[hold].frame;
}

static int take(struct camring *ring, int timeout_ms, const struct camring_frame **frame)
{
	struct connection *connection = &ring->connection;
	int hold = handle_find_free_hold(ring);
	int64_t now_ns = monotonic_ns();
	int64_t deadline_ns = deadline_from(now_ns, timeout_ms);
	struct ring_pin pin;

	if (hold < 0)
		return hold;
	do {
		int err = connection_await(connection, &now_ns, deadline_ns);

		if (err < 0)
			return err;
	} while (!ring_pin_next(&connection->link->view, connection->options.mode, hold, &pin));
	*frame = handle_deliver(ring, hold, &pin, now_ns);
	return 0;
}

int camring_acquire(struct camring *ring, int timeout_ms, const struct camring_frame **frame)
{
	int err = take(ring, timeout_ms, frame);

	connection_settle(&ring->connection, err < 0);
	return err;
}

void camring_release(struct camring *ring, const struct camring_frame *frame)
{
	uint32_t hold;

	if (handle_find_link(ring, frame, &hold))
		release(ring, hold);
}

int camring_fd(struct camring *ring)
{
	return connection_fd(&ring->connection);
}

enum camring_state camring_state(struct camring *ring)
{
	return connection_state(&ring->connection);
}
