/* SPDX-License-Identifier: MIT */
/* Between interleaved memory and one vector for each of up to eight streams. */
#pragma once

#include "cpu/simd/primitives.h"

/* Defines zip2, zip3, load_streams and so on for one lane type, with @type as their suffix. */
#define DEFINE_INTERLEAVING(type, lane, LANES, INDEX)                                           \
	INLINE type zip2_##type(type a, type b, int half)                                       \
	{                                                                                       \
		return PICK(a, b, INDEX / 2 + INDEX % 2 * LANES + (lane)(half * LANES / 2));    \
	}                                                                                       \
                                                                                                \
	INLINE type unzip2_##type(type a, type b, int odd)                                      \
	{                                                                                       \
		return PICK(a, b, 2 * INDEX + (lane)odd);                                       \
	}                                                                                       \
                                                                                                \
	INLINE type zip3_##type(type a, type b, type c, int third)                              \
	{                                                                                       \
		auto at = INDEX + (lane)(third * LANES);                                        \
                                                                                                \
		return PICK(PICK(a, b, at / 3 + at % 3 % 2 * LANES), c,                         \
			    SELECT(at % 3 == 2, at / 3 + LANES, INDEX));                        \
	}                                                                                       \
                                                                                                \
	INLINE type unzip3_##type(const type *v, int stream)                                    \
	{                                                                                       \
		auto at = 3 * INDEX + (lane)stream;                                             \
                                                                                                \
		return PICK(PICK(v[0], v[1], at % (2 * LANES)), v[2],                           \
			    SELECT(at >= 2 * LANES, at - LANES, INDEX));                        \
	}                                                                                       \
                                                                                                \
	/* Each round of splitting even from odd lanes takes a factor of two off the count. */  \
	INLINE void load_streams_##type(const uint8_t *from, int count, type *stream)           \
	{                                                                                       \
		type v[8], next[8];                                                             \
                                                                                                \
		UNROLLED                                                                        \
		for (int i = 0; i < count; i++)                                                 \
			v[i] = LOAD(type, from + (size_t)i * VECTOR_BYTES);                     \
		UNROLLED                                                                        \
		for (int round = 0; round < __builtin_ctz(count); round++) {                    \
			UNROLLED                                                                \
			for (int i = 0; i < count; i++)                                         \
				next[i] = unzip2_##type(v[2 * i % count], v[2 * i % count + 1], \
							2 * i / count);                         \
			UNROLLED                                                                \
			for (int i = 0; i < count; i++)                                         \
				v[i] = next[i];                                                 \
		}                                                                               \
		UNROLLED                                                                        \
		for (int i = 0; i < count; i++)                                                 \
			stream[i] = count % 3	 ? v[i]                                         \
				    : count == 3 ? unzip3_##type(v, i)                          \
						 : unzip3_##type(i % 2 ? v + 3 : v, i / 2);     \
	}                                                                                       \
                                                                                                \
	INLINE void store_streams_##type(uint8_t *to, int count, const type *stream)            \
	{                                                                                       \
		int gap = count / 3;                                                            \
		type v[8], next[8];                                                             \
                                                                                                \
		UNROLLED                                                                        \
		for (int i = 0; i < count; i++)                                                 \
			v[i] = count % 3 ? stream[i]                                            \
					 : zip3_##type(stream[i / 3], stream[i / 3 + gap],      \
						       stream[i / 3 + gap + gap], i % 3);       \
		UNROLLED                                                                        \
		for (int round = 0; round < __builtin_ctz(count); round++) {                    \
			UNROLLED                                                                \
			for (int i = 0; i < count; i++)                                         \
				next[i] = zip2_##type(v[i / 2], v[(i + count) / 2], i % 2);     \
			UNROLLED                                                                \
			for (int i = 0; i < count; i++)                                         \
				v[i] = next[i];                                                 \
		}                                                                               \
		UNROLLED                                                                        \
		for (int i = 0; i < count; i++)                                                 \
			STORE(to + (size_t)i * VECTOR_BYTES, v[i]);                             \
	}

// NOLINTBEGIN(bugprone-macro-parentheses)
DEFINE_INTERLEAVING(words, int16_t, WORD_LANES, WORD_INDEX)
DEFINE_INTERLEAVING(real, int32_t, REAL_LANES, REAL_INDEX)
// NOLINTEND(bugprone-macro-parentheses)

/* Within each group, lane j of vector i changes places with lane i of vector j. */
INLINE void transpose_groups(real v[4])
{
	ints group = REAL_INDEX & ~3, lane = REAL_INDEX & 3;
	real zipped[4];

	UNROLLED
	for (int i = 0; i < 4; i++)
		zipped[i] = PICK(v[i & 2], v[i | 1],
				 group + lane / 2 + lane % 2 * REAL_LANES + i % 2 * 2);
	UNROLLED
	for (int i = 0; i < 4; i++)
		v[i] = PICK(zipped[i / 2], zipped[i / 2 + 2],
			    group + lane % 2 + lane / 2 * REAL_LANES + i % 2 * 2);
}

/* An instruction set may have better ways for some counts, and says whether it has. */
#ifndef load_words_natively
#define load_words_natively(from, count, stream) false
#define store_words_natively(to, count, stream) false
#endif

#ifndef store_bytes_natively
#define store_bytes_natively(to, count, stream) false
#endif

INLINE void load_words(const uint8_t *from, int count, words *stream)
{
	if (!load_words_natively(from, count, stream))
		load_streams_words(from, count, stream);
}

INLINE void store_words(uint8_t *to, int count, const words *stream)
{
	if (!store_words_natively(to, count, stream))
		store_streams_words(to, count, stream);
}

/* Entries @index and @index + 1. Through memory, which is quicker than a gather instruction. */
INLINE void gather_neighbours(const uint32_t *table, whole index, whole *first, whole *second)
{
	uint64_t pairs[REAL_LANES];
	real both[2];

	for (int i = 0; i < REAL_LANES; i++)
		pairs[i] = LOAD(uint64_t, table + index[i]);
	load_streams_real((const uint8_t *)pairs, 2, both);
	*first = (whole)both[0];
	*second = (whole)both[1];
}

/* Half of the lanes, without sign. */
#ifndef widen_words
INLINE ints widen_words(words value, int half)
{
	return (ints)zip2_words(value, (words){}, half);
}

INLINE words narrow_ints(ints first, ints second)
{
	return unzip2_words((words)first, (words)second, 0);
}
#endif

/* The same, in whatever order is quickest for there and back. Negative lanes become 0. */
#ifndef widen_groups
#define widen_groups widen_words

INLINE words narrow_groups(ints first, ints second)
{
	return narrow_ints(first & (first > 0), second & (second > 0));
}
#endif

#ifndef widen_halves
INLINE real widen_halves(words value, int half)
{
	return halves_to_real(widen_words(value, half));
}

INLINE words narrow_halves(real first, real second)
{
	return narrow_ints(real_to_halves(first), real_to_halves(second));
}
#endif
