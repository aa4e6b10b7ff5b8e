/* SPDX-License-Identifier: MIT */
/* A camera's controls, under the names that v4l2-ctl gives them. */
#pragma once

#include "daemon/capture/settings.h"
#include "daemon/capture/v4l2/device.h"

struct control {
	char name[40];
	uint32_t id, type, flags;
	int64_t minimum, maximum, step, default_value;
};

/* Steps to the next control that is one number or string. Start from all zero. */
bool control_next(const struct device *device, struct control *control);

/* These give a control as it is now: its limits may follow the mode and other controls. */
bool control_by_name(const struct device *device, const char *name, struct control *control);
bool control_by_id(const struct device *device, uint32_t id, struct control *control);

/* The driver's own errno. */
int control_get(const struct device *device, const struct control *control, int64_t *value);
int control_set(const struct device *device, const struct control *control, int64_t value);

struct menu_item {
	int64_t index;
	char name[40];
};

/* Steps to the next item of a menu. Start with an index of -1. */
bool control_next_item(const struct device *device, const struct control *control,
		       struct menu_item *item);

/* Whether @settings give the control of this name a value. */
bool control_is_configured(const struct camera_settings *settings, const char *name);

/* Turns off the camera's automatic setting of control @id, unless @settings speak of it. */
void control_make_manual(const struct device *device, const struct camera_settings *settings,
			 uint32_t id);

/*
 * Sets every configured control, and reports the first failure. Buttons are pressed only when
 * @streaming. -EINVAL: no such control or value. -ENODEV. Others: the driver refused, for now.
 */
int controls_apply(const struct device *device, const struct camera_settings *settings,
		   bool streaming, struct camring_error *error);
