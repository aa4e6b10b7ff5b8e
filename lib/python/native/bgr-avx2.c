// SPDX-License-Identifier: MIT
#ifdef __x86_64__
#define WRITES(storage) ((storage) == STORAGE_NAMED(TRIPLE, U8))
#include "cpu/simd/avx2.h"

#include "python/native/bgr-stages.h"
TARGET_END

const struct cpu_stages avx2_stages = BGR_STAGES(supported);
#endif
