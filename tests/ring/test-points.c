// SPDX-License-Identifier: MIT
/* From a stream's pixels back to the sensor's. */
#include <math.h>

#include "tests/ring/rig.h"
#include "tests/support/camringd.h"

#define CAMERA                                                                            \
	"[daemon]\nbackend = cpu\n[camera bars]\ndevice = pattern:bars\nsize = 320x240\n" \
	"fps = 100\nintrinsics = 300,0,160, 0,300,120, 0,0,1\n[stream front]\n"

static struct camring_frame next_frame(struct camring *ring)
{
	const struct camring_frame *frame;

	ck_assert_int_eq(camring_acquire(ring, PATIENCE_MS, &frame), 0);

	struct camring_frame copy = *frame;

	camring_release(ring, frame);
	return copy;
}

static void expect_mapping(const struct camring_frame *frame, float x, float y, double sensor_x,
			   double sensor_y)
{
	float points[] = { 0, 0, x, y };

	camring_map_to_sensor(frame, points, 2, points);
	ck_assert_double_eq_tol(points[2], sensor_x, 1e-3);
	ck_assert_double_eq_tol(points[3], sensor_y, 1e-3);
}

START_TEST(letterboxed_stream_knows_its_lens_and_the_sensors_pixels)
{
	struct camringd *daemon = camringd_start(CAMERA "size = 160x160\nfit = letterbox\n", NULL);
	struct camring *ring = open_reader("front", CAMRING_LATEST, 0);
	struct camring_frame frame = next_frame(ring);

	expect_mapping(&frame, 0, 20, 0.5, 0.5);
	expect_mapping(&frame, 159, 139, 318.5, 238.5);
	ck_assert_double_eq_tol(frame.geometry.lens.fx, 150, 1e-3);
	ck_assert_double_eq_tol(frame.geometry.lens.cy, 79.75, 1e-3);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(each_frame_keeps_the_geometry_that_it_was_made_with)
{
	struct camringd *daemon = camringd_start(CAMERA "crop = 10,20,64x48\n", NULL);
	struct camring *ring = open_reader("front", CAMRING_LATEST, 0);
	const struct camring_frame *before;
	struct camring_frame after;

	ck_assert_int_eq(camring_acquire(ring, PATIENCE_MS, &before), 0);
	camringd_reload(daemon, CAMERA "crop = 100,60,64x48\n");

	int64_t reloaded_ns = monotonic_ns();

	WAIT_UNTIL((after = next_frame(ring)).dequeue_ns > reloaded_ns);
	ck_assert_int_ne(after.missed, CAMRING_MISSED_UNKNOWN);
	expect_mapping(before, 1, 2, 11, 22);
	expect_mapping(&after, 1, 2, 101, 62);
	camring_close(ring);
	camringd_stop(daemon);
}
END_TEST

START_TEST(fisheye_points_follow_the_model_at_every_angle)
{
	const struct camring_frame frame = {
		.geometry = { .to_camera = { 1, 0, 0, 0, 1, 0, 0, 0, 1 },
			      .undone = { 200, 200, 0, 0, { 0.125f }, .fisheye = 1 },
			      .undone_limit = INFINITY }
	};

	expect_mapping(&frame, 0, 0, 0, 0);
	for (int step = -16; step < 40; step++) {
		float radius = exp2f((float)step / 2);
		double angle = atan(radius / 200.0);
		double bent = 200 * angle * (1 + 0.125 * angle * angle);

		expect_mapping(&frame, 0.6f * radius, -0.8f * radius, 0.6 * bent, -0.8 * bent);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, letterboxed_stream_knows_its_lens_and_the_sensors_pixels);
	tcase_add_test(tests, each_frame_keeps_the_geometry_that_it_was_made_with);
	tcase_add_test(tests, fisheye_points_follow_the_model_at_every_angle);
}
