// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/snapshot.h"

static bool keeps_a_number(const struct control *control)
{
	return !(control->flags & (V4L2_CTRL_FLAG_READ_ONLY | V4L2_CTRL_FLAG_WRITE_ONLY)) &&
	       control->type != V4L2_CTRL_TYPE_BUTTON && control->type != V4L2_CTRL_TYPE_STRING;
}

void snapshot_take(const struct device *device, struct snapshot *snapshot)
{
	struct control control = {};
	int64_t value;

	while (snapshot->count < SNAPSHOT_CONTROLS && control_next(device, &control)) {
		if (!keeps_a_number(&control) || control_get(device, &control, &value) < 0)
			continue;
		snapshot->controls[snapshot->count].id = control.id;
		snapshot->controls[snapshot->count++].value = value;
	}
}

static void restore(const struct device *device, uint32_t id, int64_t value)
{
	struct control control;
	int64_t now;

	if (control_by_id(device, id, &control) && control_get(device, &control, &now) == 0 &&
	    now != value)
		control_set(device, &control, value);
}

/* An automatic mode locks the value that it sets, and either may come first, so this goes twice. */
void snapshot_restore(const struct device *device, const struct snapshot *snapshot)
{
	for (unsigned i = snapshot->count; i-- > 0;)
		restore(device, snapshot->controls[i].id, snapshot->controls[i].value);
	for (unsigned i = 0; i < snapshot->count; i++)
		restore(device, snapshot->controls[i].id, snapshot->controls[i].value);
}
