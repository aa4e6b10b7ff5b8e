/* SPDX-License-Identifier: MIT */
/* An xyz32f frame as a file: PLY, PCD or a PNG view of it, by the ending of the file's name. */
#pragma once

#include <stdio.h>

#include "camring-kernels.h"

/* Whether it ends in .ply or .pcd. */
bool cloud_file_is_named(const char *name);

/* Whether cloud_file_write() is the one to write this, or to refuse it. */
bool cloud_file_applies(const char *name, const struct camring_picture *picture);

/*
 * Writes to @file what @name's ending asks for. -EINVAL: that is unknown, or the frame is no cloud.
 * -ENOMEM, or an errno of the file's.
 */
int cloud_file_write(FILE *file, const char *name, const struct camring_picture *picture,
		     const void *data, struct camring_error *error);
