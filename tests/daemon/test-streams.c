// SPDX-License-Identifier: MIT
/* From a configuration to frames. */
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/daemon/jpeg-frames.h"
#include "tests/daemon/reading.h"

START_TEST(cameras_feed_several_streams_each)
{
	fake_camera_plug("video0", "mode = UYVY 128x96 100\n");

	struct camringd *daemon = start_with_fake_cameras(
		PATTERN_CAMERA "[camera rear]\ndevice = /dev/video0\n"
			       "[stream a]\ncamera = front\n"
			       "[stream b]\ncamera = front\nformat = gray32f\n"
			       "[stream c]\ncamera = rear\n");
	struct camring *a = open_stream("a", CAMRING_LATEST), *b = open_stream("b", CAMRING_EVERY),
		       *c = open_stream("c", CAMRING_LATEST);
	struct camring_frame gray = copy_frame(b), rear = copy_frame(c);

	assert_bars(take_frame(a));
	assert_bars(&rear);
	ck_assert_uint_eq(rear.width, 128);
	ck_assert_double_eq_tol(((const float *)gray.data)[4], 1, 0.01);
	ck_assert_double_eq_tol(((const float *)gray.data)[44], 0.299, 0.01); /* the red bar */
	ck_assert_str_eq(stat_text("c", "camera"), "rear");
	assert_contains(daemon->status, "front streaming, rear streaming");
	assert_contains(camringd_log(daemon),
			text_printf("backend %s: ", stat_text("c", "backend")));
	assert_contains(camringd_log(daemon), stat_text("c", "path"));
	camringd_stop(daemon);
	camring_close(a);
	camring_close(b);
	camring_close(c);
}
END_TEST

START_TEST(native_gives_the_bytes_of_a_file_beside_the_configuration)
{
	struct camringd *daemon = camringd_new("[camera clip]\ndevice = file:my clip.yuyv\n"
					       "size = 6x4\nfps = 100\n"
					       "[stream clip]\nformat = native\nslots = 256\n",
					       NULL);
	uint8_t frames[3][48];

	random_fill(frames, sizeof(frames));
	write_file(text_printf("%s/my clip.yuyv", dirname(text_printf("%s", daemon->config_path))),
		   frames, sizeof(frames));
	camringd_run(daemon);

	struct camring *ring = open_stream("clip", CAMRING_EVERY);

	for (int i = 0; i < 7; i++) {
		struct camring_frame frame = copy_frame(ring);

		ck_assert_uint_eq(frame.picture.format, CAMRING_FORMAT_YUYV);
		ck_assert_uint_eq(frame.size, sizeof(frames[0]));
		ck_assert_mem_eq(frame.data, frames[frame.driver_sequence % 3], frame.size);
	}
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(mjpeg_comes_compressed_and_decoded)
{
	struct jpeg_frame jpeg = jpeg_of_gray(64, 48, 100);

	plug_jpeg_camera(jpeg, "");

	struct camringd *daemon = start_with_fake_cameras(
		FAKE_CAMERA "[stream jpeg]\nformat = native\n[stream gray]\nformat = gray8\n");
	struct camring *compressed = open_stream("jpeg", CAMRING_LATEST);
	struct camring_frame frame = copy_frame(compressed);

	ck_assert_uint_eq(frame.picture.format, CAMRING_FORMAT_MJPEG);
	ck_assert_uint_eq(frame.size, jpeg.size);
	ck_assert_mem_eq(frame.data, jpeg.bytes, jpeg.size);

	struct camring *decoded = open_stream("gray", CAMRING_LATEST);

	ck_assert_uint_eq(flat_value(take_frame(decoded)), 100);
	camring_close(compressed);
	camring_close(decoded);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_jpeg_that_outgrows_a_slot_is_dropped_and_counted)
{
	enum { FILL_BYTES = 100000, END_BYTES = 2 };
	struct jpeg_frame jpeg = jpeg_of_gray(64, 48, 100);
	size_t body = jpeg.size - END_BYTES;
	uint8_t *frames = keep(malloc(2 * jpeg.size + FILL_BYTES));

	/* Any number of 0xff may come before a marker. */
	uint8_t *end = mempcpy(frames, jpeg.bytes, body);

	end = mempcpy(memset(end, 0xff, FILL_BYTES) + FILL_BYTES, jpeg.bytes + body, END_BYTES);
	end = mempcpy(end, jpeg.bytes, jpeg.size);
	plug_jpeg_camera((struct jpeg_frame){ frames, end - frames },
			 text_printf("sizeimage = %d\n", 2 * FILL_BYTES));

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "[stream jpeg]\nformat = native\n");
	struct camring *ring = open_stream("jpeg", CAMRING_LATEST);

	for (int i = 0; i < 3; i++)
		ck_assert_uint_eq(copy_frame(ring).size, jpeg.size);
	ck_assert_double_ge(stat_number("jpeg", "daemon"), 2);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_text_shows_the_wall_clocks_date)
{
	if (access(DEFAULT_FONT, R_OK) < 0)
		SKIP_TEST("the default font is not installed");

	struct tm utc;
	char today[16];

	strftime(today, sizeof(today), "%F", gmtime_r(&(time_t){ time(NULL) }, &utc));

	/* In a zone where it is about noon, so that the day cannot end meanwhile. */
	struct camringd *daemon =
		camringd_start(text_printf("[camera front]\ndevice = pattern:bars\nsize = 320x240\n"
					   "[stream clock]\ncrop = 0,0,320x120\ntext = {date}\n"
					   "[stream typed]\ncrop = 0,0,320x120\ntext = %s\n",
					   today),
			       WORDS(text_printf("TZ=NOON%+d", utc.tm_hour - 12)));
	struct camring *clock = open_stream("clock", CAMRING_LATEST),
		       *typed = open_stream("typed", CAMRING_LATEST);
	struct camring_frame shown = copy_frame(clock), wanted = copy_frame(typed);

	ck_assert_int_eq(memcmp(shown.data, wanted.data, wanted.size), 0);
	camring_close(clock);
	camring_close(typed);
	camringd_stop(daemon);
}
END_TEST

START_TEST(only_streams_with_readers_are_converted)
{
	struct camringd *daemon = camringd_start(PATTERN_CAMERA "[stream a]\n[stream b]\n", NULL);
	struct camring *ring = open_stream("a", CAMRING_LATEST);

	for (int i = 0; i < 5; i++)
		copy_frame(ring);
	ck_assert_double_ge(stat_number("a", "published"), 5);
	ck_assert_double_eq(stat_number("b", "published"), 0);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_first_frame_is_fresh_after_a_time_without_readers)
{
	struct camringd *daemon = camringd_start(PATTERN_CAMERA "[stream front]\n", NULL);

	for (int visit = 0; visit < 4; visit++) {
		/* For longer than the pattern's buffers last, so that old frames are due. */
		WAIT_UNTIL(camringd_sleeps_through(daemon, 150));

		int64_t before_ns = monotonic_ns();
		struct camring *ring =
			open_stream("front", visit % 2 ? CAMRING_EVERY : CAMRING_LATEST);

		ck_assert_int_ge(copy_frame(ring).capture_ns, before_ns);
		for (int i = 0; i < 4; i++)
			copy_frame(ring); /* to leave a history behind */
		camring_close(ring);
	}
	camringd_stop(daemon);
}
END_TEST

START_TEST(fps_takes_every_fourth_frame)
{
	struct camringd *daemon = camringd_start(
		PATTERN_CAMERA "buffers = 32\n[stream slow]\nfps = 25\nslots = 64\n", NULL);
	struct camring *ring = open_stream("slow", CAMRING_EVERY);
	struct camring_frame last = copy_frame(ring);

	for (int even = 0, frames = 0; even < 10; frames++) {
		struct camring_frame frame = copy_frame(ring);

		/* A machine too busy for the camera starts the count again. */
		even = frame.driver_sequence - last.driver_sequence == 4 ? even + 1 : 0;
		ck_assert_int_lt(frames, 500);
		ck_assert_int_eq(frame.missed, 0);
		ck_assert_double_eq(frame.fps, 25);
		last = frame;
	}
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

static uint64_t dropped_until_now(struct camring *ring)
{
	uint64_t dropped = 0;

	for (int64_t now_ns = monotonic_ns();;) {
		struct camring_frame frame = copy_frame(ring);

		dropped += frame.dropped;
		if (frame.dequeue_ns > now_ns)
			return dropped;
	}
}

START_TEST(a_slower_stream_loses_only_the_turns_that_had_no_frame)
{
	fake_camera_plug("video0", "mode = GREY 64x48 50\nlossless = yes\n");

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "stall_timeout = 60\n[stream all]\nslots = "
						    "256\n[stream slow]\nfps = 1\nslots = 64\n");
	struct camring *all = open_stream("all", CAMRING_EVERY),
		       *slow = open_stream("slow", CAMRING_EVERY);

	copy_frame(slow);
	fake_camera_tell("video0", "send = error");
	WAIT_UNTIL(dropped_until_now(all) == 1);
	ck_assert_uint_eq(dropped_until_now(slow), 0);
	fake_camera_tell("video0", "silent = yes\nsend = error\nsend = error\nsend = error");
	sleep_ms(2100);
	fake_camera_tell("video0", "silent = no");
	ck_assert_uint_gt(dropped_until_now(slow), 0);
	camring_close(all);
	camring_close(slow);
	camringd_stop(daemon);
}
END_TEST

START_TEST(each_first_reader_of_a_time_lapse_gets_a_frame_at_once)
{
	fake_camera_plug("video0", "mode = GREY 64x48 2\n");

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "[stream front]\nfps = 0.001\n");

	for (int i = 0; i < 3; i++) {
		struct camring *ring = open_stream("front", CAMRING_LATEST);

		copy_frame(ring);
		camring_close(ring);
		WAIT_UNTIL(stat_number("front", "reader_count") == 0);
	}
	camringd_stop(daemon);
}
END_TEST

static mode_t file_mode(const struct camringd *daemon, const char *name)
{
	struct stat status;

	ck_assert_int_eq(stat(text_printf("%s/%s", daemon->directory, name), &status), 0);
	return status.st_mode & 0777;
}

START_TEST(a_users_own_daemon_serves_only_its_owner_by_default)
{
	umask(0);

	struct camringd *daemon = camringd_start(
		text_printf(PATTERN_CAMERA "[stream own]\n[stream team]\ngroup = %u\n"
					   "[stream all]\nmode = 666\n",
			    getegid()),
		NULL);

	ck_assert_uint_eq(file_mode(daemon, "own"), 0600);
	ck_assert_uint_eq(file_mode(daemon, "team"), 0660);
	ck_assert_uint_eq(file_mode(daemon, "all"), 0666);
	/* Whoever can open the lock can keep the daemon from starting. */
	ck_assert_uint_eq(file_mode(daemon, ".all.lock"), 0600);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_mode_that_the_camera_lacks_ends_the_start)
{
	fake_camera_plug("video0", "mode = YUYV 640x480 30\nmode = MJPG 1280x720 60\n");

	struct outcome outcome = failed_start(new_with_fake_cameras(
		FAKE_CAMERA "format = yuyv\nsize = 1920x1080\n[stream front]\n", NULL));

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, "camring.ini:4: [camera front]: ");
	assert_contains(outcome.err, "640x480");
	assert_contains(outcome.err, "1280x720");
}
END_TEST

START_TEST(an_unknown_control_is_blamed_on_its_line)
{
	fake_camera_plug("video0", "controls = webcam\n");

	struct outcome outcome = failed_start(new_with_fake_cameras(
		FAKE_CAMERA "\nControl.Brightnes = 3\n[stream front]\n", NULL));

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, "camring.ini:4: [camera front]: ");
	assert_contains(outcome.err, "brightness");
}
END_TEST

START_TEST(a_stream_that_the_granted_mode_cannot_feed_ends_the_start)
{
	fake_camera_plug("video0", SMALL_MODE);

	struct outcome outcome = failed_start(
		new_with_fake_cameras(FAKE_CAMERA "[stream front]\nformat = bayer-rggb8\n", NULL));

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, "camring.ini:4: [stream front]: ");
}
END_TEST

START_TEST(a_ring_past_max_memory_ends_the_start)
{
	struct outcome outcome = failed_start(camringd_new(
		"[camera a]\ndevice = pattern:bars\n[stream a]\nmax_memory = 1M\n", NULL));

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, "[stream a]: ");
	assert_contains(outcome.err, "max_memory");
}
END_TEST

START_TEST(a_small_dev_shm_ends_the_start)
{
	static const char mount[] = "mount -t tmpfs -o size=64M tmpfs /dev/shm";

	if (program_run(WORDS("unshare", "-rm", "sh", "-c", mount), NULL, NULL).status != 0)
		SKIP_TEST("this machine gives no private mount namespace");

	struct camringd *daemon = camringd_new(
		"[camera a]\ndevice = pattern:bars\nsize = 3840x2160\n[stream a]\n", NULL);
	struct outcome outcome = program_run(
		WORDS("unshare", "-rm", "sh", "-c", text_printf("%s && exec \"$@\"", mount), "sh",
		      built_path("camringd"), "-c", daemon->config_path),
		daemon->environment, NULL);

	ck_assert_int_eq(outcome.status, 1);
	assert_contains(outcome.err, "/dev/shm");
	assert_contains(outcome.err, "free");
}
END_TEST

START_TEST(a_second_daemon_cannot_take_a_name)
{
	struct camringd *first =
		camringd_start(PATTERN_CAMERA "[stream front]\nslots = 256\n", NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);
	uint64_t before = copy_frame(ring).sequence;
	struct outcome second = RUN_BUILT("camringd", "-c", first->config_path);

	ck_assert_int_eq(second.status, 1);
	assert_contains(second.err, "camring.ini:5: [stream front]: ");
	ck_assert_int_eq(RUN_BUILT("camringd", "--check", "-c", first->config_path).status, 0);

	struct camring_frame after = copy_frame(ring);

	ck_assert_uint_eq(after.sequence, before + 1 + after.missed);
	camring_close(ring);
	ring = open_stream("front", CAMRING_LATEST);
	assert_bars(take_frame(ring));
	camring_close(ring);
	camringd_stop(first);
}
END_TEST

START_TEST(readers_ride_through_a_kill_and_another_size)
{
	static const char larger[] =
		"[camera a]\ndevice = pattern:bars\nsize = 128x96\n[stream front]\n";
	struct camringd *daemon = camringd_start(PATTERN_CAMERA "[stream front]\n", NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);
	const struct camring_frame *held = take_frame(ring);
	struct camring_frame frame;

	camringd_kill(daemon);
	write_file(daemon->config_path, larger, strlen(larger));
	camringd_run(daemon);
	while ((frame = copy_frame(ring)).width != 128)
		;
	ck_assert_int_eq(frame.missed, CAMRING_MISSED_UNKNOWN);
	assert_bars(&frame);
	assert_bars(held);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, cameras_feed_several_streams_each);
	tcase_add_test(tests, native_gives_the_bytes_of_a_file_beside_the_configuration);
	tcase_add_test(tests, mjpeg_comes_compressed_and_decoded);
	tcase_add_test(tests, a_jpeg_that_outgrows_a_slot_is_dropped_and_counted);
	tcase_add_test(tests, a_text_shows_the_wall_clocks_date);
	tcase_add_test(tests, only_streams_with_readers_are_converted);
	tcase_add_test(tests, a_first_frame_is_fresh_after_a_time_without_readers);
	tcase_add_test(tests, fps_takes_every_fourth_frame);
	tcase_add_test(tests, each_first_reader_of_a_time_lapse_gets_a_frame_at_once);
	tcase_add_test(tests, a_slower_stream_loses_only_the_turns_that_had_no_frame);
	tcase_add_test(tests, a_users_own_daemon_serves_only_its_owner_by_default);
	tcase_add_test(tests, a_mode_that_the_camera_lacks_ends_the_start);
	tcase_add_test(tests, an_unknown_control_is_blamed_on_its_line);
	tcase_add_test(tests, a_stream_that_the_granted_mode_cannot_feed_ends_the_start);
	tcase_add_test(tests, a_ring_past_max_memory_ends_the_start);
	tcase_add_test(tests, a_small_dev_shm_ends_the_start);
	tcase_add_test(tests, a_second_daemon_cannot_take_a_name);
	tcase_add_test(tests, readers_ride_through_a_kill_and_another_size);
}
