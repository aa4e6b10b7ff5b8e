// SPDX-License-Identifier: MIT
/* The controls of a webcam, of a bare sensor, and of a sensor behind NVIDIA's driver. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "tests/fake-camera/fake.h"

#define TEGRA(number) (V4L2_CTRL_CLASS_CAMERA + 0x2000 + (number))
#define INT V4L2_CTRL_TYPE_INTEGER
#define INT64 V4L2_CTRL_TYPE_INTEGER64
#define BOOL V4L2_CTRL_TYPE_BOOLEAN

struct fake_control {
	const char *name, *title;
	uint32_t id, type;
	int64_t minimum, maximum, initial;
	uint32_t flags;
};

/* Each list is in the order of its ids. */
/* clang-format off */
static const struct fake_control webcam[] = {
	{ "brightness", "Brightness", V4L2_CID_BRIGHTNESS, INT, -64, 64, 0 },
	{ "white_balance_automatic", "White Balance, Automatic", V4L2_CID_AUTO_WHITE_BALANCE, BOOL, 0, 1, 1 },
	{ "auto_exposure", "Auto Exposure", V4L2_CID_EXPOSURE_AUTO, V4L2_CTRL_TYPE_MENU, 0, 3, 3 },
	{ "exposure_time_absolute", "Exposure Time, Absolute", V4L2_CID_EXPOSURE_ABSOLUTE, INT, 1, 5000, 100 },
	{ "trigger_delay_ns", "Trigger Delay (ns)", V4L2_CID_CAMERA_CLASS_BASE + 0x1000, INT64, 0, INT64_C(1) << 40, 0 },
	{},
};

static const struct fake_control sensor[] = {
	{ "exposure", "Exposure", V4L2_CID_EXPOSURE, INT, 1, 2000, 100 },
	{ "horizontal_flip", "Horizontal Flip", V4L2_CID_HFLIP, BOOL, 0, 1, 0 },
	{ "vertical_flip", "Vertical Flip", V4L2_CID_VFLIP, BOOL, 0, 1, 0 },
	{ "analogue_gain", "Analogue Gain", V4L2_CID_ANALOGUE_GAIN, INT, 0, 232, 0 },
	{ "pixel_rate", "Pixel Rate", V4L2_CID_PIXEL_RATE, INT64, 1, 182400000, 182400000, V4L2_CTRL_FLAG_READ_ONLY },
	{},
};

static const struct fake_control tegra[] = {
	{ "sensor_mode", "Sensor Mode", TEGRA(8), INT64, 0, 15, 0 },
	{ "gain", "Gain", TEGRA(9), INT64, 16, 170, 16 },
	{ "exposure", "Exposure", TEGRA(10), INT64, 13, 683709, 2495 },
	{ "frame_rate", "Frame Rate", TEGRA(11), INT64, 2000000, 120000000, 30000000 },
	{ "bypass_mode", "Bypass Mode", TEGRA(100), INT, 0, 1, 1 },
	{ "override_enable", "Override Enable", TEGRA(101), INT, 0, 1, 0 },
	{},
};
/* clang-format on */

static const struct fake_control *controls_of(const struct fake *fake)
{
	return fake_is_tegra(fake)			  ? tegra
	       : strcmp(fake->is.controls, "sensor") == 0 ? sensor
							  : webcam;
}

static int index_of(const struct fake *fake, const char *name)
{
	for (int i = 0; controls_of(fake)[i].name; i++)
		if (strcmp(controls_of(fake)[i].name, name) == 0)
			return i;
	return -1;
}

int64_t fake_control(const struct fake *fake, const char *name, int64_t if_missing)
{
	int index = index_of(fake, name);

	return index < 0 ? if_missing : fake->values[index];
}

void fake_set_control(struct fake *fake, const char *name, int64_t value)
{
	int index = index_of(fake, name);

	if (index < 0)
		fake_die("no control '%s'", name);
	if (fake->values[index] != value || !fake->opened)
		fake_log(fake, "%s=%" PRId64, name, value);
	fake->values[index] = value;
}

static void reset(struct fake *fake, const char *name)
{
	fake_set_control(fake, name, controls_of(fake)[index_of(fake, name)].initial);
}

void fake_reset_controls(struct fake *fake)
{
	for (const struct fake_control *control = controls_of(fake); control->name; control++)
		reset(fake, control->name);
}

void fake_controls_at_start(struct fake *fake)
{
	if (fake->is.reset_controls)
		fake_reset_controls(fake);
	if (!fake_is_tegra(fake))
		return;
	if (!fake_control(fake, "override_enable", 0)) {
		reset(fake, "gain");
		reset(fake, "exposure");
		reset(fake, "frame_rate");
	}
	fake->fps = (double)fake_control(fake, "frame_rate", 0) / 1e6;
}

double fake_brightness(const struct fake *fake)
{
	if (fake_is_tegra(fake))
		return (double)(fake_control(fake, "exposure", 0) * fake_control(fake, "gain", 0)) /
		       (2495 * 16);
	/* The gain of Sony's sensors: a register code, far from linear. */
	return (double)fake_control(fake, "exposure", 100) / 100 * 256 /
	       (double)(256 - fake_control(fake, "analogue_gain", 0));
}

static const struct fake_control *find(const struct fake *fake, uint32_t id)
{
	bool next = id & V4L2_CTRL_FLAG_NEXT_CTRL;

	id &= V4L2_CTRL_ID_MASK;
	for (const struct fake_control *control = controls_of(fake); control->name; control++)
		if (next ? control->id > id : control->id == id)
			return control;
	return NULL;
}

static bool is_inactive(const struct fake *fake, const struct fake_control *control)
{
	return control->id == V4L2_CID_EXPOSURE_ABSOLUTE &&
	       fake_control(fake, "auto_exposure", 0) != V4L2_EXPOSURE_MANUAL;
}

static int query(const struct fake *fake, struct v4l2_query_ext_ctrl *entry)
{
	const struct fake_control *control = find(fake, entry->id);

	if (!control)
		return EINVAL;
	*entry = (struct v4l2_query_ext_ctrl){
		control->id,
		control->type,
		"",
		control->minimum,
		control->maximum,
		1,
		control->initial,
		control->flags | (is_inactive(fake, control) ? V4L2_CTRL_FLAG_INACTIVE : 0)
	};
	snprintf(entry->name, sizeof(entry->name), "%s", control->title);
	return 0;
}

static int query_menu(struct v4l2_querymenu *item)
{
	if (item->id != V4L2_CID_EXPOSURE_AUTO || (item->index != 1 && item->index != 3))
		return EINVAL;
	snprintf((char *)item->name, sizeof(item->name), "%s",
		 item->index == 1 ? "Manual Mode" : "Aperture Priority Mode");
	return 0;
}

static int transfer(struct fake *fake, bool set, struct v4l2_ext_control *value)
{
	const struct fake_control *control = find(fake, value->id);

	if (!control)
		return EINVAL;

	int64_t given = control->type == INT64 ? value->value64 : value->value;

	if (set && (control->flags & V4L2_CTRL_FLAG_READ_ONLY || is_inactive(fake, control)))
		return EACCES;
	if (set)
		fake_set_control(fake, control->name,
				 CLAMP(given, control->minimum, control->maximum));
	if (control->type == INT64)
		value->value64 = fake_control(fake, control->name, 0);
	else
		value->value = (int32_t)fake_control(fake, control->name, 0);
	return 0;
}

int fake_control_ioctl(struct fake *fake, uint32_t request, void *argument)
{
	const struct v4l2_ext_controls *values = argument;
	int err = 0;

	switch (request) {
	case VIDIOC_QUERY_EXT_CTRL:
		return query(fake, argument);
	case VIDIOC_QUERYMENU:
		return query_menu(argument);
	case VIDIOC_G_EXT_CTRLS:
	case VIDIOC_S_EXT_CTRLS:
		for (uint32_t i = 0; !err && i < values->count; i++)
			err = transfer(fake, request == VIDIOC_S_EXT_CTRLS, &values->controls[i]);
		return err;
	default:
		return ENOTTY;
	}
}
