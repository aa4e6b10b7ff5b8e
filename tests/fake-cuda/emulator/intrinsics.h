/* SPDX-License-Identifier: MIT */
/* As much of CUDA's language as the kernels use. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "common/macros.h"

/* Unrolling would only make the build slow. */
#undef UNROLLED
#define UNROLLED

#define __device__
#define __global__ __attribute__((visibility("default")))
#define __forceinline__ inline
#define __launch_bounds__(...)
/* The one storage class that is static in a function, and can be extern too. */
#define __shared__ thread_local

struct alignas(8) int2 {
	int x, y;
};

struct alignas(8) uint2 {
	unsigned x, y;
};

struct alignas(8) float2 {
	float x, y;
};

struct alignas(16) uint4 {
	unsigned x, y, z, w;
};

struct alignas(16) float4 {
	float x, y, z, w;
};

#define make_uint2(...) (uint2{ __VA_ARGS__ })
#define make_uint4(...) (uint4{ __VA_ARGS__ })
#define make_float4(...) (float4{ __VA_ARGS__ })

/* threads.cpp */
extern uint2 threadIdx, blockIdx, gridDim;
void __syncthreads();
void __syncwarp();
unsigned __ballot_sync(unsigned lanes, bool vote);
bool may_load(const void *address, size_t size);

template <class TO, class FROM>
TO bit_cast(FROM value)
{
	return __builtin_bit_cast(TO, value);
}

template <class A, class B>
auto min(A a, B b) -> decltype(a + b)
{
	return a < b ? a : b;
}

template <class A, class B>
auto max(A a, B b) -> decltype(a + b)
{
	return a > b ? a : b;
}

template <class T>
T __ldg(const T *address)
{
	return may_load(address, sizeof(T)) ? *address : T{};
}

#define __builtin_assume(fact) ((fact) ? (void)0 : abort())
#define __ffs __builtin_ffs
#define __uint_as_float(bits) bit_cast<float>((unsigned)(bits))
#define __float_as_uint(value) bit_cast<unsigned>((float)(value))

/* NaN gives 0, as on the GPU. */
inline float __saturatef(float value)
{
	return value > 0 ? min(value, 1.0f) : 0;
}

inline int __float2int_rd(float value)
{
	return isnan(value) ? 0 : (int)fmin(fmax(floor(value), INT32_MIN), INT32_MAX);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
	return ((uint64_t)high << 32 | low) >> (shift & 31);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
	uint64_t bytes = (uint64_t)high << 32 | low;
	unsigned result = 0;

	for (int i = 0; i < 4; i++)
		result |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
	return result;
}

#define quick_sqrt sqrtf
#define quick_log2 log2f
#define quick_exp2 exp2f
