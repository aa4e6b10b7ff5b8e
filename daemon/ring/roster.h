/* SPDX-License-Identifier: MIT */
/*
 * A ring's readers. The main loop changes the roster while the camera thread walks it without a
 * lock; a reader that is struck off is freed only once no walk is under way.
 */
#pragma once

#include <sys/socket.h>

#include "daemon/ring/lobby.h"
#include "ring/slots.h"

struct ring_reader;

struct ring_roster {
	sd_event *event;
	void (*reader_left)(void *context);
	void *context;

	uint32_t holds; /* of all readers */
	uint64_t next_id;
	atomic_uint count;
	atomic_uint extent; /* no reader is at or past this place */
	atomic_uint walkers;
	struct ring_reader *_Atomic readers[CAMRING_MAX_READERS];
};

/* Whether ring_roster_add() would have it, so that the ring does not grow in vain. */
int ring_roster_check(const struct ring_roster *roster, const struct ring_visitor *visitor,
		      struct camring_error *error);

/* Takes the checked visitor's socket. Its pins count from now until it closes its end. */
int ring_roster_add(struct ring_roster *roster, struct ring_visitor *visitor,
		    struct camring_error *error);

/* Hangs up on all. Their pins are then unseen, so the ring must never be written again. */
void ring_roster_clear(struct ring_roster *roster);

/* Returns how many it wrote. */
unsigned ring_roster_report(const struct ring_roster *roster, struct ring_reader_status *statuses);

/* Any thread may call these two. */
void ring_roster_collect_pins(struct ring_roster *roster, struct ring_pinned *pinned);
void ring_roster_wake(struct ring_roster *roster);

struct ucred ring_peer(int socket);
