/* SPDX-License-Identifier: MIT */
/* A homography can show the input on both sides of its horizon, and only one of them is real. */
#pragma once

#include "common/geometry.h"
#include "plan/matrix.h"
#include "settings/keys.h"

/*
 * A point of the output on the real side. That is where @map's weights have the sign of @upright,
 * and the picture is not mirrored, unless only the other side shows any of the input.
 */
struct point middle_of_picture(const struct matrix *map, double upright, struct size output,
			       struct size input);
