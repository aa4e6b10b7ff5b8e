/* SPDX-License-Identifier: MIT */
/* Staying attached to a stream while its daemon and its rings come and go, and waiting on it. */
#pragma once

#include "reader/link.h"

#define NO_DEADLINE INT64_MAX

struct connection {
	struct route route;
	struct camring_options options;
	struct link *link;    /* attached; or NULL */
	struct link *joining; /* waiting for its welcome; or NULL */

	uint64_t link_count;
	bool had_picture; /* an earlier ring may have published frames */
	int64_t retry_ns;
	int64_t refused_ns; /* since when; 0 if the last attempt was no refusal */

	int epoll_fd;	  /* over the link's socket and the next two */
	int timer_fd;	  /* fires at retry_ns */
	int event_fd;	  /* set while news waits that the socket will not tell of */
	int interrupt_fd; /* a binding's, or -1: while it is readable, waits end in -EINTR */
	bool polled, event_set;
	enum camring_state told; /* the state that a poller has had the chance to see */
};

static inline int64_t deadline_from(int64_t now_ns, int timeout_ms)
{
	return timeout_ms < 0 ? NO_DEADLINE : now_ns + timeout_ms * NS_PER_MS;
}

/* Waits for the first attachment. Call connection_close() whatever it returns. */
int connection_open(struct connection *connection, const char *name,
		    const struct camring_options *options);
void connection_close(struct connection *connection);

/*
 * Returns 0 when connection->link has news, with no system call if it has some already.
 * It keeps *@now_ns current, which spares a ready frame a second look at the clock.
 */
int connection_await(struct connection *connection, int64_t *now_ns, int64_t deadline_ns);

/*
 * Ends each call of a handle that is polled: leaves the descriptor readable if there is news, and
 * otherwise ready to become so. @state_told: the caller now looks at the state, if it cares.
 */
void connection_settle(struct connection *connection, bool state_told);

int connection_fd(struct connection *connection);
enum camring_state connection_state(struct connection *connection);
