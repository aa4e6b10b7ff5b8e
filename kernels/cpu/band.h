/* SPDX-License-Identifier: MIT */
/* The whole pipeline in floats, for one thread's rows of the output. */
#pragma once

#include "cpu/composer.h"
#include "cpu/packing.h"

struct band {
	struct composer composer;
	const struct palette_table *palette;
	struct spare_step spare[2];
	struct real_row row[2];
	struct packing packing[2];	   /* by whether the row is composed */
	uint8_t padding[4][PATTERN_BYTES]; /* as each plane stores it */
	bool prefetched;		   /* the sampler does it for the output */
};

void band_init(struct band *band, const struct sampler_tables *tables,
	       const struct palette_table *palette, const struct plan *plan,
	       struct scratch *scratch);

/* Rows @top up to @bottom; @top is even. A plan that only converts gets no sprites yet. */
void band_convert(struct band *band, const struct cpu_frame *frame, int top, int bottom);

/* Then this does again, with them, just the pixels that they lie on. */
void band_add_sprites(struct band *band, const struct cpu_frame *frame, int top, int bottom);
