/* SPDX-License-Identifier: MIT */
/*
 * What crosses a stream's socket. The client says hello, once. A reader then gets a welcome, and
 * after it only single bytes that wake it. A query gets a status.
 */
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include "ring/layout.h"

#define RING_PROGRAM_BYTES 48

/* Without these a reader could crash the daemon by truncating, or stall it by punching holes. */
#define RING_PAGE_SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_FUTURE_WRITE)

enum ring_purpose { RING_ATTACH = 1, RING_QUERY };

/* Starts every message, in every version. */
struct ring_preamble {
	uint32_t magic, version;
};

#define RING_PREAMBLE ((struct ring_preamble){ RING_MAGIC, RING_VERSION })

/* To attach, it comes with the reader's sealed page. */
struct ring_hello {
	struct ring_preamble preamble;
	uint32_t purpose; /* enum ring_purpose */
	uint32_t mode, holds;
	char program[RING_PROGRAM_BYTES];
};

/* Unless it is a refusal, it comes with the ring, read-only. */
struct ring_welcome {
	struct ring_preamble preamble;
	uint64_t head, drops; /* when the reader was registered */
	int32_t refusal;      /* a positive errno, or 0 */
	uint32_t gpu_slots;   /* it comes with those instead, and the real welcome follows */
	char reason[248];
};

struct ring_reader_status {
	int32_t pid; /* 0 if it is outside the daemon's PID namespace */
	uint32_t uid;
	uint32_t mode, holds, held, unused;
	char program[RING_PROGRAM_BYTES];
	uint64_t id; /* tells readers apart for as long as the daemon runs */
	struct ring_progress progress;
};

struct ring_notes {
	char camera[128], backend[256], path[512], problem[512];
	uint32_t copies, outages;
};

/* It ends after the last reader. */
struct ring_status {
	struct ring_preamble preamble;
	int64_t started_ns; /* with the stream; all counts are since then */
	int64_t now_ns;
	struct ring_geometry geometry;
	struct ring_notes notes;
	uint32_t state, slots;
	double fps;
	uint64_t head, published;
	uint64_t drops[RING_DROP_CAUSES];
	uint64_t untold_losses;	 /* since the head, so no frame has told readers of them */
	uint64_t latency_sum_ns; /* from capture to publish */
	uint64_t convert_sum_ns; /* from dequeue to publish */
	uint64_t reader_count;
	struct ring_reader_status readers[CAMRING_MAX_READERS];
};

static inline size_t ring_status_bytes(uint64_t reader_count)
{
	return offsetof(struct ring_status, readers) +
	       reader_count * sizeof(struct ring_reader_status);
}

/* Neither call waits. @fd is -1 for none. */
int ring_send(int socket, const void *message, size_t size, int fd);

/*
 * Returns the message's size, and in @fd the descriptor that came with it, for the caller to close.
 * -EAGAIN: none yet. -ECONNRESET: the other end has closed. -EMFILE: the descriptor was lost.
 * -EPROTO: it is too long, or of another version.
 */
ssize_t ring_receive(int socket, void *message, size_t capacity, int *fd);

/*
 * Copies into @fd the first descriptor of the next message, if it has one, and leaves the message
 * unread. -EAGAIN and -EMFILE as above. -EPROTO: it has more; @fd is still the caller's to close.
 */
int ring_peek_descriptor(int socket, int *fd);

/* These take what ring_receive() gave, and end its strings. False if it is malformed. */
bool ring_hello_check(struct ring_hello *hello, size_t size);
bool ring_welcome_check(struct ring_welcome *welcome, size_t size);
bool ring_status_check(struct ring_status *status, size_t size);
