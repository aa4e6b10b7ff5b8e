// SPDX-License-Identifier: MIT
/* Names, directories, access and memory: a stream among other processes and users. */
#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/ring/rig.h"
#include "tests/support/camringd.h"

#define GUEST_USER 61001
#define GUEST_GROUP 61002
#define OTHER_GROUP 61003
#define NOT_POSSIBLE 77

#define BARS "[daemon]\nbackend = cpu\n[camera bars]\ndevice = pattern:bars\nfps = 100\n"
#define SMALL_BARS BARS "size = 64x48\n"

static void expect_picture(struct camring *ring, uint32_t width)
{
	const struct camring_frame *frame;

	ck_assert_int_eq(camring_acquire(ring, PATIENCE_MS, &frame), 0);
	ck_assert_uint_eq(frame->width, width);
	camring_release(ring, frame);
}

START_TEST(half_written_frame_of_a_killed_daemon_is_never_seen)
{
	struct rig *rig = rig_start("front", NULL);
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);
	struct camring_picture larger = gray_picture(2 * RIG_SIDE, RIG_SIDE);

	rig_stop(rig);

	pid_t doomed = fork();

	if (doomed == 0) {
		rig = rig_start("front", NULL);
		WAIT_UNTIL(rig->readers == 1);
		rig_publish(rig, 2);
		memset(ring_writer_claim(rig->writer), 0xff, rig->picture.size / 2);
		sleep_ms(2 * PATIENCE_MS);
		_exit(1);
	}

	const struct camring_frame *held = take_frame(ring);

	kill(doomed, SIGKILL);
	ck_assert_int_eq(await_child(doomed), 128 + SIGKILL);

	/* By now frame 2, which was never taken, is too old to pass unchecked. */
	sleep_ms(300);
	expect_no_frame(ring);
	rig = rig_new("front", NULL);
	rig_set_picture(rig, &larger);
	WAIT_UNTIL(camring_state(ring) == CAMRING_STREAMING);
	rig_publish(rig, 1);
	ck_assert_uint_eq(take_frame(ring)->width, larger.width);
	ck_assert(held->sequence == 1 && held->width == RIG_SIDE && frame_is_whole(held));
	camring_close(ring);
	rig_stop(rig);
}
END_TEST

START_TEST(reader_attaches_before_the_picture_is_known)
{
	struct rig *rig = rig_new("front", NULL);
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);
	struct camring_picture picture = gray_picture(RIG_SIDE, RIG_SIDE);

	ck_assert_int_eq(camring_state(ring), CAMRING_OFFLINE);
	WAIT_UNTIL(rig->readers == 1);
	rig_set_picture(rig, &picture);
	WAIT_UNTIL(camring_state(ring) == CAMRING_STREAMING);
	rig_publish(rig, 1);
	expect_frame(ring, 1, 0);
	rig_renew(rig);
	WAIT_UNTIL(rig->readers == 0);
	camring_close(ring);
	rig_stop(rig);
}
END_TEST

START_TEST(early_reader_is_told_if_the_first_frames_went_by_without_it)
{
	struct rig *rig = rig_new("front", NULL);
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);
	struct camring_picture picture = gray_picture(RIG_SIDE, RIG_SIDE);

	rig_set_picture(rig, &picture);
	rig_publish(rig, 2);
	WAIT_UNTIL(camring_state(ring) == CAMRING_STREAMING);
	rig_publish(rig, 1);
	expect_frame(ring, 3, CAMRING_MISSED_UNKNOWN);
	camring_close(ring);
	rig_stop(rig);
}
END_TEST

START_TEST(no_old_frame_outlives_a_new_ring_unless_it_is_held)
{
	struct rig *rig = rig_start("front", NULL);
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);

	rig_publish(rig, 3);

	const struct camring_frame *held = take_frame(ring);

	rig_renew(rig);
	expect_no_frame(ring);
	WAIT_UNTIL(camring_state(ring) == CAMRING_STREAMING);
	rig_publish(rig, 50);
	expect_frame(ring, 47, CAMRING_MISSED_UNKNOWN);
	ck_assert(frame_is_whole(held));
	camring_close(ring);
	rig_stop(rig);
}
END_TEST

START_TEST(former_readers_mapping_keeps_only_the_frames_it_holds)
{
	static const uint8_t blank[RIG_SIDE * RIG_SIDE];
	struct rig *rig = rig_start("front", NULL);
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);
	const struct camring_frame *held = NULL;
	const void *places[RING_DEFAULT_HISTORY];
	size_t held_index = _i;

	rig_publish(rig, ARRAY_SIZE(places));
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const struct camring_frame *frame = take_frame(ring);

		places[i] = frame->data;
		if (i == held_index)
			held = frame;
		else
			camring_release(ring, frame);
	}
	rig_renew(rig);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		ck_assert(i == held_index ? frame_is_whole(held)
					  : memcmp(places[i], blank, sizeof(blank)) == 0);
	camring_close(ring);
	rig_stop(rig);
}
END_TEST

START_TEST(second_daemon_is_refused_the_name)
{
	struct camringd *first = camringd_start(SMALL_BARS "[stream front]\n", NULL);
	struct camring *ring = open_reader("front", CAMRING_LATEST, 0);
	struct outcome second = RUN_BUILT("camringd", "-c", first->config_path);

	ck_assert_int_ne(second.status, 0);
	assert_contains(second.err, "another camringd already serves");
	expect_picture(ring, 64);
	camring_close(ring);
	camring_close(open_reader("front", CAMRING_LATEST, 0));
	camringd_stop(first);
}
END_TEST

START_TEST(a_run_as_root_leaves_the_name_to_the_directorys_owner)
{
	struct camringd *daemon = camringd_new(SMALL_BARS "[stream front]\n", NULL);
	struct stat lock;

	if (chown(daemon->directory, GUEST_USER, GUEST_GROUP) < 0)
		SKIP_TEST("other users need root");
	camringd_run(daemon);
	camringd_stop(daemon);
	ck_assert_int_eq(stat(text_printf("%s/.front.lock", daemon->directory), &lock), 0);
	ck_assert_uint_eq(lock.st_uid, GUEST_USER);
}
END_TEST

START_TEST(reader_keeps_to_its_socket_from_another_directory)
{
	struct camringd *daemon = camringd_start(SMALL_BARS "[stream front]\n", NULL);
	struct camringd *other = camringd_start(BARS "size = 32x24\n[stream front]\n", NULL);

	ck_assert_int_eq(chdir(daemon->directory), 0);

	struct camring *ring = open_reader("./front", CAMRING_LATEST, 0);

	ck_assert_int_eq(chdir(other->directory), 0);
	camringd_stop(daemon);
	WAIT_UNTIL(camring_state(ring) == CAMRING_DISCONNECTED);
	camringd_run(daemon);
	WAIT_UNTIL(camring_state(ring) == CAMRING_STREAMING);
	expect_picture(ring, 64);
	camring_close(ring);
	camringd_stop(daemon);
	camringd_stop(other);
}
END_TEST

START_TEST(file_with_the_streams_name_is_left_alone)
{
	struct camringd *daemon = camringd_new(SMALL_BARS "[stream front]\n", NULL);
	const char *path = text_printf("%s/front", daemon->directory);

	write_file(path, "notes", 5);
	ck_assert(!camringd_launch(daemon));
	assert_contains(camringd_log(daemon), "is no socket");
	ck_assert_str_eq(read_file(path, NULL), "notes");
}
END_TEST

START_TEST(reader_can_wait_for_the_daemon)
{
	struct camringd *daemon = camringd_new(SMALL_BARS "[stream front]\n", NULL);
	struct camring *ring;

	ck_assert_int_eq(camring_open("front", NULL, &ring), -ENOENT);

	struct program late = program_start(WORDS("sh", "-c", "sleep 0.1; exec \"$0\" -c \"$1\"",
						  built_path("camringd"), daemon->config_path),
					    NULL, NULL);

	ck_assert_int_eq(camring_open("front", &(struct camring_options){ .wait_ms = -1 }, &ring),
			 0);
	expect_picture(ring, 64);
	camring_close(ring);
	kill(late.pid, SIGTERM);
	ck_assert_int_eq(program_wait(&late).status, 0);
}
END_TEST

START_TEST(small_dev_shm_fails_the_start_or_refuses_the_reader)
{
	struct camring *ring;

	if (!use_private_shm("size=64m"))
		SKIP_TEST("mounting a small /dev/shm needs root");

	struct camringd *daemon = camringd_new(BARS "[stream front]\nslots = 14\n", NULL);

	ck_assert(!camringd_launch(daemon));
	assert_contains(camringd_log(daemon), "/dev/shm is too small: the ring needs 105");
	assert_contains(camringd_log(daemon), "are free");

	daemon = camringd_start(BARS "[stream front]\n", NULL);
	ck_assert_int_eq(camring_open("front", &(struct camring_options){ .holds = 9 }, &ring),
			 -ENOSPC);
	assert_contains(camring_last_error(), "/dev/shm");
	ring = open_reader("front", CAMRING_LATEST, 0);
	expect_picture(ring, 1920);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* Docker's /dev/shm, in which a 1080p ring fits once. */
START_TEST(idle_reader_keeps_no_reload_or_restart_out_of_a_small_dev_shm)
{
	if (!use_private_shm("size=64m"))
		SKIP_TEST("mounting a small /dev/shm needs root");

	struct camringd *daemon = camringd_start(BARS "[stream front]\n", NULL);
	struct camring *ring = open_reader("front", CAMRING_LATEST, 0);

	camringd_reload(daemon, BARS "mask = 0,0,8x8\n[stream front]\n");
	ck_assert_msg(!strstr(daemon->status, "refused"), "%s", camringd_log(daemon));
	expect_picture(ring, 1920);
	/* Rare frames: a stop does not wait for a slow conversion, and then frees no slots. */
	camringd_reload(daemon, BARS "[stream front]\nsize = 1600x1200\nfps = 0.05\n");
	ck_assert_msg(!strstr(daemon->status, "refused"), "%s", camringd_log(daemon));
	expect_picture(ring, 1600);
	camringd_stop(daemon);
	camringd_run(daemon);
	expect_picture(ring, 1600);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

/* Returns in the first process of new PID, IPC and mount namespaces that have only /streams. */
static void enter_container(const char *directory, const char *root, gid_t group)
{
	if (unshare(CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWNS) < 0)
		_exit(NOT_POSSIBLE);

	pid_t guest = fork();

	if (guest != 0)
		_exit(await_child(guest));
	umask(0);
	if (mount("", "/", "", MS_REC | MS_PRIVATE, "") < 0 ||
	    mount("tmpfs", root, "tmpfs", 0, "") < 0 || chdir(root) < 0 ||
	    mkdir("streams", 0755) < 0 || mount(directory, "streams", "", MS_BIND, "") < 0 ||
	    chroot(".") < 0 || setgroups(1, &group) < 0 || setgid(GUEST_USER) < 0 ||
	    setuid(GUEST_USER) < 0)
		_exit(NOT_POSSIBLE);
}

/* Exits with the errno that ended its reading, or with 0 once it has seen a second ring. */
static pid_t start_guest(struct rig *rig, gid_t group)
{
	const char *directory = getenv("CAMRING_DIR"), *root = temp_dir();
	const struct camring_frame *frame;
	struct camring *ring;

	ck_assert(directory && chmod(directory, 0755) == 0);

	pid_t child = rig_fork(rig);

	if (child != 0)
		return child;
	enter_container(directory, root, group);

	int err = camring_open("/streams/front", NULL, &ring);

	while (err == 0 && (err = camring_acquire(ring, PATIENCE_MS, &frame)) == 0 &&
	       frame->missed != CAMRING_MISSED_UNKNOWN)
		camring_release(ring, frame);
	_exit(err < 0 ? -err : !frame_is_whole(frame));
}

static int publish_until_exit(struct rig *rig, pid_t guest)
{
	int status;

	WAIT_UNTIL((rig_publish(rig, 1), waitpid(guest, &status, WNOHANG) == guest));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* A daemon that is not in the group cannot give the socket to it, and falls back on an ACL. */
static void give_up_chown(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	ck_assert_int_eq(syscall(SYS_capget, &header, data), 0);
	data[0].effective &= ~(1u << CAP_CHOWN);
	ck_assert_int_eq(syscall(SYS_capset, &header, data), 0);
}

START_TEST(container_of_another_user_reads_while_in_the_group)
{
	const struct ring_settings settings = { 4, 0, GUEST_GROUP, 0660 };

	if (geteuid() != 0 || !use_private_shm("") || chown(temp_dir(), 0, GUEST_GROUP) < 0)
		SKIP_TEST("other users and namespaces need root");
	if (_i)
		give_up_chown();

	struct rig *rig = rig_start("front", &settings);
	int outsider = await_child(start_guest(rig, OTHER_GROUP));

	if (outsider == NOT_POSSIBLE)
		SKIP_TEST("this machine allows no container");
	ck_assert_int_eq(outsider, EACCES);
	ck_assert_int_eq(await_child(start_guest(rig, getegid())), EACCES);

	pid_t member = start_guest(rig, GUEST_GROUP);

	WAIT_UNTIL(rig->readers == 1);
	rig_stop(rig_start("sibling", NULL));
	rig_stop(rig);
	rig = rig_start("front", &settings);
	ck_assert_int_eq(publish_until_exit(rig, member), 0);

	WAIT_UNTIL(rig->readers == 0);
	member = start_guest(rig, GUEST_GROUP);
	WAIT_UNTIL(rig->readers == 1);
	rig->settings.group = OTHER_GROUP;
	rig_renew(rig);
	ck_assert_int_eq(publish_until_exit(rig, member), EACCES);
	rig_stop(rig);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, half_written_frame_of_a_killed_daemon_is_never_seen);
	tcase_add_test(tests, reader_attaches_before_the_picture_is_known);
	tcase_add_test(tests, early_reader_is_told_if_the_first_frames_went_by_without_it);
	tcase_add_test(tests, no_old_frame_outlives_a_new_ring_unless_it_is_held);
	tcase_add_loop_test(tests, former_readers_mapping_keeps_only_the_frames_it_holds, 0,
			    RING_DEFAULT_HISTORY);
	tcase_add_test(tests, idle_reader_keeps_no_reload_or_restart_out_of_a_small_dev_shm);
	tcase_add_test(tests, second_daemon_is_refused_the_name);
	tcase_add_test(tests, file_with_the_streams_name_is_left_alone);
	tcase_add_test(tests, a_run_as_root_leaves_the_name_to_the_directorys_owner);
	tcase_add_test(tests, reader_keeps_to_its_socket_from_another_directory);
	tcase_add_test(tests, reader_can_wait_for_the_daemon);
	tcase_add_test(tests, small_dev_shm_fails_the_start_or_refuses_the_reader);
	tcase_add_loop_test(tests, container_of_another_user_reads_while_in_the_group, 0, 2);
}
