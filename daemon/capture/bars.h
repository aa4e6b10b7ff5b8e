/* SPDX-License-Identifier: MIT */
/* Eight colour bars: white, yellow, cyan, green, magenta, red, blue and black. */
#pragma once

#include "settings/keys.h"

/* Fills @picture, of any uncompressed format. @input gives the shift and the pixel range. */
void bars_draw(const struct camring_picture *picture, const struct input_settings *input,
	       void *data);
