// SPDX-License-Identifier: MIT
#include "daemon/ring/disposal.h"

#include <pthread.h>
#include <sys/socket.h>

#include "common/cleanup.h"

/* With all of these held up, later sockets wait their turn, which costs only descriptors. */
#define MOST_THREADS 8

struct litter {
	struct litter *next;
	int socket, sent;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct litter *heap;
static unsigned threads;

/* NULL also signs the thread off. */
static struct litter *pick_up(void)
{
	pthread_mutex_lock(&lock);

	struct litter *litter = heap;

	if (litter)
		heap = litter->next;
	else
		threads--;
	pthread_mutex_unlock(&lock);
	return litter;
}

static void *clear_away(void *nothing)
{
	for (struct litter *litter; (litter = pick_up()); free(litter)) {
		char byte;

		/* Left unread, a message would reset the connection before our refusal is read. */
		while (recv(litter->socket, &byte, 1, MSG_DONTWAIT) > 0)
			continue;
		close(litter->socket);
		descriptor_cleanup(&litter->sent);
	}
	return nothing;
}

void ring_dispose(int socket, int sent)
{
	struct litter *litter = malloc(sizeof(*litter));
	pthread_t thread;

	shutdown(socket, SHUT_RDWR);
	if (!litter)
		return; /* Losing two descriptors is the lesser harm. */
	pthread_mutex_lock(&lock);
	*litter = (struct litter){ heap, socket, sent };
	heap = litter;
	if (threads < MOST_THREADS && pthread_create(&thread, NULL, clear_away, NULL) == 0) {
		pthread_detach(thread);
		threads++;
	}
	pthread_mutex_unlock(&lock);
}
