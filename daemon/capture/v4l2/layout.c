// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/layout.h"

#include <errno.h>

static void from_single(const struct device *device, const struct v4l2_pix_format *pix,
			struct layout *layout)
{
	bool extended = device->capabilities & V4L2_CAP_EXT_PIX_FORMAT;

	*layout = (struct layout){
		.fourcc = pix->pixelformat,
		.size = { pix->width, pix->height },
		.field = pix->field,
		.colorspace = pix->colorspace,
		.encoding = extended ? pix->ycbcr_enc : V4L2_YCBCR_ENC_DEFAULT,
		.quantization = extended ? pix->quantization : V4L2_QUANTIZATION_DEFAULT,
		.buffers = 1,
		.stride = { pix->bytesperline },
		.bytes = { pix->sizeimage },
	};
}

static void from_multi(const struct v4l2_pix_format_mplane *pix, struct layout *layout)
{
	*layout = (struct layout){
		.fourcc = pix->pixelformat,
		.size = { pix->width, pix->height },
		.field = pix->field,
		.colorspace = pix->colorspace,
		.encoding = pix->ycbcr_enc,
		.quantization = pix->quantization,
		.buffers = MIN(pix->num_planes, CAMRING_MAX_PLANES),
	};
	for (uint32_t i = 0; i < layout->buffers; i++) {
		layout->stride[i] = pix->plane_fmt[i].bytesperline;
		layout->bytes[i] = pix->plane_fmt[i].sizeimage;
	}
}

static int exchange(const struct device *device, unsigned long request, const char *action,
		    struct layout *layout, struct camring_error *error)
{
	struct v4l2_format format = { device->buffer_type };

	if (device_is_multiplanar(device))
		format.fmt.pix_mp = (struct v4l2_pix_format_mplane){ layout->size.width,
								     layout->size.height,
								     layout->fourcc,
								     layout->field,
								     .plane_fmt[0].bytesperline =
									     layout->stride[0],
								     .num_planes = 1 };
	else
		format.fmt.pix = (struct v4l2_pix_format){
			layout->size.width, layout->size.height, layout->fourcc,
			layout->field,	    layout->stride[0],	 .priv = V4L2_PIX_FMT_PRIV_MAGIC
		};

	int err = device_ioctl(device, request, &format);

	if (err < 0)
		return device_fail(device, err, action, error);
	if (device_is_multiplanar(device))
		from_multi(&format.fmt.pix_mp, layout);
	else
		from_single(device, &format.fmt.pix, layout);
	return 0;
}

int layout_get(const struct device *device, struct layout *layout, struct camring_error *error)
{
	*layout = (struct layout){};
	return exchange(device, VIDIOC_G_FMT, "tell its format", layout, error);
}

int layout_set(const struct device *device, struct layout *layout, struct camring_error *error)
{
	return exchange(device, VIDIOC_S_FMT, "set its format", layout, error);
}

bool layout_is_whole(const struct layout *layout)
{
	return layout->field == V4L2_FIELD_ANY || layout->field == V4L2_FIELD_NONE ||
	       layout->field == V4L2_FIELD_INTERLACED ||
	       layout->field == V4L2_FIELD_INTERLACED_TB ||
	       layout->field == V4L2_FIELD_INTERLACED_BT;
}

enum camring_fields layout_fields(const struct layout *layout, bool signal_is_bottom_first)
{
	switch (layout->field) {
	case V4L2_FIELD_INTERLACED:
		return signal_is_bottom_first ? CAMRING_BOTTOM_FIRST : CAMRING_TOP_FIRST;
	case V4L2_FIELD_INTERLACED_TB:
		return CAMRING_TOP_FIRST;
	case V4L2_FIELD_INTERLACED_BT:
		return CAMRING_BOTTOM_FIRST;
	default:
		return CAMRING_PROGRESSIVE;
	}
}

const char *layout_field_name(const struct layout *layout)
{
	switch (layout->field) {
	case V4L2_FIELD_TOP:
		return "top (top fields only)";
	case V4L2_FIELD_BOTTOM:
		return "bottom (bottom fields only)";
	case V4L2_FIELD_SEQ_TB:
		return "seq-tb (the top field, then the bottom one)";
	case V4L2_FIELD_SEQ_BT:
		return "seq-bt (the bottom field, then the top one)";
	case V4L2_FIELD_ALTERNATE:
		return "alternate (one field in each buffer)";
	default:
		return "unknown";
	}
}

static uint32_t resolved_encoding(const struct layout *layout)
{
	return layout->encoding ? layout->encoding
				: (uint32_t)V4L2_MAP_YCBCR_ENC_DEFAULT(layout->colorspace);
}

enum camring_matrix layout_matrix(const struct layout *layout)
{
	switch (resolved_encoding(layout)) {
	case V4L2_YCBCR_ENC_709:
	case V4L2_YCBCR_ENC_XV709:
	case V4L2_YCBCR_ENC_SMPTE240M: /* Its weights are within 0.015 of these. */
		return CAMRING_MATRIX_BT709;
	case V4L2_YCBCR_ENC_BT2020:
	case V4L2_YCBCR_ENC_BT2020_CONST_LUM:
		return CAMRING_MATRIX_BT2020;
	default:
		return CAMRING_MATRIX_BT601;
	}
}

enum camring_range layout_range(const struct layout *layout, const struct format *format)
{
	uint32_t quantization = layout->quantization;

	/* A sensor's own samples have no footroom, whatever its driver leaves in this field. */
	if (format->model == MODEL_BAYER || format == format_get(CAMRING_FORMAT_Z16))
		return CAMRING_RANGE_FULL;
	/* Gray cameras use the whole scale too, unless they say otherwise. */
	if (quantization == V4L2_QUANTIZATION_DEFAULT)
		quantization = V4L2_MAP_QUANTIZATION_DEFAULT(
			format->model != MODEL_YUV, layout->colorspace, resolved_encoding(layout));
	return quantization == V4L2_QUANTIZATION_LIM_RANGE ? CAMRING_RANGE_LIMITED
							   : CAMRING_RANGE_FULL;
}
