// SPDX-License-Identifier: MIT
/* The stages with no intrinsics, for any little-endian CPU. */
#define VECTOR_BYTES 16
#include "cpu/simd/table.h"

const struct cpu_stages portable_stages = CPU_STAGES("portable", NULL);
