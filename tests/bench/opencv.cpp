// SPDX-License-Identifier: MIT
// OpenCV has no C interface.
#include <opencv2/imgproc.hpp>

extern "C" {
#include "cpu-peers.h"
}

using namespace cv;

constexpr int AS_IT_IS = -1;
static Mat fixed_map, fixed_fractions;

// OpenCV names a mosaic by its second row: BayerBG is RGGB. It copies luma for gray, range and all.
static const struct opencv_call {
	const char *input, *outputs;
	int input_type;
	int code; // for cvtColor(), or AS_IT_IS
} calls[] = {
	{ "yuyv", "rgb8 rgb32f tensor linear doubled area crop flip rotate undistort", CV_8UC2,
	  COLOR_YUV2RGB_YUYV },
	{ "yuyv", "sobel gray-area gray-affine", CV_8UC2, COLOR_YUV2GRAY_YUYV },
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
	{ "i420", "rgb8 tensor", CV_8UC1, COLOR_YUV2RGB_I420 },
	{ "rgb8", "bgr8", CV_8UC3, COLOR_RGB2BGR },
	{ "rgb8", "gray8", CV_8UC3, COLOR_RGB2GRAY },
	{ "bgra8", "rgb8", CV_8UC4, COLOR_BGRA2RGB },
	{ "bayer-rggb8", "rgb8 developed tensor undistort", CV_8UC1, COLOR_BayerBG2RGB },
	{ "bayer-rggb8", "bgr8", CV_8UC1, COLOR_BayerBG2BGR },
	{ "bayer-rggb8", "rgba8", CV_8UC1, COLOR_BayerBG2RGBA },
	{ "bayer-rggb8", "bgra8", CV_8UC1, COLOR_BayerBG2BGRA },
	{ "bayer-rggb8", "gray8", CV_8UC1, COLOR_BayerBG2GRAY },
	// Spared the unpacking: it takes the first bytes of each row for a mosaic.
	{ "bayer-rggb10p", "developed", CV_8UC1, COLOR_BayerBG2RGB },
	{ "bayer-rggb10 bayer-rggb16", "rgb16 developed tensor", CV_16UC1, COLOR_BayerBG2RGB },
	{ "rgb8",
	  "tensor nearest linear cubic area enlarged upside-down rotate affine perspective "
	  "nearest-warp cubic-warp undistort box wide-box",
	  CV_8UC3, AS_IT_IS },
	{ "gray8", "sobel threshold colormap undistort", CV_8UC1, AS_IT_IS },
	{ "gray16", "linear colormap", CV_16UC1, AS_IT_IS },
};

static void make_tensor(const race *race, const Mat &rgb, const camring_image &out)
{
	static Mat small, channels[3];
	const auto &box = race->letterbox;
	const conversion &to = race->conversion;

	resize(rgb, small, Size(box.width, box.height), 0, 0, INTER_LINEAR);
	split(small, channels);
	for (int i = 0; i < 3; i++) {
		Mat plane(to.out.height, to.out.width, CV_32FC1, out.data[i], out.stride[i]);

		plane.rowRange(0, box.y).setTo(-to.mean[i] / to.std[i]);
		plane.rowRange(box.y + box.height, plane.rows).setTo(-to.mean[i] / to.std[i]);
		plane.colRange(0, box.x).setTo(-to.mean[i] / to.std[i]);
		plane.colRange(box.x + box.width, plane.cols).setTo(-to.mean[i] / to.std[i]);
		channels[i].convertTo(plane(Rect(box.x, box.y, box.width, box.height)), CV_32F,
				      1 / (((1 << to.in.format.bits) - 1) * to.std[i]),
				      -to.mean[i] / to.std[i]);
	}
}

static void sobel_magnitude(const Mat &input, Mat &output)
{
	static Mat across, down, length;

	Sobel(input, across, CV_32F, 1, 0);
	Sobel(input, down, CV_32F, 0, 1);
	magnitude(across, down, length);
	length.convertTo(output, CV_8U);
}

static void colour_map(const effects &map, const Mat &input, Mat &output)
{
	static Mat bytes;

	if (input.depth() != CV_8U)
		input.convertTo(bytes, CV_8U, 255 / map.range[1]);
	applyColorMap(input.depth() == CV_8U ? input : bytes, output,
		      Mat(256, 1, CV_8UC3, (void *)map.palette));
}

static void operate(const conversion &to, const Mat &input, Mat &output)
{
	const framing_keys &framing = to.framing;
	int method = framing.interpolation == REF_CUBIC	    ? INTER_CUBIC
		     : framing.interpolation == REF_NEAREST ? INTER_NEAREST
		     : framing.interpolation == REF_AREA    ? INTER_AREA
							    : INTER_LINEAR;

	if (to.effects.has_palette)
		colour_map(to.effects, input, output);
	else if (to.effects.sobel)
		sobel_magnitude(input, output);
	else if (to.effects.radius)
		blur(input, output, Size(1, 1) * (2 * to.effects.radius + 1));
	else if (framing.undistort)
		remap(input, output, fixed_map, fixed_fractions, INTER_LINEAR);
	else if (!std::isnan(to.effects.threshold))
		threshold(input, output, 255 * to.effects.threshold, 255, THRESH_BINARY);
	else if (framing.warp[6] != 0)
		warpPerspective(input, output, Mat(3, 3, CV_64F, (void *)framing.warp),
				output.size(), method);
	else if (framing.warped)
		warpAffine(input, output, Mat(2, 3, CV_64F, (void *)framing.warp), output.size(),
			   method);
	else if (framing.quarter_turns)
		rotate(input, output, ROTATE_90_CLOCKWISE);
	else if (framing.flip_x || framing.flip_y)
		cv::flip(input, output, framing.flip_x);
	else
		resize(input, output, output.size(), 0, 0, method);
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

	const double *crop = race->conversion.framing.crop;
	bool crops = crop[2] < in.width, only_crops = crops && crop[2] == out.width;
	bool operates = race->row->operation && race->row->kind == ROW_OTHER && !only_crops;

	if (crops)
		input = input(Rect(crop[0], crop[1], crop[2], crop[3]));
	if (call->code != AS_IT_IS)
		cvtColor(input, depth == input.depth() && !operates ? output : aside, call->code);
	if (operates)
		operate(race->conversion, call->code == AS_IT_IS ? input : aside, output);
	else if (race->row->kind == ROW_TENSOR)
		make_tensor(race, call->code == AS_IT_IS ? input : aside, to);
	else if (depth == CV_32F)
		aside.convertTo(output, depth, 1.0 / 255);
	return true;
}

void opencv_enter(race *race)
{
	if (race->conversion.in.width % 2 || race->conversion.in.height % 2)
		return;
	// It would read the noise above a 10-bit sample as part of it.
	bool unchecked = race->conversion.in.format.coding == REF_WORD &&
			 race->conversion.in.format.bits < 16;

	setNumThreads(0);
	if (race->conversion.framing.undistort) {
		int width = race->conversion.out.width, height = race->conversion.out.height;
		CAMRING_AUTO_FREE float *map = race_map(race);

		convertMaps(Mat(height, width, CV_32F, map),
			    Mat(height, width, CV_32F, map + width * height), fixed_map,
			    fixed_fractions, CV_16SC2);
	}
	for (const opencv_call &call : calls)
		if (race_is(race, call.input, call.outputs))
			race_enter(race, entrant{ "OpenCV",
						  entrant::ROLE_PEER,
						  run,
						  &call,
						  nullptr,
						  {},
						  unchecked });
}

const char *opencv_version(void)
{
	return CV_VERSION;
}
