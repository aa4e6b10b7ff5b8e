/* SPDX-License-Identifier: MIT */
/* The last stages as one map and one clamp, from rows of floats to the values that are stored. */
#pragma once

#include "cpu/scratch.h"

/* A colour map's stored pixels, in steps so fine that the nearest will do. */
struct palette_table {
	uint32_t *pixels; /* NULL if the plan has no use for one */
	int last;
};

void palette_table_init(struct palette_table *table, const struct plan *plan,
			const struct cpu_stages *stages, struct scratch *scratch);

/* With @composed the rows' channels are finished; without, they still need the colour map. */
struct packing packing_for(const struct plan *plan, const struct palette_table *table,
			   bool composed);
