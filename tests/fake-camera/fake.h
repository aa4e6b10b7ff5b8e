/* SPDX-License-Identifier: MIT */
/* One open fake camera. README.md lists the keys of its description. */
#pragma once

#include <limits.h>
#include <linux/videodev2.h>
#include <pthread.h>
#include <stdio.h>

#include "common/picture.h"

#define WORD 32
#define MAX_MODES 96
#define MAX_SENDS 256
#define MAX_FAKE_CONTROLS 16

enum { SEND_GOOD = -1, SEND_ERROR = -2, SEND_LOST = -3 }; /* else a number of bytes */

struct fake_mode {
	uint32_t fourcc, width, height;
	double rates[8]; /* ends in 0 */
};

struct description {
	char card[WORD], driver[WORD], bus[WORD], node[WORD], controls[WORD];
	char fill[WORD], clock[WORD], refuse_userptr[WORD], signal[WORD];
	char frames[PATH_MAX];
	struct fake_mode modes[MAX_MODES], grant;
	unsigned mode_count;
	double grant_fps, scene, stamp_offset;
	long stride, sizeimage, data_offset, shift, lose, phase_us, first_sequence;
	long field, colorspace, encoding, quantization;
	long multiplanar, reset_controls, silent, lossless, scribble;
	long open_ms;
	long fail_open, fail_reqbufs, fail_streamon, fail_dqbuf;
};

struct fake_buffer {
	uint8_t *data[CAMRING_MAX_PLANES];
	bool with_driver;
	uint32_t bytes[CAMRING_MAX_PLANES], flags, sequence;
	int64_t stamp_ns;
};

struct index_queue {
	uint32_t at[VIDEO_MAX_FRAME], first, count;
};

struct fake {
	pthread_mutex_t lock;
	int fd; /* an eventfd, readable while there is news */
	bool readable;

	char path[PATH_MAX];
	FILE *script;
	struct description is;
	bool opened, gone;
	long sends[MAX_SENDS];
	unsigned sends_given, sends_done;
	int64_t sent_ns;	     /* when the last was given */
	uint32_t subscribed, events; /* a bit for each type */

	struct fake_mode mode;
	struct camring_picture picture;
	uint32_t planes, stride[CAMRING_MAX_PLANES], size[CAMRING_MAX_PLANES];
	double fps;
	int64_t values[MAX_FAKE_CONTROLS];

	uint32_t memory, buffer_count, queued_ever;
	int memory_fd;
	uint8_t *mapping;
	size_t plane_room;
	struct fake_buffer buffers[VIDEO_MAX_FRAME];
	struct index_queue empty, filled;

	bool streaming;
	pthread_t thread;
	pthread_cond_t wake;
	uint64_t frame, delivered;
	uint8_t *content; /* tightly packed frames */
	size_t content_size;
	FILE *jpeg_file;
};

/* description.c */
void fake_read_script(struct fake *fake);
bool fake_is_tegra(const struct fake *fake);
PRINTF_LIKE(2, 3) void fake_log(const struct fake *fake, const char *format, ...);
[[noreturn]] PRINTF_LIKE(1, 2) void fake_die(const char *format, ...);

/* Each of these answers its own share of the ioctls, with 0 or an errno, and ENOTTY for the rest.
 */
int fake_format_ioctl(struct fake *fake, uint32_t request, void *argument);
int fake_control_ioctl(struct fake *fake, uint32_t request, void *argument);
int fake_queue_ioctl(struct fake *fake, uint32_t request, void *argument);

/* formats.c */
uint32_t fake_buffer_type(const struct fake *fake);
void fake_set_mode(struct fake *fake, struct fake_mode wanted, uint32_t stride);
uint32_t fake_fourcc(const struct fake *fake, uint32_t unflipped);

/* controls.c */
void fake_reset_controls(struct fake *fake);
void fake_controls_at_start(struct fake *fake);
int64_t fake_control(const struct fake *fake, const char *name, int64_t if_missing);
void fake_set_control(struct fake *fake, const char *name, int64_t value);
double fake_brightness(const struct fake *fake); /* 1 at the default exposure and gain */

/* queue.c */
void fake_update_readiness(struct fake *fake);
void fake_release_queue(struct fake *fake);

/* content.c */
void fake_load_content(struct fake *fake);
void fake_free_content(struct fake *fake);
void fake_fill(struct fake *fake, struct fake_buffer *buffer);
