// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/stamps.h"

#include "common/clock.h"

/* An exposure may have begun this long, and two frame times, before its buffer was queued. */
#define EARLY_NS NS_PER_S

/* Drivers name their clock wrongly or not at all, so a stamp must fit its buffer's time away. */
static bool try_capture_time(const struct stamps *stamps, const struct filled_buffer *filled,
			     int64_t ahead_ns, struct source_frame *frame)
{
	int64_t capture_ns = filled->stamp_ns - ahead_ns;

	if (filled->stamp_ns <= 0 || capture_ns > frame->dequeue_ns ||
	    capture_ns < filled->queued_ns - EARLY_NS - 2 * stamps->period_ns)
		return false;
	frame->capture_ns = capture_ns;
	return true;
}

static bool find_capture_time(const struct stamps *stamps, const struct filled_buffer *filled,
			      struct source_frame *frame)
{
	if (stamps->has_raw_offset &&
	    try_capture_time(stamps, filled,
			     stamps->raw_offset_ns + ahead_of_monotonic_ns(CLOCK_MONOTONIC_RAW),
			     frame))
		return true;
	return try_capture_time(stamps, filled, 0, frame) ||
	       try_capture_time(stamps, filled, ahead_of_monotonic_ns(CLOCK_REALTIME), frame);
}

static uint32_t lost_by_sequence(const struct stamps *stamps, uint32_t sequence)
{
	uint32_t gap = sequence - stamps->last_sequence - 1;

	/* A step back is a counter that was reset, or that the driver does not keep. */
	return stamps->started && gap <= INT32_MAX ? gap : 0;
}

static uint32_t lost_by_time(struct stamps *stamps, int64_t stamp_ns)
{
	int64_t last_ns = stamps->last_stamp_ns, lost = 0;

	if (stamp_ns <= 0) {
		stamps->unstamped++;
		return 0;
	}
	if (last_ns && stamps->period_ns)
		lost = (stamp_ns - last_ns + stamps->period_ns / 2) / stamps->period_ns - 1 -
		       stamps->unstamped;
	stamps->last_stamp_ns = stamp_ns;
	stamps->unstamped = 0;
	return CLAMP(lost, 0, INT32_MAX);
}

void stamps_read(struct stamps *stamps, const struct filled_buffer *filled,
		 struct source_frame *frame)
{
	frame->capture_ns = frame->dequeue_ns = monotonic_ns();
	frame->capture_trusted = find_capture_time(stamps, filled, frame);
	frame->driver_ns = filled->stamp_ns;
	frame->driver_sequence = filled->sequence;
	frame->driver_drops = lost_by_sequence(stamps, filled->sequence);
	if (stamps->gaps_in_time) {
		uint32_t lost = lost_by_time(stamps, filled->stamp_ns);

		frame->driver_drops = MAX(frame->driver_drops, lost);
	}
	stamps->started = true;
	stamps->last_sequence = filled->sequence;
}
