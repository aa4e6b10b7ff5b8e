// SPDX-License-Identifier: MIT
/* No stream of camringd, and no output of camring convert, escapes a mask. */
#include <unistd.h>

#include "tests/daemon/jpeg-frames.h"
#include "tests/daemon/reading.h"

#define MASK "mask = 8,40,16x8\n"
#define GRAY_STREAM "[stream gray]\nformat = gray8\n"
#define NATIVE_STREAM "[stream native]\nformat = native\n"
#define WHITE_MODE "mode = GREY 64x48 100\nscene = 1\nquantization = 1\n"

/* The frame is gray8, and black under MASK. Returns how many other pixels are black. */
static unsigned assert_masked(const struct camring_frame *frame)
{
	unsigned shown = 0, others = 0;

	ck_assert_uint_eq(frame->size, 64 * 48);
	for (unsigned i = 0; i < 64 * 48; i++) {
		bool masked = i % 64 >= 8 && i % 64 < 24 && i / 64 >= 40,
		     black = ((const uint8_t *)frame->data)[i] == 0;

		shown += masked && !black;
		others += !masked && black;
	}
	ck_assert_uint_eq(shown, 0);
	return others;
}

static void assert_stream_is_masked(const char *name, unsigned other_blacks)
{
	struct camring *ring = open_stream(name, CAMRING_EVERY);

	for (int i = 0; i < 10; i++) {
		struct camring_frame frame = copy_frame(ring);

		ck_assert_uint_le(assert_masked(&frame), other_blacks);
	}
	camring_close(ring);
}

static const char *const buffer_kinds[] = { "", "refuse_userptr = reqbufs\n", "stride = 96\n",
					    "multiplanar = yes\ndata_offset = 128\n" };

START_TEST(a_cameras_frames_are_masked_in_every_kind_of_buffer)
{
	fake_camera_plug("video0", text_printf(WHITE_MODE "%s", buffer_kinds[_i]));

	struct camringd *daemon = start_with_fake_cameras(
		FAKE_CAMERA "size = 64x48\n" MASK GRAY_STREAM NATIVE_STREAM);

	assert_stream_is_masked("gray", 0);
	assert_stream_is_masked("native", 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_file_is_masked_on_every_loop_and_stays_as_it_was)
{
	const char *bytes = text_printf("%*s", 2 * 64 * 48, ""),
		   *clip = temp_file("clip.gray8", bytes);
	struct camringd *daemon = camringd_start(
		text_printf("[camera front]\ndevice = file:%s\nsize = 64x48\nfps = 200\n" MASK
				    NATIVE_STREAM,
			    clip),
		NULL);

	assert_stream_is_masked("native", 0);
	camringd_stop(daemon);
	ck_assert(strcmp(read_file(clip, NULL), bytes) == 0);
}
END_TEST

START_TEST(the_patterns_moving_band_is_masked)
{
	struct camringd *daemon =
		camringd_start(PATTERN_CAMERA "format = gray8\n" MASK NATIVE_STREAM, NULL);

	assert_stream_is_masked("native", 8 * 48); /* One bar is black. */
	camringd_stop(daemon);
}
END_TEST

static char *jpeg_clip(void)
{
	struct jpeg_frame jpeg = jpeg_of_gray(64, 48, 200);
	char *path = temp_file("clip.mjpeg", "");

	write_file(path, jpeg.bytes, jpeg.size);
	return path;
}

START_TEST(mjpeg_is_masked_once_decoded_and_never_passed_on)
{
	static const char ini[] = FAKE_CAMERA "size = 64x48\n" MASK GRAY_STREAM;

	fake_camera_plug("video0",
			 text_printf("mode = MJPG 64x48 100\nframes = %s\n", jpeg_clip()));

	struct camringd *daemon = start_with_fake_cameras(ini);
	struct camring *ring;

	assert_stream_is_masked("gray", 0);
	camringd_reload(daemon, text_printf("%s" NATIVE_STREAM, ini));
	assert_contains(camringd_log(daemon),
			":8: [stream native]: format native would pass mjpeg on without its mask");
	ck_assert_int_eq(camring_open("native", NULL, &ring), -ENOENT);
	camringd_stop(daemon);

	struct outcome outcome = failed_start(daemon);

	ck_assert_int_eq(outcome.status, 78);
	ck_assert_uint_gt(count_occurrences(outcome.err, "without its mask"), 0);
}
END_TEST

START_TEST(a_new_mask_leaves_no_earlier_frame_to_take)
{
	fake_camera_plug("video0", WHITE_MODE);

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "size = 64x48\n" NATIVE_STREAM "slots = 64\n");
	struct camring *behind = open_stream("native", CAMRING_EVERY),
		       *ahead = open_stream("native", CAMRING_EVERY);

	for (int i = 0; i < 5; i++)
		copy_frame(ahead);
	camringd_reload(daemon, FAKE_CAMERA "size = 64x48\n" MASK NATIVE_STREAM "slots = 64\n");
	for (int i = 0; i < 5; i++) {
		struct camring_frame frame = copy_frame(behind);

		assert_masked(&frame);
	}
	camring_close(behind);
	camring_close(ahead);
	camringd_stop(daemon);
}
END_TEST

static const char *const other_sizes[] = { "mode = GREY 128x96 100\n",
					   WHITE_MODE "grant = GREY 128x96\n",
					   WHITE_MODE "signal = 128x96\n" };

START_TEST(a_camera_that_comes_back_at_another_size_stays_offline)
{
	fake_camera_plug("video0", WHITE_MODE);

	struct camringd *daemon =
		start_with_fake_cameras(FAKE_CAMERA "size = 64x48\n" MASK GRAY_STREAM);
	struct camring *ring = open_stream("gray", CAMRING_LATEST);
	const struct camring_frame *none;

	copy_frame(ring);
	fake_camera_unplug("video0");
	await_state(ring, CAMRING_OFFLINE);
	fake_camera_plug("video0", other_sizes[_i]);
	camringd_await_log(daemon, "128x96");
	ck_assert_int_eq(camring_acquire(ring, 50, &none), -ETIMEDOUT);
	ck_assert_int_eq(camring_state(ring), CAMRING_OFFLINE);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

static const char *const unsafe_files[][2] = {
	{ FAKE_CAMERA MASK GRAY_STREAM, ":3: [camera front]: mask needs the key size" },
	{ FAKE_CAMERA "intrinsics = 100,100,32,24\n" GRAY_STREAM,
	  ":3: [camera front]: intrinsics needs the key size" },
	{ FAKE_CAMERA "size = 64x48\n" MASK "mask = 60,0,5x5\n" MASK GRAY_STREAM,
	  ":5: [camera front]: mask 60,0,5x5 reaches past the 64x48 frame" },
	{ FAKE_CAMERA "size = 64x48\nformat = MJPG\n" MASK NATIVE_STREAM,
	  ":7: [stream native]: format native would pass mjpeg on" },
	{ FAKE_CAMERA GRAY_STREAM MASK, ":5: [stream gray]: mask belongs under [camera NAME]" },
};

START_TEST(check_finds_a_mask_that_would_not_hold)
{
	struct outcome outcome = RUN_BUILT("camringd", "--check", "-c",
					   temp_file("camring.ini", unsafe_files[_i][0]));

	ck_assert_int_eq(outcome.status, 78);
	assert_contains(outcome.err, unsafe_files[_i][1]);
}
END_TEST

START_TEST(convert_masks_every_frame_or_refuses)
{
	struct outcome raw = RUN_BUILT("camring", "convert", "-i", "size=2x2", "-i", "mask=0,0,1x1",
				       "-i", "mask=1,1,1x1", "-o", "format=native",
				       temp_file("two.gray8", "abcdefgh"), "-");
	struct outcome decoded = RUN_BUILT("camring", "convert", "-i", "mask=8,40,16x8", "-o",
					   "format=gray8", jpeg_clip(), "-");
	struct outcome passed_on = RUN_BUILT("camring", "convert", "-i", "mask=8,40,16x8", "-o",
					     "format=native", jpeg_clip(), "-");
	struct outcome outside =
		RUN_BUILT("camring", "convert", "-i", "mask=8,40,16x9", jpeg_clip(), "-");

	ck_assert(raw.out_size == 8 && memcmp(raw.out, "\0bc\0\0fg\0", 8) == 0);
	ck_assert_uint_eq(assert_masked(&(struct camring_frame){ decoded.out, decoded.out_size }),
			  0);
	ck_assert(passed_on.status == 1 && passed_on.out_size == 0);
	assert_contains(passed_on.err, "without its mask");
	ck_assert(outside.status == 1 && outside.out_size == 0);
	assert_contains(outside.err, "reaches past the 64x48 frame");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_cameras_frames_are_masked_in_every_kind_of_buffer, 0,
			    ARRAY_SIZE(buffer_kinds));
	tcase_add_test(tests, a_file_is_masked_on_every_loop_and_stays_as_it_was);
	tcase_add_test(tests, the_patterns_moving_band_is_masked);
	tcase_add_test(tests, mjpeg_is_masked_once_decoded_and_never_passed_on);
	tcase_add_test(tests, a_new_mask_leaves_no_earlier_frame_to_take);
	tcase_add_loop_test(tests, a_camera_that_comes_back_at_another_size_stays_offline, 0,
			    ARRAY_SIZE(other_sizes));
	tcase_add_loop_test(tests, check_finds_a_mask_that_would_not_hold, 0,
			    ARRAY_SIZE(unsafe_files));
	tcase_add_test(tests, convert_masks_every_frame_or_refuses);
}
