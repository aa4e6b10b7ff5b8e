/* SPDX-License-Identifier: MIT */
/* Sampling rows of floats. */
#pragma once

#include "cpu/simd/real.h"

INLINE void sum_rows(const float *const *shared_rows, const float *shared_weights, int terms,
		     float *out, int count)
{
	const float *rows[MOST_SUM_TERMS];
	float weights[MOST_SUM_TERMS];

	UNROLLED
	for (int i = 0; i < terms; i++) {
		rows[i] = shared_rows[i];
		weights[i] = shared_weights[i];
	}
	for (int x = 0; x < count; x += REAL_LANES) {
		real sum = LOAD(real, rows[0] + x) * weights[0];

		UNROLLED
		for (int i = 1; i < terms; i++)
			sum += LOAD(real, rows[i] + x) * weights[i];
		STORE(out + x, sum);
	}
}

static void weighted_sum(const float *const *rows, const float *weights, int terms, float *out,
			 int count)
{
	static_assert(MOST_SUM_TERMS == 4, "one loop for each count");
	if (terms == 1)
		sum_rows(rows, weights, 1, out, count);
	else if (terms == 2)
		sum_rows(rows, weights, 2, out, count);
	else if (terms == 3)
		sum_rows(rows, weights, 3, out, count);
	else
		sum_rows(rows, weights, 4, out, count);
}

INLINE void resample_channels(struct row_taps taps, bool narrow, int channels, struct real_row in,
			      struct real_row out)
{
	size_t term = 0;

	for (size_t vector = 0; vector < taps.vectors; vector++) {
		real sum[4] = {};

		for (; term < taps.end[vector]; term++) {
			ints pick = LOAD(ints, taps.pick + term * REAL_LANES);
			real weight = LOAD(real, taps.weight + term * REAL_LANES);

			UNROLLED
			for (int channel = 0; channel < channels; channel++) {
				const float *window = in.channel[channel] + taps.window[term];
				real first = LOAD(real, window);

				sum[channel] +=
					(narrow ? PICK(first, first, pick)
						: PICK(first, LOAD(real, window + REAL_LANES),
						       pick)) *
					weight;
			}
		}
		store_pixel(&out, vector * REAL_LANES, channels, sum);
	}
}

INLINE void resample_windows(const struct row_taps *taps, bool narrow, int channels,
			     const struct real_row *in, const struct real_row *out)
{
	if (channels == 1)
		resample_channels(*taps, narrow, 1, *in, *out);
	else if (channels <= 3)
		resample_channels(*taps, narrow, 3, *in, *out);
	else
		resample_channels(*taps, narrow, 4, *in, *out);
}

static void resample(const struct row_taps *taps, int channels, const struct real_row *in,
		     const struct real_row *out)
{
	if (taps->narrow)
		resample_windows(taps, true, channels, in, out);
	else
		resample_windows(taps, false, channels, in, out);
}
