/* SPDX-License-Identifier: MIT */
/* From a driver's stamps and sequence numbers to capture times and counts of lost frames. */
#pragma once

#include "daemon/capture/v4l2/buffers.h"

struct stamps {
	int64_t period_ns;   /* 0 if unknown */
	bool gaps_in_time;   /* the sequence hides lost frames, and the rate is steady */
	bool has_raw_offset; /* stamps are CLOCK_MONOTONIC_RAW plus @raw_offset_ns */
	int64_t raw_offset_ns;

	bool started;
	uint32_t last_sequence;
	int64_t last_stamp_ns;
	uint32_t unstamped; /* frames since that stamp */
};

/* Fills in @frame's times, sequence and drops. Call it for bad frames too. */
void stamps_read(struct stamps *stamps, const struct filled_buffer *filled,
		 struct source_frame *frame);
