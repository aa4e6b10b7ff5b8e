// SPDX-License-Identifier: MIT
#pragma once

#include "cuda/device/real.cuh"

/*
 * Pixels that a thread takes together, so that their loads overlap and switches cost less. Without
 * a warp they lie in one column of the input, and share the work for it.
 */
template <int SIZE>
struct batch {
	int x[SIZE], y[SIZE]; /* in the output */
	point at[SIZE];	      /* in the input */
	float coverage[SIZE];
	float pixel[SIZE][4];
};

template <int SIZE>
DEVICE void clear_batch(batch<SIZE> &some)
{
	UNROLLED
	for (int i = 0; i < SIZE; i++) {
		some.coverage[i] = 1;
		/* Adding to minus zero is no work at all. */
		some.pixel[i][0] = some.pixel[i][1] = some.pixel[i][2] = some.pixel[i][3] = -0.0f;
	}
}
