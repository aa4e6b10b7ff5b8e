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
	int64_t step_ns;   /* the camera's, or 0 */
	int64_t due_ns, last_ns;
	uint64_t drops; /* since the last frame, and not yet known to be a loss */
};

/* Either rate may be 0, for none. */
static inline struct pacer pacer_for(double fps, double camera_fps)
{
	return (struct pacer){ fps ? llround(NS_PER_S / fps) : 0,
			       camera_fps ? llround(NS_PER_S / camera_fps) : 0 };
}

/* Whether the first frame waits for its turn too, which must come within a second. */
static inline bool pacer_starts_evenly(const struct pacer *pacer)
{
	return pacer->step_ns && pacer->period_ns <= NS_PER_S &&
	       100 * pacer->period_ns > 151 * pacer->step_ns;
}

static inline void pacer_restart(struct pacer *pacer)
{
	pacer->due_ns = 0;
	pacer->drops = 0;
}

/* Takes the frame nearest to each due time, so that jitter does not change the choice. */
static inline bool pacer_is_due(const struct pacer *pacer, int64_t time_ns)
{
	int64_t slack_ns = MIN(time_ns - pacer->last_ns, pacer->period_ns) / 2;

	return !pacer->period_ns || time_ns + slack_ns >= pacer->due_ns;
}

/* Gives up a turn for each drop, of those that are over at @time_ns. Returns how many. */
static inline uint64_t pacer_give_up(struct pacer *pacer, int64_t time_ns)
{
	int64_t turns = pacer->due_ns ? MAX(time_ns - pacer->due_ns, 0) / pacer->period_ns : 0;
	uint64_t lost = MIN(pacer->drops, (uint64_t)turns);

	pacer->due_ns += (int64_t)lost * pacer->period_ns;
	pacer->drops -= lost;
	return lost;
}

/*
 * A slower stream takes the next frame in place of a dropped one, so a drop is a loss only if its
 * whole turn goes by. Returns the losses that are sure by now, whatever the camera's latency.
 */
static inline uint64_t pacer_drop(struct pacer *pacer, uint64_t frames, int64_t now_ns)
{
	if (!pacer->period_ns)
		return frames;
	pacer->drops += frames;
	return pacer_give_up(pacer, now_ns - MAX(pacer->period_ns, 2 * pacer->step_ns));
}

/* Returns the rest of them. Call it before pacer_take(). */
static inline uint64_t pacer_settle(struct pacer *pacer, int64_t time_ns)
{
	int64_t slack_ns = MIN(pacer->step_ns, pacer->period_ns) / 2;
	uint64_t lost = pacer->drops ? pacer_give_up(pacer, time_ns + slack_ns) : 0;

	pacer->drops = 0;
	return lost;
}

/* Call it for every frame, in order. */
static inline bool pacer_take(struct pacer *pacer, int64_t time_ns)
{
	int64_t period_ns = pacer->period_ns;

	if (!period_ns)
		return true;
	if (!pacer->due_ns && pacer_starts_evenly(pacer)) {
		pacer->due_ns = ROUND_UP(time_ns - pacer->step_ns / 2, period_ns);
		pacer->last_ns = time_ns - pacer->step_ns;
	}

	bool due = pacer_is_due(pacer, time_ns);

	/* No burst makes up for a pause. The third spares the next frame of an equal rate. */
	if (due && (!pacer->due_ns || time_ns - pacer->due_ns >= period_ns))
		pacer->due_ns = (time_ns + period_ns / 3) / period_ns * period_ns;
	if (due)
		pacer->due_ns += period_ns;
	pacer->last_ns = time_ns;
	return due;
}
