/* SPDX-License-Identifier: MIT */
/* A daemon to reload, with one stream that must stay as it is and one to change. */
#pragma once

#include "tests/daemon/reading.h"

#define STEADY "[stream steady]\ncamera = front\nformat = gray8\nslots = 256\n"
#define OTHER "[stream other]\ncamera = front\nslots = 256\n"
#define BEFORE FAKE_CAMERA STEADY OTHER
#define REAR "[camera rear]\ndevice = pattern:bars\nsize = 128x96\n"
#define CONTROLS "control.brightness = 50\ncontrol.exposure_time_absolute = 10\n"

struct scene {
	struct camringd *daemon;
	struct camring *steady, *other;
	uint64_t last; /* the driver's number of steady's last frame */
};

static inline struct scene start_scene(void)
{
	fake_camera_plug("video0", "mode = GREY 64x48 50\nfill = counter\nquantization = 1\n"
				   "lossless = yes\ncontrols = webcam\nmode = GREY 32x24 50\n");

	struct scene scene = { start_with_fake_cameras(BEFORE) };

	scene.steady = open_stream("steady", CAMRING_EVERY);
	scene.other = open_stream("other", CAMRING_LATEST);
	scene.last = copy_frame(scene.steady).driver_sequence;
	copy_frame(scene.other);
	return scene;
}

static inline void end_scene(struct scene *scene)
{
	camring_close(scene->steady);
	camring_close(scene->other);
	camringd_stop(scene->daemon);
}

/* Reads on to a frame from after now. */
static inline void assert_steady_lost_nothing(struct scene *scene)
{
	int64_t now_ns = monotonic_ns();
	struct camring_frame frame;

	do {
		frame = copy_frame(scene->steady);
		ck_assert_int_eq(frame.missed, 0);
		ck_assert_uint_eq(frame.driver_sequence, ++scene->last);
		ck_assert_uint_eq(flat_value(&frame), scene->last % 256);
	} while (frame.dequeue_ns < now_ns);
}

/* The first frame taken from the camera after now. Sets @new_ring if one came on the way. */
static inline struct camring_frame frame_from_now(struct camring *ring, bool *new_ring)
{
	int64_t now_ns = monotonic_ns();
	struct camring_frame frame;

	*new_ring = false;
	do {
		frame = copy_frame(ring);
		*new_ring |= frame.missed == CAMRING_MISSED_UNKNOWN;
	} while (frame.dequeue_ns < now_ns);
	return frame;
}

static inline uint8_t first_byte(const struct camring_frame *frame)
{
	return *(const uint8_t *)frame->data;
}
