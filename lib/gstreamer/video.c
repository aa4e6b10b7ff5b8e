// SPDX-License-Identifier: MIT
#include "gstreamer/video.h"

#include <string.h>

#define RAW "video/x-raw"
#define BAYER "video/x-bayer"
#define JPEG "image/jpeg"

/* By name, since GStreamer learnt some of these after 1.16. */
struct twin {
	enum camring_format format;
	const char *raw; /* for a mosaic, the gray format that is stored like it */
	const char *bayer;
	enum camring_layout layout;
};

/* clang-format off */
#define MOSAICS(DEPTH, raw, suffix) \
	{ CAMRING_FORMAT_BAYER_RGGB##DEPTH, raw, "rggb" suffix }, \
	{ CAMRING_FORMAT_BAYER_GRBG##DEPTH, raw, "grbg" suffix }, \
	{ CAMRING_FORMAT_BAYER_GBRG##DEPTH, raw, "gbrg" suffix }, \
	{ CAMRING_FORMAT_BAYER_BGGR##DEPTH, raw, "bggr" suffix }
/* clang-format on */

static const struct twin twins[] = {
	{ CAMRING_FORMAT_RGB8, "RGB" },
	{ CAMRING_FORMAT_BGR8, "BGR" },
	{ CAMRING_FORMAT_RGBA8, "RGBA" },
	{ CAMRING_FORMAT_BGRA8, "BGRA" },
	{ CAMRING_FORMAT_RGBX8, "RGBx" },
	{ CAMRING_FORMAT_BGRX8, "BGRx" },
	{ CAMRING_FORMAT_RGB565, "RGB16" },
	{ CAMRING_FORMAT_RGBA16, "RGBA64_LE" },
	{ CAMRING_FORMAT_BGRA16, "BGRA64_LE" },
	{ CAMRING_FORMAT_RGB8, "RGBP", .layout = CAMRING_LAYOUT_CHW },
	{ CAMRING_FORMAT_BGR8, "BGRP", .layout = CAMRING_LAYOUT_CHW },
	{ CAMRING_FORMAT_GRAY8, "GRAY8" },
	{ CAMRING_FORMAT_GRAY16, "GRAY16_LE" },
	{ CAMRING_FORMAT_Z16, "GRAY16_LE" },
	{ CAMRING_FORMAT_YUYV, "YUY2" },
	{ CAMRING_FORMAT_YVYU, "YVYU" },
	{ CAMRING_FORMAT_UYVY, "UYVY" },
	{ CAMRING_FORMAT_VYUY, "VYUY" },
	{ CAMRING_FORMAT_NV12, "NV12" },
	{ CAMRING_FORMAT_NV21, "NV21" },
	{ CAMRING_FORMAT_NV16, "NV16" },
	{ CAMRING_FORMAT_NV61, "NV61" },
	{ CAMRING_FORMAT_I420, "I420" },
	{ CAMRING_FORMAT_YV12, "YV12" },
	{ CAMRING_FORMAT_I422, "Y42B" },
	{ CAMRING_FORMAT_P010, "P010_10LE" },
	{ CAMRING_FORMAT_P016, "P016_LE" },
	MOSAICS(8, "GRAY8", ""),
	MOSAICS(10, "GRAY16_LE", "10le"),
	MOSAICS(12, "GRAY16_LE", "12le"),
	MOSAICS(14, "GRAY16_LE", "14le"),
	MOSAICS(16, "GRAY16_LE", "16le"),
};

static bool is_known(const struct twin *twin)
{
	return gst_video_format_from_string(twin->raw) != GST_VIDEO_FORMAT_UNKNOWN;
}

bool video_is_shifted(const struct camring_picture *picture)
{
	return picture->shift != (picture->format == CAMRING_FORMAT_P010 ? 6 : 0);
}

static const struct twin *find_twin(const struct camring_picture *picture)
{
	uint32_t layout = picture->planes > 1 ? picture->layout : CAMRING_LAYOUT_HWC;

	if (video_is_shifted(picture))
		return NULL;
	for (const struct twin *twin = twins; twin < twins + G_N_ELEMENTS(twins); twin++)
		if (twin->format == picture->format && twin->layout == layout && is_known(twin))
			return twin;
	return NULL;
}

static GstCaps *caps_of(const struct twin *twin)
{
	return gst_caps_new_simple(twin->bayer ? BAYER : RAW, "format", G_TYPE_STRING,
				   twin->bayer ? twin->bayer : twin->raw, NULL);
}

GstCaps *video_all_caps(void)
{
	GstCaps *caps = gst_caps_new_empty_simple(JPEG);

	for (const struct twin *twin = twins; twin < twins + G_N_ELEMENTS(twins); twin++)
		if (is_known(twin))
			caps = gst_caps_merge(caps, caps_of(twin));
	caps = gst_caps_simplify(caps);
	gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, CAMRING_MAX_SIDE, "height",
			    GST_TYPE_INT_RANGE, 1, CAMRING_MAX_SIDE, "framerate",
			    GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
	return caps;
}

/* GStreamer's default goes by the height, and is wrong for most cameras. */
static void set_colorimetry(GstVideoInfo *info, const struct camring_picture *picture)
{
	if (GST_VIDEO_INFO_IS_YUV(info))
		gst_video_colorimetry_from_string(
			&info->colorimetry,
			picture->matrix == CAMRING_MATRIX_BT2020  ? GST_VIDEO_COLORIMETRY_BT2020
			: picture->matrix == CAMRING_MATRIX_BT709 ? GST_VIDEO_COLORIMETRY_BT709
								  : GST_VIDEO_COLORIMETRY_BT601);
	info->colorimetry.range = picture->range == CAMRING_RANGE_LIMITED
					  ? GST_VIDEO_COLOR_RANGE_16_235
					  : GST_VIDEO_COLOR_RANGE_0_255;
}

static GstCaps *lay_out(struct video *video, const struct twin *twin)
{
	const struct camring_picture *picture = &video->picture;

	if (!gst_video_info_set_format(&video->usual, gst_video_format_from_string(twin->raw),
				       picture->width, picture->height))
		return NULL;
	set_colorimetry(&video->usual, picture);
	if (picture->fields) {
		video->usual.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
		GST_VIDEO_INFO_FIELD_ORDER(&video->usual) =
			picture->fields == CAMRING_TOP_FIRST
				? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
				: GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
	}
	video->actual = video->usual;
	video->actual.size = picture->size;
	for (unsigned plane = 0; plane < picture->planes; plane++) {
		video->actual.offset[plane] = picture->offset[plane];
		video->actual.stride[plane] = (int)picture->stride[plane];
	}
	return twin->bayer ? caps_of(twin) : gst_video_info_to_caps(&video->usual);
}

bool video_init(struct video *video, const struct camring_frame *frame)
{
	const struct twin *twin = find_twin(&frame->picture);
	int frames = 0, seconds = 1;

	video->picture = frame->picture;
	video->fps = frame->fps;
	video->compressed = frame->picture.format == CAMRING_FORMAT_MJPEG;
	if (video->compressed)
		video->caps = gst_caps_new_empty_simple(JPEG);
	else if (twin)
		video->caps = lay_out(video, twin);
	if (!video->caps)
		return false;
	if (frame->fps > 0)
		gst_util_double_to_fraction(frame->fps, &frames, &seconds);
	gst_caps_set_simple(video->caps, "width", G_TYPE_INT, frame->width, "height", G_TYPE_INT,
			    frame->height, "framerate", GST_TYPE_FRACTION, frames, seconds, NULL);
	return true;
}

void video_clear(struct video *video)
{
	gst_clear_caps(&video->caps);
	*video = (struct video){};
}

bool video_describes(const struct video *video, const struct camring_frame *frame)
{
	return video->caps && video->fps == frame->fps &&
	       memcmp(&video->picture, &frame->picture, sizeof(frame->picture)) == 0;
}

static bool has_usual_layout(const struct video *video)
{
	const GstVideoInfo *usual = &video->usual, *actual = &video->actual;

	return actual->size >= usual->size &&
	       memcmp(usual->offset, actual->offset, sizeof(usual->offset)) == 0 &&
	       memcmp(usual->stride, actual->stride, sizeof(usual->stride)) == 0;
}

/* Takes @strided over. */
static GstBuffer *repack(const struct video *video, GstBuffer *strided)
{
	GstBuffer *laid = gst_buffer_new_wrapped(g_malloc0(video->usual.size), video->usual.size);
	GstVideoInfo actual = video->actual, usual = video->usual;
	GstVideoFrame from, to;
	bool copied = false;

	if (gst_video_frame_map(&from, &actual, strided, GST_MAP_READ)) {
		if (gst_video_frame_map(&to, &usual, laid, GST_MAP_WRITE)) {
			copied = gst_video_frame_copy(&to, &from);
			gst_video_frame_unmap(&to);
		}
		gst_video_frame_unmap(&from);
	}
	gst_buffer_unref(strided);
	if (!copied)
		gst_clear_buffer(&laid);
	return laid;
}

GstBuffer *video_buffer(const struct video *video, struct reader *reader,
			const struct camring_frame *frame)
{
	if (video->compressed)
		return reader_lend(reader, frame, frame->size);
	if (has_usual_layout(video))
		return reader_lend(reader, frame, video->usual.size);

	GstBuffer *buffer = reader_lend(reader, frame, video->actual.size);
	GstVideoInfo info = video->actual;

	if (!buffer)
		return NULL;
	if (!video->takes_meta)
		return repack(video, buffer);
	gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE,
				       GST_VIDEO_INFO_FORMAT(&info), info.width, info.height,
				       GST_VIDEO_INFO_N_PLANES(&info), info.offset, info.stride);
	return buffer;
}
