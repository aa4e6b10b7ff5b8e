/* SPDX-License-Identifier: MIT */
/* The files that a stream's keys name: overlays, a palette and fonts. */
#pragma once

#include "settings/keys.h"

/*
 * Reads them into @output, and checks that its texts can be drawn. @camera is the name for texts.
 * Even after a failure, end with assets_release(). -EINVAL, blaming a key. -ENOMEM.
 */
int assets_load(struct output_settings *output, const char *camera, struct camring_error *error);

/* Copies of @output can then be compared, but no longer make a pipeline. */
void assets_release(struct output_settings *output);

/* Whether both make the same stream. It compares what the files held, not where that was put. */
bool assets_and_keys_equal(const struct output_settings *one, const struct output_settings *other);
