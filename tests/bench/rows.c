// SPDX-License-Identifier: MIT
#include <string.h>

#include "bench.h"

#define BILINEAR "develop=off demosaic=bilinear"
#define FIXED_RAW                                                    \
	"black_level=8 white_balance=1.8,1,1.5 gain=1.2 gamma=srgb " \
	"color_matrix=1.6,-0.4,-0.2,-0.3,1.5,-0.2,0,-0.5,1.5"
#define AFFINE "affine=1.05,0.1,-60,-0.1,1.05,40"
#define TENSOR                                                        \
	"size=640x640 fit=letterbox interpolation=linear layout=chw " \
	"mean=0.485,0.456,0.406 std=0.229,0.224,0.225"

/* clang-format off */
#define TO_EACH_8_BIT(kind, input, label, keys) \
	{ kind, input, "rgb8", label, keys }, \
	{ kind, input, "bgr8", label, keys }, \
	{ kind, input, "rgba8", label, keys }, \
	{ kind, input, "bgra8", label, keys }, \
	{ kind, input, "gray8", label, keys }

#define OPERATION(input, output, name, keys) { ROW_OTHER, input, output, name, keys, name }

static const struct row main_rows[] = {
	TO_EACH_8_BIT(ROW_YUV, "yuyv", "", ""),
	TO_EACH_8_BIT(ROW_YUV, "uyvy", "", ""),
	TO_EACH_8_BIT(ROW_YUV, "nv12", "", ""),
	{ ROW_YUV, "i420", "rgb8", "", "" },
	TO_EACH_8_BIT(ROW_BILINEAR, "bayer-rggb8", "bilinear", BILINEAR),
	{ ROW_BILINEAR, "bayer-rggb16", "rgb16", "bilinear", BILINEAR },
	{ ROW_DEVELOP, "bayer-rggb8", "rgb8", "developed", FIXED_RAW, "developed" },
	{ ROW_DEVELOP, "bayer-rggb10", "rgb8", "developed", FIXED_RAW, "developed" },
	{ ROW_DEVELOP, "bayer-rggb10p", "rgb8", "developed", FIXED_RAW, "developed" },
	{ ROW_DEVELOP, "bayer-rggb10", "rgb8", "automatic", "", "developed" },
	{ ROW_TENSOR, "yuyv", "rgb32f", "tensor", TENSOR, "tensor" },
	{ ROW_TENSOR, "nv12", "rgb32f", "tensor", TENSOR, "tensor" },
	{ ROW_TENSOR, "bayer-rggb8", "rgb32f", "tensor", TENSOR " " BILINEAR, "tensor" },
	{ ROW_TENSOR, "bayer-rggb8", "rgb32f", "developed tensor", TENSOR " " FIXED_RAW, "tensor" },
	{ ROW_OTHER, "yuyv", "nv12", "", "" },
	{ ROW_OTHER, "yuyv", "rgb32f", "", "" },
	{ ROW_OTHER, "yuyv", "rgb16f", "chw", "layout=chw" },
	{ ROW_OTHER, "rgb8", "bgr8", "", "" },
	{ ROW_OTHER, "rgb8", "gray8", "", "" },
	{ ROW_OTHER, "rgb8", "i420", "", "" },
	{ ROW_OTHER, "bgra8", "rgb8", "", "" },
	{ ROW_OTHER, "p010", "rgb8", "", "" },
	{ ROW_OTHER, "gray16", "gray8", "", "" },
	OPERATION("rgb8", "rgb8", "linear", "size=1280x720 interpolation=linear"),
	OPERATION("yuyv", "rgb8", "linear", "size=1280x720 interpolation=linear"),
	OPERATION("rgb8", "rgb8", "cubic", "size=1280x720 interpolation=cubic"),
	OPERATION("rgb8", "rgb8", "area", "size=640x360"),
	OPERATION("yuyv", "rgb8", "area", "size=640x360"),
	OPERATION("yuyv", "rgb8", "flip", "flip=horizontal"),
	OPERATION("rgb8", "rgb8", "rotate", "rotate=90"),
	OPERATION("yuyv", "rgb8", "rotate", "rotate=90"),
	OPERATION("rgb8", "rgb8", "affine", AFFINE " interpolation=linear"),
	OPERATION("rgb8", "rgb8", "undistort", "undistort=yes interpolation=linear"),
	OPERATION("yuyv", "rgb8", "undistort", "undistort=yes interpolation=linear"),
	OPERATION("rgb8", "rgb8", "box", "filter=box filter_radius=2"),
	OPERATION("gray8", "gray8", "sobel", "filter=sobel"),
	OPERATION("yuyv", "gray8", "sobel", "filter=sobel"),
	OPERATION("gray8", "rgb8", "colormap", "colormap=turbo"),
	OPERATION("gray16", "rgb8", "colormap", "colormap=turbo colormap_range=0,65535"),
};

#define UNPROVEN(input, output, name, keys, camera) { ROW_OTHER, input, output, name, keys, name, camera, true }

static const struct row further_operations[] = {
	{ ROW_TENSOR, "rgb8", "rgb32f", "tensor", TENSOR, "tensor" },
	{ ROW_TENSOR, "i420", "rgb32f", "tensor", TENSOR, "tensor" },
	{ ROW_TENSOR, "yuyv", "rgb16f", "tensor", TENSOR, "half-tensor" },
	{ ROW_TENSOR, "bayer-rggb10", "rgb32f", "tensor", TENSOR " " BILINEAR, "tensor" },
	OPERATION("yuyv", "rgb8", "adjusted", "hue=20 saturation=1.2 contrast=1.1"),
	OPERATION("yuyv", "rgb8", "crop", "crop=32,16,256x192"),
	OPERATION("rgb8", "rgb8", "upside-down", "flip=vertical"),
	OPERATION("rgb8", "rgb8", "nearest", "size=1280x720 interpolation=nearest"),
	OPERATION("rgb8", "rgb8", "enlarged", "crop=0,0,320x180 size=1920x1080 interpolation=linear"),
	OPERATION("yuyv", "rgb8", "doubled", "crop=0,0,320x240 size=640x480 interpolation=linear"),
	OPERATION("yuyv", "gray8", "gray-area", "size=640x360"),
	OPERATION("yuyv", "gray8", "gray-affine", AFFINE " interpolation=linear"),
	OPERATION("gray16", "gray16", "linear", "size=1280x720 interpolation=linear"),
	OPERATION("nv12", "nv12", "scaled", "size=1280x720"),
	OPERATION("rgb8", "rgb8", "perspective",
		  "perspective=1.05,0.1,-60,-0.1,1.05,40,0.00002,0.00001,1 interpolation=linear"),
	OPERATION("rgb8", "rgb8", "nearest-warp", AFFINE " interpolation=nearest"),
	OPERATION("rgb8", "rgb8", "cubic-warp", AFFINE " interpolation=cubic"),
	OPERATION("gray8", "gray8", "undistort", "undistort=yes interpolation=linear"),
	OPERATION("bayer-rggb8", "rgb8", "undistort", "undistort=yes interpolation=linear " BILINEAR),
	{ ROW_OTHER, "rgb8", "rgb8", "fisheye", "undistort=yes interpolation=linear", "undistort",
	  "distortion_model=fisheye" },
	OPERATION("rgb8", "rgb8", "wide-box", "filter=box filter_radius=8"),
	OPERATION("gray8", "gray8", "threshold", "threshold=0.45"),
	UNPROVEN("z16", "rgb8", "automatic-colormap", "colormap=turbo", NULL),
	UNPROVEN("flow32f", "rgb8", "flow", "colormap_range=0,1", NULL),
	UNPROVEN("z16", "xyz32f", "points", "", "intrinsics=600,600,160,120"),
	UNPROVEN("yuyv", "rgb8", "masked", "", "mask=32,16,256x192"),
	UNPROVEN("yuyv", "rgb8", "drawn-on", "rectangle=32,16,256x192 circle=160,120,50 text=camring", NULL),
};
/* clang-format on */

const struct ref_format *row_format(const char *name)
{
	static const struct ref_format flow = { "flow32f", REF_RGB, REF_FLOAT, 32, { "RG" } };

	return strcmp(name, flow.name) == 0
		       ? &flow
		       : ref_format_find(strcmp(name, "xyz32f") == 0 ? "rgb32f" : name);
}

/* Every format to rgb8, then YUYV to every output; a mosaic comes from its like instead. */
static struct row further_row(size_t index)
{
	const struct ref_format *format = &ref_formats[index % ref_format_count];

	if (index < ref_format_count)
		return format->tile ? (struct row){ ROW_OTHER, format->name, "rgb8", "bilinear",
						    BILINEAR }
				    : (struct row){ ROW_OTHER, format->name, "rgb8", "", "" };
	if (!format->output)
		return (struct row){ ROW_OTHER, format->name, "native", "", "" };
	return (struct row){ ROW_OTHER, format->tile ? format->name : "yuyv", format->name, "",
			     "" };
}

const struct row *row_get(size_t index, bool all)
{
	static struct row further;

	if (index < ARRAY_SIZE(main_rows))
		return &main_rows[index];
	index -= ARRAY_SIZE(main_rows);
	if (all && index < ARRAY_SIZE(further_operations))
		return &further_operations[index];
	index -= ARRAY_SIZE(further_operations);
	if (!all || index >= 2 * ref_format_count)
		return NULL;
	further = further_row(index);
	return &further;
}
