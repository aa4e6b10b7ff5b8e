/* SPDX-License-Identifier: MIT */
/* Every stage, for the instruction set that the includer has set up. */
#pragma once

#include "cpu/simd/effects.h"
#include "cpu/simd/filter.h"
#include "cpu/simd/fixed.h"
#include "cpu/simd/mosaic.h"
#include "cpu/simd/pack.h"
#include "cpu/simd/resample.h"
#include "cpu/simd/warp.h"

#if SHUFFLES_BYTES
#include "cpu/simd/bytes.h"
#else
#define sample_bytes NULL
#endif

#define CPU_STAGES(name, supported)                                                       \
	{ name,	    supported,	  STEP,		 convert_fixed, cut_bytes,  unpack,       \
	  tone,	    pack,	  unpack_mosaic, differences,	demosaic,   weighted_sum, \
	  resample, sample_bytes, read_kept,	 shade_row,	paint_flow, sobel_row,    \
	  box_move, box_row,	  fill,		 repeat,	blend }
