/* SPDX-License-Identifier: MIT */
/* Stands in for CUDA's header of this name. */
#pragma once

#include "intrinsics.h"

#define __ushort_as_half(bits) bit_cast<_Float16>((uint16_t)(bits))
#define __half_as_ushort(half) bit_cast<uint16_t>(half)
#define __half2float(half) ((float)(half))
#define __float2half_rn(value) ((_Float16)(value))
