// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/camera.h"

#include <errno.h>
#include <string.h>

#include "common/clock.h"
#include "common/picture.h"
#include "daemon/capture/nodes.h"
#include "daemon/capture/v4l2/jetson.h"

size_t camera_bytes_needed(const struct camera *camera, uint32_t buffer)
{
	const struct camring_picture *picture = &camera->source.picture;
	bool together = camera->layout.buffers == 1;
	uint32_t plane = together ? picture->planes - 1 : buffer;
	size_t stride = buffer ? camera->layout.stride[buffer] : picture->stride[plane];

	if (camera->source.info.mjpeg)
		return 1;
	return (together ? picture->offset[plane] : 0) +
	       stride * (picture_rows(picture, plane) - 1) + picture_row_bytes(picture, plane);
}

/* Someone else may flip the sensor while we stream, and with it the Bayer order. */
static void watch_flips(const struct camera *camera)
{
	static const uint32_t flips[] = { V4L2_CID_HFLIP, V4L2_CID_VFLIP };

	for (size_t i = 0; i < ARRAY_SIZE(flips); i++)
		device_ioctl(&camera->device, VIDIOC_SUBSCRIBE_EVENT,
			     &(struct v4l2_event_subscription){ V4L2_EVENT_CTRL, flips[i] });
}

static int check_layout(const struct camera *camera, struct camring_error *error)
{
	struct layout now;
	int err = layout_get(&camera->device, &now, error);

	if (err == 0 && now.fourcc != camera->layout.fourcc)
		return error_set(error, -ESTALE, "%s changed its format to %s", camera->device.path,
				 fourcc_text(now.fourcc).text);
	return err;
}

/* Many drivers reset their controls when the stream starts. */
static void restore_controls(struct camera *camera)
{
	struct source *source = &camera->source;
	struct camring_error why;

	if (jetson_drives(&camera->device))
		jetson_set_fps(&camera->device, camera->settings, &camera->mode, source->info.fps);
	/* Twice, since one control may unlock another that came before it. */
	controls_apply(&camera->device, camera->settings, false, NULL);
	if (controls_apply(&camera->device, camera->settings, true, &why) < 0)
		source_warn(source, "%s", why.text);
	exposure_start(&camera->exposure, &camera->device, camera->settings, source->info.fps);
}

static int camera_start(struct source *source, struct camring_error *error)
{
	struct camera *camera = (struct camera *)source;
	const struct camera_settings *settings = camera->settings;
	struct stamps *stamps = &camera->stamps;

	camera->queue = (struct buffer_queue){ &camera->device, &camera->layout,
					       source->info.mjpeg ? NULL : source->engine };
	if (source->info.fps > 0)
		stamps->period_ns = (int64_t)(NS_PER_S / source->info.fps);
	if (jetson_drives(&camera->device)) {
		stamps->gaps_in_time = !settings->triggered;
		stamps->has_raw_offset = jetson_clock_offset(&stamps->raw_offset_ns);
	}
	if (source->info.input.format->model == MODEL_BAYER)
		watch_flips(camera);

	int err = buffers_start(&camera->queue,
				settings->buffers ? settings->buffers : DEFAULT_BUFFERS,
				&source->info, error);

	if (err < 0)
		return err;
	restore_controls(camera);
	source->fd = camera->device.fd;
	return check_layout(camera, error);
}

/* With each frame, because a grabber goes on delivering noise after its signal has changed. */
static int handle_events(const struct camera *camera, struct camring_error *error)
{
	struct v4l2_event event = {};
	int err = 0;

	while (err == 0 && device_ioctl(&camera->device, VIDIOC_DQEVENT, &event) == 0)
		err = event.type == V4L2_EVENT_SOURCE_CHANGE
			      ? signal_explain_change(&camera->device, error)
			      : check_layout(camera, error);
	return err;
}

static int check_frame(const struct camera *camera, const struct filled_buffer *filled,
		       struct camring_error *error)
{
	if (filled->flags & V4L2_BUF_FLAG_ERROR)
		return error_set(error, -EBADMSG, "the driver flagged a frame as damaged");
	for (uint32_t i = 0; i < camera->layout.buffers; i++)
		if (filled->bytes[i] < camera_bytes_needed(camera, i))
			return error_set(error, -EBADMSG,
					 "a frame was cut short at %zu of %u bytes",
					 filled->bytes[i], camera->layout.bytes[i]);
	return 0;
}

static void locate_pixels(const struct camera *camera, const struct filled_buffer *filled,
			  struct source_frame *frame)
{
	frame->bytes = filled->bytes[0];
	if (camera->source.info.mjpeg) {
		frame->compressed = filled->data[0];
		return;
	}
	frame->image = camring_image_at(&camera->source.picture, filled->data[0]);
	for (uint32_t i = 1; i < camera->layout.buffers; i++) {
		frame->image.data[i] = filled->data[i];
		frame->image.stride[i] = camera->layout.stride[i];
		frame->bytes += filled->bytes[i];
	}
}

static int camera_dequeue(struct source *source, struct source_frame *frame,
			  struct camring_error *error)
{
	struct camera *camera = (struct camera *)source;
	struct filled_buffer filled;
	int err = buffers_take(&camera->queue, &filled, error);
	int change = handle_events(camera, error);

	if (change < 0 || err < 0)
		return change < 0 ? change : err;
	stamps_read(&camera->stamps, &filled, frame);
	if (check_frame(camera, &filled, error) < 0) {
		err = buffers_give(&camera->queue, filled.index, error);
		return err < 0 ? err : -EBADMSG;
	}
	locate_pixels(camera, &filled, frame);
	camera->held_index = filled.index;
	camera->held = *frame;
	return 0;
}

static int camera_requeue(struct source *source, struct camring_error *error)
{
	struct camera *camera = (struct camera *)source;

	if (!exposure_wants(&camera->exposure, camera->held.capture_ns))
		return buffers_give(&camera->queue, camera->held_index, error);

	struct exposure_reading reading =
		exposure_measure(&source->info.input, &camera->held.image);
	int err = buffers_give(&camera->queue, camera->held_index, error);

	/* Talking to the sensor takes a while, so the buffer goes back first. */
	if (err == 0)
		exposure_step(&camera->exposure, &camera->device, reading);
	return err;
}

static void camera_free(struct source *source)
{
	struct camera *camera = (struct camera *)source;

	buffers_stop(&camera->queue);
	device_close(&camera->device);
}

/* Some controls are locked while it streams. */
static void camera_take_back(struct source *source)
{
	struct camera *camera = (struct camera *)source;

	buffers_stop(&camera->queue);
	snapshot_restore(&camera->device, &camera->found);
}

static int wrong_node(const struct device *device, struct camring_error *error)
{
	CAMRING_AUTO_FREE struct camera_node *nodes = calloc(MAX_VIDEO_NODES, sizeof(*nodes));
	size_t count = nodes ? camera_nodes_list(nodes, MAX_VIDEO_NODES) : 0;
	const char *separator = "; its pictures come from ";

	error_blame(error, CAMRING_INPUT, "device", "%s is %s", device->path,
		    device_other_purpose(device));
	for (size_t i = 0; i < count; i++) {
		if (nodes[i].open_error == 0 && strcmp(nodes[i].bus, device->bus) == 0) {
			error_append(error, "%s%s", separator, nodes[i].stable_path);
			separator = " and ";
		}
	}
	error_append(error, "; 'camring probe' lists the cameras");
	return -EINVAL;
}

int camera_source_open(const struct camera_settings *settings, struct source **out,
		       struct camring_error *error)
{
	static const struct source_ops ops = { camera_start, camera_dequeue, camera_requeue,
					       camera_free, camera_take_back };
	CAMRING_AUTO(source) *source = source_new(sizeof(struct camera), &ops);
	struct camera *camera = (struct camera *)source;

	if (!source)
		return error_set(error, -ENOMEM, "out of memory");
	camera->settings = settings;

	int err = device_open(&camera->device, settings->device, error);

	if (err < 0)
		return err;
	if (device_other_purpose(&camera->device))
		return wrong_node(&camera->device, error);
	device_register(&camera->device);
	snprintf(source->info.name, sizeof(source->info.name), "%s (%s)", camera->device.card,
		 camera->device.driver);
	if (settings->control_count)
		snapshot_take(&camera->device, &camera->found);
	err = camera_negotiate(camera, error);
	if (err < 0)
		camera_take_back(source);
	else if (!settings->control_count && camera->exposure.running)
		snapshot_take(&camera->device, &camera->found);
	/* A camera that is pulled out meanwhile seems to lack whatever we were looking for. */
	if (err == -EINVAL &&
	    device_ioctl(&camera->device, VIDIOC_QUERYCAP, &(struct v4l2_capability){}) == -ENODEV)
		return device_fail(&camera->device, -ENODEV, "be set up", error);
	if (err == 0)
		*out = CAMRING_MOVE(source);
	return err;
}
