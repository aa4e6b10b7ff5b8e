/* SPDX-License-Identifier: MIT */
/* From a stream's name to a connected socket. Failures set camring_last_error(). */
#pragma once

#include "common/clock.h"
#include "ring/address.h"

/* How long a daemon that is there may take to answer. */
#define ROUTE_ANSWER_NS (10 * NS_PER_S)

struct route {
	unsigned count;
	unsigned taken; /* by the last connection */
	struct sockaddr_un addresses[RING_MAX_DIRECTORIES];
};

/* @name is as for camring_open(). -EINVAL, -ENAMETOOLONG. */
int route_init(struct route *route, const char *name);

/* Returns a non-blocking socket. -ENOENT, -EACCES. -EAGAIN: the daemon's queue is full. */
int route_connect(struct route *route);

/* Keeps to the address last taken, so that another daemon's namesake never stands in for it. */
void route_settle(struct route *route);

const char *route_path(const struct route *route);

/* Explains a failure of ring_send() or ring_receive(), and returns it. */
int route_fail(const struct route *route, int err);
