/* SPDX-License-Identifier: MIT */
/*
 * The operations that GCC's vectors lack. An instruction set defines a macro of the same name for
 * each that it does better.
 */
#pragma once

#include "cpu/simd/types.h"

INLINE real real_splat(float value)
{
	return value - (real){};
}

INLINE real real_abs(real value)
{
	return (real)((ints)value & INT32_MAX);
}

INLINE real real_divide(real top, real bottom)
{
	return top / bottom;
}

#define SELECT(mask, yes, no) (((mask) & (yes)) | (~(mask) & (no)))

#define real_choose(condition, yes, no) ((real)SELECT(condition, (ints)(yes), (ints)(no)))

typedef ints whole;

#define whole_to_real(value) __builtin_convertvector(value, real)
#define real_to_whole(value) __builtin_convertvector(value, whole)

/* Lanes leave through memory, which is quicker than one by one. */
INLINE void store_index(int32_t index[REAL_LANES], whole value)
{
	STORE(index, value);
	__asm__("" : "+m"(*(int32_t (*)[REAL_LANES])index));
}

#ifndef real_sqrt
INLINE real real_sqrt(real value)
{
	for (int i = 0; i < REAL_LANES; i++)
		value[i] = sqrtf(value[i]);
	return value;
}
#endif

/* Both give @b where @a is NaN. */
#ifndef real_min
INLINE real real_min(real a, real b)
{
	return (real)SELECT(a < b, (ints)a, (ints)b);
}

INLINE real real_max(real a, real b)
{
	return (real)SELECT(a > b, (ints)a, (ints)b);
}
#endif

INLINE real real_saturate(real value)
{
	return real_min(real_max(value, real_splat(0)), real_splat(1));
}

/* For a positive, normal @base and result. Minimax polynomials; good to 1 part in 100,000. */
INLINE real real_pow(real base, float exponent)
{
	const int32_t root_half_bits = 0x3f3504f3;
	const float whole_number_maker = 0x1.8p23f;
	ints octave = ((ints)base - root_half_bits) >> 23;
	real x = (real)((ints)base - octave * (1 << 23)) - 1.0f;
	real log =
		((((-0.206592301f * x + 0.322155756f) * x - 0.367490123f) * x + 0.479347934f) * x -
		 0.721131848f) *
			x +
		1.44271348f;
	real power = (log * x + __builtin_convertvector(octave, real)) * exponent;
	real rounded = power + whole_number_maker;
	real f = power - (rounded - whole_number_maker);
	real fraction =
		(((0.00958285496f * f + 0.055906437f) * f + 0.240240987f) * f + 0.693124192f) * f +
		1.0f;

	return (real)((ints)fraction +
		      ((ints)rounded - (ints)real_splat(whole_number_maker)) * (1 << 23));
}

/* (a * b) / 2^15, rounded. */
#ifndef multiply_rounding
INLINE words multiply_rounding(words a, words b)
{
	typedef int32_t wide __attribute__((vector_size(2 * VECTOR_BYTES)));

	return __builtin_convertvector(
		(__builtin_convertvector(a, wide) * __builtin_convertvector(b, wide) + 0x4000) >>
			15,
		words);
}
#endif

/* Without sign, rounded up. */
#ifndef average_words
INLINE words average_words(words a, words b)
{
	return (words)((unsigned_words)(a | b) - ((unsigned_words)(a ^ b) >> 1));
}
#endif

/* Each word gets @low and @high as its bytes, both clamped to 0..255. */
#ifndef join_bytes
INLINE words clamp_to_byte(words value)
{
	return (value | (value > 255)) & ~(value >> 15) & 255;
}

INLINE words join_bytes(words low, words high)
{
	return (words)((unsigned_words)clamp_to_byte(low) | (unsigned_words)clamp_to_byte(high)
								    << 8);
}
#endif

/* The bytes of @first and then of @second, group by group. */
#ifndef narrow_words
INLINE bytes narrow_words(words first, words second)
{
	return (bytes)join_bytes(PICK(first, second, 2 * WORD_INDEX),
				 PICK(first, second, 2 * WORD_INDEX + 1));
}
#endif

#ifndef widen_bytes
INLINE words widen_bytes(const uint8_t *from)
{
	return __builtin_convertvector(LOAD(half_bytes, from), words);
}
#endif

/* Each group of 16 bytes comes from a place of its own. */
#ifndef load_groups_at
INLINE bytes load_groups_at(const uint8_t *const from[GROUPS])
{
	return LOAD(bytes, from[0]);
}
#endif

/* Within each group. Without an instruction for it, it goes byte by byte. */
#ifdef shuffle_groups
#define SHUFFLES_BYTES 1
#else
#define SHUFFLES_BYTES 0
INLINE bytes shuffle_groups(bytes value, bytes index)
{
	return PICK(value, value, index);
}
#endif

/* The low half of each lane is an IEEE half float. Infinities and NaNs give large numbers. */
#ifndef widen_halves
INLINE real halves_to_real(ints half)
{
	ints magnitude = half & 0x7fff;
	real value = (real)(magnitude << 13) * 0x1p112f;

	return (real)((ints)value | (((half > 0x7fff) | (magnitude > 0x7c00)) & INT32_MIN));
}

/* Rounds to nearest, ties to even. The planner keeps values within a half float's range. */
INLINE ints real_to_halves(real value)
{
	ints bits = (ints)(real_abs(value) * 0x1p-112f);

	return (bits + 0xfff + (bits >> 13 & 1)) >> 13 | ((ints)value >> 16 & 0x8000);
}
#endif
