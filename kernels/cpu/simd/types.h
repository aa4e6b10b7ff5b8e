/* SPDX-License-Identifier: MIT */
/* Vector types of VECTOR_BYTES, which the includer defines. */
#pragma once

#include <string.h>

#include "cpu/stages.h"

#define WORD_LANES (VECTOR_BYTES / 2)
#define REAL_LANES (VECTOR_BYTES / 4)
#define GROUPS (VECTOR_BYTES / 16)
/* A step is one vector of even pixels and one of odd pixels, in 16-bit lanes. */
#define STEP (2 * WORD_LANES)
#define STEP_VECTORS (STEP / REAL_LANES)

/* A copy of every loop for every format takes minutes to build, and is only there for speed. */
#if defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define REAL_INLINE INLINE

/* The includer may leave out the loops for outputs that it never asks for. */
#ifndef WRITES
#define WRITES(storage) true
#endif

typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint8_t half_bytes __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef int16_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t unsigned_words __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t unsigned_ints __attribute__((vector_size(VECTOR_BYTES)));
typedef float real __attribute__((vector_size(VECTOR_BYTES)));

#define LOAD(type, address)                                 \
	({                                                  \
		type loaded_;                               \
		memcpy(&loaded_, address, sizeof(loaded_)); \
		loaded_;                                    \
	})

#define STORE(address, value)                               \
	({                                                  \
		typeof(value) stored_ = (value);            \
		memcpy(address, &stored_, sizeof(stored_)); \
	})

/* Each group of 16 bytes comes from @step bytes after the last. */
#define load_groups(from, step)                                                  \
	load_groups_at((const uint8_t *const[]){ from, (from) + (step),          \
						 (from) + 2 * (ptrdiff_t)(step), \
						 (from) + 3 * (ptrdiff_t)(step) })

/* 0, 1, 2... Arithmetic on these folds into constants. */
#define LANES_4(at) (at), (at) + 1, (at) + 2, (at) + 3
#define LANES_8(at) LANES_4(at), LANES_4((at) + 4)
#define LANES_16(at) LANES_8(at), LANES_8((at) + 8)
#if VECTOR_BYTES == 16
#define WORD_INDEX ((words){ LANES_8(0) })
#define REAL_INDEX ((ints){ LANES_4(0) })
#elif VECTOR_BYTES == 32
#define WORD_INDEX ((words){ LANES_16(0) })
#define REAL_INDEX ((ints){ LANES_8(0) })
#else
#define WORD_INDEX ((words){ LANES_16(0), LANES_16(16) })
#define REAL_INDEX ((ints){ LANES_16(0) })
#endif

/* Lane i is lane index[i] of @a followed by @b. */
#ifdef __clang__
#define DEFINE_PICK(type, index_type)                                                          \
	INLINE __attribute__((overloadable)) type pick_lanes(type a, type b, index_type index) \
	{                                                                                      \
		const int lanes = sizeof(a) / sizeof(a[0]);                                    \
		type picked = a;                                                               \
                                                                                               \
		UNROLLED                                                                       \
		for (int i = 0; i < lanes; i++)                                                \
			picked[i] = (index[i] & lanes ? b : a)[index[i] & (lanes - 1)];        \
		return picked;                                                                 \
	}
DEFINE_PICK(bytes, bytes)
DEFINE_PICK(words, words)
DEFINE_PICK(real, ints)
#define PICK pick_lanes
#else
#define PICK(a, b, index) __builtin_shuffle(a, b, index)
#endif
