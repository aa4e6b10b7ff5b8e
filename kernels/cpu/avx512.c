// SPDX-License-Identifier: MIT
#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#include "cpu/simd/target.h"
#include "cpu/stages.h"

static bool supported(void)
{
	return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
	       __builtin_cpu_supports("avx512vl");
}

TARGET_BEGIN("avx512f,avx512bw,avx512dq,avx512vl,fma")
#define VECTOR_BYTES 64
#define MM(operation) _mm512_##operation
#define INTEGERS __m512i
#define HALF_INTEGERS __m256i
#define HALF_OF(value, half)                                     \
	((half) ? _mm512_extracti64x4_epi64((__m512i)(value), 1) \
		: _mm512_castsi512_si256((__m512i)(value)))
#define JOIN_HALVES(first, second) _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1)
#include "cpu/simd/x86.h"

#define real_rough_rsqrt(value) ((real)_mm512_rsqrt14_ps(value))

#define load_groups_at load_groups_at
INLINE bytes load_groups_at(const uint8_t *const from[GROUPS])
{
	__m512i all = _mm512_castsi128_si512(LOAD(__m128i, from[0]));

	all = _mm512_inserti32x4(all, LOAD(__m128i, from[1]), 1);
	all = _mm512_inserti32x4(all, LOAD(__m128i, from[2]), 2);
	return (bytes)_mm512_inserti32x4(all, LOAD(__m128i, from[3]), 3);
}

#include "cpu/simd/table.h"
TARGET_END

const struct cpu_stages avx512_stages = CPU_STAGES("avx512", supported);
#endif
