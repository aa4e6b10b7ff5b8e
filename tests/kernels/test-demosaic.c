// SPDX-License-Identifier: MIT
/* The quality demosaic has no formula to match, so these are the properties it must have. */
#include <math.h>

#include "reference/mosaic.h"
#include "trial.h"

static const char *const orders[] = { "bayer-rggb8", "bayer-grbg8", "bayer-gbrg8", "bayer-bggr8" };

static struct frame *picture_new(int width, int height)
{
	return frame_new(ref_format_find("rgb8"), width, height, (struct frame_shape){});
}

static struct frame *round_trip(struct backend *backend, const struct frame *picture,
				const char *order, const char *method)
{
	struct recipe recipe =
		recipe_for(order, "rgb8 develop=off", picture->width, picture->height);
	CAMRING_AUTO(frame) *mosaic = mosaic_of(picture, order);

	recipe_add(&recipe, CAMRING_OUTPUT, "demosaic=%s", method);
	return convert(backend, &recipe, mosaic);
}

/* A view of all but the outer @margin pixels. */
static struct frame inside(const struct frame *picture, int margin)
{
	struct frame view = *picture;

	view.offset[0] += margin * (view.stride[0] + 3);
	view.width -= 2 * margin;
	view.height -= 2 * margin;
	return view;
}

/* Exact, but that the outer @margin pixels may be off by 1. */
static void assert_restored(const struct frame *picture, const char *order, int margin)
{
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *restored =
			round_trip(backend_get(b), picture, order, "quality");
		struct frame middles[] = { inside(picture, margin), inside(restored, margin) };

		ck_assert_msg(frame_difference(&middles[0], &middles[1]) == 0 &&
				      frame_difference(picture, restored) <= 1,
			      "%s: %s %dx%d is off by %g", backend_get(b)->name, order,
			      picture->width, picture->height, frame_difference(picture, restored));
	}
}

static struct frame *ramp_new(int width, int height, const int start[3], int across, int down)
{
	struct frame *picture = picture_new(width, height);

	for (int y = 0; y < height; y++)
		for (int x = 0; x < width; x++)
			for (int colour = 0; colour < 3; colour++)
				frame_put(picture, 0, y, 3 * x + colour,
					  start[colour] + across * x + down * y);
	return picture;
}

START_TEST(flat_colours_are_exact_to_the_corners)
{
	static const int colours[][3] = {
		{ 255, 0, 0 }, { 0, 255, 0 }, { 0, 0, 255 }, { 255, 255, 255 }, { 200, 90, 31 }
	};
	static const int sizes[][2] = { { 2, 2 }, { 3, 2 },   { 2, 5 },
					{ 5, 7 }, { 64, 16 }, { 301, 41 } };

	for (size_t i = 0; i < ARRAY_SIZE(orders) * ARRAY_SIZE(colours) * ARRAY_SIZE(sizes); i++) {
		const int *size = sizes[i / ARRAY_SIZE(orders) / ARRAY_SIZE(colours)];
		CAMRING_AUTO(frame) *picture =
			ramp_new(size[0], size[1], colours[i % ARRAY_SIZE(colours)], 0, 0);

		assert_restored(picture, orders[i % ARRAY_SIZE(orders)], 0);
	}
}
END_TEST

/* The mirror at a border folds a ramp, which costs the outermost pixels a level. */
START_TEST(ramps_are_exact)
{
	static const int slopes[][2] = { { 2, 0 }, { 0, 2 }, { 1, 1 }, { 2, -1 } };

	for (size_t i = 0; i < ARRAY_SIZE(orders) * ARRAY_SIZE(slopes); i++) {
		CAMRING_AUTO(frame) *picture =
			ramp_new(50 + i % 3, 36 + i % 5, (int[]){ 120, 45, 80 }, slopes[i / 4][0],
				 slopes[i / 4][1]);

		assert_restored(picture, orders[i % 4], 2);
	}
}
END_TEST

static void assert_sites_kept(const struct backend *backend, const struct frame *mosaic,
			      const struct frame *picture)
{
	for (int y = 0; y < mosaic->height; y++)
		for (int x = 0; x < mosaic->width; x++)
			if (frame_get(picture, 0, y,
				      3 * x + ref_site_colour(&mosaic->format, x, y)) !=
			    frame_get(mosaic, 0, y, x))
				ck_abort_msg("%s changes the %s sample at %d,%d", backend->name,
					     mosaic->format.name, x, y);
}

START_TEST(measured_samples_are_kept)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(orders); i++) {
		struct recipe recipe = recipe_for(orders[i / 2], "rgb8 develop=off", 140 + i, 37);

		if (i % 2) {
			recipe_add(&recipe, CAMRING_INPUT, "format=%.10s16", orders[i / 2]);
			recipe_add(&recipe, CAMRING_OUTPUT, "format=rgb16");
		}

		CAMRING_AUTO(frame) *mosaic = input_random(&recipe);

		for (size_t b = 0; b < backend_count(); b++) {
			CAMRING_AUTO(frame) *picture = convert(backend_get(b), &recipe, mosaic);

			assert_sites_kept(backend_get(b), mosaic, picture);
		}
	}
}
END_TEST

/* Tinted patches under fences, rings and slanted edges, a little soft as a lens leaves them. */
static double scene_sample(double x, double y, int colour)
{
	static const double tints[][3] = {
		{ 1, 0.9, 0.7 }, { 0.6, 0.8, 1 }, { 0.9, 0.6, 0.5 }, { 0.7, 0.9, 0.6 }
	};
	int patch = (int)((x + 0.2 * y) / 64) % 2 + 2 * ((int)((y + 0.1 * x) / 64) % 2);
	double waves[] = { sin(1.7 * x + 0.15 * y), sin(0.1 * x + 1.5 * y),
			   sin(0.012 * (pow(x - 40, 2) + pow(y - 96, 2))),
			   sin(0.35 * x - 0.22 * y) };

	return 255 * tints[patch][colour] * (0.5 + 0.3 * tanh(2 * waves[patch]));
}

START_TEST(quality_beats_the_simpler_methods)
{
	CAMRING_AUTO(frame) *scene = picture_new(128, 128);

	for (int y = 0; y < scene->height; y++)
		for (int x = 0; x < scene->width; x++)
			for (int colour = 0; colour < 3; colour++)
				frame_put(scene, 0, y, 3 * x + colour, scene_sample(x, y, colour));
	for (size_t i = 0; i < ARRAY_SIZE(orders) * backend_count(); i++) {
		struct backend *backend = backend_get(i / 4);
		CAMRING_AUTO(frame) *mosaic = mosaic_of(scene, orders[i % 4]);
		CAMRING_AUTO(frame) *yardstick = hamilton_adams(mosaic);
		CAMRING_AUTO(frame) *bilinear =
			round_trip(backend, scene, orders[i % 4], "bilinear");
		CAMRING_AUTO(frame) *quality = round_trip(backend, scene, orders[i % 4], "quality");
		struct cpsnr ours = cpsnr_between(scene, quality),
			     theirs = cpsnr_between(scene, yardstick);

		ck_assert_double_gt(theirs.middle, cpsnr_between(scene, bilinear).middle + 3);
		ck_assert_double_gt(ours.middle, theirs.middle);
		ck_assert_double_gt(ours.border, theirs.border);
	}
}
END_TEST

/* Noise is the hard case: wherever two directions tie, a rounding could pick either. */
static void try_agreement(const struct recipe *recipe)
{
	CAMRING_AUTO(frame) *input = input_random(recipe);
	CAMRING_AUTO(frame) *first = convert(backend_get(0), recipe, input);

	for (size_t b = 1; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *other = convert(backend_get(b), recipe, input);
		double difference = frame_difference(first, other);

		ck_assert_msg(difference <= 1, "%s and %s are %g apart: %s", backend_get(0)->name,
			      backend_get(b)->name, difference, recipe_text(recipe));
	}
}

START_TEST(back_ends_agree_within_one)
{
	static const char *const outputs[] = { "rgb8",	"bgr8", "rgba8",	  "bgra8",
					       "gray8", "nv12", "rgb8 layout=chw" };
	static const char *const developments[] = { "develop=off", "develop=auto",
						    "black_level=9 white_balance=1.7,1,1.4" };
	static const int most[][2] = {
		{ 6, 6 }, { 200, 12 }, { 20, 150 }, { 1300, 5 }, { 400, 80 }
	};

	for (size_t i = 0; i < 10 * ref_format_count; i++) {
		const struct ref_format *sensor = &ref_formats[i / 10];
		int width = 2 + random_below(most[i % 5][0]),
		    height = 2 + random_below(most[i % 5][1]);
		struct recipe recipe = recipe_for(
			sensor->name, outputs[random_below(ARRAY_SIZE(outputs))], width, height);

		recipe_add(&recipe, CAMRING_OUTPUT, "%s",
			   developments[random_below(ARRAY_SIZE(developments))]);
		if (sensor->tile && trial_is_wanted(&recipe))
			try_agreement(&recipe);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, flat_colours_are_exact_to_the_corners);
	tcase_add_test(tests, ramps_are_exact);
	tcase_add_test(tests, measured_samples_are_kept);
	tcase_add_test(tests, quality_beats_the_simpler_methods);
	tcase_add_test(tests, back_ends_agree_within_one);
}
