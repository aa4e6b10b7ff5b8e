/* SPDX-License-Identifier: MIT */
/* The whole pipeline in floats, for one thread's rows of the output. */
#pragma once

#include "cpu/source.h"

struct band {
	struct row_source source;
	struct spare_step spare[2];
	struct real_row piece[2];
};

void band_init(struct band *band, const struct plan *plan, struct scratch *scratch);

/* Rows @top up to @bottom; @top is even. */
void band_convert(struct band *band, const struct cpu_frame *frame, int top, int bottom);
