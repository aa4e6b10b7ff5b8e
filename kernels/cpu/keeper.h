/* SPDX-License-Identifier: MIT */
/* A warp or a turn reads its input in any order, so a first pass keeps that whole. */
#pragma once

#include "cpu/scratch.h"

/* All threads share it. */
struct keeper {
	struct kept_frame frame;
	int columns, rows;
	struct packing packing;
	float **coverage; /* of each warped row's pixels, or NULL where all lie on the input */
};

void keeper_init(struct keeper *keeper, const struct plan *plan, int columns, int rows,
		 struct scratch *scratch);

/* @x starts a step. */
void keeper_store(const struct keeper *keeper, const struct cpu_stages *stages, int x, int y,
		  int count, const struct real_row *piece);
