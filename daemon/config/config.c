// SPDX-License-Identifier: MIT
#include "daemon/config/config.h"

#include <string.h>
#include <strings.h>

#include "daemon/image/assets.h"

void config_free(struct config *config)
{
	if (!config)
		return;
	for (unsigned i = 0; i < config->camera_count; i++) {
		free(config->cameras[i]->section.keys);
		free(config->cameras[i]);
	}
	for (unsigned i = 0; i < config->stream_count; i++) {
		assets_release(&config->streams[i]->settings.output);
		free(config->streams[i]->section.keys);
		free(config->streams[i]);
	}
	free(config->section.keys);
	free(config->path);
	free(config);
}

static void section_init(struct section *section, const struct config *config, const char *kind,
			 const char *name)
{
	section->kind = kind;
	section->file = config->path;
	snprintf(section->name, sizeof(section->name), "%s", name);
}

struct camera_config *config_add_camera(struct config *config, const char *name)
{
	struct camera_config *camera = calloc(1, sizeof(*camera));

	if (!camera)
		return NULL;
	section_init(&camera->section, config, "camera", name);
	return config->cameras[config->camera_count++] = camera;
}

struct stream_config *config_add_stream(struct config *config, const char *name)
{
	struct stream_config *stream = calloc(1, sizeof(*stream));

	if (!stream)
		return NULL;
	section_init(&stream->section, config, "stream", name);
	return config->streams[config->stream_count++] = stream;
}

struct camera_config *config_find_camera(const struct config *config, const char *name)
{
	for (unsigned i = 0; i < config->camera_count; i++)
		if (strcasecmp(config->cameras[i]->section.name, name) == 0)
			return config->cameras[i];
	return NULL;
}

struct stream_config *config_find_stream(const struct config *config, const char *name)
{
	for (unsigned i = 0; i < config->stream_count; i++)
		if (strcasecmp(config->streams[i]->section.name, name) == 0)
			return config->streams[i];
	return NULL;
}

unsigned section_key_line(const struct section *section, const char *key, unsigned use)
{
	for (unsigned i = 0; key && i < section->key_count; i++)
		if (strcmp(section->keys[i].key, key) == 0 && use-- == 0)
			return section->keys[i].line;
	return 0;
}

int config_error_at(const char *file, unsigned line, const struct section *section, int err,
		    struct camring_error *error)
{
	const struct camring_error cause = *error;

	error_set(error, 0, "%s", file);
	if (line)
		error_append(error, ":%u", line);
	if (section)
		error_append(error, ": [%s%s%s]", section->kind, *section->name ? " " : "",
			     section->name);
	error_append(error, ": %s", cause.text);
	return err;
}

int section_locate(const struct section *section, int err, struct camring_error *error)
{
	unsigned line = section_key_line(section, error->key, error->use);

	if (!section->line)
		return err;
	return config_error_at(section->file, line ? line : section->line, section, err, error);
}

int stream_config_locate(const struct stream_config *stream, int err, struct camring_error *error)
{
	bool blames_camera = error->key && error->side == CAMRING_INPUT;

	return section_locate(blames_camera ? &stream->camera->section : &stream->section, err,
			      error);
}
