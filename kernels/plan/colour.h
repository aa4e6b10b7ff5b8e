/* SPDX-License-Identifier: MIT */
/* Folding depth, range, channel order, adjustments and YUV matrices into one affine map. */
#pragma once

#include "plan/plan.h"
#include "settings/keys.h"

/* The stored value of a channel is zero + span * its nominal value. */
struct levels {
	double zero, span;
};

struct levels colour_input_levels(const struct input_settings *input,
				  const struct camring_picture *picture, int channel);

/* Fills in colour, encode, alpha and store. With @developed the source gives RGB from 0 to 1. */
void colour_plan(struct plan *plan, const struct camring_settings *settings,
		 const struct camring_picture *in, const struct camring_picture *out,
		 bool developed);

/* From 0..1 to the value that @picture stores. */
struct linear colour_store_map(const struct output_settings *output,
			       const struct camring_picture *picture, unsigned channel);
