/* SPDX-License-Identifier: MIT */
/* A stream whose camera is the test itself, with its main loop on a thread. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "daemon/ring/writer.h"
#include "tests/ring/pattern.h"
#include "tests/support/support.h"

#define RIG_SIDE 64 /* of its gray8 picture */

struct rig {
	const char *name, *path;
	struct ring_settings settings;
	struct camring_picture picture;
	struct ring_writer *writer;
	uint64_t published; /* in the present ring */
	atomic_uint readers, registrations;

	sd_event *event;
	pthread_t thread;
	pthread_mutex_t lock; /* hold it for the main loop's calls */
	atomic_bool stopping;
};

/* Offline and without a picture, in a directory that becomes $CAMRING_DIR. NULL: the defaults. */
struct rig *rig_new(const char *name, const struct ring_settings *settings);

/* The same, streaming. */
struct rig *rig_start(const char *name, const struct ring_settings *settings);
void rig_stop(struct rig *rig);

void rig_set_picture(struct rig *rig, const struct camring_picture *picture);
void rig_renew(struct rig *rig);
struct camring_picture gray_picture(uint32_t width, uint32_t height);

/* Frames of pattern.h, captured now or at @capture_ns. */
void rig_publish(struct rig *rig, unsigned count);
void rig_publish_at(struct rig *rig, int64_t capture_ns);

/* The child has none of the stream's descriptors, dies with the test, and ends with _exit(). */
pid_t rig_fork(struct rig *rig);

/* The exit status, or 128 + the signal. */
int await_child(pid_t child);

struct camring *open_reader(const char *name, enum camring_mode mode, uint32_t holds);

/* The next frame, which must come, and match its pattern. */
const struct camring_frame *take_frame(struct camring *ring);
void expect_frame(struct camring *ring, uint64_t sequence, int64_t missed);
void expect_no_frame(struct camring *ring);
bool frame_is_whole(const struct camring_frame *frame);

/* Gives this process a /dev/shm of its own, such as "size=64m". False without the privilege. */
bool use_private_shm(const char *options);

/* $CAMRING_TEST_FULL asks for the long version of a test. */
bool is_full_run(void);
