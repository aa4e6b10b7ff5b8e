// SPDX-License-Identifier: MIT
#include "cpu/workers.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "common/cleanup.h"

struct worker {
	struct workers *team;
	pthread_t thread;
	sem_t start;
};

struct workers {
	void (*job)(void *context, unsigned part); /* NULL ends the threads */
	void *context;
	sem_t done;
	unsigned started;
	pid_t owner; /* a forked child has none of the threads */
	struct worker worker[];
};

CAMRING_DEFINE_AUTO(workers)

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0)
		continue; /* a signal interrupted it */
}

static void *work(void *argument)
{
	struct worker *self = argument;
	struct workers *team = self->team;

	for (wait_for(&self->start); team->job; wait_for(&self->start)) {
		team->job(team->context, (unsigned)(self - team->worker) + 1);
		sem_post(&team->done);
	}
	return NULL;
}

int workers_new(unsigned count, struct workers **out)
{
	CAMRING_AUTO(workers) *team = calloc(1, sizeof(*team) + count * sizeof(team->worker[0]));
	sigset_t all, before;
	int err = 0;

	if (!team)
		return -ENOMEM;
	team->owner = getpid();
	sem_init(&team->done, 0, 0);

	/* The program's signals are not ours to take. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	while (err == 0 && team->started + 1 < count) {
		struct worker *worker = &team->worker[team->started];

		worker->team = team;
		sem_init(&worker->start, 0, 0);
		err = pthread_create(&worker->thread, NULL, work, worker);
		team->started += err == 0;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (err)
		return -err;
	*out = CAMRING_MOVE(team);
	return 0;
}

void workers_free(struct workers *team)
{
	if (!team)
		return;
	team->job = NULL;
	for (unsigned i = 0; i < team->started && team->owner == getpid(); i++) {
		sem_post(&team->worker[i].start);
		pthread_join(team->worker[i].thread, NULL);
	}
	free(team);
}

void workers_run(struct workers *team, unsigned parts, void (*job)(void *context, unsigned part),
		 void *context)
{
	if (parts == 1 || team->owner != getpid()) {
		for (unsigned part = 0; part < parts; part++)
			job(context, part);
		return;
	}
	team->job = job;
	team->context = context;
	for (unsigned part = 1; part < parts; part++)
		sem_post(&team->worker[part - 1].start);
	job(context, 0);
	for (unsigned part = 1; part < parts; part++)
		wait_for(&team->done);
}
