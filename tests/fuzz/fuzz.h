/* SPDX-License-Identifier: MIT */
/* What libFuzzer targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                  \
	do {                                                                                \
		if (!(condition)) {                                                         \
			fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                            \
		}                                                                           \
	} while (0)

struct input {
	const uint8_t *data;
	size_t size;
};

/* The next @size bytes, of up to 8, as a number. Past the end they are 0. */
static inline uint64_t input_take(struct input *input, size_t size)
{
	uint64_t value = 0;

	size = MIN(size, input->size);
	memcpy(&value, input->data, size);
	input->data += size;
	input->size -= size;
	return value;
}

/* Overwrites a few places of a sound object, which gets further than bytes made from nothing. */
static inline void input_damage(struct input *input, void *object, size_t size)
{
	for (uint64_t places = input_take(input, 1) % 8; places > 0; places--) {
		size_t offset = input_take(input, 2) % size;
		size_t width = (size_t)1 << input_take(input, 1) % 4;
		uint64_t value = input_take(input, width);

		memcpy((char *)object + offset, &value, MIN(width, size - offset));
	}
}
