// SPDX-License-Identifier: MIT
/* camringd --check. */
#include <glob.h>
#include <unistd.h>

#include "tests/support/program.h"

#define CAMERA "[camera a]\ndevice = /dev/v4l/by-id/absent\n"

static struct outcome check(const char *path)
{
	return RUN_BUILT("camringd", "--check", "-c", path);
}

START_TEST(every_example_passes)
{
	glob_t files;

	ck_assert_int_eq(glob(text_printf("%s/*.ini", source_path("conf")), 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		struct outcome outcome = check(files.gl_pathv[i]);

		ck_assert_msg(outcome.status == 0, "%s", outcome.err);
		assert_contains(outcome.err, "from camera");
	}
	globfree(&files);
}
END_TEST

START_TEST(what_some_mode_could_feed_passes)
{
	ck_assert_int_eq(
		check(temp_file("a.ini", CAMERA "[stream a]\nwhite_balance = 2,1,2\n")).status, 0);
	ck_assert_int_eq(check(temp_file("a.ini", CAMERA "format = MJPG\n[stream a]\n")).status, 0);
	ck_assert_int_eq(check(temp_file("a.ini", CAMERA
					 "format = RG16\nbits = 10\n[stream a]\nformat = RG10"))
				 .status,
			 0);
}
END_TEST

static const struct {
	const char *text, *message;
} mistakes[] = {
	{ CAMERA "[stream a]\n\nmean = 0.5", "a.ini:5: [stream a]: mean needs a floating-point" },
	{ CAMERA "format = yuyv\n[stream a]\nwhite_balance = auto",
	  "a.ini:5: [stream a]: white_balance needs a Bayer camera" },
	{ CAMERA "format = yuyv\nstride = 100\nsize = 640x480\n[stream a]",
	  "a.ini:4: [camera a]: stride must be at least 1280" },
	/* Both sections have this key. */
	{ CAMERA "format = yuyv\npixel_range = 0,2\n[stream a]\nformat = rgb32f\npixel_range = 0,2",
	  "a.ini:4: [camera a]: pixel_range" },
	{ CAMERA "format = yuyv\nbits = 10\n[stream a]", "a.ini:4: [camera a]: bits applies to" },
	{ CAMERA "bits = 11\n[stream a]", "10, 12, 14 or 16" },
	{ CAMERA "resolution = 640x480", "unknown key 'resolution'; use size = WIDTHxHEIGHT" },
	{ CAMERA "gain = 3", "gain belongs under [stream NAME]; the camera's own is a control." },
	{ CAMERA "exposure = 150", "it takes auto, off; the camera's own is a control." },
	{ "[camera a]\ndevice = csi://0\n[stream a]", "a.ini:2: [camera a]: device cannot be" },
	{ "[camera a]\ndevice = ~/camera\n[stream a]", "a.ini:2: [camera a]: device cannot be" },
	{ "[camera a]\n[stream a]", "a.ini:1: [camera a]: device is missing" },
	{ "[camera a]\ndevice = file:gone.yuyv\n[stream a]",
	  "a.ini:2: [camera a]: cannot read gone.yuyv" },
	{ "[camera a]\ndevice = file:a.ini\nformat = gray8\nsize = 64x48\n[stream a]",
	  "a.ini:4: [camera a]: a.ini has 69 bytes" },
	{ CAMERA "[stream a]\ncamera = a\n[camera b]\ndevice = /dev/v4l/by-id/absent\n[stream "
		 "b]\ncamera = b",
	  "a.ini:6: [camera b]: [camera a] has this device too" },
	/* A pattern's or a file's mode is known. */
	{ "[camera a]\ndevice = pattern:bars\n[stream a]\ngain = 2",
	  "a.ini:4: [stream a]: gain needs a Bayer" },
	{ "[camera a]\ndevice = pattern:bars\n[stream a]\ncrop = 0,0,4000x8",
	  "a.ini:4: [stream a]: crop" },
	{ "[camera a]\nfps = \033c\n", "fps cannot be '?c'" },
};

START_TEST(a_fault_found_after_parsing_has_its_line)
{
	struct outcome outcome = check(temp_file("a.ini", mistakes[_i].text));

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, mistakes[_i].message);
}
END_TEST

START_TEST(an_endless_file_is_refused)
{
	assert_contains(check("/dev/zero").err, "at most 1048576 bytes");
	assert_contains(check("/").err, "Is a directory");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, every_example_passes);
	tcase_add_test(tests, what_some_mode_could_feed_passes);
	tcase_add_loop_test(tests, a_fault_found_after_parsing_has_its_line, 0,
			    ARRAY_SIZE(mistakes));
	tcase_add_test(tests, an_endless_file_is_refused);
}
