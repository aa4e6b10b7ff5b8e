/* SPDX-License-Identifier: MIT */
/* Threads that share one job at a time with their caller, and sleep in between. */
#pragma once

struct workers;

/* @count includes the caller. */
int workers_new(unsigned count, struct workers **workers);
void workers_free(struct workers *workers);

/* Calls @job once for each part, each on its own thread, and waits for all. */
void workers_run(struct workers *workers, unsigned parts, void (*job)(void *context, unsigned part),
		 void *context);
