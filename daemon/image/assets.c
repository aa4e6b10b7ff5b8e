// SPDX-License-Identifier: MIT
#include "daemon/image/assets.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/image/palette.h"
#include "daemon/image/png.h"
#include "draw/decor.h"

#define FNV_PRIME UINT64_C(0x100000001b3)

#define COMPARED_BYTES offsetof(struct output_settings, decor.images)

static_assert(COMPARED_BYTES + sizeof(((struct decor_settings *)0)->images) ==
		      sizeof(struct output_settings),
	      "no key may come after the borrowed images");

static void digest_add(uint64_t *digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*digest = (*digest ^ ((const uint8_t *)bytes)[i]) * FNV_PRIME + 1;
}

/* A pipe or a device could keep the daemon waiting for good. */
static int check_regular(const char *path, struct camring_error *error)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(error, -EINVAL, "cannot read %s: it is not a regular file", path);
	return 0;
}

static int blame(int err, const char *key, unsigned use, struct camring_error *error)
{
	const struct camring_error cause = *error;

	if (err == -ENOMEM)
		return err;
	return error_at_use(
		error, error_blame(error, CAMRING_OUTPUT, key, "%s: %s", key, cause.text), use);
}

static int load_overlay(struct decor_settings *decor, unsigned index, struct camring_error *error)
{
	const char *path = decor->overlays.at[index];
	struct camring_picture picture = {};
	void *rgba = NULL;
	int err = check_regular(path, error) ?: png_file_read_rgba8(path, &picture, &rgba, error);

	if (err < 0)
		return blame(err, "overlay", index, error);
	decor->images[index] = (struct overlay_image){ { picture.width, picture.height }, rgba };
	digest_add(&decor->files_digest, &picture.width, sizeof(picture.width));
	digest_add(&decor->files_digest, rgba, picture.size);
	return 0;
}

/* A pipeline reads its fonts itself, so this only tells that one has changed. */
static void note_font(struct decor_settings *decor, const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0)
		digest_add(&decor->files_digest, &status.st_ctim, sizeof(status.st_ctim));
}

static void name_camera(struct decor_settings *decor, const char *camera)
{
	size_t length = strnlen(camera, MAX_CAMERA_NAME);

	/* Not in the middle of a UTF-8 character. */
	while (length > 0 && (camera[length] & 0xc0) == 0x80)
		length--;
	memcpy(decor->camera_name, camera, length);
}

int assets_load(struct output_settings *output, const char *camera, struct camring_error *error)
{
	struct decor_settings *decor = &output->decor;
	const char *palette = output->colormap.file;
	int err = *palette ? check_regular(palette, error)
				     ?: palette_file_read(palette, &output->colormap, error)
			   : 0;

	if (err < 0)
		return blame(err, "colormap", 0, error);
	for (unsigned i = 0; i < decor->overlays.count && err == 0; i++)
		err = load_overlay(decor, i, error);
	if (err < 0 || !decor->texts.count)
		return err;
	name_camera(decor, camera);
	for (unsigned i = 0; i < decor->fonts.count; i++)
		note_font(decor, decor->fonts.at[i]);
	return decor_check_texts(decor, error);
}

void assets_release(struct output_settings *output)
{
	for (size_t i = 0; i < ARRAY_SIZE(output->decor.images); i++)
		free(CAMRING_MOVE(output->decor.images[i].rgba));
}

bool assets_and_keys_equal(const struct output_settings *one, const struct output_settings *other)
{
	return memcmp(one, other, COMPARED_BYTES) == 0;
}
