/* SPDX-License-Identifier: MIT */
/* Where a picture's samples lie, as plans and back ends take it. */
#pragma once

#include "plan/plan.h"
#include "settings/keys.h"

struct plan_side plan_side_of(const struct camring_picture *picture);

/* Just enough of a plan to read the input's samples. */
void plan_input(struct plan *plan, const struct camring_picture *picture);
