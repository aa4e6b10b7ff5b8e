/* SPDX-License-Identifier: MIT */
/* Sampling rows of floats. */
#pragma once

#include "cpu/simd/real.h"
#include "maths/effects.h"
#include "maths/sampling.h"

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
	_Static_assert(MOST_SUM_TERMS == 4, "one loop for each count");
	if (terms == 1)
		sum_rows(rows, weights, 1, out, count);
	else if (terms == 2)
		sum_rows(rows, weights, 2, out, count);
	else if (terms == 3)
		sum_rows(rows, weights, 3, out, count);
	else
		sum_rows(rows, weights, 4, out, count);
}

INLINE void resample_channels(struct row_taps taps, int channels, struct real_row in,
			      struct real_row out)
{
	size_t term = 0;

	for (size_t vector = 0; vector < taps.vectors; vector++) {
		real sum[4] = { 0 };

		for (; term < taps.end[vector]; term++) {
			ints pick = LOAD(ints, taps.pick + term * REAL_LANES);
			real weight = LOAD(real, taps.weight + term * REAL_LANES);

			UNROLLED
			for (int channel = 0; channel < channels; channel++) {
				const float *window = in.channel[channel] + taps.window[term];

				sum[channel] += PICK(LOAD(real, window),
						     LOAD(real, window + REAL_LANES), pick) *
						weight;
			}
		}
		store_pixel(&out, vector * REAL_LANES, channels, sum);
	}
}

static void resample(const struct row_taps *taps, int channels, const struct real_row *in,
		     const struct real_row *out)
{
	if (channels == 1)
		resample_channels(*taps, 1, *in, *out);
	else if (channels <= 3)
		resample_channels(*taps, 3, *in, *out);
	else
		resample_channels(*taps, 4, *in, *out);
}

static void keep_row(const struct real_row *shared_in, kept_pixel *out, int count)
{
	const struct real_row in = *shared_in;

	for (int x = 0; x < count; x += REAL_LANES) {
		real pixel[4];

		load_pixel(&in, x, 4, pixel);
		store_streams_real((uint8_t *)(out + x), 4, pixel);
	}
}

/* One vector's worth of pixels. */
INLINE void spread_pixels(const kept_pixel *pixels, const struct real_row *out, int x)
{
	real pixel[4];

	load_streams_real((const uint8_t *)pixels, 4, pixel);
	store_pixel(out, x, 4, pixel);
}

static void read_column(const struct kept_frame *frame, int x, const struct real_row *out,
			int count)
{
	kept_pixel pixels[LONGEST_STEP] = { 0 };

	for (int y = 0; y < count; y += LONGEST_STEP) {
		for (int i = 0; i < MIN(LONGEST_STEP, count - y); i++)
			pixels[i] = frame->pixels[(y + i) * frame->stride + x];
		for (int i = 0; i < LONGEST_STEP; i += REAL_LANES)
			spread_pixels(pixels + i, out, y + i);
	}
}

/* Nearest or cubic. */
INLINE kept_pixel sample_kept(const struct plan_sampler *sampler, enum interpolation interpolation,
			      const struct kept_frame *frame, struct point at)
{
	int taps = interpolation == INTERPOLATION_NEAREST ? 1 : 4;
	struct camring_taps across = taps_around(interpolation, at.x, 1),
			    down = taps_around(interpolation, at.y, 1);
	kept_pixel sum = { 0 };

	UNROLLED
	for (int y = 0; y < taps; y++) {
		const kept_pixel *row =
			frame->pixels + axis_clamp(&sampler->y, down.first + y) * frame->stride;
		kept_pixel line = { 0 };

		UNROLLED
		for (int x = 0; x < taps; x++)
			line += row[axis_clamp(&sampler->x, across.first + x)] *
				tap_weight(interpolation, across, across.first + x);
		sum += line * tap_weight(interpolation, down, down.first + y);
	}
	return sum;
}

/* Offsets and weights are worked out a vector at a time, which leaves each pixel its four loads. */
INLINE void sample_linear(const struct plan_sampler *sampler, const struct kept_frame *frame,
			  const struct point *points, kept_pixel out[LONGEST_STEP])
{
	float share[2][LONGEST_STEP];
	int32_t offset[LONGEST_STEP];

	for (int i = 0; i < LONGEST_STEP; i += REAL_LANES) {
		whole first[2];
		real at[2];

		load_streams_real((const uint8_t *)(points + i), 2, at);
		UNROLLED
		for (int axis = 0; axis < 2; axis++) {
			first[axis] =
				linear_tap(axis ? &sampler->y : &sampler->x, at[axis], &at[axis]);
			STORE(share[axis] + i, at[axis]);
		}
		STORE(offset + i, first[1] * (int32_t)frame->stride + first[0]);
	}
	for (int i = 0; i < LONGEST_STEP; i++) {
		const kept_pixel *top = frame->pixels + offset[i], *bottom = top + frame->stride;
		kept_pixel upper = top[0] + (top[1] - top[0]) * share[0][i];
		kept_pixel lower = bottom[0] + (bottom[1] - bottom[0]) * share[0][i];

		out[i] = upper + (lower - upper) * share[1][i];
	}
}

INLINE void sample_points(const struct plan_sampler *sampler, const struct kept_frame *frame,
			  const struct point *points, kept_pixel out[LONGEST_STEP])
{
	if (sampler->interpolation == INTERPOLATION_NEAREST)
		for (int i = 0; i < LONGEST_STEP; i++)
			out[i] = sample_kept(sampler, INTERPOLATION_NEAREST, frame, points[i]);
	else if (sampler->interpolation == INTERPOLATION_CUBIC)
		for (int i = 0; i < LONGEST_STEP; i++)
			out[i] = sample_kept(sampler, INTERPOLATION_CUBIC, frame, points[i]);
	else
		sample_linear(sampler, frame, points, out);
}

static void warp(const struct plan_sampler *shared_sampler, const struct kept_frame *shared_frame,
		 const struct point *points, const struct real_row *out)
{
	const struct plan_sampler sampler = *shared_sampler;
	const struct kept_frame frame = *shared_frame;
	int each = sampler.subsamples * sampler.subsamples;

	for (int x = 0; x < sampler.picture.width; x += LONGEST_STEP) {
		kept_pixel pixels[2][LONGEST_STEP];

		for (int j = 0; j < each; j++, points += LONGEST_STEP) {
			sample_points(&sampler, &frame, points, pixels[j > 0]);
			for (int i = 0; j > 0 && i < LONGEST_STEP; i++)
				pixels[0][i] +=
					(pixels[1][i] - pixels[0][i]) * (1.0f / (float)(j + 1));
		}
		for (int i = 0; i < LONGEST_STEP; i += REAL_LANES)
			spread_pixels(pixels[0] + i, out, x + i);
	}
}
