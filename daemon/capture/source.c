// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>

#include "common/clock.h"
#include "common/picture.h"
#include "daemon/capture/backend.h"
#include "daemon/image/jpeg.h"
#include "draw/mask.h"

/* USB cameras take up to 2 s over their first frame, and Jetson's driver retries after 2.5 s. */
#define DEFAULT_STALL_S 3.0
#define STALL_FRAMES 5

void *source_new(size_t size, const struct source_ops *ops)
{
	struct source *source = calloc(1, size);

	if (source) {
		source->ops = ops;
		source->fd = -1;
	}
	return source;
}

void source_free(struct source *source)
{
	if (!source)
		return;
	source->ops->free(source);
	if (source->pixels)
		camring_memory_free(source->engine, CAMRING_MEMORY_MAPPED, source->pixels);
	free(source);
}

void source_take_back(struct source *source)
{
	if (source && source->ops->take_back)
		source->ops->take_back(source);
}

void source_warn(struct source *source, const char *format, ...)
{
	char *warning = source->info.warning;
	size_t room = sizeof(source->info.warning);
	va_list arguments;

	if (*warning)
		strncat(warning, "; ", room - strlen(warning) - 1);
	va_start(arguments, format);
	vsnprintf(warning + strlen(warning), room - strlen(warning), format, arguments);
	va_end(arguments);
}

int source_describe(struct source *source, struct camring_error *error)
{
	struct input_settings *input = &source->info.input;
	int err = input_describe(input, &source->picture, error);

	if (err < 0)
		return err;
	input->blanked = true;
	input->stride_bytes = source->picture.stride[0];
	input->matrix = source->picture.matrix;
	input->range = source->picture.range;
	return 0;
}

int source_describe_mjpeg(struct source *source, enum camring_format decoded,
			  struct camring_error *error)
{
	struct input_settings *input = &source->info.input;

	if (input->stride_bytes)
		return error_blame(error, CAMRING_INPUT, "stride",
				   "MJPEG frames have no stride; remove the key");
	source->info.mjpeg = true;
	input->format = format_get(decoded);
	if (input->format->model == MODEL_YUV)
		input->stride_bytes = ROUND_UP(input->size.width, JPEG_STRIDE_MULTIPLE);
	/* JFIF fixes the colours, whatever a driver says of them. */
	if (!input->matrix)
		input->matrix = CAMRING_MATRIX_BT601;
	if (!input->range)
		input->range = CAMRING_RANGE_FULL;
	return source_describe(source, error);
}

int source_allocate(struct source *source, size_t size, const char *how,
		    struct camring_error *error)
{
	bool cuda = camring_engine_backend(source->engine) == CAMRING_BACKEND_CUDA;

	snprintf(source->info.path, sizeof(source->info.path), "%s into %s memory", how,
		 cuda ? "CUDA-mapped" : "host");
	return camring_memory_alloc(source->engine, CAMRING_MEMORY_MAPPED, size, &source->pixels,
				    error);
}

static const char *after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncasecmp(text, prefix, length) == 0 ? text + length + strspn(text + length, " \t")
						      : NULL;
}

bool source_is_camera(const struct camera_settings *settings)
{
	return !after_prefix(settings->device, "file:") &&
	       !after_prefix(settings->device, "pattern:");
}

/* A camera that is not there is waited for, so a URL or a shell's ~ must not pass as one. */
static bool looks_like_path(const char *device)
{
	return *device != '~' && device[strcspn(device, ":/")] == '/';
}

static int check_keys(const struct camera_settings *settings, struct camring_error *error)
{
	const char *needs_camera = settings->control_count		 ? settings->controls[0].key
				   : settings->exposure == EXPOSURE_AUTO ? "exposure"
				   : settings->bits			 ? "bits"
				   : settings->connector.count		 ? "input"
									 : NULL;
	const char *needs_size = settings->input.masks.count	    ? "mask"
				 : settings->input.intrinsics.count ? "intrinsics"
								    : NULL;

	if (!*settings->device)
		return error_blame(error, CAMRING_INPUT, "device",
				   "device is missing; it takes a path such as /dev/video0, "
				   "file:PATH or pattern:bars");
	if (needs_camera && !source_is_camera(settings))
		return error_blame(error, CAMRING_INPUT, needs_camera,
				   "%s needs a V4L2 camera, and the device is %s", needs_camera,
				   settings->device);
	if (needs_size && source_is_camera(settings) && !settings->input.size.width)
		return error_blame(
			error, CAMRING_INPUT, needs_size,
			"%s needs the key size, or it would be wrong if the camera came back with "
			"another; add it, as in size = 1920x1080",
			needs_size);
	if (source_is_camera(settings) && !looks_like_path(settings->device))
		return error_blame(error, CAMRING_INPUT, "device",
				   "device cannot be '%s'; it takes a path such as /dev/video0, "
				   "file:PATH or pattern:bars",
				   settings->device);
	return 0;
}

static int64_t stall_timeout_ns(const struct camera_settings *settings, double fps)
{
	double seconds = settings->stall_timeout_s;

	if (seconds == 0)
		seconds = MAX(DEFAULT_STALL_S, fps > 0 ? STALL_FRAMES / fps : 0);
	return settings->triggered ? 0 : (int64_t)(seconds * NS_PER_S);
}

int source_open(const struct camera_settings *settings, struct source **source,
		struct camring_error *error)
{
	const char *path = after_prefix(settings->device, "file:");
	const char *pattern = after_prefix(settings->device, "pattern:");
	int err = check_keys(settings, error);

	if (err < 0)
		return err;
	err = path	? file_source_open(settings, path, source, error)
	      : pattern ? pattern_source_open(settings, pattern, source, error)
			: camera_source_open(settings, source, error);
	if (err == 0)
		(*source)->info.stall_timeout_ns = stall_timeout_ns(settings, (*source)->info.fps);
	return err;
}

/* V4L2 lets a driver leave anything in its alpha, and the top of a 16-bit sample empty. */
int source_describe_samples(const struct camera_settings *settings, const struct format **format,
			    struct camring_error *error)
{
	uint32_t bits = settings->bits;

	if (bits && ((*format)->arrangement != ARRANGE_MONO || (*format)->sample != SAMPLE_U16 ||
		     format_id(*format) == CAMRING_FORMAT_Z16))
		return error_blame(error, CAMRING_INPUT, "bits",
				   "bits applies to gray and Bayer samples in 16-bit words, and %s "
				   "delivers %s; remove it",
				   settings->device, (*format)->name);
	if (bits)
		*format = format_sibling(*format, SAMPLE_U16, bits);
	else if ((*format)->alpha)
		*format = format_get((*format)->swapped ? CAMRING_FORMAT_BGRX8
							: CAMRING_FORMAT_RGBX8);
	return 0;
}

int source_check(const struct camera_settings *settings, struct source_info *known,
		 struct camring_error *error)
{
	CAMRING_AUTO(source) *source = NULL;
	int err = source_is_camera(settings) ? check_keys(settings, error)
					     : source_open(settings, &source, error);

	*known = source ? source->info
			: (struct source_info){ settings->input,
						settings->input.format ==
							format_get(CAMRING_FORMAT_MJPEG) };
	if (err == 0 && !source && known->input.format)
		err = source_describe_samples(settings, &known->input.format, error);
	return err;
}

const struct source_info *source_info(const struct source *source)
{
	return &source->info;
}

int source_fd(const struct source *source)
{
	return source->fd;
}

int source_start(struct source *source, struct camring_engine *engine, struct camring_error *error)
{
	source->engine = engine;
	if (source->info.mjpeg) {
		int err = source_allocate(source, source->picture.size, "MJPEG decoded", error);

		if (err < 0)
			return err;
	}
	return source->ops->start(source, error);
}

static int decode(struct source *source, bool pixels, struct source_frame *frame,
		  struct camring_error *error)
{
	if (!pixels)
		return jpeg_frame_check(frame->compressed, frame->bytes, &source->picture, error);
	frame->image = camring_image_at(&source->picture, source->pixels);
	return jpeg_frame_decode(frame->compressed, frame->bytes, &source->picture, source->pixels,
				 error);
}

int source_dequeue(struct source *source, bool pixels, struct source_frame *frame,
		   struct camring_error *error)
{
	*frame = (struct source_frame){};

	int err = source->ops->dequeue(source, frame, error);

	if (err < 0)
		return err;
	if (source->info.mjpeg && decode(source, pixels, frame, error) < 0)
		return source_requeue(source, error) ?: -EBADMSG;
	if (frame->image.data[0])
		masks_blank(&source->info.input, &frame->image);
	return 0;
}

void source_resume(struct source *source)
{
	pace_resume(&source->pace, source->fd);
}

int source_requeue(struct source *source, struct camring_error *error)
{
	return source->ops->requeue ? source->ops->requeue(source, error) : 0;
}
