// SPDX-License-Identifier: MIT
/*
 * For ThreadSanitizer. It tells memory apart by address, so the slot protocol runs once on a
 * single mapping; the real writer and library then run for their own threads' sake.
 */
#include <sched.h>
#include <string.h>

#include "ring/geometry.h"
#include "ring/slots.h"
#include "tests/ring/rig.h"

#define READERS 3
#define HISTORY 2
#define SLOTS (HISTORY + READERS + 1)
#define TAKES (is_full_run() ? 20000 : 500)

static atomic_int running;

static void *read_slots(void *context)
{
	struct ring_view *view = context;
	struct ring_pin pin;

	for (int taken = 0; taken < TAKES; sched_yield()) {
		if (!ring_pin_next(view, taken % 2, 0, &pin))
			continue;
		if (taken++ % 4 == 0)
			sched_yield();
		if (!pattern_matches(pin.data, pin.record.size, pin.sequence))
			abort();
		view->passed = pin.sequence;
		ring_unpin(view->page, 0);
	}
	running--;
	return NULL;
}

static void write_slot(struct ring_header *header, const struct ring_page *pages)
{
	const struct ring_record record = { header->geometry.picture.size };
	struct ring_pinned pinned = {};

	for (int i = 0; i < READERS; i++)
		ring_collect_pins(&pages[i], 1, &pinned);

	int slot = ring_find_free_slot(header, SLOTS, &pinned);

	if (slot < 0)
		abort();
	pattern_fill((char *)header + ring_slot_offset(&header->geometry, slot), record.size,
		     ring_head(header) + 1);
	ring_publish(header, slot, &record);
}

START_TEST(slots_are_never_written_while_read)
{
	static struct ring_page pages[READERS];
	struct camring_picture picture = gray_picture(16, 16);
	struct ring_geometry geometry = ring_geometry_plan(&picture, HISTORY);
	struct ring_view views[READERS];
	pthread_t threads[READERS];

	ring_geometry_set_slots(&geometry, SLOTS);

	size_t size = ring_slot_offset(&geometry, SLOTS);
	struct ring_header *header = memset(keep(aligned_alloc(CACHE_LINE_BYTES, size)), 0, size);

	header->geometry = geometry;
	running = READERS;
	for (int i = 0; i < READERS; i++) {
		views[i] = (struct ring_view){ header, geometry, &pages[i] };
		ck_assert_int_eq(pthread_create(&threads[i], NULL, read_slots, &views[i]), 0);
	}
	for (; running; usleep(1))
		for (int i = 0; i < SLOTS; i++)
			write_slot(header, pages);
	for (int i = 0; i < READERS; i++)
		pthread_join(threads[i], NULL);
}
END_TEST

struct loan {
	struct camring *ring;
	const struct camring_frame *frame;
};

static void *give_back(void *context)
{
	struct loan *loan = context;

	if (!frame_is_whole(loan->frame))
		abort();
	camring_release(loan->ring, loan->frame);
	return NULL;
}

/* Each visit attaches anew, and has another thread release a frame while it takes more. */
static void *visit([[maybe_unused]] void *context)
{
	for (int visits = 0; visits < TAKES / 10; visits++) {
		const struct camring_frame *frame;
		struct loan loan;
		pthread_t borrower;

		if (camring_open("front", NULL, &loan.ring) < 0 ||
		    camring_acquire(loan.ring, -1, &loan.frame) < 0 ||
		    pthread_create(&borrower, NULL, give_back, &loan) != 0)
			abort();
		for (int i = 0; i < 3 && camring_acquire(loan.ring, -1, &frame) == 0; i++)
			camring_release(loan.ring, frame);
		pthread_join(borrower, NULL);
		camring_close(loan.ring);
	}
	running--;
	return NULL;
}

START_TEST(readers_come_and_go_while_frames_and_rings_do)
{
	struct rig *rig = rig_start("front", NULL);
	pthread_t threads[READERS];

	running = READERS;
	for (int i = 0; i < READERS; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL, visit, NULL), 0);
	for (; running; usleep(1)) {
		rig_publish(rig, 1);
		if (rig->published == 50)
			rig_renew(rig);
	}
	for (int i = 0; i < READERS; i++)
		pthread_join(threads[i], NULL);
	rig_stop(rig);
}
END_TEST

void add_tests(TCase *tests)
{
	if (is_full_run())
		tcase_set_timeout(tests, 3600);
	tcase_add_test(tests, slots_are_never_written_while_read);
	tcase_add_test(tests, readers_come_and_go_while_frames_and_rings_do);
}
