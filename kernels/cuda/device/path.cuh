// SPDX-License-Identifier: MIT
#pragma once

#include "cuda/device/real.cuh"

constexpr int ANY = -1;

/* What a kernel knows when it is compiled. It asks the plan for whatever is ANY. */
template <int SOURCE, int TONED, int IN, int OUT>
struct path {
	static constexpr bool general = IN == ANY;
	static constexpr int known_source = SOURCE, known_in = IN, known_out = OUT;
	static constexpr bool keeps_colours = OUT != ANY && HOT_PATH_KEEPS_COLOURS(SOURCE, OUT);

	DEVICE int source(const plan &plan)
	{
		return SOURCE == ANY ? plan.source : SOURCE;
	}
	DEVICE bool toned(const plan &plan)
	{
		return TONED == ANY ? plan.tone.enabled : TONED;
	}
	DEVICE int in(const plan &plan)
	{
		return IN == ANY ? side_class(&plan.in) : IN;
	}
	DEVICE int out(const plan &plan)
	{
		return OUT == ANY ? side_class(&plan.out) : OUT;
	}
	DEVICE bool keeps_alpha(const plan &plan)
	{
		return IN == ANY && plan.keeps_alpha;
	}
};
