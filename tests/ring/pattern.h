/* SPDX-License-Identifier: MIT */
/* Frames in which every byte depends on the sequence number and on its place. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t pattern_word(uint64_t sequence, size_t place)
{
	uint64_t word = (sequence << 24 | place) * UINT64_C(0x9e3779b97f4a7c15);

	return word ^ word >> 32;
}

static inline void pattern_fill(void *data, size_t size, uint64_t sequence)
{
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		((uint64_t *)data)[i] = pattern_word(sequence, i);
}

static inline bool pattern_matches(const void *data, size_t size, uint64_t sequence)
{
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		if (((const uint64_t *)data)[i] != pattern_word(sequence, i))
			return false;
	return true;
}
