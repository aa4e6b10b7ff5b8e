/* SPDX-License-Identifier: MIT */
/* The colormap key, and the palettes that it names. */
#pragma once

#include "settings/keys.h"

const char *colormap_names(unsigned index);

/* Into a struct colormap. */
bool parse_colormap(const struct setting *setting, const char *text, void *field);

/* Spreads @count colours, at least 2, evenly over the palette. */
void colormap_load(struct colormap *colormap, const uint8_t *rgb, size_t count);
