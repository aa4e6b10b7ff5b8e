/* SPDX-License-Identifier: MIT */
/* A quarter turn of plain 8-bit pixels: a strip is converted upright, then copied across. */
#pragma once

#include "cpu/plain.h"

/* The plan without its turn, which makes the output transposed. False if it has no such twin. */
bool turn_plan_upright(const struct plan *plan, struct plan *upright);

size_t turn_scratch_bytes(const struct plan *upright);

/* The output's columns @left up to @right. @frame holds the upright plan. */
void turn_convert(const struct cpu_frame *frame, const struct fixed_map *map, uint8_t *scratch,
		  int left, int right);
