// SPDX-License-Identifier: MIT
/* The shared formulas, on plain floats. */
#pragma once

#include <cuda_fp16.h>

#include "cuda/launch.h"
#include "maths/samples.h"

#define DEVICE static __device__ __forceinline__
#define METHOD __device__ __forceinline__
#define REAL_INLINE DEVICE

/* For a template's parameter: the plan says, when the kernel runs. */
constexpr int ANY = -1;

/* CUDA's own functions spend more on denormals, and -ftz keeps a clamp from joining a sum. */
#ifdef __CUDACC__
#define QUICK(name, instruction)                                          \
	DEVICE float quick_##name(float value)                            \
	{                                                                 \
		asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(value)); \
		return value;                                             \
	}
QUICK(sqrt, "sqrt")
QUICK(log2, "lg2")
QUICK(exp2, "ex2")
#endif

typedef float real;

#define real_splat(value) (value)
#define real_abs fabsf
#define real_min fminf
#define real_max fmaxf
#define real_saturate __saturatef
#define real_divide(dividend, divisor) ((dividend) * quick_reciprocal(divisor))
#define real_pow(base, exponent) quick_exp2((exponent) * quick_log2(base))
#define real_sqrt quick_sqrt
#define real_choose(condition, yes, no) ((condition) ? (yes) : (no))

typedef int whole;

#define whole_to_real(value) ((float)(value))
#define real_to_whole(value) ((int)(value))

DEVICE void gather_neighbours(const uint32_t *table, int index, int *first, int *second)
{
	*first = __ldg(table + index);
	*second = __ldg(table + index + 1);
}

#include "maths/demosaic.h"
#include "maths/effects.h"

/* Asks once whether there is a curve. */
template <int COUNT>
DEVICE void tone_pixels(const plan_tone &tone, bool curved, float (*pixel)[4])
{
	if (curved) {
		UNROLLED
		for (int i = 0; i < COUNT; i++)
			tone_apply(&tone, true, pixel[i]);
	} else {
		UNROLLED
		for (int i = 0; i < COUNT; i++)
			tone_apply(&tone, false, pixel[i]);
	}
}

/* From 2^23 up, a float's low bits count whole numbers; conversion instructions are slower. */
#define WHOLE_NUMBER_BASE 8388608.0f
#define WHOLE_NUMBER_BASE_BITS 0x4b000000u

DEVICE float whole_value(uint32_t bits)
{
	return __uint_as_float(bits | WHOLE_NUMBER_BASE_BITS) - WHOLE_NUMBER_BASE;
}

DEVICE float float_value(sample_type type, uint32_t bits)
{
	return tame_input(type == SAMPLE_F32 ? __uint_as_float(bits)
					     : __half2float(__ushort_as_half(bits)));
}

/* The whole number that a sample's stored bits hold for @channel. */
DEVICE uint32_t channel_bits(const plan &plan, arrangement order, sample_type type, int channel,
			     uint32_t bits)
{
	return order == ARRANGE_RGB565 ? bits >> rgb565_shift(channel) & rgb565_max(channel)
				       : sample_isolate(&plan, type, bits);
}

/* The stored bits of a value from 0 to 1, with rubbish above them. */
DEVICE uint32_t stored_bits(const plan &plan, sample_type type, int channel, float value)
{
	if (type == SAMPLE_F32)
		return __float_as_uint(linear_apply(plan.store[channel], value));
	if (type == SAMPLE_F16)
		return __half_as_ushort(__float2half_rn(linear_apply(plan.store[channel], value)));
	return __float_as_uint(fmaf(value, plan.store[channel].scale, WHOLE_NUMBER_BASE));
}
