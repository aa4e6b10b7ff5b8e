// SPDX-License-Identifier: MIT
/* A camera's buffers, frames, stamps and failures. */

#include "tests/capture/harness.h"

#define SMALL "mode = YUYV 128x48 500\n"

static const char *const refusal_steps[] = { "reqbufs", "qbuf", "third_qbuf", "streamon" };

START_TEST(frames_land_in_our_own_memory)
{
	CAMRING_AUTO(source) *source = start_camera(SMALL, "");

	assert_contains(source_info(source)->path, "USERPTR into");
	assert_contains(fake_camera_log("video0"), "streamon userptr");
	assert_shows_bars(source);
}
END_TEST

START_TEST(refused_user_pointers_fall_back_to_mmap)
{
	CAMRING_AUTO(source) *source =
		start_camera(text_printf(SMALL "refuse_userptr = %s", refusal_steps[_i]), "");

	assert_contains(source_info(source)->path, "MMAP (USERPTR could not");
	ck_assert_uint_eq(source_info(source)->copies, 0);
	assert_contains(fake_camera_log("video0"), "streamon mmap");
	for (int i = 0; i < 10; i++)
		assert_shows_bars(source);
}
END_TEST

/* The fake refuses user pointers that are shorter, or not whole pages. */
START_TEST(buffers_are_whole_pages_and_as_long_as_the_driver_says)
{
	CAMRING_AUTO(source) *source =
		start_camera("mode = GREY 640x200 200\nsizeimage = 133120", "");
	struct source_frame frame = next_frame(source);

	assert_contains(fake_camera_log("video0"), "streamon userptr");
	ck_assert_uint_eq((uintptr_t)frame.image.data[0] % getpagesize(), 0);
	ck_assert_uint_eq(frame.bytes, 133120);
}
END_TEST

START_TEST(a_frame_stays_whole_until_it_is_requeued)
{
	CAMRING_AUTO(source) *source = start_camera(SMALL "scribble = yes\nfill = counter", "");
	uint8_t wanted[128 * 48 * 2];

	for (int i = 0; i < 6; i++) {
		struct source_frame frame = next_frame(source);

		sleep_ms(20);
		memset(wanted, (uint8_t)frame.driver_sequence, sizeof(wanted));
		assert_frame_is(source, &frame, wanted);
		give_back(source);
	}
}
END_TEST

START_TEST(bad_frames_are_counted_and_their_buffers_reused)
{
	static const char *const faults[][2] = { { "65536", "65536 of 1843200 bytes" },
						 { "0", "0 of 1843200" },
						 { "1843199", "1843199 of" },
						 { "error", "flagged" } };
	CAMRING_AUTO(source) *source =
		start_camera("mode = YUYV 1280x720 200\nsilent = yes", "buffers=2");
	struct source_frame frame;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		fake_camera_tell("video0", text_printf("send = %s", faults[i][0]));
		ck_assert_int_eq(await(source, true, &frame), -EBADMSG);
		assert_contains(last_error.text, faults[i][1]);
	}
	fake_camera_tell("video0", "send = good");
	ck_assert_uint_eq(next_frame(source).driver_drops, 0);
}
END_TEST

START_TEST(a_frame_that_ends_in_its_last_plane_is_bad)
{
	CAMRING_AUTO(source) *source = start_camera("mode = NV12 128x48 200\nsilent = yes", "");
	struct source_frame frame;

	fake_camera_tell("video0", text_printf("send = %d", 128 * 48 * 3 / 2 - 1));
	ck_assert_int_eq(await(source, true, &frame), -EBADMSG);
}
END_TEST

START_TEST(gaps_in_the_sequence_are_drops_even_as_it_wraps)
{
	CAMRING_AUTO(source) *source =
		start_camera(SMALL "silent = yes\nfirst_sequence = 4294967294", "");

	fake_camera_tell("video0", "send = good\nsend = lost\nsend = lost\nsend = good");
	ck_assert_uint_eq(next_frame(source).driver_drops, 0);
	give_back(source);

	struct source_frame frame = next_frame(source);

	ck_assert_uint_eq(frame.driver_sequence, 1);
	ck_assert_uint_eq(frame.driver_drops, 2);
}
END_TEST

START_TEST(a_sequence_that_starts_high_or_steps_back_is_no_loss)
{
	CAMRING_AUTO(source) *source =
		start_camera(SMALL "silent = yes\nfirst_sequence = 1000", "");

	fake_camera_tell("video0", "send = good");
	ck_assert_uint_eq(next_frame(source).driver_drops, 0);
	give_back(source);
	fake_camera_tell("video0", "first_sequence = 0\nsend = good");

	struct source_frame frame = next_frame(source);

	ck_assert_uint_eq(frame.driver_sequence, 1);
	ck_assert_uint_eq(frame.driver_drops, 0);
}
END_TEST

static const struct {
	const char *description;
	bool trusted;
} clocks[] = {
	{ "clock = monotonic", true },
	{ "clock = realtime", true },
	{ "clock = none", false },
	{ "stamp_offset = 29", false },
	{ "stamp_offset = -29", false },
	{ "clock = realtime\nstamp_offset = 3600", false },
	{ "clock = realtime\nstamp_offset = -3600", false },
};

START_TEST(a_stamp_is_used_only_if_it_can_be_true)
{
	int64_t before_ns = monotonic_ns();
	CAMRING_AUTO(source) *source =
		start_camera(text_printf("mode = YUYV 64x48 20\n%s", clocks[_i].description), "");

	sleep_ms(100);

	struct source_frame frame = next_frame(source);

	ck_assert_int_eq(frame.capture_trusted, clocks[_i].trusted);
	ck_assert_int_gt(frame.capture_ns, before_ns - NS_PER_S);
	if (frame.capture_trusted)
		ck_assert_int_lt(frame.capture_ns, frame.dequeue_ns);
	else
		ck_assert_int_eq(frame.capture_ns, frame.dequeue_ns);
}
END_TEST

static const struct {
	const char *description;
	int result;
	const char *message;
} failures[] = {
	{ "fail_streamon = ENOSPC", -ENOSPC, "not enough USB bandwidth" },
	{ "fail_open = EBUSY", -EBUSY, "another program is using it" },
	{ "fail_reqbufs = EBUSY", -EBUSY, "fuser -v /dev/video0" },
	{ "fail_open = EACCES", -EACCES, "to the group 'video'" },
	{ "fail_open = EPERM", -EACCES, "DeviceAllow" },
	{ "fail_open = ENODEV", -ENODEV, "is not there" },
	{ "fail_streamon = EINVAL", -EIO, "cannot start streaming: Invalid argument" },
	{ "signal = none", -ENOLINK, "no signal" },
};

START_TEST(a_failure_to_start_names_its_cause)
{
	fake_camera_plug("video0", failures[_i].description);
	assert_contains(refusal("", failures[_i].result, NULL), failures[_i].message);
}
END_TEST

START_TEST(a_failing_stream_ends_the_source)
{
	CAMRING_AUTO(source) *source = start_camera(SMALL, "");

	fake_camera_tell("video0", "fail_dqbuf = EIO");
	ck_assert_int_eq(await_failure(source), -EIO);
}
END_TEST

START_TEST(a_grabber_follows_its_signal)
{
	struct source *source = start_camera(SMALL "signal = 320x180", "");

	ck_assert_uint_eq(source_info(source)->input.size.width, 320);
	fake_camera_tell("video0", "signal = 256x144");
	ck_assert_int_eq(await_failure(source), -ESTALE);
	source_free(source);

	assert_contains(refusal("size=320x180", -ENOLINK, NULL), "has a signal of 256x144");
	source = start("");
	ck_assert_uint_eq(source_info(source)->input.size.width, 256);
	assert_shows_bars(source);
	fake_camera_tell("video0", "signal = none");
	ck_assert_int_eq(await_failure(source), -ENOLINK);
	source_free(source);
}
END_TEST

START_TEST(two_hundred_unplugs_leak_nothing)
{
	size_t descriptors = count_descriptors();

	for (int cycle = 0; cycle < 200; cycle++) {
		CAMRING_AUTO(source) *source =
			start_camera(text_printf(SMALL "multiplanar = %d\nrefuse_userptr = %s",
						 cycle % 2, cycle % 3 ? "no" : "streamon"),
				     "");

		fake_camera_unplug("video0");
		ck_assert_int_eq(await_failure(source), -ENODEV);
	}
	refusal("", -ENODEV, NULL);
	ck_assert_uint_eq(count_descriptors(), descriptors);
	ck_assert_uint_eq(count_occurrences(read_file("/proc/self/maps", NULL), "memfd:"), 0);
}
END_TEST

START_TEST(more_cameras_work_than_libv4l2_has_room_for)
{
	struct source *sources[18];

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		fake_camera_plug(text_printf("video%zu", i), "mode = YUYV 128x48 50");
		sources[i] = start(text_printf("device=/dev/video%zu", i));
	}
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		assert_shows_bars(sources[i]);
		source_free(sources[i]);
	}
}
END_TEST

START_TEST(the_stall_timeout_suits_the_rate)
{
	static const struct {
		const char *keys;
		int64_t ms;
	} timeouts[] = { { "fps=30", 3000 },
			 { "fps=1/2", 10000 },
			 { "stall_timeout=0.25", 250 },
			 { "stall_timeout=1 triggered=yes", 0 } };

	for (size_t i = 0; i < ARRAY_SIZE(timeouts); i++) {
		CAMRING_AUTO(source) *source =
			start_camera("mode = YUYV 64x48 30 0.5", timeouts[i].keys);

		ck_assert_int_eq(source_info(source)->stall_timeout_ns, timeouts[i].ms * NS_PER_MS);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, frames_land_in_our_own_memory);
	tcase_add_loop_test(tests, refused_user_pointers_fall_back_to_mmap, 0,
			    ARRAY_SIZE(refusal_steps));
	tcase_add_test(tests, buffers_are_whole_pages_and_as_long_as_the_driver_says);
	tcase_add_test(tests, a_frame_stays_whole_until_it_is_requeued);
	tcase_add_test(tests, bad_frames_are_counted_and_their_buffers_reused);
	tcase_add_test(tests, a_frame_that_ends_in_its_last_plane_is_bad);
	tcase_add_test(tests, gaps_in_the_sequence_are_drops_even_as_it_wraps);
	tcase_add_test(tests, a_sequence_that_starts_high_or_steps_back_is_no_loss);
	tcase_add_loop_test(tests, a_stamp_is_used_only_if_it_can_be_true, 0, ARRAY_SIZE(clocks));
	tcase_add_loop_test(tests, a_failure_to_start_names_its_cause, 0, ARRAY_SIZE(failures));
	tcase_add_test(tests, a_failing_stream_ends_the_source);
	tcase_add_test(tests, a_grabber_follows_its_signal);
	tcase_add_test(tests, two_hundred_unplugs_leak_nothing);
	tcase_add_test(tests, more_cameras_work_than_libv4l2_has_room_for);
	tcase_add_test(tests, the_stall_timeout_suits_the_rate);
}
