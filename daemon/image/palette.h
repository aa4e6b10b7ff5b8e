/* SPDX-License-Identifier: MIT */
/* Palette files: a PNG strip, or text with a colour on each line. */
#pragma once

#include "settings/keys.h"

/* -EINVAL, with the line at fault if there is one. -ENOMEM, or an errno of the file's. */
int palette_file_read(const char *path, struct colormap *colormap, struct camring_error *error);
