// SPDX-License-Identifier: MIT
/* Cameras come, go, stall and change, and the daemon and its readers carry on. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/daemon/jpeg-frames.h"
#include "tests/daemon/reading.h"

#define ONE_STREAM FAKE_CAMERA "[stream front]\n"
#define GRAY_STREAM "[stream front]\nformat = gray8\nslots = 256\n"

static void point_link(const char *link, const char *target)
{
	unlink(link);
	ck_assert_int_eq(symlink(target, link), 0);
}

static unsigned log_lines(const struct camringd *daemon)
{
	return count_occurrences(camringd_log(daemon), "\n");
}

START_TEST(a_camera_that_is_late_is_waited_for)
{
	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	ck_assert_int_eq(camring_state(ring), CAMRING_OFFLINE);
	assert_contains(daemon->status, "front offline");
	assert_contains(stat_text("front", "problem"), "/dev/video0");
	sleep_ms(200); /* several tries */
	fake_camera_plug("video0", SMALL_MODE);
	assert_bars(take_frame(ring));
	ck_assert(camringd_await(daemon, "STATUS=front streaming", PATIENCE_MS));
	ck_assert_uint_eq(count_occurrences(camringd_log(daemon), "offline"), 1);
	ck_assert_double_eq(stat_number("front", "outages"), 0);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_replugged_camera_gets_its_controls_again)
{
	static const char camera[] = SMALL_MODE "controls = webcam\n";
	const char *link = text_printf("%s/by-id", temp_dir());
	const struct camring_frame *frame;

	point_link(link, fake_camera_plug("video0", camera));

	struct camringd *daemon = start_with_fake_cameras(text_printf(
		"[camera front]\ndevice = %s\ncontrol.brightness = 7\n[stream front]\n", link));
	struct camring *ring = open_stream("front", CAMRING_EVERY);

	copy_frame(ring);
	fake_camera_unplug("video0");
	await_state(ring, CAMRING_OFFLINE);
	ck_assert_int_eq(camring_acquire(ring, 0, &frame), -ETIMEDOUT);

	int64_t replugged_ns = monotonic_ns();

	point_link(link, fake_camera_plug("video5", camera));
	frame = take_frame(ring);
	assert_bars(frame);
	ck_assert_int_ge(frame->capture_ns, replugged_ns);
	ck_assert_double_eq(stat_number("front", "outages"), 1);
	ck_assert_int_eq(camring_state(ring), CAMRING_STREAMING);
	ck_assert_int_eq(fake_camera_control("video5", "brightness"), 7);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* Were the gaps between tries to go on doubling, the next would come 3 s after the replug. */
START_TEST(a_camera_that_was_long_away_is_back_within_two_seconds)
{
	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	sleep_ms(3300);
	fake_camera_plug("video0", SMALL_MODE);

	int64_t plugged_ns = monotonic_ns();

	ck_assert_int_lt(copy_frame(ring).capture_ns - plugged_ns, 2 * NS_PER_S);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

static unsigned count_rings(const struct camringd *daemon)
{
	return count_occurrences(read_file(text_printf("/proc/%d/maps", daemon->program.pid), NULL),
				 "(deleted)");
}

START_TEST(replugs_leak_nothing_and_log_little)
{
	const char *asked = getenv("CAMRING_TEST_REPLUGS");
	unsigned descriptors = 0, rings = 0, threads = 0;

	fake_camera_plug("video0", SMALL_MODE);

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	for (long cycle = 0; cycle < (asked ? strtol(asked, NULL, 10) : 20); cycle++) {
		fake_camera_unplug("video0");
		await_state(ring, CAMRING_OFFLINE);
		fake_camera_plug("video0", SMALL_MODE);
		copy_frame(ring);
		if (cycle > 0)
			continue;
		descriptors = count_proc_entries(daemon->program.pid, "fd");
		threads = count_proc_entries(daemon->program.pid, "task");
		rings = count_rings(daemon);
	}
	WAIT_UNTIL(count_proc_entries(daemon->program.pid, "fd") <= descriptors);
	WAIT_UNTIL(count_proc_entries(daemon->program.pid, "task") <= threads);
	ck_assert_uint_eq(count_rings(daemon), rings);
	ck_assert_uint_lt(log_lines(daemon), 30);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(flapping_does_not_keep_a_lasting_fault_out_of_the_log)
{
	fake_camera_plug("video0", SMALL_MODE);

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM "crop = 0,0,60x40\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	for (int cycle = 0; cycle < 6; cycle++) {
		copy_frame(ring);
		fake_camera_unplug("video0");
		await_state(ring, CAMRING_OFFLINE);
		fake_camera_plug("video0", cycle < 5 ? SMALL_MODE : "mode = YUYV 32x24 100\n");
	}
	camringd_await_log(daemon, "must lie inside the camera's 32x24");
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(twins_replugged_in_the_other_order_keep_their_streams)
{
	static const char *const scenes[] = { "mode = GREY 64x48 100\nscene = 0.1\n",
					      "mode = GREY 64x48 100\nscene = 0.9\n" };
	static const char *const nodes[] = { "video0", "video1" }, *const names[] = { "left",
										      "right" };
	const char *links[2], *ini = "";
	struct camring *rings[2];

	for (int i = 0; i < 2; i++) {
		links[i] = text_printf("%s/by-path", temp_dir());
		point_link(links[i], fake_camera_plug(nodes[i], scenes[i]));
		ini = text_printf("%s[camera %s]\ndevice = %s\n[stream %s]\ncamera = %s\n", ini,
				  names[i], links[i], names[i], names[i]);
	}

	struct camringd *daemon = start_with_fake_cameras(ini);

	for (int i = 0; i < 2; i++) {
		rings[i] = open_stream(names[i], CAMRING_LATEST);
		fake_camera_unplug(nodes[i]);
		unlink(links[i]);
		await_state(rings[i], CAMRING_OFFLINE);
	}
	for (int i = 0; i < 2; i++)
		point_link(links[i], fake_camera_plug(nodes[!i], scenes[i]));
	ck_assert_uint_lt(flat_value(take_frame(rings[0])), 128);
	ck_assert_uint_gt(flat_value(take_frame(rings[1])), 128);
	camring_close(rings[0]);
	camring_close(rings[1]);
	camringd_stop(daemon);
}
END_TEST

START_TEST(bad_frames_are_counted_and_never_published)
{
	fake_camera_plug("video0", COUNTING_MODE "silent = yes\nlossless = yes\n");

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "triggered = yes\n" GRAY_STREAM);
	struct camring *ring = open_stream("front", CAMRING_EVERY);

	fake_camera_tell("video0", "send = good\nsend = lost\nsend = 100\nsend = 0\nsend = error\n"
				   "send = lost\nsend = good\n");

	struct camring_frame first = copy_frame(ring), second = copy_frame(ring);

	ck_assert_uint_eq(flat_value(&second), flat_value(&first) + 6);
	ck_assert_uint_eq(second.dropped, 5);
	ck_assert_int_eq(second.missed, 0);
	ck_assert_double_eq(stat_number("front", "damaged"), 3);
	ck_assert_double_eq(stat_number("front", "driver"), 2);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_buffer_goes_back_only_after_its_conversion)
{
	fake_camera_plug(
		"video0",
		"mode = GREY 1280x720 100\nfill = counter\nquantization = 1\nscribble = yes\n");

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	for (int i = 0; i < 10; i++) {
		const struct camring_frame *frame = take_frame(ring);

		ck_assert_uint_eq(flat_value(frame), frame->driver_sequence % 256);
		camring_release(ring, frame);
	}
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_fallback_to_mmap_is_said_once)
{
	fake_camera_plug("video0", SMALL_MODE "refuse_userptr = third_qbuf\n");

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	copy_frame(ring);
	fake_camera_unplug("video0");
	await_state(ring, CAMRING_OFFLINE);
	fake_camera_plug("video0", SMALL_MODE "refuse_userptr = third_qbuf\n");
	assert_bars(take_frame(ring));
	WAIT_UNTIL(strstr(stat_text("front", "path"), "MMAP"));
	camringd_stop(daemon);
	ck_assert_uint_eq(count_occurrences(camringd_log(daemon), "copies per frame"), 1);
	camring_close(ring);
}
END_TEST

START_TEST(a_triggered_camera_may_stay_silent)
{
	const struct camring_frame *frame;

	fake_camera_plug("video0", SMALL_MODE "silent = yes\n");

	struct camringd *daemon = new_with_fake_cameras(
		FAKE_CAMERA "triggered = yes\nstall_timeout = 0.02\n[stream front]\n",
		"WATCHDOG_USEC=1500000");

	camringd_run(daemon);

	struct camring *ring = open_stream("front", CAMRING_LATEST);

	for (int i = 0; i < 4; i++)
		ck_assert(camringd_await(daemon, "WATCHDOG=1", PATIENCE_MS));
	ck_assert_int_eq(camring_acquire(ring, 10, &frame), -ETIMEDOUT);
	ck_assert_int_eq(camring_state(ring), CAMRING_STREAMING);
	fake_camera_tell("video0", "send = good\n");
	assert_bars(take_frame(ring));
	ck_assert_uint_eq(count_occurrences(fake_camera_log("video0"), "streamon"), 1);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_triggered_camera_is_back_from_each_outage_without_a_frame)
{
	static const char camera[] = SMALL_MODE "silent = yes\n";

	fake_camera_plug("video0", camera);

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "triggered = yes\n[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	for (unsigned outage = 1; outage <= 2; outage++) {
		fake_camera_unplug("video0");
		await_state(ring, CAMRING_OFFLINE);
		ck_assert_uint_eq(count_occurrences(camringd_log(daemon), "offline"), outage);
		fake_camera_plug("video0", camera);
		await_state(ring, CAMRING_STREAMING);
		ck_assert_uint_eq(
			count_occurrences(camringd_log(daemon), "camera front: streaming"), outage);
	}
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_silent_camera_is_stalled_and_reopened)
{
	fake_camera_plug("video0", SMALL_MODE);

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "stall_timeout = 0.1\n[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	copy_frame(ring);
	fake_camera_tell("video0", "silent = yes\n");
	await_state(ring, CAMRING_STALLED);
	WAIT_UNTIL(count_occurrences(fake_camera_log("video0"), "streamon") >= 4);
	ck_assert_int_eq(camring_state(ring), CAMRING_STALLED);
	assert_contains(camringd_log(daemon), "camera front: stalled: no frame for 0.1 s");
	ck_assert_uint_lt(log_lines(daemon), 12);
	fake_camera_tell("video0", "silent = no\n");
	assert_bars(take_frame(ring));
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* A pattern, since it has a frame ready however long the machine has kept the daemon waiting. */
START_TEST(each_frame_starts_the_stall_timeout_again)
{
	struct camringd *daemon =
		camringd_start(PATTERN_CAMERA "stall_timeout = 0.1\n[stream front]\n", NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	for (int i = 0; i < 20; i++)
		ck_assert(!(copy_frame(ring).flags & CAMRING_FRAME_AFTER_OUTAGE));
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_camera_with_only_damaged_frames_is_stalled_and_reopened)
{
	struct jpeg_frame wrong_size = jpeg_of_gray(32, 24, 100);

	plug_jpeg_camera(wrong_size, "");

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "stall_timeout = 0.1\n[stream front]\n");

	camringd_await_log(daemon, "stalled: only damaged frames for 0.1 s");
	WAIT_UNTIL(count_occurrences(fake_camera_log("video0"), "streamon") >= 2);
	camringd_stop(daemon);
}
END_TEST

static const struct {
	const char *fault, *cure, *message;
} faults[] = {
	{ "fail_streamon = ENOSPC\n", "fail_streamon = no\n", "bandwidth" },
	{ "fail_open = EBUSY\n", "fail_open = no\n", "another" },
	{ "fail_open = EACCES\n", "fail_open = no\n", "group" },
	{ "signal = none\n", "signal = 64x48\n", "signal" },
};

START_TEST(a_fault_is_explained_and_outlived)
{
	fake_camera_plug("video0", text_printf(SMALL_MODE "%s", faults[_i].fault));

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	assert_contains(camringd_log(daemon), faults[_i].message);
	assert_contains(stat_text("front", "problem"), faults[_i].message);
	fake_camera_tell("video0", faults[_i].cure);
	assert_bars(take_frame(ring));
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(readers_follow_an_hdmi_source_to_another_size)
{
	struct camring_frame frame;

	fake_camera_plug("video0", SMALL_MODE "signal = 64x48\n");

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	ck_assert_uint_eq(copy_frame(ring).width, 64);
	fake_camera_tell("video0", "signal = 128x96\n");
	while ((frame = copy_frame(ring)).width == 64)
		;
	ck_assert_uint_eq(frame.width, 128);
	assert_bars(&frame);
	fake_camera_tell("video0", "signal = none\n");
	await_state(ring, CAMRING_OFFLINE);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_stream_that_found_dev_shm_full_returns_when_there_is_room)
{
	fake_camera_plug("video0", SMALL_MODE "signal = 64x48\n");

	struct camringd *daemon = start_with_mischief(ONE_STREAM, NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	make_mischief("full");
	if (_i)
		camringd_reload(daemon, ONE_STREAM "size = 32x24\n");
	else
		fake_camera_tell("video0", "signal = 128x96\n");
	WAIT_UNTIL(strstr(stat_text("front", "problem"), "/dev/shm is too small"));
	await_state(ring, CAMRING_OFFLINE);
	unlink(mischief_path("full"));

	struct camring_frame frame = copy_frame(ring);

	ck_assert_uint_eq(frame.width, _i ? 64 : 128);
	assert_bars(&frame);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_wrong_camera_plugged_in_later_does_not_end_the_daemon)
{
	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "size = 64x48\n[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	fake_camera_plug("video0", "mode = YUYV 320x240 30\n");
	camringd_await_log(daemon, "camring.ini:3: [camera front]: ");
	fake_camera_unplug("video0");
	fake_camera_plug("video0", SMALL_MODE);
	assert_bars(take_frame(ring));
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(readers_are_told_the_granted_rate)
{
	fake_camera_plug("video0", "mode = YUYV 64x48 30\ngrant_fps = 5\n");

	struct camringd *daemon = start_with_fake_cameras(FAKE_CAMERA "fps = 30\n[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	ck_assert_double_eq(copy_frame(ring).fps, 5);
	assert_contains(camringd_log(daemon), "warning: camera front: ");
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(readers_get_the_drivers_stamp_and_whether_it_was_believed)
{
	int ahead_s = _i ? 3600 : 0;
	int64_t before_ns = monotonic_ns();

	fake_camera_plug("video0", text_printf(SMALL_MODE "stamp_offset = %d\n", ahead_s));

	struct camringd *daemon = start_with_fake_cameras(ONE_STREAM);
	struct camring *ring = open_stream("front", CAMRING_LATEST);
	struct camring_frame frame = copy_frame(ring);

	ck_assert_int_eq(!!(frame.flags & CAMRING_FRAME_TIME_TRUSTED), !ahead_s);
	ck_assert_int_eq(frame.capture_ns, ahead_s ? frame.dequeue_ns : frame.driver_stamp_ns);
	ck_assert_int_gt(frame.driver_stamp_ns, before_ns + ahead_s * NS_PER_S);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_step_of_the_wall_clock_changes_nothing)
{
	fake_camera_plug("video0", SMALL_MODE);

	struct camringd *daemon = start_with_mischief(ONE_STREAM, NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);
	int64_t last_ns = copy_frame(ring).capture_ns;

	make_mischief("step");
	for (int i = 0; i < 10; i++) {
		struct camring_frame frame = copy_frame(ring);

		ck_assert_int_gt(frame.capture_ns, last_ns);
		ck_assert_int_le(frame.publish_ns, monotonic_ns());
		last_ns = frame.capture_ns;
	}
	ck_assert_uint_eq(count_occurrences(fake_camera_log("video0"), "streamon"), 1);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(with_no_configuration_cameras_are_held_only_while_read)
{
	fake_camera_plug("video0", SMALL_MODE);
	fake_camera_plug("video1", "node = metadata\n");
	fake_camera_plug("video2", "node = codec\n");

	struct camringd *daemon = start_with_fake_cameras(NULL);

	ck_assert_str_eq(strtok(daemon->status, "("), "video0 idle ");
	ck_assert_double_eq(stat_number("video0", "width"), 64);
	for (unsigned round = 0; round < 2; round++) {
		ck_assert_uint_eq(count_occurrences(fake_camera_log("video0"), "streamon"), round);

		struct camring *ring = open_stream("video0", CAMRING_LATEST);

		assert_bars(take_frame(ring));
		camring_close(ring);
		WAIT_UNTIL(count_occurrences(fake_camera_log("video0"), "open\n") ==
			   count_occurrences(fake_camera_log("video0"), "close\n"));
	}

	/* As a hot-plug event would, this makes it look again. */
	fake_camera_plug("video7", SMALL_MODE);
	kill(daemon->program.pid, SIGHUP);

	struct camring *late = open_stream("video7", CAMRING_LATEST);

	assert_bars(take_frame(late));
	camring_close(late);
	camringd_stop(daemon);
}
END_TEST

START_TEST(an_unread_camera_keeps_the_fault_of_its_last_try)
{
	fake_camera_plug("video0", SMALL_MODE "fail_streamon = EBUSY\n");

	struct camringd *daemon = start_with_fake_cameras(NULL);
	struct camring *ring = open_stream("video0", CAMRING_LATEST);

	camringd_await_log(daemon, "is busy");
	camring_close(ring);
	ck_assert(camringd_await(daemon, "video0 idle", PATIENCE_MS));
	assert_contains(RUN_BUILT("camring", "stat").out, "last tried, /dev/video0 is busy");

	fake_camera_plug("video0", SMALL_MODE);
	ring = open_stream("video0", CAMRING_LATEST);
	assert_bars(take_frame(ring));
	camring_close(ring);
	WAIT_UNTIL(strstr(RUN_BUILT("camring", "stat").out, "opened when someone reads it"));
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_camera_that_is_late_is_waited_for);
	tcase_add_test(tests, an_unread_camera_keeps_the_fault_of_its_last_try);
	tcase_add_test(tests, a_replugged_camera_gets_its_controls_again);
	tcase_add_test(tests, a_camera_that_was_long_away_is_back_within_two_seconds);
	tcase_add_test(tests, replugs_leak_nothing_and_log_little);
	tcase_add_test(tests, flapping_does_not_keep_a_lasting_fault_out_of_the_log);
	tcase_add_test(tests, twins_replugged_in_the_other_order_keep_their_streams);
	tcase_add_test(tests, bad_frames_are_counted_and_never_published);
	tcase_add_test(tests, a_buffer_goes_back_only_after_its_conversion);
	tcase_add_test(tests, a_fallback_to_mmap_is_said_once);
	tcase_add_test(tests, a_triggered_camera_may_stay_silent);
	tcase_add_test(tests, a_triggered_camera_is_back_from_each_outage_without_a_frame);
	tcase_add_test(tests, a_silent_camera_is_stalled_and_reopened);
	tcase_add_test(tests, each_frame_starts_the_stall_timeout_again);
	tcase_add_test(tests, a_camera_with_only_damaged_frames_is_stalled_and_reopened);
	tcase_add_loop_test(tests, a_fault_is_explained_and_outlived, 0, ARRAY_SIZE(faults));
	tcase_add_test(tests, readers_follow_an_hdmi_source_to_another_size);
	tcase_add_loop_test(tests, a_stream_that_found_dev_shm_full_returns_when_there_is_room, 0,
			    2);
	tcase_add_test(tests, a_wrong_camera_plugged_in_later_does_not_end_the_daemon);
	tcase_add_test(tests, readers_are_told_the_granted_rate);
	tcase_add_loop_test(tests, readers_get_the_drivers_stamp_and_whether_it_was_believed, 0, 2);
	tcase_add_test(tests, a_step_of_the_wall_clock_changes_nothing);
	tcase_add_test(tests, with_no_configuration_cameras_are_held_only_while_read);
}
