// SPDX-License-Identifier: MIT
/* Automatic development, on a colour chart as a raw sensor would see it. */
#include <math.h>

#include "trial.h"

#define PATCH_PIXELS 24
#define COLUMNS 6
#define ROWS 4
#define GRAY_ROW 3
#define MIDDLE_GRAY (GRAY_ROW * COLUMNS + 3)

/* How much of the light each patch sends to the sensor's three colours. */
static const double chart[ROWS * COLUMNS][3] = {
	{ .14, .10, .07 }, { .45, .33, .26 }, { .14, .20, .28 }, { .11, .14, .08 },
	{ .22, .23, .36 }, { .24, .44, .41 }, { .50, .26, .10 }, { .09, .13, .30 },
	{ .38, .15, .13 }, { .09, .06, .12 }, { .36, .44, .17 }, { .58, .39, .13 },
	{ .04, .08, .22 }, { .12, .24, .12 }, { .30, .09, .06 }, { .68, .56, .16 },
	{ .37, .16, .26 }, { .07, .22, .32 }, { .90, .90, .90 }, { .59, .59, .59 },
	{ .36, .36, .36 }, { .19, .19, .19 }, { .09, .09, .09 }, { .01, .01, .01 },
};

struct shot {
	double light[3]; /* what white gives, as a share of the sensor's range */
	double noise;	 /* the most that a sample strays, likewise */
	bool spare_middle_gray;
};

static const struct shot dim_and_green = { { 0.14, 0.26, 0.16 }, 0.001 };
static const struct shot warm = { { 0.55, 0.6, 0.25 }, 0.001 };

struct camera {
	struct backend *backend;
	struct camring_pipeline *pipeline;
	struct frame *raw, *picture;
};

static void camera_close(struct camera *camera)
{
	camring_pipeline_free(camera->pipeline);
	frame_free(camera->raw);
	frame_free(camera->picture);
}

#define AUTO_CAMERA __attribute__((cleanup(camera_close))) struct camera

static struct camera camera_open(size_t backend, const char *sensor, const char *output)
{
	struct recipe recipe =
		recipe_for(sensor, output, COLUMNS * PATCH_PIXELS, ROWS * PATCH_PIXELS);
	struct camera camera = { backend_get(backend),
				 pipeline_for(backend_get(backend)->engine, &recipe) };

	camera.raw = input_new(&recipe);
	camera.picture = output_new(&recipe);
	return camera;
}

/* The sensor reads a sixteenth of its range in the dark, as most do. */
static void expose(struct camera *camera, const struct shot *shot)
{
	struct frame *raw = camera->raw;
	double max = (1 << raw->format.bits) - 1, black = (max + 1) / 16;

	for (int y = 0; y < raw->height; y++) {
		for (int x = 0; x < raw->width; x++) {
			int colour = ref_site_colour(&raw->format, x, y);
			int index = y / PATCH_PIXELS * COLUMNS + x / PATCH_PIXELS;
			double level = chart[index][colour] * shot->light[colour];

			if (!shot->spare_middle_gray || index != MIDDLE_GRAY)
				level += random_between(-shot->noise, shot->noise);
			frame_put(raw, 0, y, x, ref_clamp(black + level * (max - black), max));
		}
	}
}

static void develop(struct camera *camera, int frames)
{
	while (frames-- > 0)
		backend_run(camera->backend, camera->pipeline, camera->raw, camera->picture);
}

static void shoot(struct camera *camera, const struct shot *shot, int frames)
{
	expose(camera, shot);
	develop(camera, frames);
}

/* The mean of the patch's middle. */
static double patch(const struct camera *camera, int index, int colour)
{
	int left = index % COLUMNS * PATCH_PIXELS + 4, top = index / COLUMNS * PATCH_PIXELS + 4;
	int side = PATCH_PIXELS - 8;
	double sum = 0;

	for (int y = top; y < top + side; y++)
		for (int x = left; x < left + side; x++)
			sum += frame_get(camera->picture, 0, y, 3 * x + colour);
	return sum / (side * side);
}

/* Grays are within 8 levels of neutral, and run from bright to dark; red is red. */
static void assert_natural(const struct camera *camera)
{
	for (int i = GRAY_ROW * COLUMNS; i < ROWS * COLUMNS - 1; i++) {
		double red = patch(camera, i, 0), green = patch(camera, i, 1),
		       blue = patch(camera, i, 2);

		ck_assert_msg(fabs(red - green) < 8 && fabs(blue - green) < 8,
			      "%s, %s: gray %d is %.0f,%.0f,%.0f", camera->backend->name,
			      camera->raw->format.name, i % COLUMNS, red, green, blue);
		ck_assert_double_gt(green, patch(camera, i + 1, 1) + 10);
	}
	ck_assert_double_eq_tol(patch(camera, MIDDLE_GRAY, 1), 118, 35);
	ck_assert_double_lt(patch(camera, ROWS * COLUMNS - 1, 1), 45);
	ck_assert_double_gt(patch(camera, 14, 0), patch(camera, 14, 1) + 60);
}

START_TEST(a_tinted_dark_scene_is_natural_from_the_first_frame)
{
	static const char *const sensors[] = { "bayer-rggb10", "bayer-grbg12", "bayer-gbrg16",
					       "bayer-bggr8" };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sensors) * backend_count(); i++) {
		AUTO_CAMERA camera = camera_open(i / 8, sensors[i % 4], "rgb8");

		shoot(&camera, i / 4 % 2 ? &warm : &dim_and_green, 1);
		assert_natural(&camera);
	}
}
END_TEST

/* One patch is spared the noise, so that whatever changes there is the development's doing. */
START_TEST(noise_causes_no_flicker)
{
	struct shot noisy = dim_and_green;

	noisy.noise = 0.01;
	noisy.spare_middle_gray = true;
	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(b, "bayer-rggb10", "rgb32f pixel_range=0,255");
		double first[3], before[3];

		shoot(&camera, &noisy, 1);
		for (int colour = 0; colour < 3; colour++)
			first[colour] = before[colour] = patch(&camera, MIDDLE_GRAY, colour);
		for (int frame = 0; frame < 40; frame++) {
			shoot(&camera, &noisy, 1);
			for (int colour = 0; colour < 3; colour++) {
				double now = patch(&camera, MIDDLE_GRAY, colour);

				ck_assert_double_eq_tol(now, before[colour], 0.5);
				ck_assert_double_eq_tol(now, first[colour], 4);
				before[colour] = now;
			}
		}
	}
}
END_TEST

/* Sensors start with frames of zeros, or of nothing but their black level and its noise. */
START_TEST(black_first_frames_mislead_nothing)
{
	static const struct shot blacks[] = { { { -99, -99, -99 } }, { {} }, { {}, 0.002 } };

	for (size_t i = 0; i < ARRAY_SIZE(blacks) * backend_count(); i++) {
		AUTO_CAMERA camera = camera_open(i / 3, "bayer-rggb10", "rgb8");

		shoot(&camera, &blacks[i % 3], 5);
		ck_assert_double_lt(patch(&camera, MIDDLE_GRAY, 1), 30);
		/* A frame may be developed by the statistics of the one before. */
		shoot(&camera, &dim_and_green, 2);
		assert_natural(&camera);
	}
}
END_TEST

/* As in a recording of a masked camera, which no longer says where the mask was. */
START_TEST(a_blanked_corner_is_not_the_sensors_black)
{
	AUTO_CAMERA camera = camera_open(0, "bayer-rggb10", "rgb8");

	expose(&camera, &dim_and_green);
	for (int i = 0; i < PATCH_PIXELS * PATCH_PIXELS; i++)
		frame_put(camera.raw, 0, i / PATCH_PIXELS, i % PATCH_PIXELS, 0);
	backend_run(camera.backend, camera.pipeline, camera.raw, camera.picture);
	assert_natural(&camera);
}
END_TEST

START_TEST(a_change_of_light_is_followed)
{
	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(b, "bayer-rggb10", "rgb8");

		shoot(&camera, &warm, 3);
		shoot(&camera, &dim_and_green, 90);
		assert_natural(&camera);
	}
}
END_TEST

START_TEST(a_reset_forgets_the_last_scene)
{
	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(b, "bayer-rggb10", "rgb8");

		shoot(&camera, &warm, 3);
		camring_pipeline_reset(camera.pipeline);
		shoot(&camera, &dim_and_green, 1);
		assert_natural(&camera);
	}
}
END_TEST

/* Each colour clips at the same sample, so gains would turn a blown highlight pink. */
START_TEST(blown_highlights_stay_white)
{
	static const struct shot bright = { { 1.2, 2.2, 1.3 }, 0.001 };

	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(b, "bayer-rggb10", "rgb8");

		shoot(&camera, &bright, 1);
		for (int colour = 0; colour < 3; colour++)
			ck_assert_double_gt(patch(&camera, GRAY_ROW * COLUMNS, colour), 250);
	}
}
END_TEST

/* White is a 200th of the range above black, so even the greatest gain leaves it dark. */
START_TEST(a_very_dim_scene_is_still_seen)
{
	static const struct shot dusk = { { 0.003, 0.005, 0.003 }, 0.0002 };

	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(b, "bayer-rggb12", "rgb8");

		shoot(&camera, &dusk, 1);
		for (int colour = 0; colour < 3; colour++)
			ck_assert_double_eq_tol(patch(&camera, GRAY_ROW * COLUMNS, colour), 76, 12);
	}
}
END_TEST

START_TEST(a_torn_frame_leaves_no_lasting_tint)
{
	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(b, "bayer-rggb10", "rgb8");

		shoot(&camera, &dim_and_green, 8);
		for (int i = 0; i < 8 * camera.raw->width; i++)
			frame_put(camera.raw, 0, i / camera.raw->width, i % camera.raw->width, 0);
		develop(&camera, 4); /* of which one is measured */
		shoot(&camera, &dim_and_green, 30);
		assert_natural(&camera);
	}
}
END_TEST

START_TEST(red_light_is_not_brightened_until_it_clips)
{
	static const struct shot red = { { 0.9, 0.08, 0.02 }, 0.001 };

	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera =
			camera_open(b, "bayer-rggb12", "rgb8 color_matrix=1,0,0,0,1,0,0,0,1");

		shoot(&camera, &red, 1);
		ck_assert_double_lt(patch(&camera, GRAY_ROW * COLUMNS + 1, 0), 240);
	}
}
END_TEST

START_TEST(a_key_wins_over_develop_off)
{
	for (size_t b = 0; b < backend_count(); b++) {
		AUTO_CAMERA camera = camera_open(
			b, "bayer-rggb10", "rgb8 develop=off black_level=64 white_balance=auto");

		shoot(&camera, &warm, 1);
		for (int colour = 0; colour < 3; colour += 2)
			ck_assert_double_eq_tol(patch(&camera, MIDDLE_GRAY, colour) /
							patch(&camera, MIDDLE_GRAY, 1),
						1, 0.1);
		/* Still linear: 0.36 and 0.19 of the light. */
		ck_assert_double_eq_tol(patch(&camera, MIDDLE_GRAY - 1, 1) /
						patch(&camera, MIDDLE_GRAY, 1),
					1.9, 0.1);
	}
}
END_TEST

static struct exposure_reading measure(const struct camera *camera)
{
	struct input_settings input = { format_from_name("RG10"),
					{ camera->raw->width, camera->raw->height } };
	struct camring_image image = frame_image(camera->raw, camera->raw->block);

	return exposure_measure(&input, &image);
}

START_TEST(exposure_readings_follow_the_light)
{
	AUTO_CAMERA camera = camera_open(0, "bayer-rggb10", "rgb8");

	expose(&camera, &(struct shot){ { 0.2, 0.2, 0.2 } });

	struct exposure_reading dim = measure(&camera);

	ck_assert_double_eq_tol(dim.mean, 0.2 * 0.27, 0.015);
	ck_assert_double_eq(dim.clipped, 0);
	expose(&camera, &(struct shot){ { 0.8, 0.8, 0.8 } });
	ck_assert_double_eq_tol(measure(&camera).mean / dim.mean, 4, 0.4);
	expose(&camera, &(struct shot){ { 200, 200, 200 } });
	ck_assert_double_gt(measure(&camera).mean, 0.9);
	ck_assert_double_eq_tol(measure(&camera).clipped, 1, 0.001);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_tinted_dark_scene_is_natural_from_the_first_frame);
	tcase_add_test(tests, noise_causes_no_flicker);
	tcase_add_test(tests, black_first_frames_mislead_nothing);
	tcase_add_test(tests, a_blanked_corner_is_not_the_sensors_black);
	tcase_add_test(tests, a_change_of_light_is_followed);
	tcase_add_test(tests, a_reset_forgets_the_last_scene);
	tcase_add_test(tests, blown_highlights_stay_white);
	tcase_add_test(tests, a_very_dim_scene_is_still_seen);
	tcase_add_test(tests, a_torn_frame_leaves_no_lasting_tint);
	tcase_add_test(tests, red_light_is_not_brightened_until_it_clips);
	tcase_add_test(tests, a_key_wins_over_develop_off);
	tcase_add_test(tests, exposure_readings_follow_the_light);
}
