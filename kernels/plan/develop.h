/* SPDX-License-Identifier: MIT */
/* The raw pipeline's numbers, and how its automatic ones follow the scene. */
#pragma once

#include "plan/scene.h"

struct developer {
	const struct format *format;
	struct grade_freedom free;
	struct grade now, target;
	float last_darkest; /* of the last scene that could be judged */
};

/* Whether these settings need the mosaic or tone stages, which then give RGB from 0 to 1. */
bool develop_is_needed(const struct camring_settings *settings);

/* Fills in the plan's source, mosaic and tone. @shrink is input pixels for each output pixel. */
void develop_plan(struct developer *developer, struct plan *plan,
		  const struct camring_settings *settings, double shrink);

bool develop_is_automatic(const struct developer *developer);

/* Sets the target, if the scene shows enough. With @settled, earlier frames count too. */
bool develop_judge(struct developer *developer, const struct scene *scene, bool settled);

/* Puts the present grade into the plan. */
void develop_write_levels(const struct developer *developer, struct plan *plan);
