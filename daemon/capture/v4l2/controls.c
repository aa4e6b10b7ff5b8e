// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/controls.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_MENU 1024

/* A value set by hand has no effect while the camera sets it too. */
static const struct {
	uint32_t manual, automatic;
	int32_t off;
} automatics[] = {
	{ V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL },
	{ V4L2_CID_EXPOSURE, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL },
	{ V4L2_CID_GAIN, V4L2_CID_AUTOGAIN, 0 },
	{ V4L2_CID_ANALOGUE_GAIN, V4L2_CID_AUTOGAIN, 0 },
	{ V4L2_CID_WHITE_BALANCE_TEMPERATURE, V4L2_CID_AUTO_WHITE_BALANCE, 0 },
	{ V4L2_CID_RED_BALANCE, V4L2_CID_AUTO_WHITE_BALANCE, 0 },
	{ V4L2_CID_BLUE_BALANCE, V4L2_CID_AUTO_WHITE_BALANCE, 0 },
	{ V4L2_CID_FOCUS_ABSOLUTE, V4L2_CID_FOCUS_AUTO, 0 },
	{ V4L2_CID_HUE, V4L2_CID_HUE_AUTO, 0 },
};

static bool query(const struct device *device, uint32_t id, struct control *control)
{
	struct v4l2_query_ext_ctrl found = { id };
	char title[sizeof(found.name)];

	if (device_ioctl(device, VIDIOC_QUERY_EXT_CTRL, &found) < 0)
		return false;
	*control = (struct control){ .id = found.id,
				     .type = found.type,
				     .flags = found.flags,
				     .minimum = found.minimum,
				     .maximum = found.maximum,
				     .step = (int64_t)MAX(found.step, 1),
				     .default_value = found.default_value };
	if (found.nr_of_dims || found.type == V4L2_CTRL_TYPE_CTRL_CLASS ||
	    found.type >= V4L2_CTRL_COMPOUND_TYPES)
		control->flags |= V4L2_CTRL_FLAG_DISABLED;
	device_text(title, found.name, sizeof(title));
	control_spell(title, control->name, sizeof(control->name));
	return true;
}

bool control_next(const struct device *device, struct control *control)
{
	for (uint32_t last = control->id;
	     query(device, last | V4L2_CTRL_FLAG_NEXT_CTRL, control) && control->id > last;
	     last = control->id)
		if (!(control->flags & V4L2_CTRL_FLAG_DISABLED))
			return true;
	return false;
}

bool control_by_name(const struct device *device, const char *name, struct control *control)
{
	for (*control = (struct control){}; control_next(device, control);)
		if (strcmp(control->name, name) == 0)
			return true;
	return false;
}

bool control_by_id(const struct device *device, uint32_t id, struct control *control)
{
	return query(device, id, control) && !(control->flags & V4L2_CTRL_FLAG_DISABLED);
}

/* Only the extended calls carry 64 bits. */
static int transfer(const struct device *device, unsigned long request,
		    struct v4l2_ext_control *value)
{
	return device_ioctl(device, request,
			    &(struct v4l2_ext_controls){ .count = 1, .controls = value });
}

int control_get(const struct device *device, const struct control *control, int64_t *value)
{
	struct v4l2_ext_control read = { control->id };
	int err = transfer(device, VIDIOC_G_EXT_CTRLS, &read);

	if (err == 0)
		*value = control->type == V4L2_CTRL_TYPE_INTEGER64 ? read.value64
			 : control->type == V4L2_CTRL_TYPE_BITMASK ? (int64_t)(uint32_t)read.value
								   : read.value;
	return err;
}

int control_set(const struct device *device, const struct control *control, int64_t value)
{
	struct v4l2_ext_control written = { control->id };

	if (control->type == V4L2_CTRL_TYPE_INTEGER64)
		written.value64 = value;
	else
		written.value = (int32_t)value;
	return transfer(device, VIDIOC_S_EXT_CTRLS, &written);
}

static int set_string(const struct device *device, const struct control *control, const char *text)
{
	struct v4l2_ext_control written = { control->id, strlen(text) + 1, .string = (char *)text };

	return transfer(device, VIDIOC_S_EXT_CTRLS, &written);
}

static bool is_menu(const struct control *control)
{
	return control->type == V4L2_CTRL_TYPE_MENU || control->type == V4L2_CTRL_TYPE_INTEGER_MENU;
}

bool control_next_item(const struct device *device, const struct control *control,
		       struct menu_item *item)
{
	while (is_menu(control) && ++item->index <= MIN(control->maximum, LONGEST_MENU)) {
		struct v4l2_querymenu entry = { control->id, (uint32_t)item->index };
		char title[sizeof(entry.name)];

		if (device_ioctl(device, VIDIOC_QUERYMENU, &entry) < 0)
			continue;
		if (control->type == V4L2_CTRL_TYPE_INTEGER_MENU) {
			snprintf(item->name, sizeof(item->name), "%" PRId64, (int64_t)entry.value);
		} else {
			device_text(title, entry.name, sizeof(title));
			control_spell(title, item->name, sizeof(item->name));
		}
		return true;
	}
	return false;
}

static const char *name_of(const struct control_setting *setting)
{
	return setting->key + strlen(CONTROL_PREFIX);
}

bool control_is_configured(const struct camera_settings *settings, const char *name)
{
	for (uint32_t i = 0; i < settings->control_count; i++)
		if (strcmp(name_of(&settings->controls[i]), name) == 0)
			return true;
	return false;
}

void control_make_manual(const struct device *device, const struct camera_settings *settings,
			 uint32_t id)
{
	struct control automatic;

	for (size_t i = 0; i < ARRAY_SIZE(automatics); i++)
		if (automatics[i].manual == id &&
		    control_by_id(device, automatics[i].automatic, &automatic) &&
		    !control_is_configured(settings, automatic.name))
			control_set(device, &automatic, automatics[i].off);
}

static bool read_integer(const char *text, int64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
	return !*end && end != text && !errno;
}

/* An index wins over a name that is a number too, as in v4l2-ctl. */
static bool read_item(const struct device *device, const struct control *control, const char *text,
		      int64_t *value)
{
	struct menu_item item = { -1 };
	int64_t index, named = -1;
	char name[sizeof(item.name)];
	bool numeric = read_integer(text, &index);

	control_spell(text, name, sizeof(name));
	while (control_next_item(device, control, &item)) {
		if (numeric && item.index == index) {
			*value = index;
			return true;
		}
		if (strcmp(item.name, numeric ? text : name) == 0)
			named = item.index;
	}
	*value = named;
	return named >= 0;
}

static bool read_value(const struct device *device, const struct control *control, const char *text,
		       int64_t *value)
{
	bool yes = false, known;

	switch (control->type) {
	case V4L2_CTRL_TYPE_BOOLEAN:
	case V4L2_CTRL_TYPE_BUTTON:
		known = parse_bool(NULL, text, &yes);
		*value = yes;
		return known;
	case V4L2_CTRL_TYPE_MENU:
	case V4L2_CTRL_TYPE_INTEGER_MENU:
		return read_item(device, control, text, value);
	case V4L2_CTRL_TYPE_STRING:
		*value = (int64_t)strlen(text);
		return *value >= control->minimum && *value <= control->maximum;
	case V4L2_CTRL_TYPE_BITMASK:
		return read_integer(text, value) &&
		       !(*value & ~(int64_t)(uint32_t)control->maximum);
	default:
		return read_integer(text, value) && *value >= control->minimum &&
		       *value <= control->maximum;
	}
}

static int bad_value(const struct device *device, const struct control *control,
		     const struct control_setting *setting, struct camring_error *error)
{
	struct menu_item item = { -1 };

	error_blame(error, CAMRING_INPUT, setting->key, "%s cannot be '%s'; on %s it takes ",
		    setting->key, setting->value, device->path);
	if (control->type == V4L2_CTRL_TYPE_BOOLEAN || control->type == V4L2_CTRL_TYPE_BUTTON)
		error_append(error, "yes or no");
	else if (control->type == V4L2_CTRL_TYPE_BITMASK)
		error_append(error, "bits of 0x%x", (uint32_t)control->maximum);
	else if (!is_menu(control))
		error_append(error, "%s from %" PRId64 " to %" PRId64,
			     control->type == V4L2_CTRL_TYPE_STRING ? "text with a length"
								    : "a whole number",
			     control->minimum, control->maximum);
	for (const char *separator = ""; control_next_item(device, control, &item);
	     separator = ", ")
		error_append(error, "%s%" PRId64 " (%s)", separator, item.index, item.name);
	return -EINVAL;
}

static int unknown_name(const struct device *device, const struct control_setting *setting,
			struct camring_error *error)
{
	struct suggestion suggestion = { .typed = name_of(setting) };
	struct camring_error names = {};
	struct control control = {}, nearest = {};

	while (control_next(device, &control)) {
		if (control.flags & V4L2_CTRL_FLAG_READ_ONLY)
			continue;
		error_append(&names, "%s%s", *names.text ? ", " : "", control.name);
		suggestion_offer(&suggestion, control.name);
		if (suggestion.best == control.name) {
			nearest = control;
			suggestion.best = nearest.name;
		}
	}
	error_blame(error, CAMRING_INPUT, setting->key, "%s has no control '%s'", device->path,
		    name_of(setting));
	if (suggestion.best)
		error_append(error, " (did you mean '%s'?)", suggestion.best);
	error_append(error, "; it has %s", *names.text ? names.text : "none to set");
	return -EINVAL;
}

static int apply(const struct device *device, const struct camera_settings *settings,
		 const struct control_setting *setting, bool streaming, struct camring_error *error)
{
	struct control control;
	char action[sizeof(setting->key) + sizeof("set ")];
	int64_t value;

	if (!control_by_name(device, name_of(setting), &control))
		return unknown_name(device, setting, error);
	if (control.flags & V4L2_CTRL_FLAG_READ_ONLY)
		return error_blame(error, CAMRING_INPUT, setting->key, "%s is read-only on %s",
				   setting->key, device->path);
	if (!read_value(device, &control, setting->value, &value))
		return bad_value(device, &control, setting, error);
	if (control.type == V4L2_CTRL_TYPE_BUTTON && !(streaming && value))
		return 0;
	control_make_manual(device, settings, control.id);

	int err = control.type == V4L2_CTRL_TYPE_STRING
			  ? set_string(device, &control, setting->value)
			  : control_set(device, &control, value);

	/* A control that is locked while streaming keeps the value that we gave it before. */
	if (err == 0 || (err == -EBUSY && streaming))
		return 0;
	if (control.flags & V4L2_CTRL_FLAG_INACTIVE)
		return error_set(error, -EIO, "%s has no effect while %s sets it automatically",
				 setting->key, device->path);
	snprintf(action, sizeof(action), "set %s", setting->key);
	return device_fail(device, err, action, error);
}

int controls_apply(const struct device *device, const struct camera_settings *settings,
		   bool streaming, struct camring_error *error)
{
	int result = 0;

	for (uint32_t i = 0; i < settings->control_count; i++) {
		struct camring_error why;
		int err = apply(device, settings, &settings->controls[i], streaming, &why);

		if (err < 0 && (result == 0 || (err == -EINVAL && result != -EINVAL))) {
			result = err;
			if (error)
				*error = why;
		}
	}
	return result;
}
