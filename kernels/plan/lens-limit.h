/* SPDX-License-Identifier: MIT */
/* Outside the view that it was fitted to, a lens's polynomial may turn back towards the centre. */
#pragma once

#include "camring-format.h"

/* The squared radius, in focal lengths, at which it first does; infinity if it never does. */
float lens_limit(const struct camring_lens *lens);
