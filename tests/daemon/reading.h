/* SPDX-License-Identifier: MIT */
/* Looking at a running daemon as its users do. */
#pragma once

#include <errno.h>

#include "camring.h"
#include "tests/fake-camera/script.h"
#include "tests/support/camringd.h"

/* The start of a file. More camera keys may follow. */
#define PATTERN_CAMERA "[camera front]\ndevice = pattern:bars\nsize = 64x48\nfps = 100\n"
#define FAKE_CAMERA "[camera front]\ndevice = /dev/video0\n"

#define SMALL_MODE "mode = YUYV 64x48 100\n"
/* Every byte is the frame's number. */
#define COUNTING_MODE "mode = GREY 64x48 100\nfill = counter\nquantization = 1\n"

/* With the fake cameras in place of the machine's. @setting is more environment, or NULL. */
struct camringd *new_with_fake_cameras(const char *ini, const char *setting);
struct camringd *start_with_fake_cameras(const char *ini);

/* Starts a daemon that must refuse to, and returns how it ended. */
struct outcome failed_start(struct camringd *daemon);

struct camring *open_stream(const char *name, enum camring_mode mode);

/* Waits for the next frame. The caller releases it, or closes the stream. */
const struct camring_frame *take_frame(struct camring *ring);

/* The same, but returns a copy, pixels included. */
struct camring_frame copy_frame(struct camring *ring);

void await_state(struct camring *ring, enum camring_state state);

/* The frame is rgb8, and shows the eight colour bars. */
void assert_bars(const struct camring_frame *frame);

/* All of the frame's bytes are the same. Returns that byte. */
uint8_t flat_value(const struct camring_frame *frame);

/* What `camring stat --json` says of a stream, under a key of any depth. */
double stat_number(const char *stream, const char *key);
char *stat_text(const char *stream, const char *key);

/* A daemon with mischief.c and the fake cameras. @setting is more environment, or NULL. */
struct camringd *start_with_mischief(const char *ini, const char *setting);
void make_mischief(const char *name);
char *mischief_path(const char *name);

/* Returns once a pattern's thread is stuck. It must have a reader. */
void hang_camera_thread(void);
