// SPDX-License-Identifier: MIT
#include "tools/probe-survey.h"

#include <string.h>

#include "daemon/capture/nodes.h"
#include "daemon/capture/v4l2/controls.h"
#include "daemon/capture/v4l2/modes.h"
#include "daemon/capture/v4l2/signal.h"
#include "engine.h"

static json_t *survey_size(struct size size)
{
	return json_pack("{sIsI}", "width", (json_int_t)size.width, "height",
			 (json_int_t)size.height);
}

static json_t *survey_mode(const struct mode *mode)
{
	json_t *rates = json_array();

	for (uint32_t i = 0; i < mode->rate_count; i++)
		json_array_append_new(rates, json_real(mode->rates[i]));
	return json_pack("{ss ss? ss so so so sb}", "fourcc", fourcc_text(mode->fourcc).text,
			 "format", mode->format ? mode->format->name : NULL, "size",
			 mode_size_text(mode).text, "smallest", survey_size(mode->smallest),
			 "largest", survey_size(mode->largest), "fps", rates, "fps_is_range",
			 mode->any_rate);
}

/* A grabber is best left to follow its signal. */
static json_t *survey_choice(const struct device *device, const struct mode_list *modes)
{
	const struct mode *mode = modes_choose(modes, NULL, (struct size){}, 0);

	if (!mode)
		return json_null();

	json_t *choice = json_pack("{ss}", "format", mode->format->name);

	if (signal_is_external(device))
		return choice;
	json_object_set_new(choice, "size",
			    json_sprintf("%ux%u", mode->size.width, mode->size.height));
	if (mode_default_fps(mode) > 0)
		json_object_set_new(choice, "fps", json_sprintf("%g", mode_default_fps(mode)));
	return choice;
}

static const char *type_name(const struct control *control)
{
	switch (control->type) {
	case V4L2_CTRL_TYPE_BOOLEAN:
		return "boolean";
	case V4L2_CTRL_TYPE_MENU:
	case V4L2_CTRL_TYPE_INTEGER_MENU:
		return "menu";
	case V4L2_CTRL_TYPE_BUTTON:
		return "button";
	case V4L2_CTRL_TYPE_STRING:
		return "string";
	case V4L2_CTRL_TYPE_BITMASK:
		return "bitmask";
	default:
		return "integer";
	}
}

static json_t *survey_control(const struct device *device, const struct control *control)
{
	json_t *items = json_array();
	int64_t value;
	bool readable =
		control->type != V4L2_CTRL_TYPE_STRING && control_get(device, control, &value) == 0;

	for (struct menu_item item = { -1 }; control_next_item(device, control, &item);)
		json_array_append_new(items, json_pack("{sIss}", "value", (json_int_t)item.index,
						       "name", item.name));
	return json_pack("{ss ss so? sI sI sI sI sb so}", "name", control->name, "type",
			 type_name(control), "value", readable ? json_integer(value) : NULL,
			 "default", (json_int_t)control->default_value, "minimum",
			 (json_int_t)control->minimum, "maximum", (json_int_t)control->maximum,
			 "step", (json_int_t)control->step, "read_only",
			 !!(control->flags & V4L2_CTRL_FLAG_READ_ONLY), "items", items);
}

static int survey_device(const struct device *device, json_t *camera, struct camring_error *error)
{
	__attribute__((cleanup(modes_clear))) struct mode_list modes;
	int err = modes_read(device, &modes, error);

	if (err < 0)
		return err;
	for (size_t i = 0; i < modes.count; i++)
		json_array_append_new(json_object_get(camera, "modes"), survey_mode(&modes.at[i]));
	for (struct control control = {}; control_next(device, &control);)
		json_array_append_new(json_object_get(camera, "controls"),
				      survey_control(device, &control));
	json_object_set_new(camera, "default", survey_choice(device, &modes));
	return 0;
}

static json_t *survey_camera(const struct camera_node *node)
{
	/* A link's name comes from the device, and may be no UTF-8. */
	json_t *link = json_string(node->stable_path);
	json_t *camera =
		json_pack("{ss so ss ss ss s[] s[] sn sn}", "node", node->path, "device",
			  link ? link : json_string(node->path), "card", node->card, "driver",
			  node->driver, "bus", node->bus, "modes", "controls", "default", "error");
	struct camring_error error;
	struct device device;

	if (device_open(&device, node->path, &error) < 0 ||
	    survey_device(&device, camera, &error) < 0)
		json_object_set_new(camera, "error", json_string(error.text));
	device_close(&device);
	return camera;
}

static json_t *survey_backend(void)
{
	CAMRING_AUTO(camring_engine) *engine = NULL;
	struct camring_error error;

	if (camring_engine_new(CAMRING_BACKEND_AUTO, 1, &engine, &error) < 0)
		return json_pack("{snss}", "name", "description", error.text);
	return json_pack("{ssss}", "name", backend_names(camring_engine_backend(engine)),
			 "description", camring_engine_describe(engine));
}

json_t *probe_survey(void)
{
	static struct camera_node nodes[MAX_VIDEO_NODES];
	size_t count = camera_nodes_list(nodes, ARRAY_SIZE(nodes));
	json_t *cameras = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(cameras, survey_camera(&nodes[i]));
	return json_pack("{soso}", "backend", survey_backend(), "cameras", cameras);
}
