/* SPDX-License-Identifier: MIT */
/* Of the kernels' inner loops, those that make bgr8, for the instruction set of the includer. */
#pragma once

#include "cpu/simd/fixed.h"
#include "cpu/simd/pack.h"

/* No camera gives planes of RGB, so the kernels take each as a gray picture. */
static void unpack_stream(const struct plan *plan, const struct stored_row *in,
			  const struct real_row *out, int count)
{
	if (plan->in.arrangement != ARRANGE_CHW) {
		unpack(plan, in, out, count);
		return;
	}

	const struct plan gray = { .in = { ARRANGE_MONO, plan->in.sample }, .mask = plan->mask };

	for (int plane = 0; plane < MIN(plan->in.planes, 3); plane++)
		unpack(&gray, &(struct stored_row){ { in->plane[plane] }, in->ahead },
		       &(struct real_row){ { out->channel[plane] } }, count);
}

#define BGR_STAGES(is_supported)          \
	{ .supported = is_supported,      \
	  .step = STEP,                   \
	  .convert_fixed = convert_fixed, \
	  .unpack = unpack_stream,        \
	  .tone = tone,                   \
	  .pack = pack }
