// SPDX-License-Identifier: MIT
/* The daemon as users run it: what a frame costs, what rest costs, and a full load. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "programs.h"
#include "samples.h"
#include "tests/daemon/reading.h"

#define SECONDS 3
#define MOST_FRAMES (60 * SECONDS)
#define CAMERA "device = pattern:bars\nformat = yuyv\n"
#define MANY_CAMERAS 16
#define MANY_READERS 64

/* One thread keeps up with each rate, and the peers' too. */
static const struct mode {
	int width, height, fps;
} modes[] = { { 320, 240, 60 },
	      { 1366, 768, 60 },
	      { 1920, 1080, 60 },
	      { 3840, 2160, 30 },
	      { 7680, 4320, 8 } };

struct reader {
	int frames;
	struct camring *ring;
	pthread_t thread;
	uint64_t lost;
	double inside_ms[MOST_FRAMES]; /* from dequeue to publish */
};

static void *read_frames(void *argument)
{
	struct reader *reader = argument;
	const struct camring_frame *frame;

	for (int i = 0; i < reader->frames; i++) {
		if (camring_acquire(reader->ring, PATIENCE_MS, &frame) < 0)
			ck_abort_msg("%s", camring_last_error());
		reader->inside_ms[i] = (double)(frame->publish_ns - frame->dequeue_ns) / NS_PER_MS;
		reader->lost += i ? frame->missed + frame->dropped : 0;
		camring_release(reader->ring, frame);
	}
	return NULL;
}

static double cpu_ms(pid_t pid)
{
	return (double)processor_time_ns(pid) / NS_PER_MS;
}

/* Frames that are already waiting would count as if they had cost nothing. */
static void catch_up(struct camring *ring)
{
	const struct camring_frame *frame;

	while (camring_acquire(ring, 0, &frame) == 0)
		camring_release(ring, frame);
}

struct load {
	double cpu_ms_a_frame, median_ms, p99_ms; /* the last two of the slowest reader */
	uint64_t lost;
};

/* Each reader takes every frame of the stream @prefix, or of its own if they are @numbered. */
static struct load read_together(const struct camringd *daemon, const char *prefix, int count,
				 bool numbered, int frames)
{
	struct reader *readers = keep(calloc(count, sizeof(*readers)));
	struct load load = {};

	for (int i = 0; i < count; i++) {
		const char *name = numbered ? text_printf("%s%d", prefix, i) : prefix;

		readers[i].frames = frames;
		if (camring_open(name, &(struct camring_options){ CAMRING_EVERY, 1 },
				 &readers[i].ring) < 0)
			ck_abort_msg("%s", camring_last_error());
	}
	for (int i = 0; i < count; i++) {
		const struct camring_frame *frame = take_frame(readers[i].ring);

		assert_bars(frame);
		camring_release(readers[i].ring, frame);
	}
	for (int i = 0; i < count; i++)
		catch_up(readers[i].ring);

	double start_ms = cpu_ms(daemon->program.pid);

	for (int i = 0; i < count; i++)
		ck_assert_int_eq(pthread_create(&readers[i].thread, NULL, read_frames, &readers[i]),
				 0);
	for (int i = 0; i < count; i++)
		pthread_join(readers[i].thread, NULL);
	load.cpu_ms_a_frame = (cpu_ms(daemon->program.pid) - start_ms) / frames;
	for (int i = 0; i < count; i++) {
		load.median_ms = MAX(load.median_ms, samples_median(readers[i].inside_ms, frames));
		load.p99_ms =
			MAX(load.p99_ms, samples_quantile(readers[i].inside_ms, frames, 0.99));
		load.lost += readers[i].lost;
		camring_close(readers[i].ring);
	}
	return load;
}

/* It repeats one frame, so its source costs nothing and stays in the cache. */
static double gstreamer_cpu_ms(const struct mode *mode, int frames)
{
	return program_cpu_ms(WORDS("gst-launch-1.0", "-q", "videotestsrc", "num-buffers=1", "!",
				    text_printf("video/x-raw,format=YUY2,width=%d,height=%d",
						mode->width, mode->height),
				    "!", "imagefreeze", text_printf("num-buffers=%d", frames), "!",
				    text_printf("video/x-raw,framerate=%d/1", mode->fps), "!",
				    "videoconvert", "!", "video/x-raw,format=RGB", "!", "shmsink",
				    "wait-for-connection=false",
				    text_printf("shm-size=%d", 12 * mode->width * mode->height),
				    text_printf("socket-path=%s/shm", temp_dir())));
}

START_TEST(cost_of_a_frame)
{
	const struct mode *mode = &modes[_i];
	int frames = SECONDS * mode->fps;
	struct camringd *daemon = camringd_start(
		text_printf("[daemon]\nbackend = cpu\nthreads = 1\n[camera front]\n" CAMERA
			    "size = %dx%d\nfps = %d\n[stream front]\nslots = 4\nmax_memory = 8G\n",
			    mode->width, mode->height, mode->fps),
		NULL);
	struct load one = read_together(daemon, "front", 1, false, frames);
	struct load many = read_together(daemon, "front", MANY_READERS, false, frames);

	camringd_stop(daemon);
	gstreamer_cpu_ms(mode, 1); /* its first run may build its registry */
	printf("camringd, %dx%d YUYV to rgb8 at %d fps on the CPU: %.3f ms of CPU time a frame\n",
	       mode->width, mode->height, mode->fps, one.cpu_ms_a_frame);
	print_beside("GStreamer's videoconvert ! shmsink",
		     (gstreamer_cpu_ms(mode, 1 + frames) - gstreamer_cpu_ms(mode, 1)) / frames,
		     one.cpu_ms_a_frame);
	printf("\tdequeue to publish: %.3f ms with 1 reader, %.3f ms with %d (%.3f ms of CPU time "
	       "a frame)\n",
	       one.median_ms, many.median_ms, MANY_READERS, many.cpu_ms_a_frame);
}
END_TEST

static double status_mib(const struct camringd *daemon, const char *field)
{
	const char *path = text_printf("/proc/%d/status", daemon->program.pid);
	const char *line = strstr(read_file(path, NULL), field);

	ck_assert_ptr_nonnull(line);
	return strtod(line + strlen(field), NULL) / 1024;
}

/* Frames of 64x48 make the buffers too small to count. */
START_TEST(cost_of_rest)
{
	struct camringd *daemon =
		camringd_start("[daemon]\nbackend = cpu\n" PATTERN_CAMERA "[stream front]\n", NULL);
	struct camring *ring = open_stream("front", CAMRING_LATEST);

	assert_bars(take_frame(ring));
	camring_close(ring);
	sleep_ms(1500);

	long sleeps = camringd_activity(daemon).sleeps;

	sleep_ms(3000);
	printf("camringd without readers: %ld wake-ups in 3 s; %.1f MiB resident, %.1f MiB of it "
	       "its own\n",
	       camringd_activity(daemon).sleeps - sleeps, status_mib(daemon, "VmRSS:"),
	       status_mib(daemon, "RssAnon:"));
	camringd_stop(daemon);
}
END_TEST

START_TEST(many_cameras_on_one_gpu)
{
	const char *ini = "[daemon]\nbackend = cuda\n";

	for (int i = 0; i < MANY_CAMERAS; i++)
		ini = text_printf("%s[camera c%d]\n" CAMERA
				  "size = 3840x2160\nfps = 60\n[stream s%d]\ncamera = c%d\n",
				  ini, i, i, i);

	struct camringd *daemon = camringd_new(ini, NULL);

	if (!camringd_launch(daemon)) {
		assert_contains(camringd_log(daemon), "CUDA cannot be used");
		SKIP_TEST("there is no GPU");
	}

	struct load load = read_together(daemon, "s", MANY_CAMERAS, true, MOST_FRAMES);

	printf("%d cameras of 4K60 YUYV to rgb8 on one GPU: %llu of %d frames lost; dequeue to "
	       "publish on "
	       "the slowest, %.2f ms, p99 %.2f ms, of 16.67\n",
	       MANY_CAMERAS, (unsigned long long)load.lost, MANY_CAMERAS * MOST_FRAMES,
	       load.median_ms, load.p99_ms);
	camringd_stop(daemon);
}
END_TEST

void add_tests(TCase *tests)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	tcase_add_loop_test(tests, cost_of_a_frame, 0, ARRAY_SIZE(modes));
	tcase_add_test(tests, cost_of_rest);
	tcase_add_test(tests, many_cameras_on_one_gpu);
}
