// SPDX-License-Identifier: MIT
#include "daemon/config/hints.h"

#include <errno.h>
#include <strings.h>

#include "common/macros.h"

static const struct {
	const char *theirs[6], *ours;
} foreign_keys[] = {
	{ { "width", "height", "resolution", "resize", "scale" }, "size = WIDTHxHEIGHT" },
	{ { "framerate", "frame_rate", "rate" }, "fps" },
	{ { "fourcc", "pixel_format", "pixelformat", "pix_fmt", "encoding" }, "format" },
	{ { "mirror", "hflip", "vflip" }, "flip" },
	{ { "camera_matrix" }, "intrinsics" },
	{ { "dist_coeffs", "distortion_coefficients" }, "distortion" },
};

static const char *const controls[] = { "brightness", "contrast",      "exposure",
					"gain",	      "gamma",	       "hue",
					"saturation", "white_balance", NULL };

static bool is_one_of(const char *word, const char *const *words)
{
	while (*words && strcasecmp(*words, word) != 0)
		words++;
	return *words;
}

int hint_refuse_foreign_key(const char *key, struct camring_error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(foreign_keys); i++)
		if (is_one_of(key, foreign_keys[i].theirs))
			return error_set(error, -EINVAL, "unknown key '%s'; use %s", key,
					 foreign_keys[i].ours);
	return 0;
}

void hint_append_control(const char *key, struct camring_error *error)
{
	if (is_one_of(key, controls))
		error_append(error, "; the camera's own is a control.NAME, which `camring probe` "
				    "lists");
}
