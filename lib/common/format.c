// SPDX-License-Identifier: MIT
#include "common/format.h"

#include <string.h>
#include <strings.h>

/* clang-format off */
#define PLAIN(DEPTH, depth, sample, bits, rgb, bgr, rgba, bgra, gray) \
	[CAMRING_FORMAT_RGB##DEPTH]  = { "rgb" depth,  rgb,  NULL, MODEL_RGB,  ARRANGE_TRIPLE, sample, bits, .output = true }, \
	[CAMRING_FORMAT_BGR##DEPTH]  = { "bgr" depth,  bgr,  NULL, MODEL_RGB,  ARRANGE_TRIPLE, sample, bits, .output = true, .swapped = true }, \
	[CAMRING_FORMAT_RGBA##DEPTH] = { "rgba" depth, rgba, NULL, MODEL_RGB,  ARRANGE_QUAD,   sample, bits, .output = true, .alpha = true }, \
	[CAMRING_FORMAT_BGRA##DEPTH] = { "bgra" depth, bgra, NULL, MODEL_RGB,  ARRANGE_QUAD,   sample, bits, .output = true, .alpha = true, .swapped = true }, \
	[CAMRING_FORMAT_GRAY##DEPTH] = { "gray" depth, gray, NULL, MODEL_GRAY, ARRANGE_MONO,   sample, bits, .output = true }

#define BAYER_ORDER(ID, name, fourcc, sample, bits, x, y) \
	[CAMRING_FORMAT_BAYER_##ID] = { "bayer-" name, fourcc, NULL, MODEL_BAYER, ARRANGE_MONO, sample, bits, \
					.output = (sample) < SAMPLE_PACKED10, .red_x = (x), .red_y = (y) }

#define BAYER(DEPTH, depth, sample, bits, rggb, grbg, gbrg, bggr) \
	BAYER_ORDER(RGGB##DEPTH, "rggb" depth, rggb, sample, bits, 0, 0), \
	BAYER_ORDER(GRBG##DEPTH, "grbg" depth, grbg, sample, bits, 1, 0), \
	BAYER_ORDER(GBRG##DEPTH, "gbrg" depth, gbrg, sample, bits, 0, 1), \
	BAYER_ORDER(BGGR##DEPTH, "bggr" depth, bggr, sample, bits, 1, 1)

static const struct format formats[] = {
	PLAIN(8,   "8",   SAMPLE_U8,  8,  "RGB3", "BGR3", "AB24", "AR24", "GREY"),
	PLAIN(16,  "16",  SAMPLE_U16, 16, "RGB6", "BGR6", NULL,   NULL,   "Y16"),
	PLAIN(16F, "16f", SAMPLE_F16, 16, NULL,   NULL,   NULL,   NULL,   NULL),
	PLAIN(32F, "32f", SAMPLE_F32, 32, NULL,   NULL,   NULL,   NULL,   NULL),

	[CAMRING_FORMAT_RGBX8]   = { "rgbx8",   "XB24", NULL,   MODEL_RGB,  ARRANGE_QUAD,   SAMPLE_U8,       8 },
	[CAMRING_FORMAT_BGRX8]   = { "bgrx8",   "XR24", "BGR4", MODEL_RGB,  ARRANGE_QUAD,   SAMPLE_U8,       8, .swapped = true },
	[CAMRING_FORMAT_RGB565]  = { "rgb565",  "RGBP", NULL,   MODEL_RGB,  ARRANGE_RGB565, SAMPLE_U16,      16 },
	[CAMRING_FORMAT_GRAY10]  = { "gray10",  "Y10",  NULL,   MODEL_GRAY, ARRANGE_MONO,   SAMPLE_U16,      10 },
	[CAMRING_FORMAT_GRAY10P] = { "gray10p", "Y10P", NULL,   MODEL_GRAY, ARRANGE_MONO,   SAMPLE_PACKED10, 10 },
	[CAMRING_FORMAT_GRAY12]  = { "gray12",  "Y12",  NULL,   MODEL_GRAY, ARRANGE_MONO,   SAMPLE_U16,      12 },
	[CAMRING_FORMAT_GRAY14]  = { "gray14",  "Y14",  NULL,   MODEL_GRAY, ARRANGE_MONO,   SAMPLE_U16,      14 },
	[CAMRING_FORMAT_Z16]     = { "z16",     "Z16",  NULL,   MODEL_GRAY, ARRANGE_MONO,   SAMPLE_U16,      16 },

	[CAMRING_FORMAT_YUYV] = { "yuyv", "YUYV", NULL,   MODEL_YUV, ARRANGE_YUYV,       SAMPLE_U8,  8,  .output = true },
	[CAMRING_FORMAT_YVYU] = { "yvyu", "YVYU", NULL,   MODEL_YUV, ARRANGE_YUYV,       SAMPLE_U8,  8,  .swapped = true },
	[CAMRING_FORMAT_UYVY] = { "uyvy", "UYVY", NULL,   MODEL_YUV, ARRANGE_UYVY,       SAMPLE_U8,  8,  .output = true },
	[CAMRING_FORMAT_VYUY] = { "vyuy", "VYUY", NULL,   MODEL_YUV, ARRANGE_UYVY,       SAMPLE_U8,  8,  .swapped = true },
	[CAMRING_FORMAT_NV12] = { "nv12", "NV12", "NM12", MODEL_YUV, ARRANGE_SEMIPLANAR, SAMPLE_U8,  8,  .half_height = true, .output = true },
	[CAMRING_FORMAT_NV21] = { "nv21", "NV21", "NM21", MODEL_YUV, ARRANGE_SEMIPLANAR, SAMPLE_U8,  8,  .half_height = true, .swapped = true },
	[CAMRING_FORMAT_NV16] = { "nv16", "NV16", "NM16", MODEL_YUV, ARRANGE_SEMIPLANAR, SAMPLE_U8,  8 },
	[CAMRING_FORMAT_NV61] = { "nv61", "NV61", "NM61", MODEL_YUV, ARRANGE_SEMIPLANAR, SAMPLE_U8,  8,  .swapped = true },
	[CAMRING_FORMAT_I420] = { "i420", "YU12", "YM12", MODEL_YUV, ARRANGE_PLANAR,     SAMPLE_U8,  8,  .half_height = true, .output = true },
	[CAMRING_FORMAT_YV12] = { "yv12", "YV12", "YM21", MODEL_YUV, ARRANGE_PLANAR,     SAMPLE_U8,  8,  .half_height = true, .output = true, .swapped = true },
	[CAMRING_FORMAT_I422] = { "i422", "422P", "YM16", MODEL_YUV, ARRANGE_PLANAR,     SAMPLE_U8,  8 },
	[CAMRING_FORMAT_P010] = { "p010", "P010", NULL,   MODEL_YUV, ARRANGE_SEMIPLANAR, SAMPLE_U16, 10, .half_height = true, .shift = 6 },
	[CAMRING_FORMAT_P016] = { "p016", "P016", NULL,   MODEL_YUV, ARRANGE_SEMIPLANAR, SAMPLE_U16, 16, .half_height = true },

	BAYER(8,   "8",   SAMPLE_U8,       8,  "RGGB", "GRBG", "GBRG", "BA81"),
	BAYER(10,  "10",  SAMPLE_U16,      10, "RG10", "BA10", "GB10", "BG10"),
	BAYER(12,  "12",  SAMPLE_U16,      12, "RG12", "BA12", "GB12", "BG12"),
	BAYER(14,  "14",  SAMPLE_U16,      14, "RG14", "GR14", "GB14", "BG14"),
	BAYER(16,  "16",  SAMPLE_U16,      16, "RG16", "GR16", "GB16", "BYR2"),
	BAYER(10P, "10p", SAMPLE_PACKED10, 10, "pRAA", "pgAA", "pGAA", "pBAA"),
	BAYER(12P, "12p", SAMPLE_PACKED12, 12, "pRCC", "pgCC", "pGCC", "pBCC"),
	BAYER(14P, "14p", SAMPLE_PACKED14, 14, "pREE", "pgEE", "pGEE", "pBEE"),

	[CAMRING_FORMAT_MJPEG] = { "mjpeg", "MJPG", "JPEG", MODEL_NONE, ARRANGE_COMPRESSED, SAMPLE_U8, 8 },
	[CAMRING_FORMAT_XYZ32F]  = { "xyz32f",  NULL, NULL, MODEL_POINTS, ARRANGE_TRIPLE, SAMPLE_F32, 32, .output = true },
	[CAMRING_FORMAT_FLOW32F] = { "flow32f", NULL, NULL, MODEL_FLOW,   ARRANGE_DUO,    SAMPLE_F32, 32 },
};
/* clang-format on */

const struct format *format_get(uint32_t id)
{
	return id > 0 && id < ARRAY_SIZE(formats) ? &formats[id] : NULL;
}

enum camring_format format_id(const struct format *format)
{
	return (enum camring_format)(format - formats);
}

uint32_t fourcc_code(const char *text)
{
	uint32_t code = 0;

	if (!text || strlen(text) > 4)
		return 0;
	for (int i = 0; i < 4; i++)
		code |= (uint32_t)(uint8_t)(*text ? *text++ : ' ') << 8 * i;
	return code;
}

const struct format *format_from_fourcc(uint32_t fourcc)
{
	for (size_t id = 1; fourcc && id < ARRAY_SIZE(formats); id++)
		if (fourcc == fourcc_code(formats[id].fourcc) ||
		    fourcc == fourcc_code(formats[id].fourcc_twin))
			return &formats[id];
	return NULL;
}

static bool same_word(const char *known, const char *typed)
{
	return known && strcasecmp(known, typed) == 0;
}

const struct format *format_from_name(const char *name)
{
	const struct format *match = NULL;

	for (size_t id = 1; id < ARRAY_SIZE(formats); id++) {
		const struct format *format = &formats[id];

		if (!same_word(format->name, name) && !same_word(format->fourcc, name) &&
		    !same_word(format->fourcc_twin, name))
			continue;
		if (match) /* pGAA and pgAA are different Bayer orders. */
			return format_from_fourcc(fourcc_code(name));
		match = format;
	}
	return match;
}

const struct format *format_sibling(const struct format *like, enum sample_type sample,
				    unsigned bits)
{
	for (const struct format *format = formats + 1; format < formats + ARRAY_SIZE(formats);
	     format++)
		if (format->bits == bits && format->model == like->model &&
		    format->arrangement == like->arrangement && format->sample == sample &&
		    format->swapped == like->swapped && format->red_x == like->red_x &&
		    format->red_y == like->red_y)
			return format;
	return NULL;
}

unsigned format_channels(const struct format *format)
{
	return arrangement_channels(format->arrangement);
}
