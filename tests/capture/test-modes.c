// SPDX-License-Identifier: MIT
/* Agreeing with a camera on what its bytes are. */
#include <linux/videodev2.h>

#include "daemon/capture/nodes.h"
#include "tests/capture/harness.h"

#define WEBCAM                                                                               \
	"silent = yes\nmode = YUYV 640x480 30 15\nmode = YUYV 1280x720 10\n"                 \
	"mode = YUYV 1920x1080 5\nmode = H264 1920x1080 30\nmode = MJPG 640x480 120 60 30\n" \
	"mode = MJPG 1920x1080 30\nmode = MJPG 3840x2160 30\n"

static const struct {
	const char *camera, *keys, *format;
	uint32_t width;
	double fps;
} choices[] = {
	{ WEBCAM, "", "mjpeg", 1920, 30 },
	{ WEBCAM, "format=YUYV", "yuyv", 640, 30 },
	{ WEBCAM, "format=yuyv fps=10", "yuyv", 1280, 10 },
	{ WEBCAM, "size=640x480", "yuyv", 640, 30 },
	{ WEBCAM, "size=640x480 fps=15", "yuyv", 640, 15 },
	{ WEBCAM, "size=640x480 format=mjpeg", "mjpeg", 640, 60 },
	{ WEBCAM, "fps=120", "mjpeg", 640, 120 },
	{ WEBCAM, "size=1280x720", "yuyv", 1280, 10 },
	{ "mode = Y16 80x60 9\nmode = Y16 160x120 9", "", "gray16", 160, 9 },
	{ "mode = RG10 4032x3040 30\nmode = RG10 3840x2160 30", "", "bayer-rggb10", 3840, 30 },
	{ "mode = GREY 640x480 30\nmode = UYVY 640x480 29.97", "", "uyvy", 640, 29.97 },
};

START_TEST(picks_the_largest_fluent_mode_that_the_keys_allow)
{
	CAMRING_AUTO(source) *source = NULL;

	fake_camera_plug("video0", choices[_i].camera);
	ck_assert_int_eq(source_open(settings_of(choices[_i].keys), &source, NULL), 0);

	const struct source_info *info = source_info(source);

	ck_assert_str_eq(info->mjpeg ? "mjpeg" : info->input.format->name, choices[_i].format);
	ck_assert_uint_eq(info->input.size.width, choices[_i].width);
	assert_near(info->fps, choices[_i].fps, 0.001);
	ck_assert_str_eq(info->warning, "");
}
END_TEST

START_TEST(a_missing_mode_is_refused_with_the_list)
{
	fake_camera_plug("video0", WEBCAM);
	ck_assert_str_eq(
		refusal("format=mjpeg size=800x600", -EINVAL, "size"),
		"/dev/video0 cannot deliver mjpeg at 800x600 (it answered MJPG at 640x480); "
		"it has MJPG at 640x480@120, 1920x1080@30, 3840x2160@30; "
		"YUYV at 640x480@30, 1280x720@10, 1920x1080@5");
	assert_contains(refusal("format=nv12", -EINVAL, "format"), "YUYV at 640x480@30");
	fake_camera_plug("video0", "mode = H264 1920x1080 30");
	assert_contains(refusal("", -EINVAL, "device"), "cannot read: H264");
}
END_TEST

START_TEST(another_grant_than_was_asked_for_is_refused)
{
	fake_camera_plug("video0", "mode = YUYV 1920x1080 30\nmode = YVYU 640x480 30\n"
				   "grant = YVYU 640x480");
	assert_contains(
		refusal("format=YUYV size=1920x1080", -EINVAL, "format"),
		"answered YVYU at 640x480); it has YUYV at 1920x1080@30; YVYU at 640x480@30");
}
END_TEST

START_TEST(a_lower_rate_is_taken_and_reported)
{
	CAMRING_AUTO(source) *source = start_camera("grant_fps = 5", "fps=30");

	assert_near(source_info(source)->fps, 5, 0);
	ck_assert_str_eq(source_info(source)->warning, "asked for 30 fps, granted 5");
}
END_TEST

static const struct {
	const char *fourcc, *description, *keys;
} layouts[] = {
	{ "YUYV", "", "" },
	{ "YUYV", "stride = 256", "" },
	{ "YUYV", "", "stride=200" },
	{ "YUYV", "multiplanar = yes\ndata_offset = 128", "" },
	{ "YUYV", "multiplanar = yes\ndata_offset = 128\nrefuse_userptr = reqbufs", "" },
	{ "YUYV", "field = 4", "" },
	{ "NV12", "stride = 128", "" },
	{ "YU12", "stride = 128", "" },
	{ "NM12", "multiplanar = yes\nstride = 80", "" },
	{ "YM21", "multiplanar = yes\ndata_offset = 64\nrefuse_userptr = qbuf", "" },
	{ "pRAA", "stride = 96", "" },
};

START_TEST(every_layout_gives_the_same_bytes)
{
	struct camring_picture picture = packed_picture(layouts[_i].fourcc, 64, 48);
	uint8_t *bytes;
	const char *path = random_clip(&picture, 3, &bytes);
	CAMRING_AUTO(source) *source =
		start_camera(text_printf("mode = %s 64x48 500\nlossless = yes\nframes = %s\n%s",
					 layouts[_i].fourcc, path, layouts[_i].description),
			     layouts[_i].keys);

	for (size_t i = 0; i < 9; i++) {
		struct source_frame frame = next_frame(source);

		assert_frame_is(source, &frame, bytes + i % 3 * picture.size);
		give_back(source);
	}
}
END_TEST

START_TEST(a_stride_that_the_driver_does_not_share_is_reported)
{
	CAMRING_AUTO(source) *source = start_camera("stride = 1536", "stride=1280");

	ck_assert_uint_eq(source_info(source)->input.stride_bytes, 1280);
	assert_contains(source_info(source)->warning, "overrides the driver's 1536");
}
END_TEST

START_TEST(fields_that_come_apart_are_refused_by_name)
{
	fake_camera_plug("video0", text_printf("field = %d", V4L2_FIELD_ALTERNATE));
	assert_contains(refusal("", -EINVAL, "device"), "field order alternate");
	fake_camera_plug("video0", text_printf("field = %d", V4L2_FIELD_SEQ_BT));
	assert_contains(refusal("", -EINVAL, "device"), "field order seq-bt");
}
END_TEST

static const struct {
	int field;
	enum camring_fields fields;
} weaves[] = {
	{ V4L2_FIELD_NONE, CAMRING_PROGRESSIVE },
	{ V4L2_FIELD_INTERLACED, CAMRING_TOP_FIRST },
	{ V4L2_FIELD_INTERLACED_TB, CAMRING_TOP_FIRST },
	{ V4L2_FIELD_INTERLACED_BT, CAMRING_BOTTOM_FIRST },
};

START_TEST(woven_fields_keep_their_order)
{
	CAMRING_AUTO(source) *source =
		start_camera(text_printf("field = %d", weaves[_i].field), "");

	ck_assert_int_eq(source_info(source)->input.fields, weaves[_i].fields);
}
END_TEST

/* clang-format off */
static const struct {
	const char *fourcc;
	int colorspace, encoding, quantization;
	const char *keys;
	enum camring_matrix matrix;
	enum camring_range range;
} colours[] = {
	{ "YUYV", V4L2_COLORSPACE_DEFAULT,   0, 0, "", CAMRING_MATRIX_BT601,  CAMRING_RANGE_LIMITED },
	{ "YUYV", V4L2_COLORSPACE_SRGB,      0, 0, "", CAMRING_MATRIX_BT601,  CAMRING_RANGE_LIMITED },
	{ "YUYV", V4L2_COLORSPACE_JPEG,      0, 0, "", CAMRING_MATRIX_BT601,  CAMRING_RANGE_FULL },
	{ "NV12", V4L2_COLORSPACE_REC709,    0, 0, "", CAMRING_MATRIX_BT709,  CAMRING_RANGE_LIMITED },
	{ "YUYV", V4L2_COLORSPACE_DCI_P3,    0, 0, "", CAMRING_MATRIX_BT709,  CAMRING_RANGE_LIMITED },
	{ "YUYV", V4L2_COLORSPACE_BT2020,    0, 0, "", CAMRING_MATRIX_BT2020, CAMRING_RANGE_LIMITED },
	{ "RGB3", V4L2_COLORSPACE_SRGB,      0, 0, "", CAMRING_MATRIX_BT601,  CAMRING_RANGE_FULL },
	{ "GREY", V4L2_COLORSPACE_SRGB,      0, 0, "", CAMRING_MATRIX_BT601,  CAMRING_RANGE_FULL },
	{ "YUYV", V4L2_COLORSPACE_SRGB, V4L2_YCBCR_ENC_709, V4L2_QUANTIZATION_FULL_RANGE, "", CAMRING_MATRIX_BT709, CAMRING_RANGE_FULL },
	{ "RGB3", V4L2_COLORSPACE_SRGB, 0, V4L2_QUANTIZATION_LIM_RANGE, "", CAMRING_MATRIX_BT601, CAMRING_RANGE_LIMITED },
	{ "RG10", V4L2_COLORSPACE_SRGB, 0, V4L2_QUANTIZATION_LIM_RANGE, "", CAMRING_MATRIX_BT601, CAMRING_RANGE_FULL },
	{ "YUYV", V4L2_COLORSPACE_REC709, 0, 0, "matrix=bt601 range=full", CAMRING_MATRIX_BT601, CAMRING_RANGE_FULL },
};
/* clang-format on */

START_TEST(the_drivers_colours_are_resolved_by_v4l2s_rules)
{
	CAMRING_AUTO(source) *source = start_camera(
		text_printf(
			"mode = %s 64x48 30\ncolorspace = %d\nencoding = %d\nquantization = %d\n"
			"multiplanar = %d",
			colours[_i].fourcc, colours[_i].colorspace, colours[_i].encoding,
			colours[_i].quantization, _i % 2),
		colours[_i].keys);

	ck_assert_int_eq(source_info(source)->input.matrix, colours[_i].matrix);
	ck_assert_int_eq(source_info(source)->input.range, colours[_i].range);
}
END_TEST

static const struct {
	const char *fourcc, *keys, *format;
} samples[] = {
	{ "AR24", "", "bgrx8" },
	{ "AB24", "format=AB24", "rgbx8" },
	{ "Y16", "", "gray16" },
	{ "Y16", "format=Y16 bits=14", "gray14" },
	{ "GB16", "bits=10", "bayer-gbrg10" },
	{ "RG10", "bits=12", "bayer-rggb12" },
};

START_TEST(alpha_and_empty_bits_are_no_part_of_the_picture)
{
	CAMRING_AUTO(source) *source = start_camera(
		text_printf("mode = %s 64x48 30", samples[_i].fourcc), samples[_i].keys);

	ck_assert_str_eq(source_info(source)->input.format->name, samples[_i].format);
	ck_assert_str_eq(source_info(source)->warning, "");
}
END_TEST

START_TEST(bits_are_refused_where_they_mean_nothing)
{
	fake_camera_plug("video0", "mode = YUYV 64x48 30\nmode = Z16 64x48 30");
	assert_contains(refusal("bits=10", -EINVAL, "bits"), "delivers yuyv");
	assert_contains(refusal("bits=10 format=z16", -EINVAL, "bits"), "delivers z16");
	refusal("device=pattern:bars bits=10", -EINVAL, "bits");
}
END_TEST

#define SENSOR "controls = sensor\nmode = RG10 128x48 200"

START_TEST(red_stays_red_when_a_flip_changes_the_bayer_order)
{
	static const char *const orders[] = { "RG10", "BA10", "GB10", "BG10" };
	CAMRING_AUTO(source) *source = start_camera(
		SENSOR,
		text_printf("format=RG10 control.horizontal_flip=%d control.vertical_flip=%d",
			    _i % 2, _i / 2));

	ck_assert_str_eq(source_info(source)->input.format->fourcc, orders[_i]);
	assert_shows_bars(source);
}
END_TEST

START_TEST(a_flip_by_another_program_is_noticed)
{
	CAMRING_AUTO(source) *source = start_camera(SENSOR, "");

	fake_camera_tell("video0", "set = vertical_flip 1");
	ck_assert_int_eq(await_failure(source), -ESTALE);
}
END_TEST

START_TEST(a_metadata_node_points_to_its_camera)
{
	fake_camera_plug("video0", "bus = usb-1");
	fake_camera_plug("video2", "bus = usb-2");
	fake_camera_plug("video3", "bus = usb-2\nnode = metadata");
	assert_contains(refusal("device=/dev/video3", -EINVAL, "device"),
			"/dev/video3 is a metadata node; its pictures come from /dev/video2;");
}
END_TEST

START_TEST(only_cameras_are_listed)
{
	struct camera_node nodes[8];

	fake_camera_plug("video0", "node = codec");
	fake_camera_plug("video1", "card = Caf\xc3");
	fake_camera_plug("video2", "node = metadata");
	fake_camera_plug("video3", "node = isp");
	fake_camera_plug("video40", "multiplanar = yes");
	fake_camera_plug("video41", "fail_open = EACCES");
	ck_assert_uint_eq(camera_nodes_list(nodes, ARRAY_SIZE(nodes)), 3);
	ck_assert_str_eq(nodes[0].card, "Caf?");
	ck_assert_str_eq(nodes[1].path, "/dev/video40");
	ck_assert_int_eq(nodes[2].open_error, -EACCES);
}
END_TEST

START_TEST(what_is_no_camera_is_refused)
{
	const char *path = temp_file("clip.yuyv", "frames");

	assert_contains(refusal(text_printf("device=%s", path), -EINVAL, "device"),
			text_printf("file:%s", path));
	assert_contains(refusal("device=video0", -EINVAL, "device"), "such as /dev/video0");
	fake_camera_plug("video0", "");
	assert_contains(refusal("input=2", -EINVAL, "input"), "it has 0 (Camera 1)");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, alpha_and_empty_bits_are_no_part_of_the_picture, 0,
			    ARRAY_SIZE(samples));
	tcase_add_test(tests, bits_are_refused_where_they_mean_nothing);
	tcase_add_loop_test(tests, picks_the_largest_fluent_mode_that_the_keys_allow, 0,
			    ARRAY_SIZE(choices));
	tcase_add_test(tests, a_missing_mode_is_refused_with_the_list);
	tcase_add_test(tests, another_grant_than_was_asked_for_is_refused);
	tcase_add_test(tests, a_lower_rate_is_taken_and_reported);
	tcase_add_loop_test(tests, every_layout_gives_the_same_bytes, 0, ARRAY_SIZE(layouts));
	tcase_add_test(tests, a_stride_that_the_driver_does_not_share_is_reported);
	tcase_add_loop_test(tests, woven_fields_keep_their_order, 0, ARRAY_SIZE(weaves));
	tcase_add_test(tests, fields_that_come_apart_are_refused_by_name);
	tcase_add_loop_test(tests, the_drivers_colours_are_resolved_by_v4l2s_rules, 0,
			    ARRAY_SIZE(colours));
	tcase_add_loop_test(tests, red_stays_red_when_a_flip_changes_the_bayer_order, 0, 4);
	tcase_add_test(tests, a_flip_by_another_program_is_noticed);
	tcase_add_test(tests, a_metadata_node_points_to_its_camera);
	tcase_add_test(tests, only_cameras_are_listed);
	tcase_add_test(tests, what_is_no_camera_is_refused);
}
