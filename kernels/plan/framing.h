/* SPDX-License-Identifier: MIT */
/* Composing undistortion, warp, crop, flip, turn and fit into one map from output to input. */
#pragma once

#include "engine.h"
#include "plan/plan.h"

struct framing {
	struct size size;
	struct plan_sampler sampler;
	struct camring_geometry geometry;
	double shrink; /* input pixels for each output pixel */
};

/* The input's size must be set. -EINVAL, blaming a key. */
int framing_plan(const struct camring_settings *settings, struct framing *framing,
		 struct camring_error *error);

/* The least rectangle around what the picture shows of @frame; all of it if that is nothing. */
struct rectangle framing_shown(const struct framing *framing, struct rectangle frame);

/* What is left of the input's @fields: they survive only where its rows stay whole and adjacent. */
enum camring_fields framing_fields(const struct framing *framing, enum camring_fields fields);

bool framing_is_warped(const struct camring_settings *settings);
