// SPDX-License-Identifier: MIT
/* Overlays, palettes and texts in camringd, and point clouds as files. */
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/picture.h"
#include "daemon/image/palette.h"
#include "tests/daemon/reading.h"
#include "tests/support/png-file.h"

#define BLACK_MODE "mode = GREY 64x48 100\nscene = 0.0001\nquantization = 1\n"
#define STREAM FAKE_CAMERA "[stream front]\n"

static void write_png(const char *path, unsigned width, unsigned height, const char *rgba)
{
	struct camring_picture picture;

	picture_init(&picture, format_get(CAMRING_FORMAT_RGBA8), CAMRING_LAYOUT_HWC, width, height,
		     0);
	ck_assert_int_eq(save_png(path, &picture, rgba), 0);
}

static char *beside(const char *path, const char *name)
{
	return text_printf("%s/%s", dirname(text_printf("%s", path)), name);
}

static uint32_t next_pixel(struct camring *ring, unsigned x, unsigned y)
{
	struct camring_frame frame = copy_frame(ring);
	const uint8_t *rgb = (const uint8_t *)frame.data + y * frame.stride + 3 * x;

	return rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

START_TEST(overlays_and_palettes_lie_beside_the_file_and_are_read_again_at_a_reload)
{
	static const char ini[] =
		STREAM "colormap = heat.txt\n"
		       "overlay = logo.png\noverlay_position = bottom-right\noverlay_opacity = 1\n"
		       "overlay = logo.png\noverlay_position = -1, 5\noverlay_opacity = 20%\n";
	struct camringd *daemon = new_with_fake_cameras(ini, NULL);
	const char *logo = beside(daemon->config_path, "logo.png"),
		   *palette = beside(daemon->config_path, "heat.txt");

	fake_camera_plug("video0", BLACK_MODE);
	write_png(logo, 2, 1,
		  "\xff\xff\xff\0"
		  "\xff\0\0\xff");
	write_file(palette, "0 0 100\n9 9 9\n", 14);
	camringd_run(daemon);

	struct camring *ring = open_stream("front", CAMRING_LATEST);

	ck_assert_uint_eq(next_pixel(ring, 62, 47), 0x000064);
	ck_assert_uint_eq(next_pixel(ring, 63, 47), 0xff0000);
	ck_assert_uint_eq(next_pixel(ring, 0, 5), 0x330050);

	write_png(logo, 2, 1,
		  "\xff\xff\xff\0"
		  "\0\xff\0\xff");
	camringd_reload(daemon, ini);
	WAIT_UNTIL(next_pixel(ring, 63, 47) == 0x00ff00);
	write_file(palette, "0 0 200\n9 9 9\n", 14);
	camringd_reload(daemon, ini);
	WAIT_UNTIL(next_pixel(ring, 62, 47) == 0x0000c8);

	/* What was read stays in use, even for a pipeline that is planned later. */
	unlink(logo);
	camringd_reload(daemon, ini);
	assert_contains(camringd_log(daemon), ":5: [stream front]: overlay: cannot read logo.png");
	fake_camera_unplug("video0");
	await_state(ring, CAMRING_OFFLINE);
	fake_camera_plug("video0", "mode = GREY 32x24 100\n");
	ck_assert_uint_eq(next_pixel(ring, 31, 23), 0x00ff00);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

static const char *const bad_files[][2] = {
	{ STREAM "overlay = good.png\n\noverlay = absent.png\n",
	  ":6: [stream front]: overlay: cannot read absent.png: No such file" },
	{ STREAM "overlay = bad.txt\n",
	  ":4: [stream front]: overlay: cannot read bad.txt as a PNG" },
	{ STREAM "overlay = ./pipe\n", "./pipe: it is not a regular file" },
	{ STREAM "colormap = ./pipe\n", "./pipe: it is not a regular file" },
	{ STREAM "colormap = bad.txt\n",
	  ":4: [stream front]: colormap: bad.txt:3: this is no colour" },
	{ STREAM "colormap = good.png\n", "at least 2 colours, and good.png has 1" },
	{ STREAM "text = a\nfont = bad.txt\n", ":5: [stream front]: cannot use the font bad.txt" },
	{ STREAM "text = {when}\n", ":4: [stream front]: the text has the unknown field {when}" },
	{ STREAM "overlay_opacity = 0.5\n",
	  ":4: [stream front]: overlay_opacity needs the key overlay" },
	{ STREAM "circle = 5,5,5 #ff0000\n",
	  ":4: [stream front]: the '#' in circle may be text or start a comment" },
	{ STREAM "text = a\ntext_color = #ff0000\n", "put the value in quotes" },
};

START_TEST(check_names_the_file_and_the_line)
{
	const char *ini = temp_file("camring.ini", bad_files[_i][0]);

	write_png(beside(ini, "good.png"), 1, 1, "rgba");
	write_file(beside(ini, "bad.txt"), "0 0 0\n\n1 2 256\n", 15);
	ck_assert_int_eq(mkfifo(beside(ini, "pipe"), 0600), 0);

	struct outcome outcome = RUN_BUILT("camringd", "--check", "-c", ini);

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, bad_files[_i][1]);
}
END_TEST

static void assert_blue_green_red(const char *path)
{
	struct colormap colormap = {};
	struct camring_error error;

	ck_assert_msg(palette_file_read(path, &colormap, &error) == 0, "%s", error.text);
	for (int i = 0; i < PALETTE_SIZE; i++) {
		const uint8_t expected[3] = { MAX(2 * i - 255, 0), 255 - abs(2 * i - 255),
					      MAX(255 - 2 * i, 0) };

		ck_assert_msg(memcmp(colormap.rgb[i], expected, 3) == 0, "colour %d", i);
	}
}

START_TEST(a_palette_means_the_same_however_it_is_saved)
{
	static const char *const texts[] = {
		"0 0 255\n0 255 0\n255 0 0\n",
		"\ufeff# cold\r\n\r\n  0,0,255\r\n; mid\r\n0\t255\t0 # green\r\n[255, 0, 0],",
		"0.0e+00 0.0e+00 1.0e+00\n0 1 0\n1.0 0 0\n",
		"#0000ff\n#00FF00,\n#ff0000",
		"#cold\r0 0 255\r\r0 255 0\r255 0 0\r",
		"\"0\",\"0\",\"255\"\n\"#00ff00\"\n\"255\",\"0\",\"0\"\n",
	};
	const char *png = temp_file("strip.png", "");

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_blue_green_red(temp_file("palette.txt", texts[i]));
	for (unsigned width = 1; width <= 3; width += 2) {
		write_png(png, width, 3 / width,
			  "\0\0\xff\xff"
			  "\0\xff\0\xff"
			  "\xff\0\0\xff");
		assert_blue_green_red(png);
	}
	write_png(png, 4, 1,
		  "\xff\xff\xff\0"
		  "\0\0\xff\xff"
		  "\0\xff\0\xff"
		  "\xff\0\0\xff");
	assert_blue_green_red(png);
}
END_TEST

START_TEST(a_broken_colour_does_not_pass_as_a_comment)
{
	static const char *const lines[] = { "#f00",	    "#ff000080", "#ff000",
					     "#VALUE!,0,0", "#N/A",	 "#000000, #ff0000" };
	struct colormap colormap = {};
	struct camring_error error;

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		const char *path = temp_file("a.txt", text_printf("0 0 0\n%s\n9 9 9\n", lines[i]));

		ck_assert_int_lt(palette_file_read(path, &colormap, &error), 0);
		assert_contains(error.text, "a.txt:2: this is no colour");
	}
}
END_TEST

/* camring convert, given the finished text, shows what the daemon should have written. */
START_TEST(the_daemon_fills_in_its_camera_and_each_frames_number_and_capture_time)
{
	if (access(DEFAULT_FONT, R_OK) < 0)
		SKIP_TEST("the default font is not installed");
	fake_camera_plug("video0", "mode = GREY 400x20 100\nscene = 0.0001\nquantization = "
				   "1\nfirst_sequence = 1000\n");

	struct camringd *daemon =
		start_with_fake_cameras(STREAM "text = {camera} %n {frame} {utc}\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);
	struct camring_frame frame = copy_frame(ring);
	int64_t unix_ns = frame.capture_ns + realtime_ns() - monotonic_ns();
	const char *black = temp_file("black.gray8", "");
	int matches = 0;

	ck_assert_int_eq(truncate(black, 400 * 20), 0);
	for (int64_t slack_ms = -100; slack_ms <= 100; slack_ms += 200) {
		time_t seconds = (unix_ns + slack_ms * NS_PER_MS) / NS_PER_S;
		char utc[32];

		strftime(utc, sizeof(utc), "%Y-%m-%dT%H:%M:%SZ", gmtime(&seconds));

		struct outcome outcome = RUN_BUILT(
			"camring", "convert", "-i", "size=400x20", "-o",
			text_printf("text=front %%n %" PRIu64 " %s", frame.driver_sequence, utc),
			black, "-");

		matches += outcome.out_size == frame.size &&
			   memcmp(outcome.out, frame.data, frame.size) == 0;
	}
	ck_assert_int_gt(matches, 0);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

static const float cloud[][3] = {
	{ -0.1f, 0, 1 }, { NAN, NAN, NAN }, { -0.2f, 0.1f, 2 }, { 0, 0.2f, 4 }
};

static char *depth_clip(void)
{
	char *path = temp_file("depth.z16", "");

	write_file(path, (uint16_t[]){ 1000, 0, 2000, 4000 }, 8);
	return path;
}

static void assert_points(const char *path, const char *header, bool with_holes)
{
	size_t size, used = strlen(header);
	const char *bytes = read_file(path, &size);

	ck_assert_str_eq(text_printf("%.*s", (int)used, bytes), header);
	ck_assert_uint_eq(size, used + (with_holes ? 4 : 3) * sizeof(cloud[0]));
	for (size_t i = 0; i < 3 * ARRAY_SIZE(cloud); i++) {
		float expected = cloud[i / 3][i % 3], got;

		if (isnan(expected) && !with_holes)
			continue;
		memcpy(&got, bytes + used, sizeof(got));
		used += sizeof(got);
		ck_assert(isnan(expected) ? isnan(got) : fabsf(got - expected) < 1e-6);
	}
}

/* Three dots on the background. The nearest is red, and lies left of the farthest, which is blue.
 */
static void assert_view(const char *path)
{
	struct camring_picture view;
	void *pixels;
	int red_x = -1, blue_x = -1, drawn = 0;

	ck_assert_int_eq(png_file_read_rgba8(path, &view, &pixels, NULL), 0);
	keep(pixels);
	for (unsigned i = 0; i < view.width * view.height; i++) {
		const uint8_t *pixel = (uint8_t *)pixels + 4 * i;

		drawn += pixel[0] != pixel[2];
		red_x = pixel[0] > 2 * MAX(pixel[1], pixel[2]) ? (int)(i % view.width) : red_x;
		blue_x = pixel[2] > 2 * MAX(pixel[0], pixel[1]) ? (int)(i % view.width) : blue_x;
	}
	ck_assert_int_eq(drawn, 3 * 12 * 12);
	ck_assert(red_x >= 0 && blue_x > red_x);
}

static void assert_cloud_files(void)
{
	assert_points("cloud.ply",
		      "ply\nformat binary_little_endian 1.0\ncomment metres right, down and "
		      "ahead\nelement vertex 3\n"
		      "property float x\nproperty float y\nproperty float z\nend_header\n",
		      false);
	assert_points("cloud.PCD",
		      "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH "
		      "2\nHEIGHT 2\n"
		      "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS 4\nDATA binary\n",
		      true);
	assert_view("cloud.png");
}

static void assert_refused(struct outcome outcome, const char *remedy)
{
	ck_assert(outcome.status == 1 && outcome.out_size == 0);
	assert_contains(outcome.err, remedy);
}

START_TEST(snap_saves_a_cloud_by_the_files_ending)
{
	static const char *const names[] = { "cloud.ply", "cloud.PCD", "cloud.png" };
	struct camringd *daemon = camringd_start(
		text_printf("[camera front]\ndevice = file:%s\nsize = 2x2\nintrinsics = 10,20,1,0\n"
			    "[stream depth]\nformat = native\n[stream points]\nformat = "
			    "xyz32f\nlayout = %s\n",
			    depth_clip(), _i ? "chw" : "hwc"),
		NULL);

	ck_assert_int_eq(chdir(temp_dir()), 0);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		ck_assert_int_eq(RUN_BUILT("camring", "snap", "points", names[i]).status, 0);
	assert_refused(RUN_BUILT("camring", "snap", "depth", "cloud.ply"), "use format = xyz32f");
	assert_refused(RUN_BUILT("camring", "snap", "points", "cloud.obj"),
		       "end it in .ply, .pcd or .png");
	assert_refused(RUN_BUILT("camring", "snap", "points", "absent/cloud.ply"), "No such file");
	assert_cloud_files();
	assert_refused(RUN_BUILT("camring", "cat", "points", "-n", "1"), "add --raw");
	ck_assert_uint_eq(RUN_BUILT("camring", "cat", "points", "-n", "1", "--raw").out_size,
			  sizeof(cloud));
	camringd_stop(daemon);
}
END_TEST

#define CONVERT_DEPTH(...) \
	RUN_BUILT("camring", "convert", "-i", "size=2x2", "-i", "intrinsics=10,20,1,0", __VA_ARGS__)

START_TEST(convert_saves_a_cloud_by_the_files_ending)
{
	ck_assert_int_eq(chdir(temp_dir()), 0);
	ck_assert_int_eq(CONVERT_DEPTH(depth_clip(), "cloud.ply").status, 0);
	ck_assert_int_eq(CONVERT_DEPTH(depth_clip(), "cloud.PCD").status, 0);
	ck_assert_int_eq(CONVERT_DEPTH("-o", "format=xyz32f", depth_clip(), "cloud.png").status, 0);
	assert_refused(CONVERT_DEPTH("-o", "format=rgb8", depth_clip(), "cloud.ply"),
		       "use format = xyz32f");
	assert_refused(CONVERT_DEPTH(temp_file("two.z16", "two frames' data"), "cloud.ply"),
		       "add -n 1");
	assert_cloud_files();

	write_file("holes.z16", (uint16_t[4]){}, 8);
	ck_assert_int_eq(CONVERT_DEPTH("-o", "format=xyz32f", "holes.z16", "holes.png").status, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests,
		       overlays_and_palettes_lie_beside_the_file_and_are_read_again_at_a_reload);
	tcase_add_loop_test(tests, check_names_the_file_and_the_line, 0, ARRAY_SIZE(bad_files));
	tcase_add_test(tests, a_broken_colour_does_not_pass_as_a_comment);
	tcase_add_test(tests, a_palette_means_the_same_however_it_is_saved);
	tcase_add_test(tests,
		       the_daemon_fills_in_its_camera_and_each_frames_number_and_capture_time);
	tcase_add_loop_test(tests, snap_saves_a_cloud_by_the_files_ending, 0, 2);
	tcase_add_test(tests, convert_saves_a_cloud_by_the_files_ending);
}
