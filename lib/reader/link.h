/* SPDX-License-Identifier: MIT */
/* One attachment to one ring. It lasts until the handle and every frame from it have let go. */
#pragma once

#include "reader/device.h"
#include "reader/route.h"
#include "ring/slots.h"

struct link {
	atomic_uint references;
	int socket;  /* the daemon honours the pins for as long as this is open */
	int ring_fd; /* for bindings that map a slot copy-on-write */
	struct ring_view view;
	struct device device;

	uint64_t last;	   /* the sequence last given out, at first the head at attaching */
	uint64_t drops;	   /* the stream's count as of that frame */
	uint32_t outages;  /* likewise */
	uint64_t unpaired; /* since that frame */
	bool after_gap;	   /* an unknown number of frames came before the next one */
	struct ring_progress progress;
};

/* Connects and says hello. Neither this nor link_finish() waits. */
int link_start(struct route *route, const struct camring_options *options, struct link **link);

/* Takes the daemon's answer and maps the ring. -EINPROGRESS: there is none yet. */
int link_finish(struct link *link, const struct route *route);

/* Swallows the wake-ups that have come. False if the ring is over. */
bool link_drain(struct link *link);

/* Any thread may call these two. link_unref() accepts NULL. */
void link_ref(struct link *link);
void link_unref(struct link *link);
