/* SPDX-License-Identifier: MIT */
#pragma once

#include "camring-kernels.h"

/*
 * Draws an xyz32f frame as seen from above and to the right of its camera, from red for near to
 * blue for far. The caller frees the pixels, which @view describes. NULL: out of memory.
 */
void *cloud_view(const struct camring_picture *picture, const struct camring_image *cloud,
		 struct camring_picture *view);
