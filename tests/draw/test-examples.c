// SPDX-License-Identifier: MIT
/* Each file in conf/, as it stands, run by camringd on a fake camera of its kind. */
#include <math.h>
#include <unistd.h>

#include "tests/daemon/jpeg-frames.h"
#include "tests/daemon/reading.h"

static struct camringd *start_example(const char *name)
{
	return start_with_fake_cameras(
		read_file(source_path(text_printf("conf/%s.ini", name)), NULL));
}

static struct camring_frame frame_of(const char *stream, const char *format, unsigned width,
				     unsigned height)
{
	struct camring *ring = open_stream(stream, CAMRING_LATEST);
	struct camring_frame frame = copy_frame(ring);

	camring_close(ring);
	ck_assert_str_eq(camring_format_name(frame.picture.format), format);
	ck_assert(frame.width == width && frame.height == height);
	return frame;
}

/* Sample @index of row @y in a plane. */
#define SAMPLE(type, frame, plane, index, y)                                         \
	((const type *)((const char *)(frame).data + (frame).picture.offset[plane] + \
			(size_t)(y) * (frame).picture.stride[plane]))[index]

static char *frames_key(const void *bytes, size_t size)
{
	char *path = temp_file("frames", "");

	write_file(path, bytes, size);
	return text_printf("frames = %s\n", path);
}

/* 16-bit samples that are @left in the left half, and @right in the other. */
static char *halves_key(size_t width, size_t height, uint16_t left, uint16_t right)
{
	uint16_t *samples = keep(malloc(2 * width * height));

	for (size_t i = 0; i < width * height; i++)
		samples[i] = i % width < width / 2 ? left : right;
	return frames_key(samples, 2 * width * height);
}

static unsigned count_bright(const struct camring_frame *frame, unsigned left, unsigned top)
{
	unsigned count = 0;

	for (unsigned y = top; y < top + 30; y++)
		for (unsigned x = left; x < left + 200; x++)
			count += SAMPLE(uint8_t, *frame, 0, x, y) > 180;
	return count;
}

START_TEST(a_usb_webcam)
{
	struct jpeg_frame jpeg = jpeg_of_gray(1280, 720, 100);

	fake_camera_plug("video0",
			 text_printf("mode = YUYV 1280x720 10\nmode = MJPG 1280x720 30\n%s",
				     frames_key(jpeg.bytes, jpeg.size)));

	struct camringd *daemon = start_example("webcam");
	struct camring_frame recording = frame_of("recording", "mjpeg", 1280, 720),
			     webcam = frame_of("webcam", "bgr8", 1280, 720),
			     preview = frame_of("preview", "nv12", 640, 360);

	ck_assert(recording.size == jpeg.size &&
		  memcmp(recording.data, jpeg.bytes, jpeg.size) == 0);
	ck_assert_uint_eq(flat_value(&webcam), 100);
	ck_assert_uint_gt(count_bright(&preview, 0, 0), 20);
	ck_assert_uint_gt(count_bright(&preview, 440, 330), 20);
	ck_assert_uint_eq(count_bright(&preview, 440, 0), 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_jetson_raw_sensor)
{
	static const char orin[] = "nvidia,tegra234";

	write_file(text_printf("%s/compatible", fake_camera_directory()), orin, sizeof(orin));
	fake_camera_plug("video0", "driver = tegra-video\nmode = RG10 1920x1080 30\nshift = 6\n");

	struct camringd *daemon = start_example("jetson");
	struct camring_frame csi = frame_of("csi", "rgba8", 1920, 1080),
			     encoder = frame_of("encoder", "nv12", 1280, 720);
	struct camring_frame linear = frame_of("linear", "rgb16", 1920, 1080),
			     mosaic = frame_of("mosaic", "bayer-rggb10", 1920, 1080);
	unsigned red_bar = 1920 * 11 / 16;

	ck_assert(SAMPLE(uint8_t, csi, 0, 4 * red_bar, 100) > 200 &&
		  SAMPLE(uint8_t, csi, 0, 4 * red_bar + 2, 100) < 50);
	ck_assert_uint_eq(SAMPLE(uint8_t, encoder, 0, 50, 100), 235);
	ck_assert(SAMPLE(uint16_t, linear, 0, 3 * red_bar, 100) == 65535 &&
		  SAMPLE(uint16_t, linear, 0, 3 * red_bar + 1, 100) == 0);
	ck_assert_uint_eq(SAMPLE(uint16_t, mosaic, 0, 50, 100), 1023);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_detectors_input)
{
	enum { HALF_ONE = 0x3c00, HALF_114_OF_255 = 0x3727 };

	fake_camera_plug("video0", "mode = YUYV 1280x720 30\n");

	struct camringd *daemon = start_example("detector");
	struct camring_frame detector = frame_of("detector", "rgb16f", 640, 640),
			     classifier = frame_of("classifier", "rgb32f", 224, 224),
			     monitor = frame_of("monitor", "rgb8", 1280, 720);

	ck_assert_uint_eq(SAMPLE(uint16_t, detector, 2, 40, 139), HALF_114_OF_255);
	ck_assert_uint_ge(SAMPLE(uint16_t, detector, 2, 40, 140), HALF_ONE - 1);
	/* The crop starts in the cyan bar. */
	ck_assert(fabs(SAMPLE(float, classifier, 0, 5, 5) - (0 - 0.485) / 0.229) < 0.05);
	ck_assert(fabs(SAMPLE(float, classifier, 1, 5, 5) - (1 - 0.456) / 0.224) < 0.05);
	ck_assert(memcmp(&SAMPLE(uint8_t, monitor, 0, 3 * 402, 300), "\xff\xff\0", 3) == 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_thermal_camera)
{
	fake_camera_plug("video0", text_printf("mode = Y16 160x120 9\n%s",
					       halves_key(160, 120, 33310, 33316)));

	struct camringd *daemon = start_example("thermal");
	struct camring_frame kelvin = frame_of("kelvin", "gray16", 160, 120),
			     thermal = frame_of("thermal", "rgb8", 640, 480);
	struct camring_frame fixed = frame_of("fixed", "rgb8", 160, 120),
			     alarm = frame_of("alarm", "gray8", 160, 120);

	ck_assert_uint_eq(SAMPLE(uint16_t, kelvin, 0, 0, 0), 33310);
	/* The ends of inferno, the cross, and the end of turbo. */
	ck_assert(SAMPLE(uint8_t, thermal, 0, 3 * 10 + 1, 10) < 5 &&
		  SAMPLE(uint8_t, thermal, 0, 3 * 630 + 1, 10) > 250);
	ck_assert_uint_eq(SAMPLE(uint8_t, thermal, 0, 3 * 306 + 2, 240), 255);
	ck_assert(memcmp(fixed.data, "\x7a\x04\x03", 3) == 0);
	ck_assert(SAMPLE(uint8_t, alarm, 0, 79, 0) == 0 && SAMPLE(uint8_t, alarm, 0, 80, 0) == 255);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_depth_camera)
{
	fake_camera_plug("video0",
			 text_printf("mode = Z16 640x480 30\n%s", halves_key(640, 480, 0, 4000)));

	struct camringd *daemon = start_example("depth");
	struct camring_frame depth = frame_of("depth", "z16", 640, 480),
			     points = frame_of("points", "xyz32f", 320, 240),
			     view = frame_of("view", "rgb8", 640, 480);
	const float *corner = &SAMPLE(float, points, 0, 3 * 319, 0);

	ck_assert_uint_eq(SAMPLE(uint16_t, depth, 0, 639, 0), 4000);
	ck_assert(isnan(SAMPLE(float, points, 0, 2, 0)));
	ck_assert(fabs(corner[0] - 4 * 319 / 385.0) < 0.01 &&
		  fabs(corner[1] + 4 * 239 / 385.0) < 0.01 && fabs(corner[2] - 4.0) < 1e-5);
	/* A hole, and the start of turbo. */
	ck_assert(memcmp(view.data, "\0\0\0", 3) == 0 &&
		  memcmp(&SAMPLE(uint8_t, view, 0, 3 * 639, 0), "\x30\x12\x3b", 3) == 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_stereo_pair)
{
	fake_camera_plug("video0", "mode = GREY 640x400 30\nquantization = 1\n");
	fake_camera_plug("video2", "mode = GREY 640x400 30\nquantization = 1\nphase_us = 200\n");

	struct camringd *daemon = start_example("stereo");
	struct camring *rings[] = { open_stream("left", CAMRING_EVERY),
				    open_stream("right", CAMRING_EVERY) };
	const struct camring_frame *pair[2];

	ck_assert_int_eq(camring_acquire_set(rings, 2, NS_PER_MS, PATIENCE_MS, pair), 0);
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		/* Without its barrel distortion, the white bar ends near column 55, not 80. */
		ck_assert_uint_eq(SAMPLE(uint8_t, *pair[i], 0, 45, 200), 255);
		ck_assert_uint_lt(SAMPLE(uint8_t, *pair[i], 0, 70, 200), 240);
		camring_close(rings[i]);
	}
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	if (access(DEFAULT_FONT, R_OK) < 0)
		skip_program("the default font, %s, is not installed", DEFAULT_FONT);
	tcase_add_test(tests, a_usb_webcam);
	tcase_add_test(tests, a_jetson_raw_sensor);
	tcase_add_test(tests, a_detectors_input);
	tcase_add_test(tests, a_thermal_camera);
	tcase_add_test(tests, a_depth_camera);
	tcase_add_test(tests, a_stereo_pair);
}
