// SPDX-License-Identifier: MIT
/* From headings and keys to a struct config. */
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "daemon/config/config.h"
#include "daemon/config/hints.h"
#include "daemon/config/ini-text.h"
#include "ring/limits.h"

struct section_kind {
	const char *name;
	const struct setting *tables[3];
};

enum { KIND_DAEMON, KIND_CAMERA, KIND_STREAM, KINDS };

static const struct section_kind kinds[KINDS] = {
	[KIND_DAEMON] = { "daemon", { daemon_keys } },
	[KIND_CAMERA] = { "camera", { camera_keys, input_keys } },
	[KIND_STREAM] = { "stream", { stream_keys, output_keys } },
};

struct reading {
	struct config *config;
	const struct section_kind *kind;
	struct section *section; /* NULL before the first, and for a bad heading */
	void *settings;
};

static const struct setting *kind_find_key(const struct section_kind *kind, const char *key)
{
	const struct setting *setting = NULL;

	for (size_t i = 0; kind->tables[i] && !setting; i++)
		setting = setting_find(kind->tables[i], key);
	return setting;
}

static int out_of_memory(struct camring_error *error)
{
	return error_set(error, -ENOMEM, "out of memory");
}

static int refuse_repeat(const struct section *first, struct camring_error *error)
{
	return error_set(error, -EINVAL,
			 "[%s%s%s] is given twice, first on line %u; join the two%s", first->kind,
			 *first->name ? " " : "", first->name, first->line,
			 *first->name ? ", or rename one" : "");
}

static int begin_daemon(struct reading *reading, const char *name, struct camring_error *error)
{
	struct config *config = reading->config;

	if (*name)
		return error_set(error, -EINVAL, "[daemon] takes no name");
	if (config->section.line)
		return refuse_repeat(&config->section, error);
	reading->section = &config->section;
	reading->settings = &config->settings;
	return 0;
}

static int begin_camera(struct reading *reading, const char *name, struct camring_error *error)
{
	struct camera_config *camera = config_find_camera(reading->config, name);

	if (camera)
		return refuse_repeat(&camera->section, error);
	if (reading->config->camera_count == CONFIG_MAX_CAMERAS)
		return error_set(error, -EINVAL, "a daemon takes at most %d cameras; start another",
				 CONFIG_MAX_CAMERAS);
	camera = config_add_camera(reading->config, name);
	if (!camera)
		return out_of_memory(error);
	reading->section = &camera->section;
	reading->settings = &camera->settings;
	return 0;
}

static int begin_stream(struct reading *reading, const char *name, struct camring_error *error)
{
	struct stream_config *stream = config_find_stream(reading->config, name);

	if (stream)
		return refuse_repeat(&stream->section, error);
	if (reading->config->stream_count == CONFIG_MAX_STREAMS)
		return error_set(error, -EINVAL, "a daemon takes at most %d streams; start another",
				 CONFIG_MAX_STREAMS);
	stream = config_add_stream(reading->config, name);
	if (!stream)
		return out_of_memory(error);
	reading->section = &stream->section;
	reading->settings = &stream->settings;
	return 0;
}

static int find_kind(struct reading *reading, const char *word, struct camring_error *error)
{
	struct suggestion suggestion = { .typed = word };

	for (reading->kind = kinds; reading->kind < kinds + KINDS; reading->kind++) {
		if (strcasecmp(word, reading->kind->name) == 0)
			return 0;
		suggestion_offer(&suggestion, reading->kind->name);
	}
	error_set(error, 0, "unknown section '%s'", word);
	if (suggestion.best)
		error_append(error, " (did you mean '%s'?)", suggestion.best);
	error_append(error, "; the sections are [daemon], [camera NAME] and [stream NAME]");
	return -EINVAL;
}

static int begin_named(struct reading *reading, char *name, struct camring_error *error)
{
	size_t length = strlen(name);

	if (length >= 2 && strchr("\"'", name[0]) && name[length - 1] == name[0]) {
		name[length - 1] = '\0';
		name++;
	}
	if (!*name)
		return error_set(error, -EINVAL, "a %s needs a name, as in [%s front]",
				 reading->kind->name, reading->kind->name);
	if (strlen(name) > CONFIG_MAX_NAME || !ring_name_is_valid(name))
		return error_set(error, -EINVAL,
				 "'%s' cannot be a name; it takes at most %d bytes, with no '/' or "
				 "control character, and no '.' or '-' at the start",
				 name, CONFIG_MAX_NAME);
	return (reading->kind == &kinds[KIND_CAMERA] ? begin_camera : begin_stream)(reading, name,
										    error);
}

static int begin_section(struct reading *reading, const struct ini_entry *entry,
			 struct camring_error *error)
{
	char word[64];

	snprintf(word, sizeof(word), "%s", entry->heading);

	char *word_end = word + strcspn(word, " :"), *name = word_end + strspn(word_end, " :");

	*word_end = '\0';
	reading->section = NULL;

	int err = find_kind(reading, word, error);

	if (err == 0)
		err = reading->kind == &kinds[KIND_DAEMON] ? begin_daemon(reading, name, error)
							   : begin_named(reading, name, error);
	if (err == 0)
		reading->section->line = entry->line;
	return err;
}

static int refuse_key(const struct reading *reading, const char *key, struct camring_error *error)
{
	for (const struct section_kind *kind = kinds; kind < kinds + KINDS; kind++)
		if (kind_find_key(kind, key))
			return error_set(error, -EINVAL, "%s belongs under [%s%s]", key, kind->name,
					 kind == &kinds[KIND_DAEMON] ? "" : " NAME");
	if (!reading->section)
		return error_set(error, -EINVAL,
				 "'%s' needs a heading above it, such as [camera front]", key);
	if (hint_refuse_foreign_key(key, error) == 0)
		setting_unknown(reading->kind->tables, key, error);
	return -EINVAL;
}

/* Gives the key's one @spelling. -ENOENT: the section has no such key. */
static int store(const struct reading *reading, const char *key, const char *value,
		 const char **spelling, struct camring_error *error)
{
	const struct setting *setting = kind_find_key(reading->kind, key);

	if (reading->kind == &kinds[KIND_CAMERA])
		return camera_settings_set(reading->settings, key, value, spelling, error);
	if (!setting)
		return -ENOENT;
	*spelling = setting->key;
	return setting_apply(setting, value, reading->settings, error);
}

/* Only the key knows whether a comment mark could be part of its value. */
static int store_entry(const struct reading *reading, const struct ini_entry *entry,
		       const char **spelling, struct camring_error *error)
{
	if (entry->uncut && store(reading, entry->key, entry->uncut, spelling, error) == 0)
		return error_set(error, -EINVAL,
				 "the '#' in %s may be text or start a comment; put the value in "
				 "quotes",
				 *spelling);

	int err = store(reading, entry->key, entry->value, spelling, error);
	size_t length = strcspn(entry->value, ";#");
	const char *after = entry->value + length + strspn(entry->value + length, ";# \t");

	/* "fps = 30;fast" has a comment, but "mean = 1;2" has a mistake. */
	if (err == -EINVAL && !entry->quoted && entry->value[length] &&
	    (!*after || !strchr("0123456789+-.", *after))) {
		CAMRING_AUTO_FREE char *cut = strndup(entry->value, length);

		err = cut ? store(reading, entry->key, cut, spelling, error) : out_of_memory(error);
	}
	return err;
}

static int note_line(struct section *section, const char *key, unsigned line,
		     struct camring_error *error)
{
	struct key_line *keys = reallocarray(section->keys, section->key_count + 1, sizeof(*keys));

	if (!keys)
		return out_of_memory(error);
	keys[section->key_count++] = (struct key_line){ key, line };
	section->keys = keys;
	return 0;
}

static int take_entry(void *context, const struct ini_entry *entry, struct camring_error *error)
{
	struct reading *reading = context;
	const char *key;

	if (entry->heading)
		return begin_section(reading, entry, error);

	int err = reading->section ? store_entry(reading, entry, &key, error) : -ENOENT;

	if (err == -ENOENT)
		err = refuse_key(reading, entry->key, error);
	if (err < 0 && reading->kind == &kinds[KIND_CAMERA])
		hint_append_control(entry->key, error);
	if (err < 0)
		return err;

	const struct setting *setting = kind_find_key(reading->kind, key);
	unsigned first = section_key_line(reading->section, key, 0);

	if (first && !(setting && setting->repeats))
		return error_set(error, -EINVAL, "%s is given twice, first on line %u; keep one",
				 key, first);
	return note_line(reading->section, key, entry->line, error);
}

static int link_stream(const struct config *config, struct stream_config *stream,
		       struct camring_error *error)
{
	const char *name = stream->settings.camera;

	stream->camera = !*name && config->camera_count == 1 ? config->cameras[0]
							     : config_find_camera(config, name);
	if (stream->camera)
		return 0;
	if (config->camera_count == 0)
		return error_blame(error, CAMRING_OUTPUT, "camera",
				   "there is no camera; add a [camera NAME] section with a device");
	if (*name)
		error_blame(error, CAMRING_OUTPUT, "camera", "camera cannot be '%s'", name);
	else
		error_set(error, 0, "camera must be given, as there are several");
	for (unsigned i = 0; i < config->camera_count; i++)
		error_append(error, "%s%s", i ? ", " : "; it takes ",
			     config->cameras[i]->section.name);
	return -EINVAL;
}

static int check_stream_count(const struct config *config, const struct camera_config *camera,
			      struct camring_error *error)
{
	unsigned count = 0;

	for (unsigned i = 0; i < config->stream_count; i++)
		count += config->streams[i]->camera == camera;
	if (count > CONFIG_MAX_CAMERA_STREAMS)
		return error_set(error, -EINVAL, "it has %u streams, but a camera takes at most %d",
				 count, CONFIG_MAX_CAMERA_STREAMS);
	if (count == 0)
		return error_set(error, -EINVAL,
				 "no stream uses it; add [stream %s] with camera = %s",
				 camera->section.name, camera->section.name);
	return 0;
}

static int link_sections(struct config *config, struct camring_error *error)
{
	for (unsigned i = 0; i < config->stream_count; i++)
		if (link_stream(config, config->streams[i], error) < 0)
			return section_locate(&config->streams[i]->section, -EINVAL, error);
	for (unsigned i = 0; i < config->camera_count; i++)
		if (check_stream_count(config, config->cameras[i], error) < 0)
			return section_locate(&config->cameras[i]->section, -EINVAL, error);
	config->automatic = config->camera_count == 0;
	return 0;
}

int config_parse(const char *path, const char *text, size_t size, struct config **out,
		 struct camring_error *error)
{
	CAMRING_AUTO(config) *config = calloc(1, sizeof(*config));
	struct reading reading = { config };
	unsigned line;

	if (size > INI_MAX_FILE_BYTES)
		return error_set(error, -EINVAL, "%s: a configuration takes at most %d bytes", path,
				 INI_MAX_FILE_BYTES);
	if (!config || !(config->path = strdup(path)))
		return out_of_memory(error);
	config->section = (struct section){ .kind = "daemon", .file = config->path };

	int err = ini_text_parse(text, size, take_entry, &reading, &line, error);

	if (err < 0)
		return config_error_at(path, line, reading.section, err, error);
	err = link_sections(config, error);
	if (err < 0)
		return err;
	*out = CAMRING_MOVE(config);
	return 0;
}
