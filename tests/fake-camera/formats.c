// SPDX-License-Identifier: MIT
/* What the fake is, and which formats, rates and signals it has. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "tests/fake-camera/fake.h"

#define CAP_IO_MC 0x20000000
#define SEPARATE_PLANE_PADDING 32

uint32_t fake_buffer_type(const struct fake *fake)
{
	return fake->is.multiplanar ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE
				    : V4L2_BUF_TYPE_VIDEO_CAPTURE;
}

uint32_t fake_fourcc(const struct fake *fake, uint32_t unflipped)
{
	const struct format *own = format_from_fourcc(unflipped), *other;

	for (uint32_t id = 1; own && own->model == MODEL_BAYER && (other = format_get(id)); id++)
		if (other->model == MODEL_BAYER && other->sample == own->sample &&
		    other->bits == own->bits &&
		    other->red_x == (own->red_x ^ fake_control(fake, "horizontal_flip", 0)) &&
		    other->red_y == (own->red_y ^ fake_control(fake, "vertical_flip", 0)))
			return fourcc_code(other->fourcc);
	return unflipped;
}

static int identify(const struct fake *fake, struct v4l2_capability *about)
{
	const struct description *is = &fake->is;
	uint32_t can = is->multiplanar ? V4L2_CAP_VIDEO_CAPTURE_MPLANE : V4L2_CAP_VIDEO_CAPTURE;

	if (strcmp(is->node, "metadata") == 0)
		can = V4L2_CAP_META_CAPTURE;
	else if (strcmp(is->node, "codec") == 0)
		can = V4L2_CAP_VIDEO_M2M;
	else if (strcmp(is->node, "isp") == 0)
		can |= CAP_IO_MC;
	can |= V4L2_CAP_STREAMING | V4L2_CAP_EXT_PIX_FORMAT;
	*about = (struct v4l2_capability){ .device_caps = can,
					   .capabilities = can | V4L2_CAP_VIDEO_CAPTURE |
							   V4L2_CAP_DEVICE_CAPS };
	memcpy(about->driver, is->driver, sizeof(about->driver) - 1);
	memcpy(about->card, is->card, sizeof(about->card));
	memcpy(about->bus_info, is->bus, sizeof(about->bus_info));
	return 0;
}

/* The mode at @index among those of @fourcc. */
static const struct fake_mode *mode_of(const struct fake *fake, uint32_t fourcc, uint32_t index)
{
	for (unsigned i = 0; i < fake->is.mode_count; i++)
		if (fake_fourcc(fake, fake->is.modes[i].fourcc) == fourcc && index-- == 0)
			return &fake->is.modes[i];
	return NULL;
}

static const struct fake_mode *mode_sized(const struct fake *fake, uint32_t fourcc, uint32_t width,
					  uint32_t height)
{
	const struct fake_mode *mode;

	for (uint32_t i = 0; (mode = mode_of(fake, fourcc, i)); i++)
		if (mode->width == width && mode->height == height)
			break;
	return mode;
}

static int list_format(const struct fake *fake, struct v4l2_fmtdesc *entry)
{
	uint32_t left = entry->index;

	for (unsigned i = 0; entry->type == fake_buffer_type(fake) && i < fake->is.mode_count;
	     i++) {
		entry->pixelformat = fake_fourcc(fake, fake->is.modes[i].fourcc);
		if (mode_of(fake, entry->pixelformat, 0) == &fake->is.modes[i] && left-- == 0)
			return 0;
	}
	return EINVAL;
}

static int list_size(const struct fake *fake, struct v4l2_frmsizeenum *entry)
{
	const struct fake_mode *mode = mode_of(fake, entry->pixel_format, entry->index);

	if (!mode || *fake->is.signal)
		return EINVAL;
	entry->type = V4L2_FRMSIZE_TYPE_DISCRETE;
	entry->discrete = (struct v4l2_frmsize_discrete){ mode->width, mode->height };
	return 0;
}

static struct v4l2_fract interval_of(double fps)
{
	return (struct v4l2_fract){ 1000, (uint32_t)lround(1000 * fps) };
}

static int list_rate(const struct fake *fake, struct v4l2_frmivalenum *entry)
{
	const struct fake_mode *mode =
		mode_sized(fake, entry->pixel_format, entry->width, entry->height);

	if (!mode || entry->index >= ARRAY_SIZE(mode->rates) || mode->rates[entry->index] == 0)
		return EINVAL;
	entry->type = V4L2_FRMIVAL_TYPE_DISCRETE;
	entry->discrete = interval_of(mode->rates[entry->index]);
	return 0;
}

static void lay_out(struct fake *fake, uint32_t stride)
{
	const struct fake_mode *mode = &fake->mode;
	const struct format *format = format_from_fourcc(mode->fourcc);
	struct camring_picture *picture = &fake->picture;

	if (!format)
		format = format_get(CAMRING_FORMAT_MJPEG);
	picture_init(picture, format, CAMRING_LAYOUT_HWC, mode->width, mode->height, 0);
	stride = MAX(MAX(stride, fake->is.stride), picture->stride[0]);
	picture_init(picture, format, CAMRING_LAYOUT_HWC, mode->width, mode->height, stride);
	fake->planes = mode->fourcc == fourcc_code(format->fourcc_twin) ? picture->planes : 1;
	for (uint32_t i = 0; i < picture->planes; i++) {
		fake->stride[i] =
			picture->stride[i] + (i && fake->planes > 1) * SEPARATE_PLANE_PADDING;
		fake->size[i] = fake->is.data_offset + fake->stride[i] * picture_rows(picture, i);
	}
	if (fake->planes == 1)
		fake->size[0] = MAX(fake->is.data_offset + (long)picture->size, fake->is.sizeimage);
}

void fake_set_mode(struct fake *fake, struct fake_mode wanted, uint32_t stride)
{
	const struct description *is = &fake->is;
	const struct fake_mode *mode = mode_sized(fake, wanted.fourcc, wanted.width, wanted.height);

	if (fake_is_tegra(fake))
		mode = mode_of(fake, wanted.fourcc, fake_control(fake, "sensor_mode", 0));
	if (!mode)
		mode = mode_of(fake, wanted.fourcc, 0);
	fake->mode = is->grant.fourcc ? is->grant : mode ? *mode : is->modes[0];
	sscanf(is->signal, "%ux%u", &fake->mode.width, &fake->mode.height);
	fake->fps = is->grant_fps > 0	      ? is->grant_fps
		    : fake->mode.rates[0] > 0 ? fake->mode.rates[0]
					      : 30;
	lay_out(fake, stride);
}

#define DESCRIBE(pix, fake)                                                  \
	do {                                                                 \
		(pix)->width = (fake)->mode.width;                           \
		(pix)->height = (fake)->mode.height;                         \
		(pix)->pixelformat = fake_fourcc(fake, (fake)->mode.fourcc); \
		(pix)->field = MAX((fake)->is.field, V4L2_FIELD_NONE);       \
		(pix)->colorspace = (fake)->is.colorspace;                   \
		(pix)->ycbcr_enc = (fake)->is.encoding;                      \
		(pix)->quantization = (fake)->is.quantization;               \
	} while (0)

static int get_format(const struct fake *fake, struct v4l2_format *format)
{
	struct v4l2_pix_format_mplane *multi = &format->fmt.pix_mp;

	if (format->type != fake_buffer_type(fake))
		return EINVAL;
	memset(&format->fmt, 0, sizeof(format->fmt));
	if (!fake->is.multiplanar) {
		DESCRIBE(&format->fmt.pix, fake);
		format->fmt.pix.bytesperline = fake->stride[0];
		format->fmt.pix.sizeimage = fake->size[0];
		return 0;
	}
	DESCRIBE(multi, fake);
	multi->num_planes = fake->planes;
	for (uint32_t i = 0; i < fake->planes; i++)
		multi->plane_fmt[i] =
			(struct v4l2_plane_pix_format){ fake->size[i], fake->stride[i] };
	return 0;
}

static int set_format(struct fake *fake, struct v4l2_format *format)
{
	const struct v4l2_pix_format *pix = &format->fmt.pix;

	if (fake->buffer_count)
		return EBUSY;
	fake_set_mode(fake, (struct fake_mode){ pix->pixelformat, pix->width, pix->height },
		      fake->is.multiplanar ? format->fmt.pix_mp.plane_fmt[0].bytesperline
					   : pix->bytesperline);
	return get_format(fake, format);
}

static int exchange_rate(struct fake *fake, bool set, struct v4l2_captureparm *parameters)
{
	const struct v4l2_fract *asked = &parameters->timeperframe;

	if (set && !fake_is_tegra(fake) && fake->is.grant_fps == 0) {
		double fps = (double)asked->denominator / asked->numerator;

		for (const double *rate = fake->mode.rates; *rate > 0; rate++)
			if (fabs(*rate - fps) < fabs(fake->fps - fps))
				fake->fps = *rate;
	}
	*parameters = (struct v4l2_captureparm){ V4L2_CAP_TIMEPERFRAME, 0, interval_of(fake->fps) };
	return 0;
}

static int query_signal(const struct fake *fake, struct v4l2_dv_timings *timings)
{
	uint32_t width, height;

	if (sscanf(fake->is.signal, "%ux%u", &width, &height) != 2)
		return *fake->is.signal ? ENOLINK : ENODATA;
	*timings = (struct v4l2_dv_timings){
		.bt = { width, height, .pixelclock = (uint64_t)(fake->fps * width * height) }
	};
	return 0;
}

static int list_input(const struct fake *fake, struct v4l2_input *input)
{
	if (input->index > 0)
		return EINVAL;
	*input = (struct v4l2_input){ .name = "Camera 1",
				      .capabilities =
					      *fake->is.signal ? V4L2_IN_CAP_DV_TIMINGS : 0 };
	return 0;
}

static int take_event(struct fake *fake, struct v4l2_event *event)
{
	if (!fake->events)
		return ENOENT;
	*event = (struct v4l2_event){ __builtin_ctz(fake->events) };
	fake->events &= fake->events - 1;
	return 0;
}

int fake_format_ioctl(struct fake *fake, uint32_t request, void *argument)
{
	switch (request) {
	case VIDIOC_QUERYCAP:
		return identify(fake, argument);
	case VIDIOC_ENUM_FMT:
		return list_format(fake, argument);
	case VIDIOC_ENUM_FRAMESIZES:
		return list_size(fake, argument);
	case VIDIOC_ENUM_FRAMEINTERVALS:
		return list_rate(fake, argument);
	case VIDIOC_G_FMT:
		return get_format(fake, argument);
	case VIDIOC_S_FMT:
		return set_format(fake, argument);
	case VIDIOC_G_PARM:
	case VIDIOC_S_PARM:
		return exchange_rate(fake, request == VIDIOC_S_PARM,
				     &((struct v4l2_streamparm *)argument)->parm.capture);
	case VIDIOC_ENUMINPUT:
		return list_input(fake, argument);
	case VIDIOC_G_INPUT:
		return *(int *)argument = 0;
	case VIDIOC_S_INPUT:
		return *(int *)argument ? EINVAL : 0;
	case VIDIOC_QUERY_DV_TIMINGS:
		return query_signal(fake, argument);
	case VIDIOC_S_DV_TIMINGS:
		return fake->buffer_count ? EBUSY : 0;
	case VIDIOC_SUBSCRIBE_EVENT:
		fake->subscribed |= 1u << ((struct v4l2_event_subscription *)argument)->type;
		return 0;
	case VIDIOC_DQEVENT:
		return take_event(fake, argument);
	default:
		return ENOTTY;
	}
}
