// SPDX-License-Identifier: MIT
#include "daemon/fleet.h"

#include <string.h>
#include <strings.h>

#include "daemon/log.h"

bool fleet_keeps_engines(const struct fleet *fleet, const struct config *config)
{
	return memcmp(&fleet->settings, &config->settings, sizeof(config->settings)) == 0;
}

struct camera *fleet_find_camera(const struct fleet *fleet, const struct camera_config *config)
{
	for (unsigned i = 0; i < fleet->count; i++)
		if (strcasecmp(camera_name(fleet->cameras[i]), config->section.name) == 0)
			return fleet->cameras[i];
	return NULL;
}

void fleet_clear(struct fleet *fleet)
{
	for (unsigned i = 0; i < fleet->count; i++)
		camera_cancel(fleet->cameras[i]);
	while (fleet->count > 0)
		camera_free(fleet->cameras[--fleet->count]);
}

/* First of all, so that names and devices are free for whoever has them next. */
static void prune(struct fleet *fleet, const struct config *config)
{
	unsigned kept = 0;

	if (!fleet_keeps_engines(fleet, config))
		fleet_clear(fleet);
	fleet->settings = config->settings;
	for (unsigned i = 0; i < fleet->count; i++) {
		struct camera *camera = fleet->cameras[i];

		if (config_find_camera(config, camera_name(camera))) {
			camera_prune(camera, config);
			fleet->cameras[kept++] = camera;
		} else {
			camera_free(camera);
		}
	}
	fleet->count = kept;
}

static void log_engine(struct fleet *fleet, const struct camring_engine *engine)
{
	char line[sizeof(fleet->logged_engine)];

	snprintf(line, sizeof(line), "backend %s: %s",
		 backend_names(camring_engine_backend(engine)), camring_engine_describe(engine));
	if (strcmp(line, fleet->logged_engine) != 0)
		log_info("%s", line);
	memcpy(fleet->logged_engine, line, sizeof(line));
}

static int add_if_new(struct fleet *fleet, const struct config *config,
		      const struct camera_config *camera, struct camring_error *error)
{
	if (fleet_find_camera(fleet, camera))
		return 0;

	int err = camera_new(fleet->host, config, camera, &fleet->cameras[fleet->count], error);

	if (err == 0)
		log_engine(fleet, camera_engine(fleet->cameras[fleet->count++]));
	return err;
}

int fleet_apply(struct fleet *fleet, const struct config *config, struct camring_error *error)
{
	int err = 0;

	prune(fleet, config);
	for (unsigned i = 0; i < config->camera_count && err == 0; i++)
		err = add_if_new(fleet, config, config->cameras[i], error);
	for (unsigned i = 0; i < fleet->count && err == 0; i++)
		err = camera_update(fleet->cameras[i], config, error);
	if (err == 0)
		fleet_start(fleet);
	return err;
}

void fleet_accept(struct fleet *fleet)
{
	fleet->host->holds_back = false;
	for (unsigned i = 0; i < fleet->count; i++)
		camera_accept(fleet->cameras[i]);
}

void fleet_restore(struct fleet *fleet, const struct config *config)
{
	struct camring_error error;

	fleet->host->holds_back = false;
	prune(fleet, config);
	for (unsigned i = 0; i < config->camera_count; i++)
		if (add_if_new(fleet, config, config->cameras[i], &error) < 0)
			log_error("%s", error.text);
	for (unsigned i = 0; i < fleet->count; i++)
		if (camera_update(fleet->cameras[i], config, &error) < 0)
			log_error("%s", error.text);
	fleet_start(fleet);
}

void fleet_start(struct fleet *fleet)
{
	for (unsigned i = 0; i < fleet->count; i++)
		camera_start(fleet->cameras[i]);
}

bool fleet_has_settled(const struct fleet *fleet)
{
	for (unsigned i = 0; i < fleet->count; i++)
		if (!camera_has_settled(fleet->cameras[i]))
			return false;
	return true;
}

bool fleet_is_opening(const struct fleet *fleet)
{
	for (unsigned i = 0; i < fleet->count; i++)
		if (camera_is_opening(fleet->cameras[i]))
			return true;
	return false;
}

void fleet_describe(const struct fleet *fleet, char *text, size_t size)
{
	static const char *const conditions[] = { "offline", "stalled", "streaming", "idle" };
	size_t length = 0;

	snprintf(text, size, "no cameras");
	for (size_t c = 0; c < ARRAY_SIZE(conditions); c++)
		for (unsigned i = 0; i < fleet->count && length < size; i++)
			if (strcmp(camera_condition(fleet->cameras[i]), conditions[c]) == 0)
				length += (size_t)snprintf(
					text + length, size - length, "%s%s %s", length ? ", " : "",
					camera_name(fleet->cameras[i]), conditions[c]);
	if (fleet->count > 0 && length < size)
		snprintf(text + length, size - length, " (%s)",
			 backend_names(camring_engine_backend(camera_engine(fleet->cameras[0]))));
}
