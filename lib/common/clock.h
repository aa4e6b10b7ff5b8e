/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

static inline int64_t realtime_ns(void)
{
	return clock_ns(CLOCK_REALTIME);
}

/*
 * Being preempted between the two clocks makes the difference smaller by the whole wait. That does
 * not happen twice in a row, so the larger of two is right.
 */
static inline int64_t ahead_of_monotonic_ns(clockid_t clock)
{
	int64_t first_ns = clock_ns(clock);

	first_ns -= monotonic_ns();

	int64_t second_ns = clock_ns(clock);

	second_ns -= monotonic_ns();
	return first_ns > second_ns ? first_ns : second_ns;
}

static inline struct timespec timespec_of(int64_t ns)
{
	struct timespec time = { ns / NS_PER_S, ns % NS_PER_S };

	return time;
}
