/* SPDX-License-Identifier: MIT */
/* Working memory that is taken piece by piece when a pipeline is made, and freed at once. */
#pragma once

#include "cpu/stages.h"

struct scratch {
	struct scratch_block *blocks;
	bool exhausted; /* a request has failed, so callers can check once at the end */
};

/* Zeroed, and aligned for any vector. NULL if memory has run out. */
void *scratch_take(struct scratch *scratch, size_t bytes);

/* @count floats, which may be overrun by a step at either end. */
float *scratch_floats(struct scratch *scratch, size_t count);
struct real_row scratch_row(struct scratch *scratch, size_t count);

void scratch_release(struct scratch *scratch);

static inline struct real_row real_row_from(const struct real_row *row, int x)
{
	return (struct real_row){ { row->channel[0] + x, row->channel[1] + x, row->channel[2] + x,
				    row->channel[3] + x } };
}

/* For any block from the heap. They cost fewer page faults, and fewer misses of the TLB. */
void prefer_huge_pages(void *memory, size_t bytes);
