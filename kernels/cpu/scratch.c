// SPDX-License-Identifier: MIT
#include "cpu/scratch.h"

#include <stdlib.h>
#include <sys/mman.h>

#define ALIGNMENT 64
#define HUGE_PAGE ((size_t)2 << 20)

struct scratch_block {
	struct scratch_block *next;
	uint8_t bytes[];
};

static uint8_t *aligned_up(uint8_t *address, size_t alignment)
{
	return address + -(uintptr_t)address % alignment;
}

void prefer_huge_pages(void *memory, size_t bytes)
{
	if (bytes >= 2 * HUGE_PAGE)
		madvise(aligned_up(memory, HUGE_PAGE), (bytes - HUGE_PAGE) & -HUGE_PAGE,
			MADV_HUGEPAGE);
}

void *scratch_take(struct scratch *scratch, size_t bytes)
{
	/* calloc() leaves large blocks untouched, so one that is never needed costs no memory. */
	struct scratch_block *block = calloc(1, sizeof(*block) + bytes + ALIGNMENT);

	if (!block) {
		scratch->exhausted = true;
		return NULL;
	}
	/* A warp would otherwise miss the TLB at almost every pixel. */
	prefer_huge_pages(block->bytes, bytes);
	block->next = scratch->blocks;
	scratch->blocks = block;
	return aligned_up(block->bytes, ALIGNMENT);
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
