// SPDX-License-Identifier: MIT
#include "daemon/image/cloud-file.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "common/cleanup.h"
#include "daemon/image/cloud-view.h"
#include "daemon/image/png.h"
#include "draw/cloud.h"
#include "errors.h"

static bool ends_in(const char *name, const char *ending)
{
	const char *dot = strrchr(name, '.');

	return dot && strcasecmp(dot + 1, ending) == 0;
}

bool cloud_file_is_named(const char *name)
{
	return ends_in(name, "ply") || ends_in(name, "pcd");
}

bool cloud_file_applies(const char *name, const struct camring_picture *picture)
{
	return cloud_file_is_named(name) || picture->format == CAMRING_FORMAT_XYZ32F;
}

/* Row by row. With a NULL @file it only counts them. */
static size_t write_points(FILE *file, const struct camring_picture *picture,
			   const struct camring_image *cloud, bool with_holes)
{
	size_t count = 0;
	float xyz[3];

	for (size_t y = 0; y < picture->height; y++)
		for (size_t x = 0; x < picture->width; x++)
			if (cloud_point(picture, cloud, x, y, xyz) || with_holes)
				count += file ? fwrite_unlocked(xyz, sizeof(xyz), 1, file) : 1;
	return count;
}

/* Few readers of PLY expect NaN, so points without depth are left out. */
static void write_ply(FILE *file, const struct camring_picture *picture,
		      const struct camring_image *cloud)
{
	fprintf(file,
		"ply\nformat binary_little_endian 1.0\ncomment metres right, down and ahead\n"
		"element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
		"end_header\n",
		write_points(NULL, picture, cloud, false));
	write_points(file, picture, cloud, false);
}

/* An organised cloud: it keeps the frame's rows and columns. */
static void write_pcd(FILE *file, const struct camring_picture *picture,
		      const struct camring_image *cloud)
{
	fprintf(file,
		"VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH %u\n"
		"HEIGHT %u\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS %u\nDATA binary\n",
		picture->width, picture->height, picture->width * picture->height);
	write_points(file, picture, cloud, true);
}

static int write_view(FILE *file, const char *name, const struct camring_picture *picture,
		      const struct camring_image *cloud, struct camring_error *error)
{
	struct camring_picture view;
	CAMRING_AUTO_FREE void *pixels = cloud_view(picture, cloud, &view);

	return pixels ? png_file_put(file, name, &view, pixels, error)
		      : error_set(error, -ENOMEM, "out of memory");
}

int cloud_file_write(FILE *file, const char *name, const struct camring_picture *picture,
		     const void *data, struct camring_error *error)
{
	struct camring_image cloud = camring_image_at(picture, data);

	if (picture->format != CAMRING_FORMAT_XYZ32F)
		return error_set(error, -EINVAL,
				 "%s would hold points, but the frames are %s; use format = "
				 "xyz32f, or name a .png file",
				 name, format_get(picture->format)->name);
	if (ends_in(name, "png"))
		return write_view(file, name, picture, &cloud, error);
	if (!cloud_file_is_named(name))
		return error_set(
			error, -EINVAL,
			"cannot tell what %s should be; for points, end it in .ply, .pcd or .png",
			name);
	(ends_in(name, "ply") ? write_ply : write_pcd)(file, picture, &cloud);
	return fflush(file) != 0 || ferror(file)
		       ? error_set(error, -errno, "cannot write %s: %m", name)
		       : 0;
}
