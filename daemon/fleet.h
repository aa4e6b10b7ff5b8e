/* SPDX-License-Identifier: MIT */
/* All the cameras, and bringing them from one configuration to the next. */
#pragma once

#include "daemon/camera.h"

struct fleet {
	struct camera_host *host;
	struct daemon_settings settings; /* that the cameras' engines were made with */
	struct camera *cameras[CONFIG_MAX_CAMERAS];
	unsigned count;
	char logged_engine[512];
};

/* Whether @config leaves the engines, and so the cameras, as they are. */
bool fleet_keeps_engines(const struct fleet *fleet, const struct config *config);

/* The camera of that name, or NULL. */
struct camera *fleet_find_camera(const struct fleet *fleet, const struct camera_config *config);

/*
 * Starts, changes and frees cameras and streams to match @config. After a failure they point into
 * both this configuration and the last, so restore that, or clear the fleet.
 */
int fleet_apply(struct fleet *fleet, const struct config *config, struct camring_error *error);

/* What fleet_apply() held back takes effect. */
void fleet_accept(struct fleet *fleet);

/* Takes a refused fleet_apply() back to @config. It goes on past failures, and logs them. */
void fleet_restore(struct fleet *fleet, const struct config *config);

void fleet_clear(struct fleet *fleet);

/* Tries the cameras that are closed now, not at their next turn. */
void fleet_start(struct fleet *fleet);

bool fleet_has_settled(const struct fleet *fleet);
bool fleet_is_opening(const struct fleet *fleet);

/* One line, with the cameras in trouble first. */
void fleet_describe(const struct fleet *fleet, char *text, size_t size);
