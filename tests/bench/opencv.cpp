// SPDX-License-Identifier: MIT
// OpenCV has no C interface.
#include <opencv2/imgproc.hpp>

extern "C" {
#include "cpu-peers.h"
}

using namespace cv;

// OpenCV names a mosaic by its second row: BayerBG is RGGB. It copies luma for gray, range and all.
static const struct opencv_call {
	const char *input, *outputs;
	int input_type;
	ColorConversionCodes code;
} calls[] = {
	{ "yuyv", "rgb8 rgb32f tensor", CV_8UC2, COLOR_YUV2RGB_YUYV },
	{ "yuyv", "bgr8", CV_8UC2, COLOR_YUV2BGR_YUYV },
	{ "yuyv", "rgba8", CV_8UC2, COLOR_YUV2RGBA_YUYV },
	{ "yuyv", "bgra8", CV_8UC2, COLOR_YUV2BGRA_YUYV },
	{ "yuyv", "gray8", CV_8UC2, COLOR_YUV2GRAY_YUYV },
	{ "uyvy", "rgb8", CV_8UC2, COLOR_YUV2RGB_UYVY },
	{ "uyvy", "bgr8", CV_8UC2, COLOR_YUV2BGR_UYVY },
	{ "uyvy", "rgba8", CV_8UC2, COLOR_YUV2RGBA_UYVY },
	{ "uyvy", "bgra8", CV_8UC2, COLOR_YUV2BGRA_UYVY },
	{ "uyvy", "gray8", CV_8UC2, COLOR_YUV2GRAY_UYVY },
	{ "nv12", "rgb8 tensor", CV_8UC1, COLOR_YUV2RGB_NV12 },
	{ "nv12", "bgr8", CV_8UC1, COLOR_YUV2BGR_NV12 },
	{ "nv12", "rgba8", CV_8UC1, COLOR_YUV2RGBA_NV12 },
	{ "nv12", "bgra8", CV_8UC1, COLOR_YUV2BGRA_NV12 },
	{ "nv12", "gray8", CV_8UC1, COLOR_YUV2GRAY_NV12 },
	{ "i420", "rgb8", CV_8UC1, COLOR_YUV2RGB_I420 },
	{ "rgb8", "bgr8", CV_8UC3, COLOR_RGB2BGR },
	{ "rgb8", "gray8", CV_8UC3, COLOR_RGB2GRAY },
	{ "bgra8", "rgb8", CV_8UC4, COLOR_BGRA2RGB },
	{ "bayer-rggb8", "rgb8 developed tensor", CV_8UC1, COLOR_BayerBG2RGB },
	{ "bayer-rggb8", "bgr8", CV_8UC1, COLOR_BayerBG2BGR },
	{ "bayer-rggb8", "rgba8", CV_8UC1, COLOR_BayerBG2RGBA },
	{ "bayer-rggb8", "bgra8", CV_8UC1, COLOR_BayerBG2BGRA },
	{ "bayer-rggb8", "gray8", CV_8UC1, COLOR_BayerBG2GRAY },
	{ "bayer-rggb10 bayer-rggb16", "rgb16 developed", CV_16UC1, COLOR_BayerBG2RGB },
};

// The bars are spared, as if painted once.
static void make_tensor(const race *race, const Mat &rgb, const camring_image &out)
{
	static Mat small, channels[3];
	const auto &box = race->letterbox;
	const conversion &to = race->conversion;

	resize(rgb, small, Size(box.width, box.height), 0, 0, INTER_LINEAR);
	split(small, channels);
	for (int i = 0; i < 3; i++) {
		Mat plane(to.out.height, to.out.width, CV_32FC1, out.data[i], out.stride[i]);

		channels[i].convertTo(plane(Rect(box.x, box.y, box.width, box.height)), CV_32F,
				      1 / (255 * to.std[i]), -to.mean[i] / to.std[i]);
	}
}

static bool run(race *race, const entrant *entrant, int slot)
{
	static Mat aside;
	const auto *call = static_cast<const opencv_call *>(entrant->data);
	const auto &in = race->conversion.in, &out = race->conversion.out;
	camring_image from = race_image(race, CAMRING_INPUT, slot),
		      to = race_image(race, CAMRING_OUTPUT, slot);
	Mat input(in.format.half_height ? in.height * 3 / 2 : in.height, in.width, call->input_type,
		  from.data[0], from.stride[0]);
	int depth = out.format.coding == REF_FLOAT  ? CV_32F
		    : out.format.coding == REF_WORD ? CV_16U
						    : CV_8U;
	Mat output(out.height, out.width, CV_MAKETYPE(depth, strlen(out.format.planes[0])),
		   to.data[0], to.stride[0]);

	cvtColor(input, depth == input.depth() ? output : aside, call->code);
	if (race->row->kind == ROW_TENSOR)
		make_tensor(race, aside, to);
	else if (depth == CV_32F)
		aside.convertTo(output, depth, 1.0 / 255);
	return true;
}

void opencv_enter(race *race)
{
	if (race->conversion.in.width % 2 || race->conversion.in.height % 2)
		return;
	setNumThreads(0);
	for (const opencv_call &call : calls)
		if (race_is(race, call.input, call.outputs))
			race_enter(race, entrant{ "OpenCV", entrant::ROLE_PEER, run, &call });
}

const char *opencv_version(void)
{
	return CV_VERSION;
}
