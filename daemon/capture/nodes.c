// SPDX-License-Identifier: MIT
#include "daemon/capture/nodes.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/capture/v4l2/device.h"

/* V4L2_CAP_IO_MC, of Linux 5.8: the node is one end of a pipeline that must be set up first. */
#define NEEDS_MEDIA_CONTROLLER 0x20000000

static bool describe(struct camera_node *node, unsigned number)
{
	struct device device;

	*node = (struct camera_node){ number };
	snprintf(node->path, sizeof(node->path), "/dev/video%u", number);
	node->open_error = device_open(&device, node->path, NULL);
	if (node->open_error < 0)
		return node->open_error != -ENODEV && node->open_error != -EINVAL;
	memcpy(node->card, device.card, sizeof(node->card));
	memcpy(node->driver, device.driver, sizeof(node->driver));
	memcpy(node->bus, device.bus, sizeof(node->bus));
	device_close(&device);
	return !device_other_purpose(&device) && !(device.capabilities & NEEDS_MEDIA_CONTROLLER);
}

static bool find_link(struct camera_node *node, const char *pattern)
{
	struct stat wanted, target;
	glob_t links = {};
	bool found = false;

	if (stat(node->path, &wanted) == 0 && glob(pattern, 0, NULL, &links) == 0) {
		for (size_t i = 0; !found && i < links.gl_pathc; i++) {
			const char *link = links.gl_pathv[i];

			found = stat(link, &target) == 0 && target.st_rdev == wanted.st_rdev &&
				snprintf(node->stable_path, sizeof(node->stable_path), "%s", link) <
					(int)sizeof(node->stable_path);
		}
	}
	globfree(&links);
	return found;
}

/* Cheap cameras of one model share a serial number, so only the port tells them apart. */
static bool has_twin(const struct camera_node *node, const struct camera_node *nodes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(nodes[i].card, node->card) == 0 && strcmp(nodes[i].bus, node->bus) != 0)
			return true;
	return false;
}

size_t camera_nodes_list(struct camera_node *nodes, size_t capacity)
{
	size_t count = 0;

	for (unsigned number = 0; number < MAX_VIDEO_NODES && count < capacity; number++)
		count += describe(&nodes[count], number);
	for (struct camera_node *node = nodes; node < nodes + count; node++)
		if ((has_twin(node, nodes, count) || !find_link(node, "/dev/v4l/by-id/*")) &&
		    !find_link(node, "/dev/v4l/by-path/*"))
			memcpy(node->stable_path, node->path, sizeof(node->path));
	return count;
}
