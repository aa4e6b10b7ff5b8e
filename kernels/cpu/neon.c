// SPDX-License-Identifier: MIT
#ifdef __aarch64__
#include "cpu/simd/neon.h"

#include "cpu/simd/table.h"

const struct cpu_stages neon_stages = CPU_STAGES("neon", NULL);
#endif
