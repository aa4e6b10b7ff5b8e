// SPDX-License-Identifier: MIT
/* The daemon on the fake CUDA driver: its paths, its fallbacks and its failures. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tests/daemon/reading.h"
#include "tests/fake-cuda/fake-cuda.h"

#define SCRIBBLED COUNTING_MODE "scribble = yes\n"
#define TWO_STREAMS "[stream front]\n[stream gray]\nformat = gray8\n"
#define NO_GPU 100

static struct camringd *new_on_fake_cuda(const char *ini)
{
	return new_with_fake_cameras(ini, fake_cuda_environment());
}

static struct camringd *start_on_fake_cuda(const char *ini)
{
	struct camringd *daemon = new_on_fake_cuda(ini);

	camringd_run(daemon);
	return daemon;
}

static void assert_numbered(const struct camring_frame *frame)
{
	ck_assert_uint_eq(flat_value(frame), frame->driver_sequence % 256);
}

static void read_numbered(struct camring *ring, int count)
{
	for (int i = 0; i < count; i++) {
		struct camring_frame frame = copy_frame(ring);

		assert_numbered(&frame);
	}
}

static const struct {
	const char *camera;
	int refused;
	bool copies_in, copies_out;
} paths[] = {
	{ "", 0, false, false },
	{ "", FAKE_CUDA_SHM, false, true },
	{ "refuse_userptr = qbuf\n", 0, false, false },
	{ "refuse_userptr = qbuf\n", FAKE_CUDA_OTHER, true, false },
	{ "refuse_userptr = qbuf\n", FAKE_CUDA_SHM | FAKE_CUDA_OTHER, true, true },
};

START_TEST(stat_tells_the_copies_that_the_driver_sees)
{
	struct fake_cuda *fake = fake_cuda_new();

	fake->refused_registrations = paths[_i].refused;
	fake_camera_plug("video0", text_printf(SCRIBBLED "%s", paths[_i].camera));

	struct camringd *daemon = start_on_fake_cuda(FAKE_CAMERA "[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	read_numbered(ring, 10);
	ck_assert_str_eq(stat_text("front", "backend"), "cuda");
	ck_assert_double_eq(stat_number("front", "copies"),
			    paths[_i].copies_in + paths[_i].copies_out);
	assert_contains(stat_text("front", "path"), *paths[_i].camera ? "MMAP" : "USERPTR");
	assert_contains(camringd_log(daemon), stat_text("front", "path"));
	camring_close(ring);
	camringd_stop(daemon);
	ck_assert_int_eq(fake->uploaded_bytes >= 10 * 64 * 48, paths[_i].copies_in);
	ck_assert_int_eq(fake->downloaded_bytes >= 10 * 64 * 48, paths[_i].copies_out);
	fake_cuda_assert_clean(fake);
}
END_TEST

START_TEST(slots_that_cuda_refuses_later_show_in_stat_until_the_next_ring)
{
	struct fake_cuda *fake = fake_cuda_new();

	fake_camera_plug("video0", SCRIBBLED);

	struct camringd *daemon = start_on_fake_cuda(FAKE_CAMERA "[stream front]\n");

	ck_assert_double_eq(stat_number("front", "copies"), 0);
	fake->refused_registrations = FAKE_CUDA_SHM;

	struct camring *ring;

	ck_assert_int_eq(camring_open("front", &(struct camring_options){ .holds = 16 }, &ring), 0);

	read_numbered(ring, 10);
	ck_assert_double_eq(stat_number("front", "copies"), 1);
	fake->refused_registrations = 0;
	camringd_reload(daemon, FAKE_CAMERA "[stream front]\nslots = 2\n");
	read_numbered(ring, 10);
	ck_assert_double_eq(stat_number("front", "copies"), 0);
	camring_close(ring);
	camringd_stop(daemon);
	fake_cuda_assert_clean(fake);
}
END_TEST

START_TEST(a_buffer_is_held_through_a_slow_kernel)
{
	fake_cuda_new()->kernel_us = 20000;
	fake_camera_plug("video0", SCRIBBLED);

	struct camringd *daemon = start_on_fake_cuda(FAKE_CAMERA "[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	read_numbered(ring, 20);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* Counted per frame, so that a loaded machine cannot hide a spin by delivering fewer. */
START_TEST(a_10_ms_kernel_at_30_fps_takes_under_a_tenth_of_a_core)
{
	struct fake_cuda *fake = fake_cuda_new();

	fake->kernel_us = 10000;
	fake_camera_plug("video0", "mode = GREY 16x16 30\nfill = counter\nquantization = 1\n");

	struct camringd *daemon = start_on_fake_cuda(FAKE_CAMERA "[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	read_numbered(ring, 1);

	int64_t before_ns = processor_time_ns(daemon->program.pid);
	uint64_t launches = fake->launches;

	read_numbered(ring, 20);
	ck_assert_int_lt(processor_time_ns(daemon->program.pid) - before_ns,
			 (fake->launches - launches) * NS_PER_S / 30 / 10);
	camring_close(ring);
	camringd_stop(daemon);
	fake_cuda_assert_clean(fake); /* A wait that would spin on a real driver is a misuse. */
}
END_TEST

START_TEST(replugs_new_sizes_and_reloads_leave_nothing_with_cuda)
{
	const char *camera = _i ? SMALL_MODE "refuse_userptr = third_qbuf\n" : SMALL_MODE;
	struct fake_cuda *fake = fake_cuda_new();
	struct camringd *daemon = start_on_fake_cuda(FAKE_CAMERA TWO_STREAMS);
	struct camring *ring = open_stream("front", CAMRING_LATEST);
	struct camring *gray = open_stream("gray", CAMRING_LATEST);   /* so the frame is uploaded */
	struct camring *third = open_stream("front", CAMRING_LATEST); /* so the ring grows */

	for (unsigned width = 64; width < 128; width += 16) {
		fake_camera_plug("video0", text_printf("%ssignal = %ux48\n", camera, width));
		ck_assert_uint_eq(copy_frame(ring).width, width);
		camringd_reload(daemon,
				text_printf(FAKE_CAMERA TWO_STREAMS "slots = %u\n", width / 16));
		copy_frame(gray);
		copy_frame(third);
		fake_camera_unplug("video0");
		await_state(ring, CAMRING_OFFLINE);
	}
	camring_close(ring);
	camring_close(gray);
	camring_close(third);
	camringd_stop(daemon);
	fake_cuda_assert_clean(fake);
}
END_TEST

START_TEST(auto_falls_back_and_cuda_does_not)
{
	static const char ini[] = PATTERN_CAMERA "[stream front]\n";
	static const char strict[] = "[daemon]\nbackend = cuda\n";

	fake_cuda_new()->init_result = NO_GPU;

	struct outcome outcome = failed_start(new_on_fake_cuda(text_printf("%s%s", strict, ini)));
	struct camringd *daemon = start_on_fake_cuda(ini);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	ck_assert_int_eq(outcome.status, 1);
	assert_contains(outcome.err, "camring.ini:2: [daemon]: ");
	assert_contains(camringd_log(daemon), "backend cpu: ");
	assert_contains(camringd_log(daemon), "because");
	copy_frame(ring);
	camringd_reload(daemon, text_printf("%s%s", strict, ini));
	assert_contains(daemon->status, "refused");
	ck_assert_int_ne(copy_frame(ring).missed, CAMRING_MISSED_UNKNOWN);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_reload_changes_the_back_end)
{
	struct fake_cuda *fake = fake_cuda_new();
	struct camringd *daemon = start_on_fake_cuda(PATTERN_CAMERA "[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	camringd_reload(daemon, "[daemon]\nbackend = cpu\n" PATTERN_CAMERA "[stream front]\n");
	assert_bars(take_frame(ring));
	ck_assert_str_eq(stat_text("front", "backend"), "cpu");
	fake_cuda_assert_clean(fake);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* Takes right frames from two streams until each has given a few, or the daemon ends. */
static void read_while_it_lives(const struct camringd *daemon, bool numbered)
{
	static const char *const names[] = { "front", "gray" };
	struct camring *rings[2] = {};
	int64_t deadline_ns = monotonic_ns() + PATIENCE_MS * NS_PER_MS;

	for (int i = 0; i < 2; i++) {
		const struct camring_frame *frame;

		if (camring_open(names[i], NULL, &rings[i]) < 0)
			WAIT_UNTIL(program_has_ended(&daemon->program));
		for (int taken = 0; taken < 2 && !program_has_ended(&daemon->program);) {
			ck_assert_msg(monotonic_ns() < deadline_ns, "no frame and no exit:\n%s",
				      camringd_log(daemon));
			if (camring_acquire(rings[i], 5, &frame) < 0)
				continue;
			if (numbered)
				assert_numbered(frame);
			else if (i == 0)
				assert_bars(frame);
			camring_release(rings[i], frame);
			taken++;
		}
	}
	camring_close(rings[0]);
	camring_close(rings[1]);
}

/* Whether the failing call was reached. */
static bool live_through(struct camringd *daemon, struct fake_cuda *fake, bool numbered)
{
	bool ready = camringd_launch(daemon);

	if (ready)
		read_while_it_lives(daemon, numbered);
	kill(daemon->program.pid, SIGTERM);

	struct outcome outcome = program_wait(&daemon->program);

	ck_assert_msg(outcome.status == 0 ||
			      (outcome.status == 1 && strstr(outcome.err, "error: ")),
		      "status %d after %s failed:\n%s", outcome.status, fake->failed, outcome.err);
	ck_assert_msg(!*fake->misuse, "%s, after %s failed", fake->misuse, fake->failed);
	return *fake->failed;
}

START_TEST(each_call_failing_in_turn_gives_a_fallback_or_a_clean_exit)
{
	bool sticky = _i > 0, camera = _i < 2; /* A pattern differs only in how it starts. */
	uint64_t call = 0;
	struct fake_cuda *fake;

	fake_camera_plug("video0", "mode = GREY 64x48 500\nfill = counter\nquantization = 1\n"
				   "scribble = yes\n");

	struct camringd *daemon =
		new_on_fake_cuda(camera ? FAKE_CAMERA TWO_STREAMS
					: "[camera a]\ndevice = pattern:bars\nsize = 64x48\nfps = "
					  "500\n" TWO_STREAMS);

	do {
		fake = fake_cuda_new();
		fake->failing_call = ++call;
		fake->sticky = sticky;
	} while (live_through(daemon, fake, camera) && (camera || !fake->launches));
	ck_assert_uint_gt(fake->launches, 0);
	ck_assert_uint_gt(call, 30);
	if (camera)
		fake_cuda_assert_clean(fake);
}
END_TEST

START_TEST(readers_ride_through_the_exit_after_a_sticky_error)
{
	struct fake_cuda *fake = fake_cuda_new();

	fake_camera_plug("video0", SCRIBBLED);

	struct camringd *daemon = start_on_fake_cuda(FAKE_CAMERA "[stream front]\n");
	struct camring *ring = open_stream("front", CAMRING_EVERY);

	read_numbered(ring, 2);
	kill(daemon->program.pid, SIGSTOP);
	fake->sticky = true;
	fake->failing_call = fake->calls + 100;
	kill(daemon->program.pid, SIGCONT);

	struct outcome outcome = program_wait(&daemon->program);

	ck_assert_int_eq(outcome.status, 1);
	assert_contains(outcome.err, "camera front: the conversion failed");
	fake_cuda_new();
	camringd_run(daemon);
	read_numbered(ring, 10);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, stat_tells_the_copies_that_the_driver_sees, 0,
			    ARRAY_SIZE(paths));
	tcase_add_test(tests, slots_that_cuda_refuses_later_show_in_stat_until_the_next_ring);
	tcase_add_test(tests, a_buffer_is_held_through_a_slow_kernel);
	tcase_add_test(tests, a_10_ms_kernel_at_30_fps_takes_under_a_tenth_of_a_core);
	tcase_add_loop_test(tests, replugs_new_sizes_and_reloads_leave_nothing_with_cuda, 0, 2);
	tcase_add_test(tests, auto_falls_back_and_cuda_does_not);
	tcase_add_test(tests, a_reload_changes_the_back_end);
	tcase_add_loop_test(tests, each_call_failing_in_turn_gives_a_fallback_or_a_clean_exit, 0,
			    3);
	tcase_add_test(tests, readers_ride_through_the_exit_after_a_sticky_error);
}
