/* SPDX-License-Identifier: MIT */
/* Folding depth, range, channel order, adjustments and YUV matrices into one affine map. */
#pragma once

#include "plan/plan.h"
#include "settings/keys.h"

/* The weights of R, G and B in luma. */
const double *luma_weights(enum camring_matrix matrix);

/* Fills in colour, alpha and store. With @developed the source gives RGB from 0 to 1. */
void colour_plan(struct plan *plan, const struct camring_settings *settings,
		 const struct camring_picture *in, const struct camring_picture *out,
		 bool developed);

/* From 0..1 to the value that @picture stores. */
struct linear colour_store_map(const struct output_settings *output,
			       const struct camring_picture *picture, unsigned channel);
