// SPDX-License-Identifier: MIT
#include "daemon/stop.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <unistd.h>

/*
 * Leaving early is like being killed: the next daemon replaces the sockets, and a ring's memory
 * returns once its readers have noticed.
 */
#define GRACE_US 700000

static int stop_fd;
static atomic_int exit_status = -1;

void stop_soon(int status)
{
	int unset = -1;

	if (atomic_compare_exchange_strong(&exit_status, &unset, status))
		setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = GRACE_US }, NULL);
}

static void *await_signals(void *signals)
{
	int number;

	pthread_setname_np(pthread_self(), "stop");
	while (sigwait(signals, &number) == 0) {
		if (number == SIGALRM && exit_status >= 0)
			_exit(exit_status);
		stop_soon(0);
		eventfd_write(stop_fd, 1);
	}
	return NULL;
}

int stop_watch(void)
{
	static sigset_t signals;
	sigset_t blocked;
	pthread_t thread;

	stop_fd = eventfd(0, EFD_CLOEXEC);
	if (stop_fd < 0)
		return -errno;
	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGALRM);
	blocked = signals;
	sigaddset(&blocked, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &blocked, NULL);

	int err = -pthread_create(&thread, NULL, await_signals, &signals);

	if (err < 0)
		return err;
	pthread_detach(thread);
	return stop_fd;
}
