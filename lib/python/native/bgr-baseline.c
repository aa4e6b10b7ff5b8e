// SPDX-License-Identifier: MIT
/* For any CPU of its architecture. */
#define WRITES(storage) ((storage) == STORAGE_NAMED(TRIPLE, U8))
#ifdef __aarch64__
#include "cpu/simd/neon.h"
#else
#define VECTOR_BYTES 16
#endif

#include "python/native/bgr-stages.h"

const struct cpu_stages portable_stages = BGR_STAGES(NULL);
