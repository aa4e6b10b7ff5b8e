// SPDX-License-Identifier: MIT
#include "tools/spool.h"

#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/queue.h>

#include "common/cleanup.h"
#include "tools/common.h"

/* The most that a user gets by default. The usual 64 KiB costs a switch every few rows. */
#define PIPE_BYTES (1 << 20)

struct piece {
	STAILQ_ENTRY(piece) next;
	size_t size;
	char bytes[];
};

struct spool {
	int fd;
	size_t limit_bytes;
	pthread_t thread;
	struct piece *reserved;

	pthread_mutex_t lock; /* over the rest */
	pthread_cond_t changed;
	STAILQ_HEAD(, piece) queue;
	size_t queued_bytes;
	bool finishing;
	int err;
};

static int write_all(int fd, const char *bytes, size_t size)
{
	while (size > 0) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0 && errno != EAGAIN)
			return -errno;
		if (written < 0) {
			poll(&(struct pollfd){ fd, POLLOUT }, 1, -1);
			continue;
		}
		bytes += written;
		size -= written;
	}
	return 0;
}

static void *drain(void *context)
{
	struct spool *spool = context;

	pthread_mutex_lock(&spool->lock);
	while (!spool->finishing || !STAILQ_EMPTY(&spool->queue)) {
		struct piece *piece = STAILQ_FIRST(&spool->queue);
		int err = spool->err;

		if (!piece) {
			pthread_cond_wait(&spool->changed, &spool->lock);
			continue;
		}
		STAILQ_REMOVE_HEAD(&spool->queue, next);
		pthread_mutex_unlock(&spool->lock);
		if (err == 0)
			err = write_all(spool->fd, piece->bytes, piece->size);
		pthread_mutex_lock(&spool->lock);
		spool->err = err;
		spool->queued_bytes -= piece->size;
		free(piece);
		pthread_cond_broadcast(&spool->changed);
	}
	pthread_mutex_unlock(&spool->lock);
	return NULL;
}

struct spool *spool_start(int fd, size_t limit_bytes)
{
	struct spool *spool = or_exit(malloc(sizeof(*spool)));
	sigset_t all, before;

	*spool = (struct spool){ .fd = fd,
				 .limit_bytes = limit_bytes,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER };
	STAILQ_INIT(&spool->queue);
	fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);

	/* Signals are for the caller's thread, and a closed pipe is to give EPIPE. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	int code = pthread_create(&spool->thread, NULL, drain, spool);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (code)
		error(EXIT_FAILURE, code, "cannot start a thread");
	return spool;
}

void *spool_reserve(struct spool *spool, size_t size)
{
	pthread_mutex_lock(&spool->lock);
	while (spool->queued_bytes && spool->queued_bytes + size > spool->limit_bytes)
		pthread_cond_wait(&spool->changed, &spool->lock);

	int err = spool->err;

	pthread_mutex_unlock(&spool->lock);
	if (err < 0)
		return NULL;
	spool->reserved = or_exit(malloc(sizeof(struct piece) + size));
	spool->reserved->size = size;
	return spool->reserved->bytes;
}

void spool_commit(struct spool *spool)
{
	struct piece *piece = CAMRING_MOVE(spool->reserved);

	pthread_mutex_lock(&spool->lock);
	STAILQ_INSERT_TAIL(&spool->queue, piece, next);
	spool->queued_bytes += piece->size;
	pthread_cond_broadcast(&spool->changed);
	pthread_mutex_unlock(&spool->lock);
}

int spool_finish(struct spool *spool)
{
	pthread_mutex_lock(&spool->lock);
	spool->finishing = true;
	pthread_cond_broadcast(&spool->changed);
	pthread_mutex_unlock(&spool->lock);
	pthread_join(spool->thread, NULL);

	int err = spool->err;

	free(spool);
	return err;
}
