// SPDX-License-Identifier: MIT
/* The camring command beside a stream whose every frame and fault the test chooses. */
#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/ring/rig.h"
#include "tests/support/program.h"

#define FRAME_BYTES ((size_t)RIG_SIDE * RIG_SIDE)

static struct rig *rig;

static void start(void)
{
	rig = rig_start("front", NULL);
}

static void stop(void)
{
	rig_stop(rig);
}

static json_t *first_stream(struct outcome outcome)
{
	static json_t *streams;

	ck_assert_msg(outcome.status == 0, "%s", outcome.err);
	json_decref(streams);
	streams = json_loads(outcome.out, 0, NULL);
	ck_assert_uint_eq(json_array_size(streams), 1);
	return json_array_get(streams, 0);
}

static double number_at(const json_t *object, const char *key)
{
	ck_assert_msg(json_is_number(json_object_get(object, key)), "%s is no number", key);
	return json_number_value(json_object_get(object, key));
}

static json_t *first_reader(const json_t *stream)
{
	return json_array_get(json_object_get(stream, "readers"), 0);
}

START_TEST(stat_tells_drops_apart_and_shows_each_readers_lag)
{
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);

	ring_writer_count_drops(rig->writer, RING_DROP_DRIVER, 5);
	ring_writer_count_drops(rig->writer, RING_DROP_DAEMON, 7);
	rig_publish(rig, 6);
	take_frame(ring);

	json_t *stream = first_stream(RUN_BUILT("camring", "stat", "--json"));
	json_t *drops = json_object_get(stream, "drops"), *reader = first_reader(stream);

	ck_assert(number_at(stream, "published") == 6 && number_at(stream, "width") == RIG_SIDE);
	ck_assert(number_at(drops, "driver") == 5 && number_at(drops, "daemon") == 7);
	ck_assert(number_at(reader, "pid") == getpid() && number_at(reader, "held") == 1);
	ck_assert(number_at(reader, "missed") == 2 && number_at(reader, "lag") == 3);
	assert_contains(RUN_BUILT("camring", "stat", "front").out, "received 1, missed 2, lag 3");
	camring_close(ring);
}
END_TEST

START_TEST(texts_stay_text)
{
	program_invocation_short_name = "\033[2J\xff\"%s";

	struct camring *ring = open_reader("front", CAMRING_LATEST, 0);

	pthread_mutex_lock(&rig->lock);
	ring_writer_describe(rig->writer,
			     &(struct ring_description){ .camera = "T\xc3\xbcr \"%n\\" });
	pthread_mutex_unlock(&rig->lock);

	json_t *stream = first_stream(RUN_BUILT("camring", "stat", "--json"));

	ck_assert_str_eq(json_string_value(json_object_get(stream, "camera")), "T\xc3\xbcr \"%n\\");
	ck_assert_str_eq(json_string_value(json_object_get(first_reader(stream), "program")),
			 "?[2J?\"%s");
	ck_assert_ptr_null(strchr(RUN_BUILT("camring", "stat").out, '\033'));
	camring_close(ring);
}
END_TEST

START_TEST(list_shows_only_streams_and_attaches_to_none)
{
	const char *directory = getenv("CAMRING_DIR");

	write_file(text_printf("%s/notes", directory), "", 0);
	ck_assert_int_eq(mknod(text_printf("%s/dead", directory), S_IFSOCK | 0600, 0), 0);
	ck_assert(number_at(first_stream(RUN_BUILT("camring", "list", "--json")), "reader_count") ==
		  0);
	assert_contains(RUN_BUILT("camring", "list").out,
			"front   streaming  gray8          64x64");

	setenv("CAMRING_DIR", temp_dir(), 1);
	ck_assert_str_eq(RUN_BUILT("camring", "list", "--json").out, "[]\n");
	assert_contains(RUN_BUILT("camring", "list").err, "is camringd running");
}
END_TEST

/* Two bytes in one column, an accent that takes none, and three bytes in two columns. */
START_TEST(tables_align_names_by_their_width_on_screen)
{
	struct rig *others[] = { rig_start("T\u00fcr", NULL), rig_start("cafe\u0301", NULL),
				 rig_start("\u6b63\u9762\u7384\u95a2", NULL) };

	program_invocation_short_name = "\u691c\u67fb";
	setenv("LC_ALL", "C", 1);

	struct camring *ring = open_reader("front", CAMRING_LATEST, 0);
	const char *list = RUN_BUILT("camring", "list").out;
	const char *top = RUN_BUILT("camring", "top", "--once", "-d", "0.1").out;

	assert_contains(list, "STREAM    STATE");
	assert_contains(list, "\nT\u00fcr       streaming");
	assert_contains(list, "\ncafe\u0301      streaming");
	assert_contains(list, "\n\u6b63\u9762\u7384\u95a2  streaming");
	assert_contains(top, text_printf("%-28sSTATE", "STREAM, READER"));
	assert_contains(top, text_printf("\nT\u00fcr%25sstreaming", ""));
	assert_contains(top,
			text_printf("\n  \u691c\u67fb%-22slatest", text_printf(" (%d)", getpid())));
	camring_close(ring);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		rig_stop(others[i]);
}
END_TEST

START_TEST(top_measures_over_its_interval)
{
	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);

	/* Older by far than those in the interval, which must not take them in. */
	rig_publish_at(rig, monotonic_ns() - 1000 * NS_PER_S);
	expect_frame(ring, 1, 0);

	struct program top = program_start(
		WORDS(built_path("camring"), "top", "--once", "--json", "-d", "0.5"), NULL, NULL);

	for (; !program_has_ended(&top); sleep_ms(1)) {
		rig_publish_at(rig, monotonic_ns() - 100 * NS_PER_S);
		expect_frame(ring, rig->published, 0);
	}

	json_t *stream = first_stream(program_wait(&top));

	ck_assert(number_at(stream, "rate") > 0 && number_at(stream, "rate") < 1000);
	ck_assert_double_eq_tol(number_at(stream, "latency_ms"), 100000, 1000);
	ck_assert_double_eq_tol(number_at(first_reader(stream), "latency_ms"), 100000, 1000);
	ck_assert_double_gt(number_at(first_reader(stream), "rate"), 0);
	camring_close(ring);
}
END_TEST

static size_t size_of(const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 ? (size_t)file.st_size : 0;
}

/* Returns once it has written one frame. */
static struct program start_cat(const char *count)
{
	struct program cat = program_start(
		WORDS(built_path("camring"), "cat", "--raw", "front", count), NULL, NULL);

	WAIT_UNTIL(rig->readers == 1);
	rig_publish(rig, 1);
	WAIT_UNTIL(size_of(cat.out_path) == FRAME_BYTES);
	return cat;
}

static void expect_end(struct outcome outcome, int status, const char *words)
{
	ck_assert_int_eq(outcome.status, status);
	assert_contains(outcome.err, words);
}

static void suspend(const struct program *program)
{
	kill(program->pid, SIGSTOP);
	WAIT_UNTIL(strstr(read_file(text_printf("/proc/%d/stat", program->pid), NULL), ") T "));
}

START_TEST(cat_reports_missed_and_dropped_frames_and_fails)
{
	struct program cat = start_cat("-n3");

	ring_writer_count_drops(rig->writer, RING_DROP_DRIVER, 2);
	suspend(&cat);
	rig_publish(rig, 7);
	kill(cat.pid, SIGCONT);

	struct outcome outcome = program_wait(&cat);

	expect_end(outcome, 1, "gap after frame 1: 3 missed");
	expect_end(outcome, 1, "gap after frame 1: 2 dropped");
	ck_assert(outcome.out_size == 3 * FRAME_BYTES &&
		  pattern_matches(outcome.out + FRAME_BYTES, FRAME_BYTES, 5));
}
END_TEST

START_TEST(cat_outlives_a_restart_and_reports_it)
{
	struct program cat = start_cat("-n2");

	rig_stop(rig);
	start();
	WAIT_UNTIL(rig->readers == 1);
	rig_publish(rig, 1);
	expect_end(program_wait(&cat), 1, "the daemon restarted");
	ck_assert_uint_eq(size_of(cat.out_path), 2 * FRAME_BYTES);
}
END_TEST

START_TEST(cat_reports_a_camera_that_was_away_however_briefly)
{
	struct program cat = start_cat("-n2");

	ring_writer_set_state(rig->writer, CAMRING_OFFLINE);
	ring_writer_set_state(rig->writer, CAMRING_STREAMING);
	rig_publish(rig, 1);
	expect_end(program_wait(&cat), 1, "the camera was offline or stalled");
}
END_TEST

START_TEST(cat_stops_at_another_size)
{
	struct program cat = start_cat(NULL);
	struct camring_picture other = gray_picture(32, 32);

	rig_set_picture(rig, &other);
	WAIT_UNTIL((rig_publish(rig, 1), program_has_ended(&cat)));
	expect_end(program_wait(&cat), 1, "it was gray8 64x64, and is gray8 32x32");
	ck_assert_uint_eq(size_of(cat.out_path), FRAME_BYTES);
}
END_TEST

START_TEST(cat_stops_at_another_range_but_not_at_a_matrix_that_gray_has_no_use_for)
{
	struct program cat = start_cat(NULL);
	struct camring_picture other = gray_picture(RIG_SIDE, RIG_SIDE);

	other.matrix = CAMRING_MATRIX_BT709;
	rig_set_picture(rig, &other);
	WAIT_UNTIL((rig_publish(rig, 1), size_of(cat.out_path) > FRAME_BYTES));
	other.range = CAMRING_RANGE_LIMITED;
	rig_set_picture(rig, &other);
	WAIT_UNTIL((rig_publish(rig, 1), program_has_ended(&cat)));
	expect_end(program_wait(&cat), 1, "and is gray8 64x64 in another range or matrix");
}
END_TEST

START_TEST(cat_stops_where_y4m_would_give_the_wrong_rate)
{
	struct program cat =
		program_start(WORDS(built_path("camring"), "cat", "front"), NULL, NULL);

	ring_writer_describe(rig->writer, &(struct ring_description){ .fps = 30 });
	WAIT_UNTIL(rig->readers == 1);
	rig_publish(rig, 1);
	WAIT_UNTIL(size_of(cat.out_path) > FRAME_BYTES);
	ring_writer_describe(rig->writer, &(struct ring_description){ .fps = 5 });
	rig_publish(rig, 1);
	expect_end(program_wait(&cat), 1, "rate changed from 30 to 5 fps");
}
END_TEST

START_TEST(cat_ends_cleanly_on_a_signal)
{
	struct program cat = start_cat(NULL);

	kill(cat.pid, SIGTERM);
	ck_assert_int_eq(program_wait(&cat).status, 0);
}
END_TEST

START_TEST(cat_fails_if_a_signal_comes_before_its_count)
{
	struct program cat = start_cat("-n3");

	kill(cat.pid, SIGTERM);
	expect_end(program_wait(&cat), 1, "stopped after 1 of 3 frames");
}
END_TEST

/* The ring keeps four frames. */
START_TEST(cat_catches_up_before_it_ends_on_a_signal)
{
	struct program cat = start_cat(NULL);

	suspend(&cat);
	rig_publish(rig, _i ? 7 : 4);
	kill(cat.pid, SIGTERM);
	kill(cat.pid, SIGCONT);
	expect_end(program_wait(&cat), _i, _i ? "gap after frame 1: 3 missed" : "");
	ck_assert_uint_eq(size_of(cat.out_path), 5 * FRAME_BYTES);
}
END_TEST

START_TEST(cat_fails_if_the_camera_is_away_at_the_end)
{
	struct program cat = start_cat(NULL);

	ring_writer_set_state(rig->writer, CAMRING_OFFLINE);
	kill(cat.pid, SIGTERM);
	expect_end(program_wait(&cat), 1, "the stream stopped before the end");
}
END_TEST

START_TEST(cat_reports_drops_after_its_last_frame)
{
	ring_writer_count_drops(rig->writer, RING_DROP_DRIVER, 5);

	struct program cat = start_cat(NULL);

	ring_writer_count_drops(rig->writer, RING_DROP_DAMAGED, 3);
	kill(cat.pid, SIGTERM);
	expect_end(program_wait(&cat), 1, "gap after frame 1: 3 dropped");
}
END_TEST

static struct program start_script(const char *script, const char *argument)
{
	return program_start(WORDS("sh", "-c", script, built_path("camring"), argument), NULL,
			     NULL);
}

START_TEST(cat_fails_on_a_full_disk)
{
	struct program cat = start_script("exec \"$0\" cat front -n1 >/dev/full", NULL);

	WAIT_UNTIL(rig->readers == 1);
	rig_publish(rig, 1);
	expect_end(program_wait(&cat), 1, "cannot write to standard output");
}
END_TEST

START_TEST(cat_takes_frames_while_its_consumer_is_still_starting)
{
	const struct camring_picture large = gray_picture(1024, 1024);
	const char *gate = text_printf("%s/gate", temp_dir());

	rig_set_picture(rig, &large);

	struct program pipeline = start_script("\"$0\" cat front --raw -n 12 | { until [ -e \"$1\" "
					       "]; do sleep 0.05; done; wc -c; }",
					       gate);

	WAIT_UNTIL(rig->readers == 1);
	for (unsigned frames = 1; frames < 12; frames++) {
		rig_publish(rig, 1);
		WAIT_UNTIL(strstr(RUN_BUILT("camring", "stat").out, "lag 0"));
	}
	rig_publish(rig, 1);
	write_file(gate, "", 0);

	struct outcome outcome = program_wait(&pipeline);

	ck_assert_str_eq(outcome.err, "");
	ck_assert_str_eq(outcome.out, "12582912\n");
}
END_TEST

START_TEST(mistakes_are_explained)
{
	const char *png = text_printf("%s/a.png", temp_dir());

	expect_end(RUN_BUILT("camring", "lsit"), 2, "did you mean 'list'?");
	expect_end(RUN_BUILT("camring", "cat"), 2, "name a stream");
	expect_end(RUN_BUILT("camring", "cat", "front", "-n", "-3"), 2, "a whole number from 1");
	expect_end(RUN_BUILT("camring", "snap", "front"), 2, "name a stream and a file");
	expect_end(RUN_BUILT("camring", "cat", "front", "a.y4m"), 2, "add > before a.y4m");
	expect_end(RUN_BUILT("camring", "snap", "front", text_printf("%s.jpg", png)), 1,
		   "cannot make a .jpg");
	assert_contains(RUN_BUILT("camring", "help", "snap").out, "--timeout");
	expect_end(RUN_BUILT("camring", "snap", "rear", png), 1, "no daemon serves");
	expect_end(RUN_BUILT("camring", "stat", "rear"), 1, "no daemon serves");

	pthread_mutex_lock(&rig->lock);
	ring_writer_describe(rig->writer, &(struct ring_description){ .problem = "unplugged" });
	pthread_mutex_unlock(&rig->lock);
	ring_writer_set_state(rig->writer, CAMRING_OFFLINE);
	expect_end(RUN_BUILT("camring", "snap", "-t", "0.05", "front", png), 1,
		   "front is offline (unplugged)");
	ck_assert_int_ne(access(png, F_OK), 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, start, stop);
	tcase_add_test(tests, stat_tells_drops_apart_and_shows_each_readers_lag);
	tcase_add_test(tests, texts_stay_text);
	tcase_add_test(tests, list_shows_only_streams_and_attaches_to_none);
	tcase_add_test(tests, tables_align_names_by_their_width_on_screen);
	tcase_add_test(tests, top_measures_over_its_interval);
	tcase_add_test(tests, cat_reports_missed_and_dropped_frames_and_fails);
	tcase_add_test(tests, cat_outlives_a_restart_and_reports_it);
	tcase_add_test(tests, cat_reports_a_camera_that_was_away_however_briefly);
	tcase_add_test(tests, cat_stops_at_another_size);
	tcase_add_test(tests,
		       cat_stops_at_another_range_but_not_at_a_matrix_that_gray_has_no_use_for);
	tcase_add_test(tests, cat_stops_where_y4m_would_give_the_wrong_rate);
	tcase_add_test(tests, cat_ends_cleanly_on_a_signal);
	tcase_add_test(tests, cat_fails_if_a_signal_comes_before_its_count);
	tcase_add_loop_test(tests, cat_catches_up_before_it_ends_on_a_signal, 0, 2);
	tcase_add_test(tests, cat_fails_if_the_camera_is_away_at_the_end);
	tcase_add_test(tests, cat_reports_drops_after_its_last_frame);
	tcase_add_test(tests, cat_fails_on_a_full_disk);
	tcase_add_test(tests, cat_takes_frames_while_its_consumer_is_still_starting);
	tcase_add_test(tests, mistakes_are_explained);
}
