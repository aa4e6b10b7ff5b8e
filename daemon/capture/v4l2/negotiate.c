// SPDX-License-Identifier: MIT
#include <errno.h>
#include <math.h>

#include "common/picture.h"
#include "daemon/capture/v4l2/camera.h"
#include "daemon/capture/v4l2/jetson.h"

#define RATE_TOLERANCE 0.01

static bool same_size(struct size a, struct size b)
{
	return a.width == b.width && a.height == b.height;
}

static int refuse(const struct camera *camera, const struct mode_list *modes, const char *key,
		  const struct layout *offer, struct camring_error *error)
{
	const struct input_settings *wanted = &camera->settings->input;

	error_blame(error, CAMRING_INPUT, key, "%s cannot deliver %s", camera->device.path,
		    wanted->format ? wanted->format->name : "pictures");
	if (wanted->size.width)
		error_append(error, " at %ux%u", wanted->size.width, wanted->size.height);
	if (offer)
		error_append(error, " (it answered %s at %ux%u)", fourcc_text(offer->fourcc).text,
			     offer->size.width, offer->size.height);
	modes_explain(modes, wanted->format, error);
	return -EINVAL;
}

/* A size that is not listed is tried all the same, since drivers' lists have gaps. */
static int choose_mode(struct camera *camera, const struct mode_list *modes,
		       struct camring_error *error)
{
	const struct camera_settings *settings = camera->settings;
	const struct format *format = settings->input.format;
	struct size size = settings->input.size.width ? settings->input.size : camera->signal.size;
	const struct mode *mode = modes_choose(modes, format, size, settings->fps);
	struct layout current;

	if (!mode)
		mode = modes_choose(modes, format, (struct size){}, settings->fps);
	if (!mode)
		return refuse(camera, modes, format ? "format" : "device", NULL, error);
	camera->mode = *mode;
	if (size.width)
		camera->mode.size = size;
	else if (camera->signal.external && layout_get(&camera->device, &current, NULL) == 0)
		camera->mode.size = current.size;
	return 0;
}

static int request_field(struct camera *camera, uint32_t field, struct camring_error *error)
{
	camera->layout = (struct layout){ camera->mode.fourcc, camera->mode.size, field,
					  .stride = { camera->settings->input.stride_bytes } };
	return layout_set(&camera->device, &camera->layout, error);
}

static int request_mode(struct camera *camera, struct camring_error *error)
{
	const struct device *device = &camera->device;

	if (jetson_drives(device))
		jetson_prepare(device, camera->settings, &camera->mode);

	int err = request_field(camera, V4L2_FIELD_NONE, error);

	if (err == 0 && !layout_is_whole(&camera->layout))
		err = request_field(camera, V4L2_FIELD_INTERLACED, error);
	if (err == 0 && jetson_drives(device))
		err = jetson_align_stride(device, camera->settings, &camera->layout, error);
	return err;
}

static int refuse_fields(const struct camera *camera, struct camring_error *error)
{
	error_blame(error, CAMRING_INPUT, "device",
		    "%s delivers interlaced video in the field order %s; camring needs progressive "
		    "frames, or both fields woven into one",
		    camera->device.path, layout_field_name(&camera->layout));
	/* A digital sender may yet be switched to a progressive mode. */
	return camera->signal.size.width ? -ENOLINK : -EINVAL;
}

/* S_FMT succeeds whatever it makes of the request. */
static int check_grant(const struct camera *camera, const struct mode_list *modes,
		       struct camring_error *error)
{
	const struct input_settings *wanted = &camera->settings->input;
	const struct layout *layout = &camera->layout;
	const struct format *format = format_from_fourcc(layout->fourcc);
	const char *path = camera->device.path;

	if (!layout_is_whole(layout))
		return refuse_fields(camera, error);
	if (!format || (wanted->format && !formats_match(format, wanted->format)))
		return refuse(camera, modes, wanted->format ? "format" : "device", layout, error);
	if (!wanted->size.width || same_size(wanted->size, layout->size))
		return 0;
	if (!camera->signal.size.width)
		return refuse(camera, modes, "size", layout, error);
	return error_set(error, -ENOLINK, "%s has a signal of %ux%u, and size is %ux%u; %s", path,
			 camera->signal.size.width, camera->signal.size.height, wanted->size.width,
			 wanted->size.height,
			 wanted->masks.count ? "change the signal, or size and mask"
					     : "remove size to follow the signal");
}

static double request_interval(const struct device *device, double fps)
{
	struct v4l2_streamparm parameters = { device->buffer_type };
	struct v4l2_fract *interval = &parameters.parm.capture.timeperframe;

	if (device_ioctl(device, VIDIOC_G_PARM, &parameters) < 0)
		return 0;
	if (fps > 0 && parameters.parm.capture.capability & V4L2_CAP_TIMEPERFRAME) {
		uint32_t seconds = fps == round(fps) ? 1 : 1000;

		*interval = (struct v4l2_fract){ seconds, (uint32_t)lround(fps * seconds) };
		if (device_ioctl(device, VIDIOC_S_PARM, &parameters) < 0 &&
		    device_ioctl(device, VIDIOC_G_PARM, &parameters) < 0)
			return 0;
	}
	return interval->numerator ? (double)interval->denominator / interval->numerator : 0;
}

static void request_rate(struct camera *camera)
{
	const struct camera_settings *settings = camera->settings;
	const struct device *device = &camera->device;
	double asked = settings->fps, granted = 0;

	if (asked == 0 && !camera->signal.external)
		asked = mode_default_fps(&camera->mode);
	if (jetson_drives(device))
		granted = jetson_set_fps(device, settings, &camera->mode, asked);
	if (granted == 0)
		granted = request_interval(device, asked);
	if (granted == 0)
		granted = camera->signal.fps;
	camera->source.info.fps = granted;

	if (settings->fps > 0 && granted == 0)
		source_warn(&camera->source, "asked for %g fps, but the driver cannot set a rate",
			    asked);
	else if (settings->fps > 0 && fabs(granted / asked - 1) > RATE_TOLERANCE)
		source_warn(&camera->source, "asked for %g fps, granted %g", asked, granted);
}

static void describe_shift(struct camera *camera)
{
	struct input_settings *input = &camera->source.info.input;
	const struct format *format = input->format;
	unsigned shift;

	if (input->shift.count || !jetson_drives(&camera->device) || format->sample != SAMPLE_U16 ||
	    format->bits == 16 || format->shift)
		return;
	if (!jetson_shift(format->bits, &shift))
		source_warn(&camera->source,
			    "this Jetson's chip is unknown, so shift = %u is a guess; set shift if "
			    "the picture is too dark or too bright",
			    shift);
	input->shift = (struct numbers){ 1, { shift } };
}

/* The kernels read whole rows, so a driver whose figures do not add up must not be believed. */
static int check_room(const struct camera *camera, struct camring_error *error)
{
	const struct camring_picture *picture = &camera->source.picture;
	const struct layout *layout = &camera->layout;
	const char *key = camera->settings->input.stride_bytes ? "stride" : "format";

	if (layout->buffers != 1 && layout->buffers != picture->planes)
		return error_blame(error, CAMRING_INPUT, "format",
				   "%s spreads %s over %u buffers; choose another format",
				   camera->device.path, fourcc_text(layout->fourcc).text,
				   layout->buffers);
	for (uint32_t i = 0; i < layout->buffers; i++) {
		size_t needed = camera_bytes_needed(camera, i);

		if (layout->bytes[i] < needed ||
		    (i > 0 && layout->stride[i] < picture_row_bytes(picture, i)))
			return error_blame(error, CAMRING_INPUT, key,
					   "%s has buffers of %u bytes and a stride of %u, too "
					   "small for the %zu bytes of such a frame; check %s",
					   camera->device.path, layout->bytes[i], layout->stride[i],
					   needed, key);
	}
	return 0;
}

static int describe(struct camera *camera, struct camring_error *error)
{
	struct source *source = &camera->source;
	struct input_settings *input = &source->info.input;
	const struct layout *layout = &camera->layout;
	const struct format *wanted = camera->settings->input.format;

	*input = camera->settings->input;
	input->format = format_from_fourcc(layout->fourcc);
	input->size = layout->size;
	input->fields = layout_fields(layout, camera->signal.bottom_first);
	if (wanted && wanted != input->format)
		source_warn(source, "the sensor's Bayer order is %s, not %s", input->format->name,
			    wanted->name);

	int err = source_describe_samples(camera->settings, &input->format, error);

	if (err < 0)
		return err;
	/* The sampling shows only in the frames, and 4:2:2 holds both kinds that cameras use. */
	if (input->format->arrangement == ARRANGE_COMPRESSED)
		return source_describe_mjpeg(source, CAMRING_FORMAT_I422, error);
	if (!input->stride_bytes)
		input->stride_bytes = layout->stride[0];
	else if (input->stride_bytes != layout->stride[0])
		source_warn(source, "stride = %u overrides the driver's %u", input->stride_bytes,
			    layout->stride[0]);
	if (!input->matrix)
		input->matrix = layout_matrix(layout);
	if (!input->range)
		input->range = layout_range(layout, input->format);
	describe_shift(camera);
	return source_describe(source, error) ?: check_room(camera, error);
}

static int agree_on_mode(struct camera *camera, struct camring_error *error)
{
	__attribute__((cleanup(modes_clear))) struct mode_list modes;
	int err = modes_read(&camera->device, &modes, error);

	if (err == 0)
		err = choose_mode(camera, &modes, error);
	if (err == 0)
		err = request_mode(camera, error);
	if (err < 0)
		return err;
	request_rate(camera);

	/* Other failures may pass once the stream runs, and are reported then if they do not. */
	int refusal = controls_apply(&camera->device, camera->settings, false, error);

	/* A flip may have changed the Bayer order. This also tells if the camera is gone. */
	err = layout_get(&camera->device, &camera->layout, error);
	if (err == 0)
		err = check_grant(camera, &modes, error);
	return err == 0 && refusal == -EINVAL ? refusal : err;
}

int camera_negotiate(struct camera *camera, struct camring_error *error)
{
	const struct camera_settings *settings = camera->settings;
	int err = signal_lock(&camera->device, settings, &camera->signal, error);

	if (err < 0)
		return err;
	/*
	 * Controls may change the modes on offer, and unlock each other. Their limits follow the
	 * mode in turn, so only the round after it counts.
	 */
	controls_apply(&camera->device, settings, false, NULL);
	err = agree_on_mode(camera, error);
	if (err == 0)
		err = describe(camera, error);
	if (err < 0)
		return err;
	return exposure_plan(&camera->exposure, &camera->device, settings, &camera->source.info,
			     error);
}
