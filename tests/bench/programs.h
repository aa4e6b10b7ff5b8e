/* SPDX-License-Identifier: MIT */
/* Timing whole programs beside their peers. */
#pragma once

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "tests/support/program.h"

/* The CPU time of a program that runs to its end, or 0 if it is not installed or fails. */
static inline double program_cpu_ms(const char *const *argv)
{
	struct rusage before, after;

	getrusage(RUSAGE_CHILDREN, &before);

	struct outcome outcome = program_run(argv, NULL, NULL);
	/* shmsink can trip over its own shutdown, after the last frame. */
	bool ran =
		outcome.status == 0 || strstr(outcome.err, "gst_poll_wait returned -1, errno: 16");

	getrusage(RUSAGE_CHILDREN, &after);
	timeradd(&before.ru_utime, &before.ru_stime, &before.ru_utime);
	timeradd(&after.ru_utime, &after.ru_stime, &after.ru_utime);
	timersub(&after.ru_utime, &before.ru_utime, &after.ru_utime);
	return ran ? 1e3 * after.ru_utime.tv_sec + 1e-3 * after.ru_utime.tv_usec : 0;
}

static inline void print_beside(const char *peer, double theirs_ms, double ours_ms)
{
	if (theirs_ms > 0)
		printf("\t%s: %.3f ms, %.1f times as much\n", peer, theirs_ms, theirs_ms / ours_ms);
	else
		printf("\t%s is missing, or failed\n", peer);
}
