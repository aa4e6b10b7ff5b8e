/* SPDX-License-Identifier: MIT */
/* The last stages as one map and one clamp, from rows of floats to the values that are stored. */
#pragma once

#include "cpu/stages.h"

/* With @composed the rows' channels are finished; without, they still need the colour map. */
struct packing packing_for(const struct plan *plan, bool composed);
