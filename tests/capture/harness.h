/* SPDX-License-Identifier: MIT */
/* Running a source in the test's own process, where the fake cameras are too. */
#pragma once

#include <errno.h>
#include <math.h>
#include <string.h>

#include "common/picture.h"
#include "daemon/capture/source.h"
#include "tests/fake-camera/script.h"
#include "tests/support/program.h"

#define assert_near(value, wanted, tolerance)                                                      \
	ck_assert_msg(fabs((double)(value) - (wanted)) <= (tolerance), "%s is %g, not %g", #value, \
		      (double)(value), (double)(wanted))

/* Of the last call that failed. */
extern struct camring_error last_error;

/* Made on first use, as a CPU engine unless the test has set one. */
extern struct camring_engine *chosen_engine;
struct camring_engine *test_engine(void);

/* From "key=value key=value". The device is /dev/video0 unless they name another. */
struct camera_settings *settings_of(const char *keys);

/* Opens and starts it. */
int try_start(const char *keys, struct source **out);
struct source *start(const char *keys);

/* Plugs /dev/video0 in first. */
struct source *start_camera(const char *description, const char *keys);

/* It must fail with @result, and blame @key, which may be NULL. Returns the message. */
const char *refusal(const char *keys, int result, const char *key);

/* Waits for anything but -EAGAIN. */
int await(struct source *source, bool pixels, struct source_frame *frame);
struct source_frame next_frame(struct source *source);
void give_back(struct source *source);

/* Passes over good frames, and returns the first other result. */
int await_failure(struct source *source);

struct camring_picture packed_picture(const char *format, uint32_t width, uint32_t height);

/* Writes @count frames of random bytes to a new file. */
char *random_clip(const struct camring_picture *picture, unsigned count, uint8_t **bytes);

/* Compares with a tightly packed frame. */
void assert_frame_is(const struct source *source, const struct source_frame *frame,
		     const uint8_t *packed);

/* Converts with the stream @keys, and returns the output. */
uint8_t *convert(const struct source *source, const struct source_frame *frame, const char *keys);

/* Takes a frame, which must show the eight colour bars, or their luma. */
void assert_shows_bars(struct source *source);
