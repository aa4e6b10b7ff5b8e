// SPDX-License-Identifier: MIT
#ifdef __x86_64__
#include "cpu/simd/avx2.h"

#include "cpu/simd/table.h"
TARGET_END

const struct cpu_stages avx2_stages = CPU_STAGES("avx2", supported);
#endif
