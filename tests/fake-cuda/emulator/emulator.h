/* SPDX-License-Identifier: MIT */
/* The kernels' own source, compiled for the CPU, so that a machine with no GPU can test it. */
#pragma once

#include "cuda/launch.h"

struct grid {
	const char *kernel;
	unsigned columns, rows, threads;
	unsigned shared_bytes;
};

/* NULL, or what went wrong. One launch at a time. */
typedef const char *emulate_launch(const struct grid *grid, const struct launch *launch);
