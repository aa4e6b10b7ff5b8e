/* SPDX-License-Identifier: MIT */
/* The primitives in AVX2. What follows is compiled for it too, until the includer's TARGET_END. */
#pragma once

#include <immintrin.h>
#include <string.h>

#include "cpu/simd/target.h"
#include "cpu/stages.h"

/* Every CPU with these two also has F16C, which older compilers cannot ask about. */
static inline bool supported(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

TARGET_BEGIN("avx2,fma,f16c")
#define VECTOR_BYTES 32
#define MM(operation) _mm256_##operation
#define INTEGERS __m256i
#define HALF_INTEGERS __m128i
#define HALF_OF(value, half)                                    \
	((half) ? _mm256_extracti128_si256((__m256i)(value), 1) \
		: _mm256_castsi256_si128((__m256i)(value)))
#define JOIN_HALVES(first, second) _mm256_set_m128i(second, first)
#include "cpu/simd/x86.h"

#define load_groups_at load_groups_at
INLINE bytes load_groups_at(const uint8_t *const from[GROUPS])
{
	return (bytes)JOIN_HALVES(LOAD(__m128i, from[0]), LOAD(__m128i, from[1]));
}

#define real_rough_rsqrt(value) ((real)_mm256_rsqrt_ps(value))
#define widen_words(value, half) ((ints)_mm256_cvtepu16_epi32(HALF_OF(value, half)))
#define narrow_ints(first, second)                                                                 \
	((words)_mm256_permute4x64_epi64(_mm256_packus_epi32((__m256i)(first), (__m256i)(second)), \
					 0xd8))

/*
 * AVX2 cannot move words between its 16-byte groups, so each group interleaves its own 48 bytes.
 * Three and eight share no factor: a stream's eight words land in eight different lanes, and
 * after one shuffle of each stream, blends do the rest.
 */
#define BLEND_THIRDS(a, b, c) _mm256_blend_epi16(_mm256_blend_epi16(a, b, 0x92), c, 0x24)

INLINE __m256i shuffle_words(__m256i value, words index)
{
	return (__m256i)shuffle_groups(value, (index & 7) * 0x202 + 0x100);
}

/* With @apart, a word's low bytes fill the first half of each group, and its high bytes the rest.
 */
INLINE void store_three_words(uint8_t *to, bool apart, const words stream[3])
{
	__m256i placed[3];

	UNROLLED
	for (int i = 0; i < 3; i++) {
		words index = 3 * (WORD_INDEX - (int16_t)i);

		placed[i] = apart ? (__m256i)shuffle_groups(stream[i], (index & 7) * 0x101 + 0x800)
				  : shuffle_words((__m256i)stream[i], index);
	}

	__m256i a = placed[0], b = placed[1], c = placed[2];
	__m256i first = BLEND_THIRDS(a, b, c), second = BLEND_THIRDS(c, a, b),
		third = BLEND_THIRDS(b, c, a);

	STORE(to, _mm256_permute2x128_si256(first, second, 0x20));
	STORE(to + 32, _mm256_blend_epi32(third, first, 0xf0));
	STORE(to + 64, _mm256_permute2x128_si256(second, third, 0x31));
}

INLINE void load_three_words(const uint8_t *from, words stream[3])
{
	__m256i first = (__m256i)load_groups(from, 48),
		second = (__m256i)load_groups(from + 16, 48),
		third = (__m256i)load_groups(from + 32, 48);

	stream[0] = (words)shuffle_words(BLEND_THIRDS(first, second, third), 3 * WORD_INDEX);
	stream[1] = (words)shuffle_words(BLEND_THIRDS(third, first, second), 3 * WORD_INDEX + 1);
	stream[2] = (words)shuffle_words(BLEND_THIRDS(second, third, first), 3 * WORD_INDEX + 2);
}

/* Two and four streams likewise stay within their groups. */
#define load_words_natively load_words_natively
INLINE bool load_words_natively(const uint8_t *from, int count, words *stream)
{
	__m256i v[4], next[4];

	if (count == 3)
		load_three_words(from, stream);
	if (count != 2 && count != 4)
		return count == 3;
	UNROLLED
	for (ptrdiff_t i = 0; i < count; i++)
		v[i] = (__m256i)load_groups(from + 16 * i, 16 * (ptrdiff_t)count);
	UNROLLED
	for (int round = 0; round < count / 2; round++) {
		UNROLLED
		for (int i = 0; i < count; i++)
			next[i] = shuffle_words(v[i], 2 * WORD_INDEX + (WORD_INDEX >> 2 & 1));
		UNROLLED
		for (int i = 0; i < count; i += 2) {
			v[i / 2] = _mm256_unpacklo_epi64(next[i], next[i + 1]);
			v[(i + count) / 2] = _mm256_unpackhi_epi64(next[i], next[i + 1]);
		}
	}
	UNROLLED
	for (int i = 0; i < count; i++)
		stream[i] = (words)v[i];
	return true;
}

#define store_words_natively store_words_natively
INLINE bool store_words_natively(uint8_t *to, int count, const words *stream)
{
	if (count == 3)
		store_three_words(to, false, stream);
	if (count != 4)
		return count == 3;

	const __m256i *v = (const __m256i *)stream;

	UNROLLED
	for (ptrdiff_t half = 0; half < 2; half++) {
		__m256i ab = half ? _mm256_unpackhi_epi16(v[0], v[1])
				  : _mm256_unpacklo_epi16(v[0], v[1]);
		__m256i cd = half ? _mm256_unpackhi_epi16(v[2], v[3])
				  : _mm256_unpacklo_epi16(v[2], v[3]);
		__m256i first = _mm256_unpacklo_epi32(ab, cd),
			second = _mm256_unpackhi_epi32(ab, cd);

		STORE(to + 32 * half, _mm256_permute2x128_si256(first, second, 0x20));
		STORE(to + 32 * half + 64, _mm256_permute2x128_si256(first, second, 0x31));
	}
	return true;
}

/* Packing leaves the bytes apart, and one shuffle then does the work of two. */
#define store_bytes_natively store_bytes_natively
INLINE bool store_bytes_natively(uint8_t *to, int count, const words *stream)
{
	words packed[3];

	if (count != 6)
		return false;
	UNROLLED
	for (ptrdiff_t i = 0; i < 3; i++)
		packed[i] = (words)narrow_words(stream[2 * i], stream[2 * i + 1]);
	store_three_words(to, true, packed);
	return true;
}
