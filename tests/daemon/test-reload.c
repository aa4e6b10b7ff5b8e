// SPDX-License-Identifier: MIT
/* A reload changes what the file changes, and nothing else. */
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/daemon/reading.h"

#define STEADY "[stream steady]\ncamera = front\nformat = gray8\nslots = 256\n"
#define OTHER "[stream other]\ncamera = front\nslots = 256\n"
#define BEFORE FAKE_CAMERA STEADY OTHER
#define REAR "[camera rear]\ndevice = pattern:bars\nsize = 128x96\n"

struct scene {
	struct camringd *daemon;
	struct camring *steady, *other;
	uint64_t last; /* the driver's number of steady's last frame */
};

static struct scene start_scene(void)
{
	fake_camera_plug("video0", "mode = GREY 64x48 50\nfill = counter\nquantization = 1\n"
				   "lossless = yes\ncontrols = webcam\nmode = GREY 32x24 50\n");

	struct scene scene = { start_with_fake_cameras(BEFORE) };

	scene.steady = open_stream("steady", CAMRING_EVERY);
	scene.other = open_stream("other", CAMRING_LATEST);
	scene.last = copy_frame(scene.steady).driver_sequence;
	copy_frame(scene.other);
	return scene;
}

static void end_scene(struct scene *scene)
{
	camring_close(scene->steady);
	camring_close(scene->other);
	camringd_stop(scene->daemon);
}

/* Reads on to a frame from after now. */
static void assert_steady_lost_nothing(struct scene *scene)
{
	int64_t now_ns = monotonic_ns();
	struct camring_frame frame;

	do {
		frame = copy_frame(scene->steady);
		ck_assert_int_eq(frame.missed, 0);
		ck_assert_uint_eq(frame.driver_sequence, ++scene->last);
		ck_assert_uint_eq(flat_value(&frame), scene->last % 256);
	} while (frame.dequeue_ns < now_ns);
}

/* The first frame taken from the camera after now. Sets @new_ring if one came on the way. */
static struct camring_frame frame_from_now(struct camring *ring, bool *new_ring)
{
	int64_t now_ns = monotonic_ns();
	struct camring_frame frame;

	*new_ring = false;
	do {
		frame = copy_frame(ring);
		*new_ring |= frame.missed == CAMRING_MISSED_UNKNOWN;
	} while (frame.dequeue_ns < now_ns);
	return frame;
}

START_TEST(an_untouched_stream_loses_no_frame)
{
	static const char *const files[] = {
		BEFORE,
		BEFORE "format = rgba32f\n",
		BEFORE "mode = 0666\n",
		FAKE_CAMERA STEADY,
		BEFORE "[stream new]\n",
		REAR FAKE_CAMERA "[stream other]\ncamera = rear\n" STEADY,
		BEFORE,
	};
	struct scene scene = start_scene();

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		camringd_reload(scene.daemon, files[i]);
		assert_steady_lost_nothing(&scene);
	}
	ck_assert_uint_eq(count_occurrences(camringd_log(scene.daemon), "error"), 0);
	ck_assert_uint_eq(count_occurrences(fake_camera_log("video0"), "streamon"), 1);
	end_scene(&scene);
}
END_TEST

START_TEST(settings_switch_on_the_same_ring)
{
	struct scene scene = start_scene();
	bool new_ring;

	camringd_reload(scene.daemon, BEFORE "contrast = 0\nbrightness = 0.3\n");

	struct camring_frame frame = frame_from_now(scene.other, &new_ring);

	ck_assert(!new_ring);
	ck_assert_uint_eq(flat_value(&frame), 204);
	end_scene(&scene);
}
END_TEST

START_TEST(a_reader_follows_its_stream_to_another_camera)
{
	struct scene scene = start_scene();
	bool new_ring;

	camringd_reload(scene.daemon, FAKE_CAMERA STEADY REAR "[stream other]\ncamera = rear\n");

	struct camring_frame frame = frame_from_now(scene.other, &new_ring);

	ck_assert(new_ring);
	assert_bars(&frame);
	end_scene(&scene);
}
END_TEST

START_TEST(a_removed_stream_is_gone)
{
	struct scene scene = start_scene();
	struct camring *ring;

	camringd_reload(scene.daemon, FAKE_CAMERA STEADY);
	await_state(scene.other, CAMRING_DISCONNECTED);
	ck_assert_int_eq(camring_open("other", NULL, &ring), -ENOENT);
	end_scene(&scene);
}
END_TEST

START_TEST(camera_keys_reopen_the_camera)
{
	struct scene scene = start_scene();
	bool new_ring;

	camringd_reload(scene.daemon, FAKE_CAMERA "control.brightness = 9\n" STEADY OTHER);
	frame_from_now(scene.other, &new_ring);
	ck_assert(!new_ring);
	ck_assert_int_eq(fake_camera_control("video0", "brightness"), 9);

	camringd_reload(scene.daemon, FAKE_CAMERA "size = 32x24\n" STEADY OTHER);
	ck_assert_uint_eq(frame_from_now(scene.other, &new_ring).width, 32);
	end_scene(&scene);
}
END_TEST

static ino_t socket_identity(const struct scene *scene)
{
	struct stat status;

	ck_assert_int_eq(stat(text_printf("%s/other", scene->daemon->directory), &status), 0);
	return status.st_ino;
}

START_TEST(no_frame_or_reader_outlives_an_access_rule)
{
	struct scene scene = start_scene();
	struct camring *behind = open_stream("other", CAMRING_EVERY);
	const struct camring_frame *held = take_frame(behind);
	uint8_t value = flat_value(held);
	ino_t socket = socket_identity(&scene);
	bool new_ring;

	frame_from_now(scene.other, &new_ring); /* so that frames wait for the reader behind */

	int64_t reload_ns = monotonic_ns();

	camringd_reload(scene.daemon, text_printf(BEFORE "group = %u\n", getegid()));

	struct camring_frame next = copy_frame(behind);

	ck_assert_int_eq(next.missed, CAMRING_MISSED_UNKNOWN);
	ck_assert_int_gt(next.publish_ns, reload_ns);
	ck_assert_uint_ne(socket_identity(&scene), socket);
	ck_assert_uint_eq(flat_value(held), value);
	camring_close(behind);
	end_scene(&scene);
}
END_TEST

static uint8_t first_byte(const struct camring_frame *frame)
{
	return *(const uint8_t *)frame->data;
}

START_TEST(no_frame_outlives_a_mask_unless_it_is_held)
{
	struct camringd *daemon = camringd_start(PATTERN_CAMERA OTHER, NULL);
	struct camring *behind = open_stream("other", CAMRING_EVERY);
	struct camring *ahead = open_stream("other", CAMRING_LATEST);
	const struct camring_frame *held = take_frame(behind);
	bool new_ring;

	frame_from_now(ahead, &new_ring); /* so that frames wait for the reader behind */
	camringd_reload(daemon, PATTERN_CAMERA "mask = 0,0,8x8\n" OTHER);
	ck_assert_uint_eq(first_byte(take_frame(behind)), 0);
	ck_assert_uint_eq(first_byte(take_frame(ahead)), 0);
	assert_bars(held);
	camring_close(behind);
	camring_close(ahead);
	camringd_stop(daemon);
}
END_TEST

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
	camringd_stop(daemon);
}
END_TEST

#define CONTROLS "control.brightness = 50\ncontrol.exposure_time_absolute = 10\n"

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

START_TEST(controls_in_another_order_are_no_change)
{
	struct scene scene = start_scene();

	camringd_reload(scene.daemon, FAKE_CAMERA CONTROLS STEADY OTHER);
	camringd_reload(scene.daemon, FAKE_CAMERA "control.exposure_time_absolute = 10\n"
						  "control.brightness = 50\n" STEADY OTHER);
	ck_assert_uint_eq(count_occurrences(fake_camera_log("video0"), "streamon"), 2);
	ck_assert_int_eq(fake_camera_control("video0", "brightness"), 50);
	end_scene(&scene);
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

START_TEST(a_stream_that_has_outgrown_its_memory_stops_no_sibling_and_no_reload)
{
	static const char ini[] = FAKE_CAMERA "[stream tight]\nmax_memory = 256K\n[stream other]\n";

	fake_camera_plug("video0", SMALL_MODE "signal = 64x48\n");

	struct camringd *daemon = start_with_fake_cameras(ini);
	struct camring *tight = open_stream("tight", CAMRING_LATEST);
	struct camring *other = open_stream("other", CAMRING_LATEST);
	bool new_ring;

	fake_camera_tell("video0", "signal = 640x480\n");
	while (copy_frame(other).width != 640)
		;
	await_state(tight, CAMRING_OFFLINE);
	assert_contains(stat_text("tight", "problem"), "max_memory");
	assert_contains(camringd_log(daemon), "a stream is offline: ");
	camringd_reload(daemon, text_printf("%sformat = gray8\n", ini));
	ck_assert_uint_eq(frame_from_now(other, &new_ring).picture.format, CAMRING_FORMAT_GRAY8);
	camringd_reload(daemon, FAKE_CAMERA "[stream tight]\n");
	assert_bars(take_frame(tight));
	camring_close(tight);
	camring_close(other);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, an_untouched_stream_loses_no_frame);
	tcase_add_test(tests, settings_switch_on_the_same_ring);
	tcase_add_test(tests, a_reader_follows_its_stream_to_another_camera);
	tcase_add_test(tests, a_removed_stream_is_gone);
	tcase_add_test(tests, camera_keys_reopen_the_camera);
	tcase_add_test(tests, no_frame_outlives_a_mask_unless_it_is_held);
	tcase_add_test(tests, no_frame_or_reader_outlives_an_access_rule);
	tcase_add_loop_test(tests, a_bad_file_changes_nothing_and_says_why, 0,
			    ARRAY_SIZE(bad_files));
	tcase_add_test(tests, a_stream_that_has_outgrown_its_memory_stops_no_sibling_and_no_reload);
	tcase_add_loop_test(tests, no_frame_is_made_by_a_file_that_is_then_refused, 0,
			    ARRAY_SIZE(unmasking_files));
	tcase_add_loop_test(tests, a_refused_file_leaves_the_controls_as_they_were, 0,
			    ARRAY_SIZE(files_with_controls));
	tcase_add_test(tests, controls_in_another_order_are_no_change);
	tcase_add_test(tests, a_refusal_beside_a_camera_that_hangs_holds_up_no_reader);
	tcase_add_test(tests, a_refused_file_leaves_a_sensors_exposure_as_it_was);
	tcase_add_test(tests, a_camera_may_change_its_size_during_a_reload);
	tcase_add_loop_test(tests, a_file_waits_for_a_reload_and_for_its_first_reader, 0, 2);
	tcase_add_test(tests, a_mode_that_the_camera_lacks_is_taken_back);
}
