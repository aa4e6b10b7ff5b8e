/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdlib.h>

static inline int samples_compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The sample that @share of them lie below. Sorts them; @count is at least 1. */
static inline double samples_quantile(double *samples, size_t count, double share)
{
	qsort(samples, count, sizeof(*samples), samples_compare);
	return samples[(size_t)(share * (double)(count - 1) + 0.5)];
}

static inline double samples_median(double *samples, size_t count)
{
	return samples_quantile(samples, count, 0.5);
}
