/* SPDX-License-Identifier: MIT */
/* A libcamring handle that stays open until the last buffer made from it has gone. */
#pragma once

#include <gst/gst.h>

#include "camring.h"

struct reader {
	struct camring *ring;
	int holds;
	int lent; /* atomic */
};

/*
 * As camring_open(). Up to @lendable frames may be downstream without a copy. While @interrupt_fd
 * is readable, camring_acquire() gives -EINTR rather than sleep; polling camring_fd() beside it
 * would add a tenth to the latency.
 */
int reader_open(const char *name, unsigned lendable, int interrupt_fd, struct reader **reader);

/* Accepts NULL. */
void reader_unref(struct reader *reader);

/*
 * Takes @frame over, and gives its first @size bytes as a read-only buffer. The last hold is
 * never lent: frames pass through it as copies. NULL if a frame on the GPU cannot be fetched.
 */
GstBuffer *reader_lend(struct reader *reader, const struct camring_frame *frame, size_t size);
