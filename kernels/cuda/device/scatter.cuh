// SPDX-License-Identifier: MIT
/* Storing each sample by itself, with no packing. Neighbouring threads have neighbouring pixels. */
#pragma once

#include "cuda/device/finish.cuh"
#include "cuda/device/transfer.cuh"

template <arrangement ORDER, sample_type TYPE, class BITS, bool PLAIN, int SIZE>
DEVICE void scatter_as(const launch &job, batch<SIZE> &some)
{
	const plan_side &out = job.plan.out;

	/* Here, where channels that are not stored cost nothing. */
	if (PLAIN)
		colour_batch(job.plan, some);
	UNROLLED
	for (int channel = 0; channel < arrangement_channels(ORDER); channel++) {
		int plane = channel_plane(ORDER, channel);

		if (plane == 3 && out.planes < 4)
			return;
		UNROLLED
		for (int i = 0; i < SIZE; i++) {
			uint8_t *column =
				job.output.data[plane] +
				(unsigned)channel_index(ORDER, 0, some.x[i]) * sizeof(BITS);
			BITS *pixel =
				(BITS *)rows_below(column, some.y[i], job.output.stride[plane]);
			BITS bits = stored_bits(job.plan, TYPE, channel, some.pixel[i][channel]);

			if (PLAIN || (some.x[i] < out.width && some.y[i] < out.height))
				pixel[channel_index(ORDER, channel, 0)] = bits;
		}
	}
}

/* With PLAIN, the batch is of a plain tile, and has yet to be coloured. */
template <bool PLAIN, int SIZE>
DEVICE void scatter_batch(const launch &job, batch<SIZE> &some)
{
	const plan_side &out = job.plan.out;

	if (out.sample == SAMPLE_F32)
		scatter_as<ARRANGE_CHW, SAMPLE_F32, uint32_t, PLAIN>(job, some);
	else if (out.sample == SAMPLE_F16)
		scatter_as<ARRANGE_CHW, SAMPLE_F16, uint16_t, PLAIN>(job, some);
	else if (out.arrangement == ARRANGE_TRIPLE)
		scatter_as<ARRANGE_TRIPLE, SAMPLE_U8, uint8_t, PLAIN>(job, some);
	else
		scatter_as<ARRANGE_MONO, SAMPLE_U8, uint8_t, PLAIN>(job, some);
}
