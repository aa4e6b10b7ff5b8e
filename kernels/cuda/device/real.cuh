// SPDX-License-Identifier: MIT
/* The shared formulas, on plain floats. */
#pragma once

#include <cuda_fp16.h>

#include "cuda/launch.h"
#include "maths/samples.h"

#define DEVICE static __device__ __forceinline__
#define REAL_INLINE DEVICE

/* CUDA's own functions spend more on denormals, and -ftz keeps a clamp from joining a sum. */
#ifdef __CUDACC__
#define QUICK(name, instruction)                                          \
	DEVICE float quick_##name(float value)                            \
	{                                                                 \
		asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(value)); \
		return value;                                             \
	}
QUICK(reciprocal, "rcp")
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
#define real_divide(dividend, divisor) ((dividend)*quick_reciprocal(divisor))
#define real_pow(base, exponent) quick_exp2((exponent)*quick_log2(base))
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

/* From 2^23 up, a float's low bits count whole numbers; conversion instructions are slower. */
#define WHOLE_NUMBER_BASE 8388608.0f
#define WHOLE_NUMBER_BASE_BITS 0x4b000000u

/* The value of a sample's stored bits. */
DEVICE float sample_value(const plan &plan, sample_type type, uint32_t bits)
{
	if (type == SAMPLE_F32)
		return tame_input(__uint_as_float(bits));
	if (type == SAMPLE_F16)
		return tame_input(__half2float(__ushort_as_half(bits)));
	return __uint_as_float(sample_isolate(&plan, type, bits) | WHOLE_NUMBER_BASE_BITS) -
	       WHOLE_NUMBER_BASE;
}

DEVICE float channel_value(const plan &plan, arrangement order, sample_type type, int channel,
			   uint32_t bits)
{
	if (order == ARRANGE_RGB565)
		return sample_value(plan, SAMPLE_U8,
				    bits >> rgb565_shift(channel) & rgb565_max(channel));
	return sample_value(plan, type, bits);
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
