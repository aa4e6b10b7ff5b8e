// SPDX-License-Identifier: MIT
/* Reading the file, and the checks that need no camera. */
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/capture/source.h"
#include "daemon/config/config.h"
#include "daemon/config/ini-text.h"
#include "daemon/image/assets.h"
#include "draw/mask.h"

static bool is_undecided(const struct format *format)
{
	return !format || format->arrangement == ARRANGE_COMPRESSED;
}

/* Tries each format that the camera may turn out to give. */
static bool suits_some_format(const struct camring_settings *settings)
{
	struct camring_settings trial = *settings;
	struct camring_picture picture;

	if (!is_undecided(settings->input.format))
		return output_describe(settings, &picture, NULL) == 0;
	for (uint32_t id = 1; (trial.input.format = format_get(id)); id++)
		if (!is_undecided(trial.input.format) &&
		    output_describe(&trial, &picture, NULL) == 0)
			return true;
	return false;
}

/* Refuses a stream that no mode of its camera could feed. */
static int check_stream(const struct stream_config *stream, const struct source_info *known,
			struct camring_error *error)
{
	struct camring_settings settings = { known->input, stream->settings.output };
	struct camring_picture picture;

	/* With the size open, another may suit: only a fault that has every size counts. */
	static const struct size sizes[] = { { CAMRING_MAX_SIDE, CAMRING_MAX_SIDE },
					     { 64, 64 },
					     { 1920, 1080 } };
	bool size_is_open = settings.input.size.width == 0;

	if (settings.output.as.native && known->mjpeg &&
	    masks_check_compressed(&settings.input, error) < 0)
		return stream_config_locate(stream, -EINVAL, error);
	for (size_t i = 0; i < (size_is_open ? ARRAY_SIZE(sizes) : 1); i++) {
		if (size_is_open)
			settings.input.size = sizes[i];
		if (suits_some_format(&settings))
			return 0;
	}
	if (is_undecided(settings.input.format))
		settings.input.format = format_get(CAMRING_FORMAT_YUYV);
	return stream_config_locate(stream, output_describe(&settings, &picture, error), error);
}

static bool same_node(const char *one, const char *other)
{
	struct stat a, b;

	if (stat(one, &a) == 0 && stat(other, &b) == 0)
		return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
	return *one == '/' && strcmp(one, other) == 0;
}

static int check_camera(const struct config *config, unsigned index, struct camring_error *error)
{
	const struct camera_config *camera = config->cameras[index];
	struct source_info known;
	int err = source_check(&camera->settings, &known, error);

	for (unsigned i = 0; i < index && err == 0; i++)
		if (same_node(config->cameras[i]->settings.device, camera->settings.device))
			err = error_blame(
				error, CAMRING_INPUT, "device",
				"[camera %s] has this device too; give one camera several "
				"streams instead",
				config->cameras[i]->section.name);
	if (err < 0)
		return section_locate(&camera->section, err, error);
	for (unsigned i = 0; i < config->stream_count && err == 0; i++)
		if (config->streams[i]->camera == camera)
			err = check_stream(config->streams[i], &known, error);
	return err;
}

static int check(const struct config *config, struct camring_error *error)
{
	int err = 0;

	for (unsigned i = 0; i < config->camera_count && err == 0; i++)
		err = check_camera(config, i, error);
	return err;
}

static int load_assets(struct config *config, struct camring_error *error)
{
	for (unsigned i = 0; i < config->stream_count; i++) {
		struct stream_config *stream = config->streams[i];
		int err =
			assets_load(&stream->settings.output, stream->camera->section.name, error);

		if (err < 0)
			return stream_config_locate(stream, err, error);
	}
	return 0;
}

static int enter_folder(const char *path, FILE *file, struct camring_error *error)
{
	CAMRING_AUTO_FREE char *copy = strdup(path);
	struct stat status;

	/* A pipe has no folder. */
	if (fstat(fileno(file), &status) == 0 && !S_ISREG(status.st_mode))
		return 0;
	if (!copy || chdir(dirname(copy)) < 0)
		return error_set(error, -EINVAL, "cannot enter the folder of %s: %m", path);
	return 0;
}

/* A link to a disk that is not mounted yet is no wish to offer every camera without its masks. */
static int check_links(const char *path, struct camring_error *error)
{
	CAMRING_AUTO_FREE char *copy = strdup(path);
	char *part = copy;
	struct stat status;

	if (!copy)
		return error_set(error, -ENOMEM, "out of memory");
	while (lstat(part, &status) < 0 && strlen(part) > 1)
		part = dirname(part);
	if (stat(part, &status) < 0)
		return error_set(error, -EINVAL,
				 "cannot read %s: the link %s leads nowhere; mend it or remove it",
				 path, part);
	return 0;
}

int config_load(const char *path, bool optional, struct config **out, struct camring_error *error)
{
	CAMRING_AUTO_FREE char *text = malloc(INI_MAX_FILE_BYTES + 1);
	CAMRING_AUTO_FCLOSE FILE *file = text ? fopen(path, "re") : NULL;
	CAMRING_AUTO(config) *config = NULL;

	if (!file && optional && errno == ENOENT)
		return check_links(path, error) ?: config_parse(path, "", 0, out, error);

	size_t size = file ? fread(text, 1, INI_MAX_FILE_BYTES + 1, file) : 0;

	if (!file || ferror(file))
		return error_set(error, -EINVAL, "cannot read %s: %m", path);

	int err = enter_folder(path, file, error);

	if (err == 0)
		err = config_parse(path, text, size, &config, error);
	if (err == 0)
		err = check(config, error);
	if (err == 0)
		err = load_assets(config, error);
	if (err == 0)
		*out = CAMRING_MOVE(config);
	return err;
}
