/* SPDX-License-Identifier: MIT */
#pragma once

#include "common/cleanup.h"
#include "daemon/image/png.h"
#include "tests/support/support.h"

/* Returns as png_file_put(). Link libimage.la. */
static inline int save_png(const char *path, const struct camring_picture *picture,
			   const void *data)
{
	CAMRING_AUTO_FCLOSE FILE *file = fopen(path, "we");

	ck_assert_ptr_nonnull(file);
	return png_file_put(file, path, picture, data, NULL);
}
