/* SPDX-License-Identifier: MIT */
/* PNG files. Samples pass unchanged, with no gamma correction. */
#pragma once

#include <stdio.h>

#include "camring-kernels.h"
#include "common/format.h"

/* Whether png_file_put() takes it: gray, RGB, BGR, RGBA and BGRA in 8 and 16 bits, and z16. */
bool png_file_takes(const struct camring_picture *picture);

/*
 * Writes the frame at @data, and flushes it. @name is for messages.
 * -EINVAL: PNG cannot hold it. Else an errno of the file's.
 */
int png_file_put(FILE *file, const char *name, const struct camring_picture *picture,
		 const void *data, struct camring_error *error);

/*
 * Reads a PNG as tightly packed rgba8, into @pixels, which the caller frees.
 * -EINVAL: it is damaged, or a side is past CAMRING_MAX_SIDE. -ENOMEM, or an errno of the file's.
 */
int png_file_read_rgba8(const char *path, struct camring_picture *picture, void **pixels,
			struct camring_error *error);

/* The same from an open file, in the gray, RGB or RGBA format that loses nothing of it. */
int png_file_read(FILE *file, const char *name, struct camring_picture *picture, void **pixels,
		  struct camring_error *error);
