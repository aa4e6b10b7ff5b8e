// SPDX-License-Identifier: MIT
/* A reload changes what the file changes, and nothing else. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/daemon/reloading.h"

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
	assert_contains(camringd_log(scene.daemon), "reloaded");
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

static struct stat other_socket(const struct scene *scene)
{
	struct stat status;

	ck_assert_int_eq(stat(text_printf("%s/other", scene->daemon->directory), &status), 0);
	return status;
}

START_TEST(no_frame_or_reader_outlives_an_access_rule)
{
	struct scene scene = start_scene();
	struct camring *behind = open_stream("other", CAMRING_EVERY);
	const struct camring_frame *held = take_frame(behind);
	uint8_t value = flat_value(held);
	ino_t socket = other_socket(&scene).st_ino;
	bool new_ring;

	frame_from_now(scene.other, &new_ring); /* so that frames wait for the reader behind */

	int64_t reload_ns = monotonic_ns();

	camringd_reload(scene.daemon, text_printf(BEFORE "group = %u\n", getegid()));

	struct camring_frame next = copy_frame(behind);

	ck_assert_int_eq(next.missed, CAMRING_MISSED_UNKNOWN);
	ck_assert_int_gt(next.publish_ns, reload_ns);
	ck_assert_uint_ne(other_socket(&scene).st_ino, socket);
	ck_assert_uint_eq(flat_value(held), value);
	camring_close(behind);
	end_scene(&scene);
}
END_TEST

START_TEST(a_socket_has_the_latest_access_rule_even_when_it_is_put_back)
{
	struct scene scene = start_scene();

	camringd_reload(scene.daemon, BEFORE "mode = 0666\n");
	ck_assert_int_eq(unlink(text_printf("%s/other", scene.daemon->directory)), 0);
	camringd_reload(scene.daemon, BEFORE "mode = 0666\n");
	ck_assert_uint_eq(other_socket(&scene).st_mode & 0777, 0666);
	camringd_reload(scene.daemon, BEFORE);
	ck_assert_uint_eq(other_socket(&scene).st_mode & 0777, 0600);
	end_scene(&scene);
}
END_TEST

START_TEST(no_frame_outlives_a_mask_unless_it_is_held)
{
	struct camringd *daemon = camringd_start(PATTERN_CAMERA OTHER, NULL);
	struct camring *behind = open_stream("other", CAMRING_EVERY);
	struct camring *ahead = open_stream("other", CAMRING_LATEST);
	const struct camring_frame *held = take_frame(behind);
	bool new_ring;

	frame_from_now(ahead, &new_ring); /* so that frames wait for the reader behind */
	camringd_reload(daemon, PATTERN_CAMERA "mask = 0,0,8x8\n" OTHER);

	struct camring_frame next = copy_frame(behind);

	/* The old ring's slots hold unmasked pictures, which its readers still have mapped. */
	ck_assert_int_eq(next.missed, CAMRING_MISSED_UNKNOWN);
	ck_assert_uint_eq(first_byte(&next), 0);
	ck_assert_uint_eq(first_byte(take_frame(ahead)), 0);
	assert_bars(held);
	camring_close(behind);
	camring_close(ahead);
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
	WAIT_UNTIL(strstr(stat_text("tight", "problem"), "max_memory"));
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

static void remove_directory(void)
{
	ck_assert_int_eq(program_run(WORDS("rm", "-r", getenv("CAMRING_DIR")), NULL, NULL).status,
			 0);
}

static void remove_socket(void)
{
	ck_assert_int_eq(unlink(text_printf("%s/steady", getenv("CAMRING_DIR"))), 0);
}

static void move_directory(void)
{
	ck_assert_int_eq(rename(getenv("CAMRING_DIR"), temp_dir()), 0);
}

static void (*const removals[])(void) = { remove_socket, remove_directory, move_directory };

START_TEST(a_reload_brings_removed_sockets_back)
{
	struct scene scene = start_scene();

	removals[_i]();
	camringd_reload(scene.daemon, BEFORE);
	assert_steady_lost_nothing(&scene);
	ck_assert_double_eq(stat_number("steady", "reader_count"), 1);
	end_scene(&scene);
}
END_TEST

/* Twice, since a new directory needs a new watch. */
START_TEST(removed_sockets_come_back)
{
	struct scene scene = start_scene();

	for (int round = 0; round < 2; round++) {
		removals[_i]();
		WAIT_UNTIL(RUN_BUILT("camring", "stat", "steady").status == 0 &&
			   RUN_BUILT("camring", "stat", "other").status == 0);
		assert_steady_lost_nothing(&scene);
	}
	camringd_await_log(scene.daemon, "stream steady: its socket was removed: it is back");
	ck_assert_double_eq(stat_number("steady", "reader_count"), 1);
	end_scene(&scene);
}
END_TEST

START_TEST(sockets_wait_for_a_directory_that_the_daemon_cannot_make)
{
	struct camringd *daemon = camringd_new(PATTERN_CAMERA "[stream a~1]\n", NULL);
	const char *parent = daemon->directory;

	daemon->environment[0] = text_printf("CAMRING_DIR=%s/d", parent);
	setenv("CAMRING_DIR", text_printf("%s/d", parent), 1);
	camringd_run(daemon);
	ck_assert_int_eq(program_run(WORDS("rm", "-r", parent), NULL, NULL).status, 0);
	camringd_await_log(daemon, "come back when their directory does");
	ck_assert_int_eq(mkdir(parent, 0700), 0);
	WAIT_UNTIL(RUN_BUILT("camring", "stat", "a~1").status == 0);
	ck_assert_int_eq(unlink(text_printf("%s/d/a~1", parent)), 0);
	WAIT_UNTIL(RUN_BUILT("camring", "stat", "a~1").status == 0);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_slower_stream_keeps_its_turns_through_a_reload)
{
	static const char ini[] = PATTERN_CAMERA "[stream fast]\n[stream slow]\nfps = 0.001\n";
	struct camringd *daemon = camringd_start(ini, NULL);
	struct camring *fast = open_stream("fast", CAMRING_LATEST),
		       *slow = open_stream("slow", CAMRING_EVERY);
	const struct camring_frame *extra;
	bool new_ring;

	copy_frame(slow);
	camringd_reload(daemon, text_printf("%sbrightness = 0.1\n", ini));
	frame_from_now(fast, &new_ring);
	ck_assert_int_eq(camring_acquire(slow, 0, &extra), -ETIMEDOUT);
	camring_close(fast);
	camring_close(slow);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_new_rate_takes_effect_up_to_the_cameras_own)
{
	struct camringd *daemon = camringd_start(PATTERN_CAMERA OTHER "fps = 0.001\n", NULL);
	struct camring *ring = open_stream("other", CAMRING_LATEST);

	copy_frame(ring);
	camringd_reload(daemon, PATTERN_CAMERA OTHER "fps = 500\n");
	for (int i = 0; i < 3; i++)
		ck_assert_double_eq(copy_frame(ring).fps, 100);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(a_daemon_leaves_its_successors_socket_alone)
{
	const char *ini = PATTERN_CAMERA "[stream front]\n";
	struct camringd *first = camringd_start(ini, NULL);

	kill(first->program.pid, SIGSTOP);
	remove_directory();

	const char *path = temp_file("second.ini", PATTERN_CAMERA "[stream front]\nslots = 7\n");
	struct program second =
		program_start(WORDS(built_path("camringd"), "-c", path), NULL, NULL);

	WAIT_UNTIL(RUN_BUILT("camring", "stat", "front").status == 0);
	kill(first->program.pid, SIGCONT);
	camringd_await_log(first, "another camringd already serves");
	camringd_reload(first, ini);
	camringd_stop(first);
	ck_assert_double_eq(stat_number("front", "history"), 7);
	kill(second.pid, SIGTERM);
	ck_assert_int_eq(program_wait(&second).status, 0);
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
	tcase_add_test(tests, a_socket_has_the_latest_access_rule_even_when_it_is_put_back);
	tcase_add_test(tests, a_stream_that_has_outgrown_its_memory_stops_no_sibling_and_no_reload);
	tcase_add_test(tests, controls_in_another_order_are_no_change);
	tcase_add_loop_test(tests, a_reload_brings_removed_sockets_back, 0, ARRAY_SIZE(removals));
	tcase_add_loop_test(tests, removed_sockets_come_back, 0, ARRAY_SIZE(removals));
	tcase_add_test(tests, sockets_wait_for_a_directory_that_the_daemon_cannot_make);
	tcase_add_test(tests, a_slower_stream_keeps_its_turns_through_a_reload);
	tcase_add_test(tests, a_new_rate_takes_effect_up_to_the_cameras_own);
	tcase_add_test(tests, a_daemon_leaves_its_successors_socket_alone);
}
