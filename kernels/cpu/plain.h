/* SPDX-License-Identifier: MIT */
/* The short way for pipelines that only convert, crop and flip 8-bit samples. */
#pragma once

#include "cpu/rows.h"

/* False if the plan needs more than 16-bit lanes give. */
bool plain_plan(const struct plan *plan, struct fixed_map *map);

/* Rows @top up to @bottom; @top is even. */
void plain_convert(const struct cpu_frame *frame, const struct fixed_map *map, int top, int bottom);
