/* SPDX-License-Identifier: MIT */
/* A V4L2 format, the same for single- and multi-planar drivers. */
#pragma once

#include "daemon/capture/v4l2/device.h"
#include "settings/keys.h"

struct layout {
	uint32_t fourcc;
	struct size size;
	uint32_t field;
	uint32_t colorspace, encoding, quantization;
	uint32_t buffers; /* that one frame is spread over */
	uint32_t stride[CAMRING_MAX_PLANES], bytes[CAMRING_MAX_PLANES];
};

int layout_get(const struct device *device, struct layout *layout, struct camring_error *error);

/* Asks for @layout's fourcc, size, field and first stride, and leaves the driver's answer in it. */
int layout_set(const struct device *device, struct layout *layout, struct camring_error *error);

/* Whether a buffer holds a whole picture, with its rows in order. */
bool layout_is_whole(const struct layout *layout);
enum camring_fields layout_fields(const struct layout *layout, bool signal_is_bottom_first);
const char *layout_field_name(const struct layout *layout);

/* The driver's word, with "default" resolved by V4L2's rules. */
enum camring_matrix layout_matrix(const struct layout *layout);
enum camring_range layout_range(const struct layout *layout, const struct format *format);
