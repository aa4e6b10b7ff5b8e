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

/* Read in this order, a delay can only make it smaller. */
static inline int64_t ahead_of_monotonic_ns(clockid_t clock)
{
	int64_t now_ns = clock_ns(clock);

	return now_ns - monotonic_ns();
}

static inline struct timespec timespec_of(int64_t ns)
{
	struct timespec time = { ns / NS_PER_S, ns % NS_PER_S };

	return time;
}
