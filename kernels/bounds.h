/* SPDX-License-Identifier: MIT */
/* The sizes that settings and plans agree on. */
#pragma once

#define PALETTE_SIZE 256
#define MAX_FILTER_RADIUS 8
#define MAX_SPRITES 16
