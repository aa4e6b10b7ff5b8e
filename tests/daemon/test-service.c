// SPDX-License-Identifier: MIT
/* The daemon as a process: its options, signals, watchdog and rest. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/daemon/reading.h"

#define ONE_STREAM PATTERN_CAMERA "[stream front]\n"

START_TEST(options_explain_themselves)
{
	struct outcome stray = RUN_BUILT("camringd", "my.ini");
	struct outcome missing =
		RUN_BUILT("camringd", "-c", text_printf("%s/no.ini", temp_dir()), "--check");

	assert_contains(RUN_BUILT("camringd", "--help").out, "--check");
	ck_assert_str_eq(RUN_BUILT("camringd", "--version").out, "camringd " VERSION "\n");
	ck_assert_int_eq(stray.status, 2);
	assert_contains(stray.err, "-c my.ini");
	ck_assert_int_eq(missing.status, 78);
	assert_contains(missing.err, "no.ini: No such file");
}
END_TEST

START_TEST(a_stuck_thread_sets_the_watchdog_off)
{
	struct camringd *daemon = start_with_mischief(ONE_STREAM, "WATCHDOG_USEC=1500000");
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	ck_assert(camringd_await(daemon, "WATCHDOG=1", PATIENCE_MS));
	hang_camera_thread();
	ck_assert(camringd_await(daemon, "WATCHDOG=trigger", PATIENCE_MS));
	assert_contains(camringd_log(daemon), "camera front: its thread has been stuck");
	camring_close(ring);
	camringd_kill(daemon);
}
END_TEST

START_TEST(sigterm_ends_it_though_a_reload_waits_for_a_stuck_thread)
{
	static const char changed[] = ONE_STREAM "brightness = 0.1\n";
	struct camringd *daemon = start_with_mischief(ONE_STREAM, NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	hang_camera_thread();
	write_file(daemon->config_path, changed, strlen(changed));
	kill(daemon->program.pid, SIGHUP);
	ck_assert(camringd_await(daemon, "RELOADING=1", PATIENCE_MS));
	camringd_stop(daemon);
	camring_close(ring);
}
END_TEST

static const struct {
	const char *camera, *ini, *status;
} conditions[] = {
	{ SMALL_MODE, FAKE_CAMERA, "front streaming" },
	{ SMALL_MODE "silent = yes\n", FAKE_CAMERA "triggered = yes\n", "front streaming" },
	{ SMALL_MODE "silent = yes\n", FAKE_CAMERA "stall_timeout = 0.02\n", "front stalled" },
	{ SMALL_MODE "fail_open = EBUSY\n", FAKE_CAMERA, "front offline" },
	{ SMALL_MODE, NULL, "video0 idle" },
};

START_TEST(sigterm_in_any_state_exits_0_and_takes_the_socket_away)
{
	const char *ini = conditions[_i].ini;

	fake_camera_plug("video0", conditions[_i].camera);

	struct camringd *daemon =
		start_with_fake_cameras(ini ? text_printf("%s[stream video0]\n", ini) : NULL);

	if (!strstr(daemon->status, conditions[_i].status))
		ck_assert(camringd_await(daemon, conditions[_i].status, PATIENCE_MS));
	camringd_stop(daemon);
	ck_assert_int_lt(access(text_printf("%s/video0", daemon->directory), F_OK), 0);
}
END_TEST

static const struct {
	const char *camera, *stream;
} workloads[] = {
	{ PATTERN_CAMERA "mask = 0,0,8x8\n", "[stream second]\nformat = native\n" },
	{ PATTERN_CAMERA, "format = rgb16f\nlayout = chw\nsize = 32x32\nfit = letterbox\n" },
	{ PATTERN_CAMERA "format = RG10\n", "" },
	{ PATTERN_CAMERA "format = gray16\n", "colormap = turbo\nfilter = sobel\n" },
	{ PATTERN_CAMERA, "text = {frame}\n" },
	{ FAKE_CAMERA, "" },
};

static size_t allocations_after(struct camring *ring, int frames)
{
	size_t count;

	while (frames-- > 0)
		camring_release(ring, take_frame(ring));
	read_file(mischief_path("allocations"), &count);
	return count;
}

START_TEST(the_camera_thread_allocates_nothing_once_frames_flow)
{
	if (strstr(workloads[_i].stream, "text") && access(DEFAULT_FONT, R_OK) < 0)
		SKIP_TEST("the default font is not installed");

	/* Its camera is absent, so the one under test starts after the counting does. */
	struct camringd *daemon =
		start_with_mischief("[camera x]\ndevice = /dev/video9\n[stream x]\n", NULL);

	fake_camera_plug("video0", SMALL_MODE);
	make_mischief("allocations");
	camringd_reload(daemon, text_printf("%s[stream front]\n%s", workloads[_i].camera,
					    workloads[_i].stream));
	ck_assert_msg(!strstr(daemon->status, "refused"), "%s", camringd_log(daemon));

	struct camring *ring = open_stream("front", CAMRING_LATEST);
	size_t at_start = allocations_after(ring, 15), later = allocations_after(ring, 15);

	camring_close(ring);
	camringd_stop(daemon);
	if (at_start == 0)
		SKIP_TEST("a sanitizer has taken malloc() over");
	ck_assert_uint_eq(later, at_start);
}
END_TEST

START_TEST(nothing_wakes_an_idle_daemon)
{
	fake_camera_plug("video0", SMALL_MODE);

	struct camringd *daemon = start_with_fake_cameras(
		_i ? "[daemon]\nbackend = cpu\n" PATTERN_CAMERA "[stream video0]\n"
		   : "[daemon]\nbackend = cpu\n");
	struct camring *ring = open_stream("video0", CAMRING_LATEST);

	copy_frame(ring);
	camring_close(ring);
	WAIT_UNTIL(camringd_sleeps_through(daemon, 1100));
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_client_is_answered_once_the_daemon_has_descriptors_again)
{
	struct camringd *daemon = camringd_start("[daemon]\nbackend = cpu\n" ONE_STREAM, NULL);
	pid_t pid = daemon->program.pid;
	struct rlimit usual;

	WAIT_UNTIL(camringd_sleeps_through(daemon, 20));
	ck_assert_int_eq(prlimit(pid, RLIMIT_NOFILE, NULL, &usual), 0);
	ck_assert_int_eq(prlimit(pid, RLIMIT_NOFILE,
				 &(struct rlimit){ STDERR_FILENO + 1, usual.rlim_max }, NULL),
			 0);

	long sleeps = camringd_activity(daemon).sleeps;
	struct program client =
		program_start(WORDS(built_path("camring"), "stat", "front"), NULL, NULL);

	WAIT_UNTIL(camringd_activity(daemon).sleeps > sleeps); /* It has failed to accept. */
	ck_assert_int_eq(prlimit(pid, RLIMIT_NOFILE, &usual, NULL), 0);
	ck_assert_int_eq(program_wait(&client).status, 0);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, options_explain_themselves);
	tcase_add_test(tests, a_stuck_thread_sets_the_watchdog_off);
	tcase_add_test(tests, sigterm_ends_it_though_a_reload_waits_for_a_stuck_thread);
	tcase_add_loop_test(tests, sigterm_in_any_state_exits_0_and_takes_the_socket_away, 0,
			    ARRAY_SIZE(conditions));
	tcase_add_loop_test(tests, the_camera_thread_allocates_nothing_once_frames_flow, 0,
			    ARRAY_SIZE(workloads));
	tcase_add_loop_test(tests, nothing_wakes_an_idle_daemon, 0, 2);
	tcase_add_test(tests, a_client_is_answered_once_the_daemon_has_descriptors_again);
}
