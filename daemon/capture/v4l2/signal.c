// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/signal.h"

#include <errno.h>

#define MAX_CONNECTORS 256

static int select_connector(const struct device *device, int index, struct camring_error *error)
{
	struct v4l2_input input = { index };
	int err = device_ioctl(device, VIDIOC_ENUMINPUT, &input);

	if (err != -EINVAL && err != -ENOTTY) {
		err = device_ioctl(device, VIDIOC_S_INPUT, &index);
		return err < 0 ? device_fail(device, err, "select its input", error) : 0;
	}
	error_blame(error, CAMRING_INPUT, "input", "%s has no input %d", device->path, index);
	for (input.index = 0;
	     input.index < MAX_CONNECTORS && device_ioctl(device, VIDIOC_ENUMINPUT, &input) == 0;
	     input.index++) {
		char name[sizeof(input.name)];

		device_text(name, input.name, sizeof(name));
		error_append(error, "%s %u (%s)", input.index ? "," : "; it has", input.index,
			     name);
	}
	return -EINVAL;
}

/* -ENODATA: this input has no timings. */
static int query_timings(const struct device *device, struct v4l2_dv_timings *timings,
			 struct camring_error *error)
{
	int err = device_ioctl(device, VIDIOC_QUERY_DV_TIMINGS, timings);

	switch (-err) {
	case 0:
		return 0;
	case ENOLINK:
		return error_set(error, -ENOLINK, "%s has no signal; check the cable",
				 device->path);
	case ENOLCK:
		return error_set(error, -ENOLINK, "%s has an unstable signal", device->path);
	case ERANGE:
		return error_set(
			error, -ENOLINK,
			"%s has a signal that is out of its range; lower the sender's size "
			"or rate",
			device->path);
	case ENODATA:
	case ENOTTY:
	case EINVAL:
		return -ENODATA;
	default:
		return device_fail(device, err, "examine its signal", error);
	}
}

static double timings_fps(const struct v4l2_bt_timings *timings)
{
	double pixels = (double)V4L2_DV_BT_FRAME_WIDTH(timings) * V4L2_DV_BT_FRAME_HEIGHT(timings);
	double fps = pixels > 0 ? (double)timings->pixelclock / pixels : 0;

	return timings->flags & V4L2_DV_FL_REDUCED_FPS ? fps / 1.001 : fps;
}

static int lock_digital(const struct device *device, struct video_signal *signal,
			struct camring_error *error)
{
	struct v4l2_dv_timings timings = {};
	int err = query_timings(device, &timings, error);

	if (err < 0)
		return err == -ENODATA ? 0 : err;
	err = device_ioctl(device, VIDIOC_S_DV_TIMINGS, &timings);
	if (err < 0)
		return device_fail(device, err, "take its signal's timings", error);
	*signal = (struct video_signal){ true,
					 { timings.bt.width, timings.bt.height },
					 .fps = timings_fps(&timings.bt) };
	return 0;
}

static int lock_analogue(const struct device *device, const struct v4l2_input *input,
			 struct video_signal *signal, struct camring_error *error)
{
	v4l2_std_id standard = 0, detected = 0;

	if (input->status & (V4L2_IN_ST_NO_POWER | V4L2_IN_ST_NO_SIGNAL))
		return error_set(error, -ENOLINK, "%s has no signal on input %u; check the cable",
				 device->path, input->index);
	device_ioctl(device, VIDIOC_G_STD, &standard);
	if (device_ioctl(device, VIDIOC_QUERYSTD, &detected) == 0 && detected &&
	    !(detected & standard)) {
		int err = device_ioctl(device, VIDIOC_S_STD, &detected);

		if (err < 0)
			return device_fail(device, err, "take its signal's standard", error);
		standard = detected;
	}
	signal->external = true;
	signal->bottom_first = standard & V4L2_STD_525_60;
	signal->fps = !standard ? 0 : standard & V4L2_STD_525_60 ? 30 / 1.001 : 25;
	return 0;
}

static struct v4l2_input current_input(const struct device *device)
{
	struct v4l2_input input = {};

	if (device_ioctl(device, VIDIOC_G_INPUT, &input.index) == 0)
		device_ioctl(device, VIDIOC_ENUMINPUT, &input);
	return input;
}

bool signal_is_external(const struct device *device)
{
	return current_input(device).capabilities & (V4L2_IN_CAP_DV_TIMINGS | V4L2_IN_CAP_STD);
}

/* Only once locked, since that may raise the event too. A second look closes the gap. */
static int watch(const struct device *device, uint32_t connector, const struct video_signal *signal,
		 struct camring_error *error)
{
	struct v4l2_dv_timings now = {};

	device_ioctl(device, VIDIOC_SUBSCRIBE_EVENT,
		     &(struct v4l2_event_subscription){ V4L2_EVENT_SOURCE_CHANGE, connector });
	if (!signal->size.width ||
	    (query_timings(device, &now, NULL) == 0 && now.bt.width == signal->size.width &&
	     now.bt.height == signal->size.height))
		return 0;
	return signal_explain_change(device, error);
}

int signal_lock(const struct device *device, const struct camera_settings *settings,
		struct video_signal *signal, struct camring_error *error)
{
	int err = 0;

	*signal = (struct video_signal){};
	if (settings->connector.count)
		err = select_connector(device, (int)settings->connector.at[0], error);
	if (err < 0)
		return err;

	struct v4l2_input input = current_input(device);

	if (input.capabilities & V4L2_IN_CAP_DV_TIMINGS)
		err = lock_digital(device, signal, error);
	else if (input.capabilities & V4L2_IN_CAP_STD)
		err = lock_analogue(device, &input, signal, error);
	return err < 0 ? err : watch(device, input.index, signal, error);
}

int signal_explain_change(const struct device *device, struct camring_error *error)
{
	struct v4l2_dv_timings timings = {};
	int err = query_timings(device, &timings, error);

	if (err < 0 && err != -ENODATA)
		return err;
	return error_set(error, -ESTALE, "the signal of %s changed", device->path);
}
