/* SPDX-License-Identifier: MIT */
/* From checked settings to a plan. */
#pragma once

#include "plan/follower.h"

/* Just enough of a plan to read the input's samples. */
void plan_input(struct plan *plan, const struct input_settings *input,
		const struct camring_picture *picture);

void plan_pipeline(struct plan *plan, struct follower *follower,
		   const struct camring_settings *settings, const struct camring_picture *in,
		   const struct camring_picture *out);
