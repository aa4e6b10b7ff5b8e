/* SPDX-License-Identifier: MIT */
/* Thins frames out to a lower rate. It goes by their times, since a camera's rate may vary. */
#pragma once

#include "common/clock.h"
#include "common/macros.h"

struct pacer {
	int64_t period_ns; /* 0 takes every frame */
	int64_t due_ns, last_ns;
};

/* Takes the frame nearest to each due time, so that jitter does not change the choice. */
static inline bool pacer_is_due(const struct pacer *pacer, int64_t time_ns)
{
	int64_t slack_ns = MIN(time_ns - pacer->last_ns, pacer->period_ns) / 2;

	return !pacer->period_ns || time_ns + slack_ns >= pacer->due_ns;
}

/* Call it for every frame, in order. */
static inline bool pacer_take(struct pacer *pacer, int64_t time_ns)
{
	bool due = pacer_is_due(pacer, time_ns);

	if (due && time_ns - pacer->due_ns >= pacer->period_ns)
		pacer->due_ns = time_ns; /* A pause is not made up for with a burst. */
	if (due)
		pacer->due_ns += pacer->period_ns;
	pacer->last_ns = time_ns;
	return due;
}
