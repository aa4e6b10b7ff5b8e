// SPDX-License-Identifier: MIT
#include "cpu/scratch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT 64
#define HUGE_PAGE ((size_t)2 << 20)

struct scratch_block {
	struct scratch_block *next;
	_Alignas(ALIGNMENT) uint8_t bytes[];
};

void *scratch_take(struct scratch *scratch, size_t bytes)
{
	size_t alignment = bytes >= 2 * HUGE_PAGE ? HUGE_PAGE : ALIGNMENT;
	size_t size = ROUND_UP(sizeof(struct scratch_block) + bytes, alignment);
	struct scratch_block *block = aligned_alloc(alignment, size);

	if (!block) {
		scratch->exhausted = true;
		return NULL;
	}
	/* A warp or a turn would otherwise miss the TLB at almost every pixel. */
	if (alignment == HUGE_PAGE)
		madvise(block, size, MADV_HUGEPAGE);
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
