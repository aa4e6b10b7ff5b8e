// SPDX-License-Identifier: MIT
#include <jansson.h>
#include <string.h>

#include "camring.h"
#include "tests/fake-camera/script.h"
#include "tests/support/camringd.h"

static char *probe(const char *option)
{
	struct outcome outcome = program_run(WORDS(built_path("camring"), "probe", option),
					     WORDS(fake_camera_preload()), NULL);

	ck_assert_str_eq(outcome.err, "");
	ck_assert_int_eq(outcome.status, 0);
	return outcome.out;
}

static void plug_cameras(void)
{
	fake_camera_plug("video0", "card = Acme \"Pro\" [%s]\nmode = YUYV 320x240 30 15\n"
				   "mode = YUYV 640x480 10\nmode = UYVY 320x240 30 15\n"
				   "mode = UYVY 640x480 10\nmode = H264 640x480 30");
	fake_camera_plug("video1", "node = metadata");
	fake_camera_plug("video2", "signal = 256x144");
	fake_camera_plug("video3", "fail_open = EACCES");
}

static void assert_delivers(const char *stream, uint32_t width)
{
	const struct camring_frame *frame;
	struct camring *ring;

	ck_assert_int_eq(camring_open(stream, NULL, &ring), 0);
	ck_assert_int_eq(camring_acquire(ring, PATIENCE_MS, &frame), 0);
	ck_assert_uint_eq(frame->width, width);
	camring_release(ring, frame);
	camring_close(ring);
}

START_TEST(the_text_is_a_configuration_that_runs)
{
	plug_cameras();

	const char *ini = probe(NULL);

	assert_contains(ini, "[camera video0]\ndevice = /dev/video0\nformat = yuyv\n"
			     "size = 320x240\nfps = 30\n");
	assert_contains(ini, "320x240 at 30, 15 fps");
	assert_contains(
		ini, "uyvy          the same sizes and rates\n;   H264    (unsupported) 640x480");
	assert_contains(ini, "control.auto_exposure = 3 ; menu 1=manual_mode");
	assert_contains(ini, "[camera video2]\ndevice = /dev/video2\nformat = yuyv\n;");
	assert_contains(ini, "no permission to open /dev/video3");
	ck_assert_uint_eq(count_occurrences(ini, "[camera "), 2);

	struct camringd *daemon = camringd_start(ini, WORDS(fake_camera_preload()));

	assert_delivers("video0", 320);
	assert_delivers("video2", 256);
	camringd_stop(daemon);
}
END_TEST

START_TEST(without_a_camera_it_offers_the_pattern)
{
	struct camringd *daemon = camringd_start(probe(NULL), NULL);

	assert_delivers("bars", 1920);
	camringd_stop(daemon);
}
END_TEST

START_TEST(json_holds_the_same)
{
	const char *backend, *card, *control, *ini;
	int width, minimum;
	double fps;

	plug_cameras();

	json_auto_t *survey = json_loads(probe("--json"), 0, NULL);

	ck_assert_int_eq(json_unpack(survey, "{s{ss} s[{ss s[{s{si} s[F]}] s[{ss si}]}] ss}",
				     "backend", "name", &backend, "cameras", "card", &card, "modes",
				     "largest", "width", &width, "fps", &fps, "controls", "name",
				     &control, "minimum", &minimum, "ini", &ini),
			 0);
	ck_assert(strcmp(backend, "cpu") == 0 || strcmp(backend, "cuda") == 0);
	ck_assert_str_eq(card, "Acme \"Pro\" [%s]");
	ck_assert(width == 320 && fps == 30);
	ck_assert_str_eq(control, "brightness");
	ck_assert_int_eq(minimum, -64);
	ck_assert_str_eq(ini, probe(NULL));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_text_is_a_configuration_that_runs);
	tcase_add_test(tests, without_a_camera_it_offers_the_pattern);
	tcase_add_test(tests, json_holds_the_same);
}
