/* SPDX-License-Identifier: MIT */
/* Planning colour maps, points, filters and padding. */
#pragma once

#include "engine.h"
#include "plan/plan.h"

enum meaning effects_meaning(const struct camring_settings *settings);

/* Whether the colour map's range follows the scene. */
bool effects_range_is_automatic(const struct camring_settings *settings);

/* After colour_plan(), whose map this replaces where the samples are not colours. */
void effects_plan(struct plan *plan, const struct camring_settings *settings,
		  const struct camring_picture *in, const struct camring_lens *lens);

/* Makes the colour map span the samples from @low to @high. */
void effects_set_range(struct plan *plan, double low, double high);
