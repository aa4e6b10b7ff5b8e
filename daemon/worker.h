/* SPDX-License-Identifier: MIT */
/*
 * The camera thread. It lives for one opening of its source, and tells the main loop how that goes;
 * what to do about it is the camera's business. All these calls are the main loop's.
 */
#pragma once

#include "daemon/fanout.h"

/* Bits, in the order in which they happen. */
enum worker_news {
	WORKER_OPENED = 1 << 0, /* it waits for worker_proceed(), so that streams can be planned */
	WORKER_STARTED = 1 << 1,
	WORKER_FLOWING = 1 << 2, /* a good frame came */
	WORKER_ENDED = 1 << 3,
};

struct worker_report {
	struct source_info info; /* from WORKER_OPENED on */

	/* From WORKER_ENDED on. -ETIMEDOUT is a stall; other codes are the source's or engine's. */
	int err;
	struct camring_error error;
	bool engine_failed;
};

struct worker;

/*
 * Copies @settings. It signals the eventfd @news_fd whenever there is news. While it is
 * @provisional a file rests, and if it ends, a camera gets its controls' earlier values back.
 */
int worker_new(const struct camera_settings *settings, struct fanout *fanout, int news_fd,
	       bool provisional, struct worker **worker);

/* Asks it to end, without waiting. Accepts NULL. */
void worker_cancel(struct worker *worker);

/* It is no longer provisional. */
void worker_accept(struct worker *worker);

/* Ends it, and waits for that. */
void worker_free(struct worker *worker);

/* The enum worker_news since the last call. */
unsigned worker_take_news(struct worker *worker);
const struct worker_report *worker_report(const struct worker *worker);
void worker_proceed(struct worker *worker);

/* A file or a pattern rests while it has none. */
void worker_set_has_readers(struct worker *worker, bool has_readers);

/* For how long it has been inside one step, such as opening or converting. 0 while it waits. */
int64_t worker_busy_ns(const struct worker *worker);
