/* SPDX-License-Identifier: MIT */
/* One camera on the main loop: its streams, its state, and when to open it again. */
#pragma once

#include "daemon/stream.h"

/* What all cameras share. The callbacks must not free or change a camera. */
struct camera_host {
	sd_event *event;
	struct directory directory;
	/* A camera's state changed, or it settled. */
	void (*changed)(struct camera_host *host);
	/* A camera that has yet to settle cannot work as configured. */
	void (*refused)(struct camera_host *host, int err, const struct camring_error *error);
	/* The engine failed, and may stay broken for as long as the process lives. */
	void (*broken)(struct camera_host *host);
	/* The configuration may yet be refused, so nothing that it changes may reach readers. */
	bool holds_back;
};

struct camera;

/* It has no streams, and stays closed until camera_update() and camera_start(). */
int camera_new(struct camera_host *host, const struct config *config,
	       const struct camera_config *camera_config, struct camera **camera,
	       struct camring_error *error);
void camera_free(struct camera *camera);
CAMRING_DEFINE_AUTO(camera)

/* The mode that it would keep under @config. NULL if it has none, or would be reopened. */
const struct source_info *camera_mode(const struct camera *camera,
				      const struct camera_config *config);

/* Its stream of that name, or NULL. */
struct stream *camera_find_stream(const struct camera *camera, const struct stream_config *config);

/* Frees the streams that @config does not give to this camera. */
void camera_prune(struct camera *camera, const struct config *config);

/*
 * Follows its part of @config, which must last until the next call. It closes the device if the
 * camera's own keys changed; otherwise streams that did not change lose no frame. Every stream
 * is tried, and the first failure is returned.
 */
int camera_update(struct camera *camera, const struct config *config, struct camring_error *error);

/* Those that someone has removed. */
void camera_restore_sockets(struct camera *camera);

/* Its configuration has passed: what was held back takes effect. */
void camera_accept(struct camera *camera);

/* Opens it now, unless it is open or nobody wants it. */
void camera_start(struct camera *camera);

/* Starts to close it, so that several can close at once before camera_free(). */
void camera_cancel(struct camera *camera);

const char *camera_name(const struct camera *camera);
struct camring_engine *camera_engine(const struct camera *camera);

/* "streaming", "stalled", "offline" or "idle". */
const char *camera_condition(const struct camera *camera);

/* Whether the first try with its present keys is over. */
bool camera_has_settled(const struct camera *camera);

/* Whether that try is under way. Closing the camera would wait for it. */
bool camera_is_opening(const struct camera *camera);

/* For how long its thread has been inside one step. */
int64_t camera_busy_ns(const struct camera *camera);
