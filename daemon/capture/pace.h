/* SPDX-License-Identifier: MIT */
/* The frame clock of a source that has no hardware behind it. */
#pragma once

#include "daemon/capture/source.h"

struct pace {
	double period_ns;
	uint32_t backlog; /* frames that wait for a late caller, as a driver's buffers do */
	int64_t start_ns;
	uint64_t next;
};

void pace_init(struct pace *pace, double fps, uint32_t buffers);

/* Makes a descriptor, which the caller closes, that is readable while a frame is due. */
int pace_start(struct pace *pace, int *fd, struct camring_error *error);

/* Fills in the times, sequence and drops of the frame that is due. -EAGAIN: none is. */
int pace_take(struct pace *pace, int fd, struct source_frame *frame);

/* Passes over the times that have come, and counts none as lost. */
void pace_resume(struct pace *pace, int fd);
