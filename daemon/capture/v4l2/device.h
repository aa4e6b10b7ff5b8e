/* SPDX-License-Identifier: MIT */
/* An open V4L2 node. */
#pragma once

#include <linux/videodev2.h>

#include "errors.h"

struct device {
	int fd; /* -1 when closed */
	const char *path;
	char card[32], driver[16], bus[32];
	uint32_t capabilities; /* of this node */
	uint32_t buffer_type;
};

/* Opens any kind of node, and keeps @path. Errors are those of a source. */
int device_open(struct device *device, const char *path, struct camring_error *error);
void device_close(struct device *device);

/* NULL if it captures pictures. Else what it is instead, such as "a metadata node". */
const char *device_other_purpose(const struct device *device);

/* Hands a capture node to libv4l2, before any mode is set. */
void device_register(const struct device *device);

static inline bool device_is_multiplanar(const struct device *device)
{
	return device->buffer_type == V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
}

/* 0 or a negative errno. */
int device_ioctl(const struct device *device, unsigned long request, void *argument);

/* Explains that the driver could not do @action, and turns its @err into a source's result. */
int device_fail(const struct device *device, int err, const char *action,
		struct camring_error *error);

/* Copies a driver's string of up to @size bytes into as many, fit for logs and JSON. */
void device_text(char *text, const void *from, size_t size);
