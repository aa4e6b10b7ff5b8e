/* SPDX-License-Identifier: MIT */
/* What is behind a struct camring, for the two ways of acquiring. */
#pragma once

#include "reader/connection.h"

/* Hold N uses pin word N of its link. */
struct hold {
	struct camring_frame frame;
	uint32_t slot;
	struct link *_Atomic link; /* NULL while the hold is free */
};

struct camring {
	struct connection connection;
	_Atomic uint32_t fenced; /* a bit for each hold that only the GPU still needs */
	struct hold holds[];
};

/* -ENOBUFS if there is none. */
int handle_find_free_hold(struct camring *ring);

/* NULL unless @frame is one that the caller holds. */
struct link *handle_find_link(struct camring *ring, const struct camring_frame *frame,
			      uint32_t *hold);

/* Gives out the frame that @hold pins on the present link. */
const struct camring_frame *handle_deliver(struct camring *ring, uint32_t hold,
					   const struct ring_pin *pin, int64_t now_ns);
