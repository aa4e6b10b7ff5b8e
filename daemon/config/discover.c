// SPDX-License-Identifier: MIT
#include "daemon/config/discover.h"

#include <errno.h>
#include <string.h>

static void set_device(struct camera_config *camera, const char *device)
{
	camera_settings_set(&camera->settings, "device", device, NULL, NULL);
}

static int offer(struct config *config, const char *name, const char *device)
{
	struct camera_config *camera = config_add_camera(config, name);
	struct stream_config *stream = config_add_stream(config, name);

	if (!camera || !stream)
		return -ENOMEM;
	set_device(camera, device);
	camera->on_demand = true;
	stream->camera = camera;
	return 0;
}

static bool is_node(const struct camera_config *camera, const struct camera_node *node)
{
	CAMRING_AUTO_FREE char *target = realpath(camera->settings.device, NULL);

	return strcmp(camera->settings.device, node->stable_path) == 0 ||
	       strcmp(target ? target : camera->settings.device, node->path) == 0;
}

static bool is_offered(const struct config *config, const struct camera_node *node)
{
	for (unsigned i = 0; i < config->camera_count; i++)
		if (is_node(config->cameras[i], node))
			return true;
	return false;
}

static bool is_present(const struct camera_config *camera, const struct camera_node *nodes,
		       size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_node(camera, &nodes[i]))
			return true;
	return false;
}

/* A new camera takes its node's name, unless a camera that is plugged in has that. */
static int offer_node(struct config *config, const struct camera_node *node,
		      const struct camera_node *nodes, size_t count)
{
	struct camera_config *holder;
	unsigned number = node->number;
	char name[20];

	do {
		snprintf(name, sizeof(name), "video%u", number++);
		holder = config_find_camera(config, name);
	} while (holder && is_present(holder, nodes, count));

	if (holder)
		set_device(holder, node->stable_path);
	else if (config->camera_count < CONFIG_MAX_CAMERAS)
		return offer(config, name, node->stable_path);
	return 0;
}

int config_discover(struct config *config, const struct config *earlier,
		    const struct camera_node *nodes, size_t count)
{
	int err = 0;

	for (unsigned i = 0; earlier && i < earlier->camera_count && err == 0; i++)
		err = offer(config, earlier->cameras[i]->section.name,
			    earlier->cameras[i]->settings.device);
	for (size_t i = 0; i < count && err == 0; i++)
		if (!nodes[i].open_error && !is_offered(config, &nodes[i]))
			err = offer_node(config, &nodes[i], nodes, count);
	return err;
}
