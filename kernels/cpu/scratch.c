// SPDX-License-Identifier: MIT
#include "cpu/scratch.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 64

struct scratch_block {
	struct scratch_block *next;
	_Alignas(ALIGNMENT) uint8_t bytes[];
};

void *scratch_take(struct scratch *scratch, size_t bytes)
{
	struct scratch_block *block =
		aligned_alloc(ALIGNMENT, sizeof(*block) + ROUND_UP(bytes, ALIGNMENT));

	if (!block) {
		scratch->exhausted = true;
		return NULL;
	}
	memset(block->bytes, 0, bytes);
	block->next = scratch->blocks;
	scratch->blocks = block;
	return block->bytes;
}

float *scratch_floats(struct scratch *scratch, size_t count)
{
	float *floats =
		scratch_take(scratch, (ROUND_UP(count, LONGEST_STEP) + 2 * (size_t)LONGEST_STEP) *
					      sizeof(float));

	return floats ? floats + LONGEST_STEP : NULL;
}

struct real_row scratch_row(struct scratch *scratch, size_t count)
{
	struct real_row row;

	for (size_t channel = 0; channel < ARRAY_SIZE(row.channel); channel++)
		row.channel[channel] = scratch_floats(scratch, count);
	return row;
}

void scratch_release(struct scratch *scratch)
{
	while (scratch->blocks) {
		struct scratch_block *block = scratch->blocks;

		scratch->blocks = block->next;
		free(block);
	}
}
