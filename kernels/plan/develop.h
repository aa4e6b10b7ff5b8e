/* SPDX-License-Identifier: MIT */
/* The raw pipeline's numbers, and how its automatic ones follow the scene. */
#pragma once

#include "plan/scene.h"

struct developer {
	const struct format *format;
	struct grade_freedom free;
	struct grade now, target;
	bool settled; /* a frame has been judged since the last reset */
	unsigned frames;
};

/* Whether these settings need the mosaic or tone stages, which then give RGB from 0 to 1. */
bool develop_is_needed(const struct camring_settings *settings);

/* Fills in the plan's source, mosaic and tone. */
void develop_plan(struct developer *developer, struct plan *plan,
		  const struct camring_settings *settings);

bool develop_is_automatic(const struct developer *developer);
bool develop_wants_survey(const struct developer *developer);
void develop_judge(struct developer *developer, const struct scene *scene);

/* Once a frame: eases the plan towards the last judgement. */
void develop_advance(struct developer *developer, struct plan *plan);
