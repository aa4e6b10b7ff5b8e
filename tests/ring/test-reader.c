// SPDX-License-Identifier: MIT
/* One reader and one ring: modes, holds, counts, waiting and limits. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "common/picture.h"
#include "tests/ring/rig.h"

static struct rig *rig;
static struct camring *ring;

static void start(void)
{
	rig = rig_start("front", NULL);
	ring = open_reader("front", CAMRING_EVERY, 2);
}

static void stop(void)
{
	camring_close(ring);
	rig_stop(rig);
}

static bool is_readable(int timeout_ms)
{
	return poll(&(struct pollfd){ camring_fd(ring), POLLIN }, 1, timeout_ms) == 1;
}

START_TEST(frame_tells_what_it_is)
{
	int64_t capture_ns = monotonic_ns() - NS_PER_MS;

	pthread_mutex_lock(&rig->lock);
	ring_writer_describe(rig->writer, &(struct ring_description){ .fps = 5 });
	pthread_mutex_unlock(&rig->lock);
	rig_publish_at(rig, capture_ns);

	const struct camring_frame *frame = take_frame(ring);

	ck_assert(frame->width == RIG_SIDE && frame->height == RIG_SIDE &&
		  frame->stride == RIG_SIDE);
	ck_assert_str_eq(camring_format_name(frame->picture.format), "gray8");
	ck_assert_uint_eq(frame->picture.format, camring_format_from_name("GREY"));
	ck_assert_uint_eq((uintptr_t)frame->data % sysconf(_SC_PAGESIZE), 0);
	ck_assert(frame->capture_ns == capture_ns && frame->flags == CAMRING_FRAME_TIME_TRUSTED);
	ck_assert(frame->dequeue_ns > capture_ns && frame->publish_ns >= frame->dequeue_ns);
	ck_assert(frame->fps == 5);
}
END_TEST

START_TEST(stamp_from_the_future_is_not_trusted)
{
	int64_t stamp_ns = monotonic_ns() + 29 * NS_PER_S;

	rig_publish_at(rig, stamp_ns);

	const struct camring_frame *frame = take_frame(ring);

	ck_assert(frame->flags == 0 && frame->capture_ns <= monotonic_ns());
	ck_assert_int_eq(frame->driver_stamp_ns, stamp_ns);
}
END_TEST

START_TEST(sleeping_latest_reader_gets_the_newest_and_costs_its_neighbour_nothing)
{
	struct camring *sleeper = open_reader("front", CAMRING_LATEST, 0);

	for (unsigned sequence = 1; sequence <= 60; sequence++) {
		rig_publish(rig, 1);
		expect_frame(ring, sequence, 0);
	}
	expect_frame(sleeper, 60, 59);
	expect_no_frame(sleeper);
	camring_close(sleeper);
}
END_TEST

START_TEST(every_reader_counts_what_left_the_history)
{
	rig_publish(rig, 10);
	expect_frame(ring, 7, 6);
	expect_frame(ring, 8, 0);
}
END_TEST

START_TEST(drops_are_counted_apart_from_misses)
{
	ring_writer_count_drops(rig->writer, RING_DROP_DRIVER, 2);
	rig_publish(rig, 5);
	ring_writer_count_drops(rig->writer, RING_DROP_DAMAGED, 1);

	const struct camring_frame *first = take_frame(ring), *second = take_frame(ring);

	ck_assert(first->dropped == 2 && first->missed == 1);
	ck_assert(second->dropped == 0 && second->missed == 0);
}
END_TEST

START_TEST(held_frames_never_change)
{
	const struct camring_frame *held[2], *more;

	rig_publish(rig, 2);
	held[0] = take_frame(ring);
	held[1] = take_frame(ring);
	rig_publish(rig, 1000);
	ck_assert_int_eq(camring_acquire(ring, -1, &more), -ENOBUFS);
	camring_release(ring, held[0]);
	camring_release(ring, NULL);
	expect_frame(ring, 999, 996);
	rig_publish(rig, 1000);
	ck_assert(held[1]->sequence == 2 && frame_is_whole(held[1]));
}
END_TEST

START_TEST(new_reader_gets_no_frame_from_before)
{
	rig_publish(rig, 3);

	struct camring *late = open_reader("front", _i, 0);

	expect_no_frame(late);
	rig_publish(rig, 1);
	expect_frame(late, 4, 0);
	camring_close(late);
}
END_TEST

START_TEST(new_reader_is_told_of_no_loss_from_before)
{
	ring_writer_count_drops(rig->writer, RING_DROP_DRIVER, 2);
	ring_writer_set_state(rig->writer, CAMRING_STALLED);
	ring_writer_set_state(rig->writer, CAMRING_STREAMING);

	struct camring *late = open_reader("front", CAMRING_EVERY, 0);

	rig_publish(rig, 1);

	const struct camring_frame *frame = take_frame(late);

	ck_assert_uint_eq(frame->dropped, 0);
	ck_assert(!(frame->flags & CAMRING_FRAME_AFTER_OUTAGE));
	camring_close(late);
}
END_TEST

START_TEST(history_goes_with_the_camera)
{
	rig_publish(rig, 3);
	ring_writer_set_state(rig->writer, CAMRING_OFFLINE);
	ck_assert_int_eq(camring_state(ring), CAMRING_OFFLINE);
	ring_writer_set_state(rig->writer, CAMRING_STREAMING);
	expect_no_frame(ring);
	rig_publish(rig, 1);
	expect_frame(ring, 4, 3);
}
END_TEST

START_TEST(first_frame_after_an_outage_says_so)
{
	for (int i = 0; i < 4; i++) {
		if (i == 2) {
			ring_writer_set_state(rig->writer, CAMRING_STALLED);
			ring_writer_set_state(rig->writer, CAMRING_STREAMING);
		}
		rig_publish(rig, 1);

		const struct camring_frame *frame = take_frame(ring);

		ck_assert_int_eq(!!(frame->flags & CAMRING_FRAME_AFTER_OUTAGE), i == 2);
		camring_release(ring, frame);
	}
}
END_TEST

START_TEST(descriptor_is_readable_just_while_there_is_news)
{
	ck_assert(!is_readable(0));
	for (unsigned round = 0; round < 3; round++) {
		rig_publish(rig, 3);
		for (unsigned i = 1; i <= 3; i++) {
			ck_assert(is_readable(0));
			expect_frame(ring, 3 * round + i, 0);
		}
		ck_assert(!is_readable(0));
	}
	ring_writer_set_state(rig->writer, CAMRING_STALLED);
	ck_assert(is_readable(0));
	expect_no_frame(ring);
	ck_assert_int_eq(camring_state(ring), CAMRING_STALLED);
	ck_assert(!is_readable(0));
}
END_TEST

START_TEST(descriptor_alone_leads_through_a_restart_and_then_rests)
{
	rig_publish(rig, 1);
	take_frame(ring); /* which keeps the old socket open */
	ck_assert(!is_readable(0));
	rig_stop(rig);
	ck_assert(is_readable(0));
	ck_assert_int_eq(camring_state(ring), CAMRING_DISCONNECTED);
	rig = rig_start("front", NULL);
	WAIT_UNTIL(is_readable(0) && camring_state(ring) == CAMRING_STREAMING);
	rig_publish(rig, 2);
	expect_frame(ring, 1, CAMRING_MISSED_UNKNOWN);
	expect_frame(ring, 2, 0);
	ck_assert(!is_readable(0));
}
END_TEST

START_TEST(time_out_lasts_as_long_as_asked)
{
	const struct camring_frame *frame;
	int64_t start_ns = monotonic_ns();

	ck_assert_int_eq(camring_acquire(ring, 30, &frame), -ETIMEDOUT);
	ck_assert_int_ge(monotonic_ns() - start_ns, 30 * NS_PER_MS);
}
END_TEST

static void ignore([[maybe_unused]] int signal_number)
{
}

START_TEST(signal_handler_interrupts_a_wait)
{
	const struct itimerval often = { { 0, 5000 }, { 0, 5000 } };
	const struct camring_options patient = { .wait_ms = -1 };
	const struct camring_frame *frame;
	struct camring *never;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore, .sa_flags = SA_RESTART },
		  NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	ck_assert_int_eq(camring_acquire(ring, -1, &frame), -EINTR);
	ck_assert_int_eq(camring_open("absent", &patient, &never), -EINTR);
	setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}
END_TEST

/* Returns false if there is no seccomp. The clock is a system call only where there is no vDSO. */
static bool forbid_system_calls(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { ARRAY_SIZE(rules), rules };

	prctl(PR_SET_DUMPABLE, 0);
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static int take_ready_frames_in_child(void)
{
	pid_t child = rig_fork(rig);
	const struct camring_frame *frame;

	if (child == 0) {
		if (camring_open("front", &(struct camring_options){ CAMRING_EVERY }, &ring) < 0)
			_exit(1);
		raise(SIGSTOP);
		if (!forbid_system_calls())
			_exit(77);
		for (int i = 0; i < 3 && camring_acquire(ring, -1, &frame) == 0; i++)
			camring_release(ring, frame);
		syscall(SYS_exit_group, 0);
	}
	waitpid(child, NULL, WUNTRACED);
	rig_publish(rig, 3);
	kill(child, SIGCONT);
	return await_child(child);
}

START_TEST(ready_frame_takes_no_system_call)
{
	int status;

	/* A child that is kept waiting for long rightly asks whether the daemon is still alive. */
	WAIT_UNTIL((status = take_ready_frames_in_child()) != 128 + SIGSYS);
	if (status == 77)
		SKIP_TEST("there is no seccomp here");
	ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(compressed_frames_have_their_own_size)
{
	struct camring_picture picture;

	picture_init(&picture, format_get(CAMRING_FORMAT_MJPEG), CAMRING_LAYOUT_HWC, 16, 16, 0);
	rig_set_picture(rig, &picture);
	WAIT_UNTIL(camring_state(ring) == CAMRING_STREAMING);
	pattern_fill(ring_writer_claim(rig->writer), 800, 1);
	ring_writer_publish(rig->writer, &(struct ring_frame){ .size = 800 });
	ck_assert_uint_eq(take_frame(ring)->size, 800);
}
END_TEST

static void expect_refusal(const char *name, struct camring_options options, int err,
			   const char *words)
{
	struct camring *refused = NULL;

	ck_assert_int_eq(camring_open(name, &options, &refused), err);
	assert_contains(camring_last_error(), words);
	ck_assert_ptr_null(refused);
}

START_TEST(bad_requests_are_explained)
{
	const struct camring_options usual = {};

	expect_refusal("rear", usual, -ENOENT, "camring list");
	expect_refusal("rear", (struct camring_options){ .wait_ms = 50 }, -ENOENT, "/rear");
	expect_refusal("", usual, -EINVAL, "1 to 63 bytes");
	expect_refusal(text_printf("%064d", 0), usual, -EINVAL, "1 to 63 bytes");
	expect_refusal(text_printf("/%0200d", 0), usual, -ENAMETOOLONG, "107 bytes");
	expect_refusal("front", (struct camring_options){ .mode = 2 }, -EINVAL, "CAMRING_EVERY");
	expect_refusal("front", (struct camring_options){ .holds = 33 }, -EINVAL, "32 frames");
	expect_refusal("front", (struct camring_options){ .reserved[5] = 1 }, -EINVAL, "zero");
}
END_TEST

START_TEST(default_room_is_for_32_readers_and_is_reused)
{
	struct camring *others[RING_DEFAULT_READERS - 1];

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		others[i] = open_reader("front", CAMRING_LATEST, 0);
	expect_refusal("front", (struct camring_options){}, -ENOSPC, "max_memory to 1 MiB");
	camring_close(others[0]);
	WAIT_UNTIL(rig->readers == RING_DEFAULT_READERS - 1);
	others[0] = open_reader("front", CAMRING_LATEST, 0);

	/* Every hold on a different frame. */
	for (size_t i = 0; i < 2 * ARRAY_SIZE(others); i++) {
		rig_publish(rig, 1);
		take_frame(others[i / 2]);
	}
	take_frame(ring);
	rig_publish(rig, 10);
	take_frame(ring);
	rig_publish(rig, 100);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		camring_close(others[i]);
}
END_TEST

START_TEST(readers_past_the_limit_are_refused)
{
	struct camring *all[CAMRING_MAX_READERS];
	const struct ring_settings roomy = { 4, 1 << 30, RING_NO_GROUP, 0600 };
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	if (files.rlim_max < 7 * ARRAY_SIZE(all) || setrlimit(RLIMIT_NOFILE, &files) < 0)
		SKIP_TEST("too few descriptors are allowed");

	struct rig *busy = rig_start("busy", &roomy);

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		all[i] = open_reader("busy", CAMRING_LATEST, 1);
	expect_refusal("busy", (struct camring_options){}, -ENOSPC, "256 readers");
	rig_publish(busy, 1);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		expect_frame(all[i], 1, 0);
		camring_close(all[i]);
	}
	rig_stop(busy);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, start, stop);
	tcase_add_test(tests, frame_tells_what_it_is);
	tcase_add_test(tests, stamp_from_the_future_is_not_trusted);
	tcase_add_test(tests,
		       sleeping_latest_reader_gets_the_newest_and_costs_its_neighbour_nothing);
	tcase_add_test(tests, every_reader_counts_what_left_the_history);
	tcase_add_test(tests, drops_are_counted_apart_from_misses);
	tcase_add_test(tests, held_frames_never_change);
	tcase_add_loop_test(tests, new_reader_gets_no_frame_from_before, 0, CAMRING_EVERY + 1);
	tcase_add_test(tests, new_reader_is_told_of_no_loss_from_before);
	tcase_add_test(tests, history_goes_with_the_camera);
	tcase_add_test(tests, first_frame_after_an_outage_says_so);
	tcase_add_test(tests, descriptor_is_readable_just_while_there_is_news);
	tcase_add_test(tests, descriptor_alone_leads_through_a_restart_and_then_rests);
	tcase_add_test(tests, time_out_lasts_as_long_as_asked);
	tcase_add_test(tests, signal_handler_interrupts_a_wait);
	tcase_add_test(tests, ready_frame_takes_no_system_call);
	tcase_add_test(tests, compressed_frames_have_their_own_size);
	tcase_add_test(tests, bad_requests_are_explained);
	tcase_add_test(tests, default_room_is_for_32_readers_and_is_reused);
	tcase_add_test(tests, readers_past_the_limit_are_refused);
}
