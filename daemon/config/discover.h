/* SPDX-License-Identifier: MIT */
/* The configuration of a daemon that was given none: every camera, as videoN. */
#pragma once

#include "daemon/capture/nodes.h"
#include "daemon/config/config.h"

/*
 * Fills the empty @config with the cameras of @earlier (or NULL), so that readers can wait for one
 * that is unplugged, and with those of @nodes that are new. A camera keeps its name when it returns
 * as another node. -ENOMEM.
 */
int config_discover(struct config *config, const struct config *earlier,
		    const struct camera_node *nodes, size_t count);
