// SPDX-License-Identifier: MIT
/* A reloaded file is on trial until its cameras have opened, and leaves no trace if it is refused.
 */
#include <libgen.h>
#include <signal.h>
#include <string.h>

#include "tests/daemon/reloading.h"

static const struct {
	const char *file, *message;
} bad_files[] = {
	{ BEFORE "formt = gray8\n", "camring.ini:10: [stream other]: unknown key 'formt'" },
	{ BEFORE "format = bayer-rggb8\n", "camring.ini:10: [stream other]: format" },
	{ "", "names no camera" },
	{ BEFORE "[stream huge]\nformat = rgba32f\nmax_memory = 64K\n", "max_memory" },
	{ BEFORE "[stream taken]\n", "[stream taken]" },
	{ BEFORE "[camera rear]\ndevice = /dev/video1\nsize = 8x8\n[stream rear]\ncamera = rear\n",
	  "camring.ini:12: [camera rear]" },
	/* These also change or remove a stream, which must not be touched on the way. */
	{ BEFORE "format = rgba32f\nmax_memory = 64K\n", "max_memory is too small" },
	{ BEFORE "format = rgba32f\nsize = 16384x16384\n", "/dev/shm is too small" },
	{ BEFORE "format = gray8\n[stream taken]\n", "another camringd" },
	{ BEFORE "format = gray8\n[stream file]\n", "is no socket" },
	{ BEFORE "format = gray8\n[stream gpu]\nmemory = gpu\n", "needs the CUDA back end" },
	{ FAKE_CAMERA STEADY REAR "[stream rear]\ncamera = rear\nmax_memory = 64K\n",
	  "max_memory is too small" },
};

START_TEST(a_bad_file_changes_nothing_and_says_why)
{
	fake_camera_plug("video1", SMALL_MODE);

	struct scene scene = start_scene();
	struct program rival =
		program_start(WORDS(built_path("camringd"), "-c",
				    temp_file("rival.ini", PATTERN_CAMERA "[stream taken]\n")),
			      NULL, NULL);
	bool new_ring;

	camring_close(open_stream("taken", CAMRING_LATEST));
	write_file(text_printf("%s/file", scene.daemon->directory), "", 0);
	camringd_reload(scene.daemon, bad_files[_i].file);
	assert_contains(camringd_log(scene.daemon), bad_files[_i].message);
	assert_contains(scene.daemon->status, "the last reload was refused");
	assert_steady_lost_nothing(&scene);
	ck_assert_uint_eq(frame_from_now(scene.other, &new_ring).picture.format,
			  CAMRING_FORMAT_RGB8);
	ck_assert(!new_ring);

	camringd_reload(scene.daemon, BEFORE);
	ck_assert_uint_eq(count_occurrences(scene.daemon->status, "refused"), 0);
	ck_assert(!program_has_ended(&rival));
	end_scene(&scene);
}
END_TEST

static void start_reload(const struct camringd *daemon, const char *ini)
{
	write_file(daemon->config_path, ini, strlen(ini));
	kill(daemon->program.pid, SIGHUP);
	camringd_await_log(daemon, "reloading");
}

/* Only the camera can tell that it lacks the size, and it takes its time. */
#define LATE_FAULT "[camera slow]\ndevice = /dev/video1\nsize = 8x8\n[stream slow]\ncamera = slow\n"
#define SLOW_CAMERA "[camera slow]\ndevice = /dev/video1\n[stream slow]\ncamera = slow\n"
#define SLOW_MODE SMALL_MODE "open_ms = 200\n"
#define MASK "mask = 0,0,8x8\n"

/* Each would show something other than the black of the mask in the first pixel. */
static const char *const unmasking_files[] = {
	PATTERN_CAMERA OTHER LATE_FAULT,
	PATTERN_CAMERA MASK OTHER "flip = vertical\n" LATE_FAULT,
	PATTERN_CAMERA MASK OTHER "crop = 0,8,32x8\nfps = 50\n" LATE_FAULT,
	"[daemon]\nthreads = 1\n" PATTERN_CAMERA OTHER LATE_FAULT,
	PATTERN_CAMERA MASK REAR "[stream other]\ncamera = rear\n" STEADY LATE_FAULT,
};

START_TEST(no_frame_is_made_by_a_file_that_is_then_refused)
{
	fake_camera_plug("video1", SLOW_MODE);

	struct camringd *daemon = start_with_fake_cameras(PATTERN_CAMERA MASK OTHER);
	struct camring *ring = open_stream("other", CAMRING_EVERY);
	int64_t refused_ns = INT64_MAX;
	const struct camring_frame *frame;

	start_reload(daemon, unmasking_files[_i]);
	while ((frame = take_frame(ring))->dequeue_ns < refused_ns) {
		ck_assert_uint_eq(first_byte(frame), 0);
		ck_assert_double_eq(frame->fps, 100);
		camring_release(ring, frame);
		if (refused_ns == INT64_MAX && strstr(camringd_log(daemon), "stays as it was"))
			refused_ns = monotonic_ns() + 50 * NS_PER_MS;
	}
	assert_contains(camringd_log(daemon), "[camera slow]");
	camring_close(ring);
	ck_assert(camringd_await(daemon, "READY=1", PATIENCE_MS));
	ck_assert_ptr_null(strstr(camringd_log(daemon), "reloaded"));
	camringd_stop(daemon);
}
END_TEST

static const char *const files_with_controls[] = {
	FAKE_CAMERA CONTROLS "control.sharpnes = 1\n" STEADY OTHER,
	FAKE_CAMERA CONTROLS STEADY OTHER "crop = 0,0,999x999\n",
	FAKE_CAMERA CONTROLS STEADY OTHER LATE_FAULT,
};

START_TEST(a_refused_file_leaves_the_controls_as_they_were)
{
	fake_camera_plug("video1", SLOW_MODE);

	struct scene scene = start_scene();

	camringd_reload(scene.daemon, files_with_controls[_i]);
	assert_contains(fake_camera_log("video0"), "brightness=50");
	ck_assert_int_eq(fake_camera_control("video0", "brightness"), 0);
	ck_assert_int_eq(fake_camera_control("video0", "exposure_time_absolute"), 100);
	ck_assert_int_eq(fake_camera_control("video0", "auto_exposure"), 3);
	end_scene(&scene);
}
END_TEST

START_TEST(a_refused_file_leaves_a_sensors_exposure_as_it_was)
{
	fake_camera_plug("video0", "mode = RG10 64x48 200\ncontrols = sensor\nscene = 0.002\n");
	fake_camera_plug("video1", SMALL_MODE "open_ms = 1000\n");

	struct camringd *daemon = start_with_fake_cameras(FAKE_CAMERA "exposure = off\n" OTHER);

	camringd_reload(daemon, FAKE_CAMERA OTHER LATE_FAULT);
	ck_assert_int_eq(fake_camera_control("video0", "exposure"), 100);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_refusal_beside_a_camera_that_hangs_holds_up_no_reader)
{
	fake_camera_plug("video1", SMALL_MODE);
	fake_camera_plug("video2", SMALL_MODE "open_ms = 60000\n");

	struct scene scene = start_scene();

	start_reload(scene.daemon,
		     BEFORE "format = gray8\n" LATE_FAULT
			    "[camera hung]\ndevice = /dev/video2\n[stream hung]\ncamera = hung\n");
	camringd_await_log(scene.daemon, "[camera slow]");
	camring_close(open_stream("steady", CAMRING_LATEST));
	assert_contains(stat_text("other", "problem"), "a reload waits");
	assert_steady_lost_nothing(&scene);
	camring_close(scene.steady);
	camring_close(scene.other);
	camringd_kill(scene.daemon);
}
END_TEST

START_TEST(a_file_waits_for_a_reload_and_for_its_first_reader)
{
	static const char clip[] = "[camera clip]\ndevice = file:clip.gray8\nsize = 1x1\nfps = 50\n"
				   "[stream clip]\ncamera = clip\nformat = gray8\nslots = 256\n";
	struct camringd *daemon = new_with_fake_cameras(PATTERN_CAMERA OTHER, NULL);

	fake_camera_plug("video1", SLOW_MODE);
	write_file(text_printf("%s/clip.gray8", dirname(text_printf("%s", daemon->config_path))),
		   "abcdefghijklmnopqrstuvw", 23);
	camringd_run(daemon);
	start_reload(daemon, text_printf(PATTERN_CAMERA OTHER SLOW_CAMERA "%s", clip));
	if (_i) {
		ck_assert(camringd_await(daemon, "READY=1", 10000));
		sleep_ms(100);
	}

	struct camring *ring = open_stream("clip", CAMRING_EVERY);

	ck_assert_uint_eq(first_byte(take_frame(ring)), 'a');
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* The stream's size stays, so only its pipeline must change, which the reload holds back. */
START_TEST(a_camera_may_change_its_size_during_a_reload)
{
	static const char ini[] = FAKE_CAMERA OTHER "size = 64x48\n";
	bool new_ring;

	fake_camera_plug("video0", "mode = YUYV 640x480 100\nsignal = 640x480\n");
	fake_camera_plug("video1", SMALL_MODE "open_ms = 600\n");

	struct camringd *daemon = start_with_fake_cameras(ini);
	struct camring *ring = open_stream("other", CAMRING_EVERY);

	start_reload(daemon, text_printf("%s" SLOW_CAMERA, ini));
	fake_camera_tell("video0", "signal = 128x96\n");
	camringd_await_log(daemon, "128x96");

	struct camring_frame frame = frame_from_now(ring, &new_ring);

	assert_bars(&frame);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_mode_that_the_camera_lacks_is_taken_back)
{
	struct scene scene = start_scene();
	bool new_ring;

	camringd_reload(scene.daemon, FAKE_CAMERA "size = 800x600\n" STEADY OTHER);
	assert_contains(camringd_log(scene.daemon), "camring.ini:3: [camera front]: ");
	ck_assert_uint_eq(frame_from_now(scene.other, &new_ring).width, 64);
	end_scene(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_bad_file_changes_nothing_and_says_why, 0,
			    ARRAY_SIZE(bad_files));
	tcase_add_loop_test(tests, no_frame_is_made_by_a_file_that_is_then_refused, 0,
			    ARRAY_SIZE(unmasking_files));
	tcase_add_loop_test(tests, a_refused_file_leaves_the_controls_as_they_were, 0,
			    ARRAY_SIZE(files_with_controls));
	tcase_add_test(tests, a_refused_file_leaves_a_sensors_exposure_as_it_was);
	tcase_add_test(tests, a_refusal_beside_a_camera_that_hangs_holds_up_no_reader);
	tcase_add_loop_test(tests, a_file_waits_for_a_reload_and_for_its_first_reader, 0, 2);
	tcase_add_test(tests, a_camera_may_change_its_size_during_a_reload);
	tcase_add_test(tests, a_mode_that_the_camera_lacks_is_taken_back);
}
