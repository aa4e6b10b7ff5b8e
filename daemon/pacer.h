/* SPDX-License-Identifier: MIT */
/*
 * Thins frames out to a lower rate. It goes by their times, since a camera's rate may vary. Frames
 * fall due at the clock's multiples of the period, so that streams of one rate pick the same ones.
 */
#pragma once

#include <math.h>

#include "common/clock.h"
#include "common/macros.h"

struct pacer {
	int64_t period_ns; /* 0 takes every frame */
	int64_t step_ns;   /* the camera's, if the first frame waits for its turn too */
	int64_t due_ns, last_ns;
};

/* Either rate may be 0, for none. A reader waits no more than a second for an even start. */
static inline struct pacer pacer_for(double fps, double camera_fps)
{
	bool waits = fps >= 1 && camera_fps > 1.5 * fps;

	return (struct pacer){ fps ? llround(NS_PER_S / fps) : 0,
			       waits ? llround(NS_PER_S / camera_fps) : 0 };
}

static inline void pacer_restart(struct pacer *pacer)
{
	pacer->due_ns = 0;
}

/* Takes the frame nearest to each due time, so that jitter does not change the choice. */
static inline bool pacer_is_due(const struct pacer *pacer, int64_t time_ns)
{
	int64_t slack_ns = MIN(time_ns - pacer->last_ns, pacer->period_ns) / 2;

	return !pacer->period_ns || time_ns + slack_ns >= pacer->due_ns;
}

/* How many turns have gone by with no frame, if the next comes at @time_ns. */
static inline uint64_t pacer_empty_turns(const struct pacer *pacer, int64_t time_ns)
{
	int64_t late_ns = time_ns - pacer->due_ns + pacer->period_ns / 3;

	return pacer->due_ns && late_ns > 0 ? late_ns / pacer->period_ns : 0;
}

/* Call it for every frame, in order. */
static inline bool pacer_take(struct pacer *pacer, int64_t time_ns)
{
	int64_t period_ns = pacer->period_ns;

	if (!pacer->due_ns && pacer->step_ns) {
		pacer->due_ns = ROUND_UP(time_ns - pacer->step_ns / 2, period_ns);
		pacer->last_ns = time_ns - pacer->step_ns;
	}

	bool due = pacer_is_due(pacer, time_ns);

	/* No burst makes up for a pause. The third spares the next frame of an equal rate. */
	if (due && period_ns && time_ns - pacer->due_ns >= period_ns)
		pacer->due_ns = (time_ns + period_ns / 3) / period_ns * period_ns;
	if (due)
		pacer->due_ns += period_ns;
	pacer->last_ns = time_ns;
	return due;
}
