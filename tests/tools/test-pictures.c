// SPDX-License-Identifier: MIT
/* What `camring snap` and `camring cat` make of every kind of stream. */
#include <string.h>

#include "common/cleanup.h"
#include "daemon/image/png.h"
#include "tests/daemon/jpeg-frames.h"
#include "tests/fake-camera/script.h"
#include "tests/support/camringd.h"

#define WIDTH 70
#define HEIGHT 34
#define PATCHES 3
#define TOLERANCE 3

/* Not at the ends of the scale, where clipping would hide a wrong matrix or range. */
static const uint8_t colours[PATCHES][3] = { { 200, 40, 60 }, { 30, 180, 90 }, { 70, 50, 220 } };

static const struct {
	const char *camera, *stream;
} kinds[] = {
	{ "", "format = rgb8" },
	{ "", "format = bgra8" },
	{ "", "format = bgr16" },
	{ "", "format = gray8" },
	{ "", "format = gray16" },
	{ "", "format = gray32f\npixel_range = -1,1" },
	{ "", "format = rgb8\nlayout = chw" },
	{ "", "format = bgra32f\npixel_range = 0,255" },
	{ "", "format = bgr16f\nlayout = chw\nmean = 0.4,0.5,0.6\nstd = 0.2,0.3,0.25" },
	{ "", "format = uyvy" },
	{ "", "format = yv12" },
	{ "matrix = bt709", "format = yuyv" },
	{ "matrix = bt2020", "format = nv12" },
};

static uint8_t source[HEIGHT][WIDTH][3];

static struct camringd *serve(const void *frame, size_t size, const char *camera,
			      const char *stream)
{
	const char *path = temp_file("frame", "");

	write_file(path, frame, size);
	return camringd_start(
		text_printf("[daemon]\nbackend = cpu\n[camera clip]\ndevice = file:%s\n"
			    "size = %dx%d\nfps = 59.94\n%s\n[stream front]\nslots = 64\n%s\n",
			    path, WIDTH, HEIGHT, camera, stream),
		NULL);
}

static struct camringd *serve_colours(int kind)
{
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			memcpy(source[y][x], colours[x * PATCHES / WIDTH], 3);
	return serve(source, sizeof(source), text_printf("format = rgb8\n%s", kinds[kind].camera),
		     kinds[kind].stream);
}

static void expect_colours(const uint8_t *rgba, int kind)
{
	for (int patch = 0; patch < PATCHES; patch++) {
		const uint8_t *colour = colours[patch];
		const uint8_t *pixel =
			rgba + 4 * ((HEIGHT - 2) * WIDTH + (2 * patch + 1) * WIDTH / 6);
		int luma = (299 * colour[0] + 587 * colour[1] + 114 * colour[2] + 500) / 1000;

		for (int i = 0; i < 3; i++) {
			int wanted = strstr(kinds[kind].stream, "gray") ? luma : colour[i];

			ck_assert_msg(abs(pixel[i] - wanted) <= TOLERANCE, "%s: %d for %d",
				      kinds[kind].stream, pixel[i], wanted);
		}
		ck_assert_uint_eq(pixel[3], 255);
	}
}

static const uint8_t *snap_of(const char *stream)
{
	const char *path = text_printf("%s/it's a snap.png", temp_dir());
	struct outcome outcome = RUN_BUILT("camring", "snap", stream, path);
	struct camring_picture picture;
	void *pixels;

	ck_assert_msg(outcome.status == 0, "%s", outcome.err);
	ck_assert_int_eq(png_file_read_rgba8(path, &picture, &pixels, NULL), 0);
	ck_assert(picture.width == WIDTH && picture.height == HEIGHT);
	return keep(pixels);
}

static const uint8_t *snap(void)
{
	return snap_of("front");
}

static struct outcome cat(const char *option)
{
	struct outcome outcome = RUN_BUILT("camring", "cat", "front", "-n", "2", option);

	ck_assert_msg(outcome.status == 0, "%s", outcome.err);
	return outcome;
}

START_TEST(snap_shows_the_right_colours)
{
	struct camringd *daemon = serve_colours(_i);

	expect_colours(snap(), _i);
	camringd_stop(daemon);
}
END_TEST

START_TEST(snap_writes_to_a_pipe)
{
	struct camringd *daemon = serve_colours(0);
	struct outcome piped = RUN_BUILT("camring", "snap", "front", "-");
	const char *path = temp_file("a.png", "");
	struct camring_picture picture;
	void *pixels;

	camringd_stop(daemon);
	write_file(path, piped.out, piped.out_size);
	ck_assert_int_eq(png_file_read_rgba8(path, &picture, &pixels, NULL), 0);
	expect_colours(keep(pixels), 0);
}
END_TEST

START_TEST(a_snap_that_cannot_be_written_keeps_the_last_one)
{
	/* Noise, so that the PNG is past a limit which the reader's own page is not. */
	random_fill(source, sizeof(source));

	struct camringd *daemon = serve(source, sizeof(source), "format = rgb8", "size = 640x480");
	const char *path = temp_file("a.png", "precious");
	struct outcome outcome =
		program_run(WORDS("sh", "-c", "ulimit -f 128; \"$0\" snap front \"$1\"",
				  built_path("camring"), path),
			    NULL, NULL);

	camringd_stop(daemon);
	assert_contains(outcome.err, "a.png: File too large");
	ck_assert_str_eq(read_file(path, NULL), "precious");
}
END_TEST

START_TEST(ffmpeg_reads_the_right_colours_from_cat)
{
	if (program_run(WORDS("sh", "-c", "command -v ffmpeg"), NULL, NULL).status != 0)
		SKIP_TEST("there is no ffmpeg");

	struct camringd *daemon = serve_colours(_i);
	struct outcome y4m = cat(NULL);
	const char *path = temp_file("clip.y4m", "");

	camringd_stop(daemon);
	assert_contains(y4m.out, " F2997:50 ");
	write_file(path, y4m.out, y4m.out_size);

	struct outcome decoded = program_run(WORDS("ffmpeg", "-v", "error", "-i", path,
						   "-sws_flags", "accurate_rnd+full_chroma_int",
						   "-pix_fmt", "rgba", "-f", "rawvideo", "-"),
					     NULL, NULL);

	ck_assert_str_eq(decoded.err, "");
	ck_assert_uint_eq(decoded.out_size, 2 * WIDTH * HEIGHT * 4);
	expect_colours((const uint8_t *)decoded.out + decoded.out_size / 2, _i);
}
END_TEST

START_TEST(raw_output_is_the_streams_own_bytes)
{
	struct camringd *daemon = serve_colours(0);
	struct outcome raw = cat("--raw");

	ck_assert_uint_eq(raw.out_size, 2 * sizeof(source));
	ck_assert(memcmp(raw.out + sizeof(source), source, sizeof(source)) == 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(mjpeg_is_decoded_for_a_snap_and_kept_in_raw_output)
{
	struct jpeg_frame jpeg = jpeg_of_gray(WIDTH, HEIGHT, 90);
	struct camringd *daemon = serve(jpeg.bytes, jpeg.size, "format = mjpeg", "format = native");
	struct outcome raw = cat("--raw");

	ck_assert_uint_eq(snap()[0], 90);
	ck_assert(raw.out_size == 2 * jpeg.size && memcmp(raw.out, jpeg.bytes, jpeg.size) == 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(native_mjpeg_is_decoded_in_the_cameras_range)
{
	struct jpeg_frame jpeg = jpeg_of_gray(WIDTH, HEIGHT, 89);
	struct camringd *daemon =
		serve(jpeg.bytes, jpeg.size, "format = mjpeg\nrange = limited", "format = native");

	ck_assert_uint_eq(snap()[0], (89 - 16) * 255 / 219);
	assert_contains(cat("--raw").err, "and range=limited");
	camringd_stop(daemon);
}
END_TEST

START_TEST(limited_rgb_is_named_in_raw_output_and_kept_out_of_a_png)
{
	struct camringd *daemon =
		serve(source, sizeof(source), "format = rgb8\nrange = limited", "format = native");
	struct outcome raw = cat("--raw");
	const char *path = temp_file("a.rgb8", "");

	camringd_stop(daemon);
	assert_contains(raw.err, "and range=limited");
	write_file(path, source, sizeof(source));
	assert_contains(RUN_BUILT("camring", "convert", "-i",
				  text_printf("size=%dx%d", WIDTH, HEIGHT), "-i", "range=limited",
				  "-o", "format=native", path, text_printf("%s.png", path))
				.err,
			"a PNG cannot hold limited range");
}
END_TEST

START_TEST(native_flow_is_no_picture)
{
	static const float flow[HEIGHT][WIDTH][2];
	struct camringd *daemon = serve(flow, sizeof(flow), "format = flow32f", "format = native");

	assert_contains(RUN_BUILT("camring", "snap", "front", "-").err, "flow32f holds no picture");
	assert_contains(RUN_BUILT("camring", "cat", "front").err, "flow32f holds no picture");
	camringd_stop(daemon);
}
END_TEST

START_TEST(mosaic_is_developed_for_a_snap)
{
	uint8_t mosaic[HEIGHT][WIDTH];

	/* Gray, but for a red left quarter. */
	for (int y = 0; y < HEIGHT; y++)
		for (int x = 0; x < WIDTH; x++)
			mosaic[y][x] = x >= WIDTH / 4 || (y % 2 == 0 && x % 2 == 0) ? 120 : 30;

	struct camringd *daemon = serve(mosaic, sizeof(mosaic), "format = RGGB", "format = native");
	const uint8_t *red = snap() + 4 * (10 * WIDTH + 5);

	ck_assert(red[0] > red[1] + 50 && red[0] > red[2] + 50);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_native_streams_shift_goes_with_its_frames)
{
	uint16_t words[HEIGHT * WIDTH];

	/* As on a Jetson, where the spare bits repeat the top ones. */
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = 401 << 6 | 401 >> 4;

	struct camringd *daemon =
		serve(words, sizeof(words), "format = gray10\nshift = 6", "format = native");

	ck_assert_uint_eq(snap()[0], 100);
	assert_contains(cat("--raw").err, "read these with shift=6");
	camringd_stop(daemon);
}
END_TEST

static const struct {
	const char *stream, *warning;
} levels[] = {
	{ "format = rgb32f\npixel_range = -1,1", "read these with pixel_range=-1,1" },
	{ "format = gray16f\nmean = 0.5\nstd = 0.25", "read these with pixel_range=-2,2" },
	{ "format = rgb32f\nmean = 0.4,0.5,0.6", "a mean or std for each channel" },
	{ "format = rgb32f", "" },
};

START_TEST(raw_floats_name_their_levels)
{
	struct camringd *daemon = serve(source, sizeof(source), "format = rgb8", levels[_i].stream);
	const char *said = cat("--raw").err;

	assert_contains(said, levels[_i].warning);
	ck_assert(!*said == !*levels[_i].warning);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_snap_waits_for_a_sleeping_cameras_exposure)
{
	fake_camera_plug(
		"video0",
		text_printf(
			"mode = GREY %dx%d 60\ncontrols = sensor\nscene = 0.02\nquantization = 1",
			WIDTH, HEIGHT));

	struct camringd *daemon = camringd_start("", WORDS(fake_camera_preload()));

	ck_assert_uint_gt(snap_of("video0")[0], 2 * 0.02 * 255);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, snap_shows_the_right_colours, 0, ARRAY_SIZE(kinds));
	tcase_add_loop_test(tests, ffmpeg_reads_the_right_colours_from_cat, 0, ARRAY_SIZE(kinds));
	tcase_add_test(tests, snap_writes_to_a_pipe);
	tcase_add_test(tests, a_snap_waits_for_a_sleeping_cameras_exposure);
	tcase_add_test(tests, a_snap_that_cannot_be_written_keeps_the_last_one);
	tcase_add_test(tests, raw_output_is_the_streams_own_bytes);
	tcase_add_test(tests, mjpeg_is_decoded_for_a_snap_and_kept_in_raw_output);
	tcase_add_test(tests, native_mjpeg_is_decoded_in_the_cameras_range);
	tcase_add_test(tests, limited_rgb_is_named_in_raw_output_and_kept_out_of_a_png);
	tcase_add_test(tests, native_flow_is_no_picture);
	tcase_add_test(tests, mosaic_is_developed_for_a_snap);
	tcase_add_test(tests, a_native_streams_shift_goes_with_its_frames);
	tcase_add_loop_test(tests, raw_floats_name_their_levels, 0, ARRAY_SIZE(levels));
}
