/* SPDX-License-Identifier: MIT */
/* Puts back the sockets that someone removes, without which no new reader finds its stream. */
#pragma once

#include "daemon/fleet.h"

/* Starts as zero, with its @fleet. */
struct caretaker {
	struct fleet *fleet;
	sd_event_source *watch, *delay;
	bool stuck; /* the directory cannot be made */
};

/*
 * Makes the directory if it is gone, and watches it. A watch that cannot be had is only logged,
 * since a reload restores the sockets too.
 */
int caretaker_watch(struct caretaker *caretaker, struct camring_error *error);

void caretaker_stop(struct caretaker *caretaker);
