// SPDX-License-Identifier: MIT
/* On a real GPU: from the fake camera to this process, with no copy of a frame. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "camring-kernels.h"
#include "tests/daemon/reading.h"

#define ON_CUDA "[daemon]\nbackend = cuda\n" FAKE_CAMERA

START_TEST(frames_reach_another_process_without_a_copy)
{
	fake_camera_plug("video0", "mode = YUYV 1920x1080 60\nscribble = yes\n");

	struct camringd *daemon = start_with_fake_cameras(ON_CUDA "[stream front]\n");
	struct camring *rings[3];

	/* Each reader brings slots of its own, which must be registered too. */
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		rings[i] = open_stream("front", CAMRING_LATEST);
		assert_bars(take_frame(rings[i]));
	}
	for (int i = 0; i < 60; i++) {
		const struct camring_frame *frame = take_frame(rings[0]);

		assert_bars(frame);
		camring_release(rings[0], frame);
	}
	printf("%s%s", camringd_log(daemon), RUN_BUILT("camring", "stat", "front").out);
	fflush(stdout);
	assert_contains(fake_camera_log("video0"), "streamon userptr");
	ck_assert_str_eq(stat_text("front", "backend"), "cuda");
	assert_contains(stat_text("front", "path"), "USERPTR");
	assert_contains(stat_text("front", "path"), "registered ring");
	ck_assert_double_eq(stat_number("front", "copies"), 0);
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++)
		camring_close(rings[i]);
	camringd_stop(daemon);
}
END_TEST

static const char *const user_pointers[] = { "", "refuse_userptr = reqbufs\n" };

/* A stale cache line or an unfinished kernel would show as another frame's number. */
START_TEST(each_frame_is_whole_in_every_stream_through_a_reload)
{
	static const char ini[] = ON_CUDA "[stream colour]\n[stream gray]\nformat = gray8\n";

	fake_camera_plug("video0", text_printf("mode = GREY 1280x720 200\nfill = counter\n"
					       "quantization = 1\nscribble = yes\n%s",
					       user_pointers[_i]));

	struct camringd *daemon = start_with_fake_cameras(ini);
	struct camring *rings[] = { open_stream("colour", CAMRING_LATEST),
				    open_stream("gray", CAMRING_LATEST) };

	for (int i = 0; i < 200; i++) {
		const struct camring_frame *frame = take_frame(rings[i % 2]);

		ck_assert_uint_eq(flat_value(frame), frame->driver_sequence % 256);
		camring_release(rings[i % 2], frame);
		if (i % 50 == 25)
			camringd_reload(daemon, text_printf("%sslots = %d\n", ini, 2 + i / 50));
	}
	camring_close(rings[0]);
	camring_close(rings[1]);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	struct camring_engine *engine;
	struct camring_error error;

	/* In a child, since CUDA does not survive the fork() before each test. */
	if (fork() == 0) {
		bool found = camring_engine_new(CAMRING_BACKEND_CUDA, 1, &engine, &error) == 0;

		if (!found)
			fprintf(stderr, "%s\n", error.text);
		_exit(!found);
	}

	int status;

	if (wait(&status) < 0 || (WIFEXITED(status) && WEXITSTATUS(status) != 0))
		skip_program("there is no GPU that CUDA can use");
	tcase_add_test(tests, frames_reach_another_process_without_a_copy);
	tcase_add_loop_test(tests, each_frame_is_whole_in_every_stream_through_a_reload, 0,
			    ARRAY_SIZE(user_pointers));
}
