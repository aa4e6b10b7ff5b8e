/* SPDX-License-Identifier: MIT */
/* A camera keeps its controls after it is closed, so a refused file's must be set back. */
#pragma once

#include "daemon/capture/v4l2/controls.h"

#define SNAPSHOT_CONTROLS 256

struct snapshot {
	unsigned count;
	struct {
		uint32_t id;
		int64_t value;
	} controls[SNAPSHOT_CONTROLS];
};

/* Of the controls that hold a number and can be set. */
void snapshot_take(const struct device *device, struct snapshot *snapshot);

/* Sets those that have changed since, as far as the driver allows. */
void snapshot_restore(const struct device *device, const struct snapshot *snapshot);
