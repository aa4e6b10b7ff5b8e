/* SPDX-License-Identifier: MIT */
/* From checked settings to a plan. */
#pragma once

#include "plan/follower.h"

void plan_pipeline(struct plan *plan, struct follower *follower,
		   const struct camring_settings *settings, const struct camring_picture *in,
		   const struct camring_picture *out);
