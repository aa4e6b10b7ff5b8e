/* SPDX-License-Identifier: MIT */
/*
 * Output through a queue and a thread. An encoder takes longer to start, and a disk to flush, than
 * a stream's history lasts.
 */
#pragma once

#include <stddef.h>

struct spool;

/* The queue holds @limit_bytes, or one piece if that is more. Exits if it cannot start. */
struct spool *spool_start(int fd, size_t limit_bytes);

/* Room for the next piece, once the queue has it. NULL if a write has failed. */
void *spool_reserve(struct spool *spool, size_t size);
void spool_commit(struct spool *spool);

/* Writes what is left and frees the spool. Returns 0, or the negative errno of a failed write. */
int spool_finish(struct spool *spool);
