// SPDX-License-Identifier: MIT
/* Crops, turns, resizes and warps, against the reference and by their properties. */
#include <math.h>

#include "camring-sample.h"
#include "trial.h"

#define OUT CAMRING_OUTPUT

static const char *const interpolations[] = { "nearest", "linear", "cubic", "area" };

#define PICK_FROM(words) (words)[random_below(ARRAY_SIZE(words))]

static void draw_framing(struct recipe *recipe, int width, int height, int most_side)
{
	static const char *const flips[] = { "horizontal", "vertical", "both" };
	static const char *const fits[] = { "stretch", "letterbox", "crop" };
	int x = random_below(width), y = random_below(height);

	if (random_below(3) == 0)
		recipe_add(recipe, OUT, "crop=%d,%d,%ux%u", x, y, 1 + random_below(width - x),
			   1 + random_below(height - y));
	if (random_below(3) == 0)
		recipe_add(recipe, OUT, "flip=%s", PICK_FROM(flips));
	if (random_below(3) == 0)
		recipe_add(recipe, OUT, "rotate=%u", 90 + 90 * random_below(3));
	if (random_below(4))
		recipe_add(recipe, OUT, "size=%ux%u fit=%s", 1 + random_below(most_side),
			   1 + random_below(most_side / 3), PICK_FROM(fits));
	if (random_below(2))
		recipe_add(recipe, OUT, "pad=114,20,250");
}

static void draw_lens(struct recipe *recipe, int width, int height)
{
	static const char *const lenses[] = {
		"distortion=-0.21,0.07,0.004,-0.003",
		"distortion=0.3,-0.1,0.01,0.002,0.05",
		"distortion=0.4,0.1,-0.004,0.006,0.02,0.6,0.15,0.03",
		"distortion=0.4,0.1,-0.004,0.006,0.02,0.2,0.15,0.03,0.01,-0.02,0.015,0.01",
		"distortion_model=fisheye distortion=0.08,-0.04,0.02,-0.005",
	};
	int side = MAX(width, height);

	recipe_add(recipe, CAMRING_INPUT, "intrinsics=%g,%g,%g,%g %s", 0.8 * side, 0.85 * side,
		   0.47 * width, 0.52 * height, PICK_FROM(lenses));
}

static void draw_warp(struct recipe *recipe, int width, int height)
{
	double angle = random_between(-0.6, 0.6), scale = random_between(0.7, 1.5);
	double c = scale * cos(angle), s = scale * sin(angle),
	       tilt = 0.1 / MAX(MAX(width, height), 100);
	int kind = random_below(5);

	if (kind < 3) {
		draw_lens(recipe, width, height);
		recipe_add(recipe, OUT, "undistort=yes");
	}
	if (kind > 0)
		recipe_add(recipe, OUT, "%s=%.4f,%.4f,%.2f,%.4f,%.4f,%.2f%s",
			   kind % 2 ? "affine" : "perspective", c, s + 0.1,
			   (width * (1 - c) - s * height) / 2, -s, c,
			   (height * (1 - c) + s * width) / 2,
			   kind % 2 ? "" : text_printf(",%.6f,%.6f,1", tilt, -0.7 * tilt));
}

static void try_sampling(const struct ref_format *from, const char *to, int most_side, bool warped)
{
	int width = 2 + random_below(most_side), height = 2 + random_below(most_side / 3);
	struct recipe recipe = recipe_for(from->name, to, width, height);

	if (from->tile)
		recipe_add(&recipe, OUT, "demosaic=bilinear %s",
			   random_below(3) ? "develop=off"
					   : "black_level=9 white_balance=1.3,1,1.2");
	if (warped)
		draw_warp(&recipe, width, height);
	draw_framing(&recipe, width, height, most_side);
	recipe_add(&recipe, OUT, "interpolation=%s", interpolations[random_below(warped ? 3 : 4)]);
	if (random_below(5) == 0)
		recipe_add(&recipe, OUT, "hue=30 brightness=0.1");
	trial_run_random(&recipe);
}

START_TEST(every_pair_samples_as_the_reference_does)
{
	for (size_t i = 0; i < ref_format_count * ref_format_count; i++) {
		const struct ref_format *from = &ref_formats[i / ref_format_count],
					*to = &ref_formats[i % ref_format_count];
		const char *tensor =
			to->model == REF_RGB && random_below(3) == 0 ? "layout=chw" : "";

		if (to->output && !to->tile)
			try_sampling(from,
				     text_printf("%s %s %s", to->name, tensor,
						 ref_is_float(to) ? "mean=0.4 std=0.3" : ""),
				     random_below(10) ? 60 : 180, _i);
	}
	trials_finish(_i ? "warps" : "resizes");
}
END_TEST

/* Rows of some width are sampled straight from their bytes. Floats show the least error. */
START_TEST(wide_rows_of_bytes_sample_as_the_reference_does)
{
	static const char *const inputs[] = { "yuyv",	       "vyuy",	      "nv12",
					      "i420",	       "i422",	      "gray8",
					      "bgr8",	       "rgba8",	      "bayer-rggb8",
					      "bayer-gbrg8",   "bayer-grbg8", "bayer-bggr8",
					      "bayer-grbg10p", "bayer-bggr12" };
	static const char *const grades[] = { "develop=off", "develop=off",
					      "black_level=9.3 white_balance=1.9,1,1.4 gain=1.2",
					      "develop=off black_level=16 gain=1.5" };
	static const char *const outputs[] = { "rgb32f layout=chw", "bgra32f", "gray32f", "rgb8",
					       "rgba16f layout=chw" };

	for (size_t i = 0; i < 40 * ARRAY_SIZE(inputs); i++) {
		const struct ref_format *from = ref_format_find(inputs[i % ARRAY_SIZE(inputs)]);
		int width = 64 + random_below(i % 5 ? 40 : 400), height = 2 + random_below(40);
		struct recipe recipe = recipe_for(from->name, PICK_FROM(outputs), width, height);

		draw_framing(&recipe, width, height, 130);
		recipe_add(&recipe, OUT, "interpolation=%s", PICK_FROM(interpolations));
		if (from->tile)
			recipe_add(&recipe, OUT, "demosaic=bilinear %s", PICK_FROM(grades));
		trial_run_random(&recipe);
	}
	trials_finish("wide rows of bytes");
}
END_TEST

/* A whole ratio weighs rows alike, and they are added up before they are weighed. */
START_TEST(whole_ratios_shrink_as_the_reference_does)
{
	static const char *const inputs[] = { "yuyv", "nv12", "i420", "gray8", "bgr8", "rgba8" };
	static const char *const outputs[] = { "bgra32f", "gray32f", "rgb8", "nv12" };

	for (int down = 2; down <= 8; down++) {
		for (size_t i = 0; i < 3 * ARRAY_SIZE(inputs); i++) {
			int across = i % 3 ? down : 1 + (int)random_below(8);
			int width = 64 + random_below(20), height = 1 + random_below(5);
			struct recipe recipe = recipe_for(inputs[i / 3], PICK_FROM(outputs),
							  across * width, down * height);

			recipe_add(&recipe, OUT, "size=%dx%d interpolation=area %s", width, height,
				   random_below(3) ? "" : "flip=both");
			trial_run_random(&recipe);
		}
	}
	trials_finish("whole ratios");
}
END_TEST

/* Even crops of some width, flips and turns have short ways of their own in 8 bits. */
START_TEST(pixels_that_only_move_match_the_reference)
{
	static const char *const inputs[] = { "yuyv",  "vyuy", "nv12", "i420",
					      "gray8", "bgr8", "rgba8" };
	static const char *const outputs[] = { "rgb8", "bgra8", "gray8", "uyvy", "nv12", "yv12" };
	static const char *const flips[] = { "none", "horizontal", "vertical", "both" };
	const size_t moves = 4 * ARRAY_SIZE(flips);

	for (size_t i = 0; i < ARRAY_SIZE(inputs) * ARRAY_SIZE(outputs) * moves; i++) {
		size_t pair = i / moves;
		int width = 64 + 2 * random_below(50), height = 1 + random_below(i % 7 ? 8 : 150);
		int x = 2 * random_below(9), y = random_below(4);
		struct recipe recipe = recipe_for(
			inputs[pair % ARRAY_SIZE(inputs)], outputs[pair / ARRAY_SIZE(inputs)],
			x + width + random_below(5), y + height + random_below(3));

		recipe_add(&recipe, OUT, "crop=%d,%d,%dx%d flip=%s rotate=%zu", x, y, width, height,
			   flips[i % 4], i / 4 % 4 * 90);
		trial_run_random(&recipe);
	}
	trials_finish("moves");
}
END_TEST

/* Nothing is resampled here, so rows are read from where the crop starts. */
START_TEST(crops_between_bars_match_the_reference)
{
	static const char *const inputs[] = { "yuyv",	"p010",	       "gray10p",
					      "bgr32f", "bayer-gbrg8", "bayer-grbg10p" };

	for (size_t i = 0; i < 16 * ARRAY_SIZE(inputs); i++) {
		const struct ref_format *from = ref_format_find(inputs[i / 16]);
		int x = 2 * random_below(40), width = 2 + random_below(150),
		    bars = 2 * random_below(9);
		struct recipe recipe =
			recipe_for(from->name, "rgb32f layout=chw", x + width + random_below(3), 9);

		recipe_add(&recipe, OUT, "crop=%d,1,%dx7 size=%dx%d fit=letterbox flip=%s %s", x,
			   width, width + (i % 2 ? bars : 0), 7 + (i % 2 ? 0 : bars),
			   i % 3 ? "none" : "vertical",
			   from->tile ? "demosaic=bilinear develop=off" : "");
		trial_run_random(&recipe);
	}
	trials_finish("crops between bars");
}
END_TEST

static const struct {
	int width, height;
	const char *keys;
} extremes[] = {
	{ 16384, 2, "size=1x16384 interpolation=linear" },
	{ 2, 16384, "size=16384x1 interpolation=cubic" },
	{ 16384, 2, "rotate=90" },
	{ 16384, 2, "size=3x1" },
	{ 2, 16384, "size=1x2 flip=vertical" },
	{ 16383, 2, "size=16384x1 interpolation=nearest" },
	{ 16384, 2, "flip=horizontal" },
	{ 16384, 2, "size=40x40 fit=letterbox" },
	{ 16384, 2, "size=40x40 fit=crop" },
	{ 16384, 2, "crop=16383,1,1x1 size=600x3" },
	{ 2, 2, "size=1100x70" },
	{ 700, 300, "size=1x1" },
	{ 1280, 72, "size=640x36" },
	{ 1920, 108, "size=640x64 fit=letterbox interpolation=linear" },
	{ 1300, 70, "crop=3,1,1290x67" },
	{ 1100, 90, "rotate=270" },
	{ 40, 30, "affine=1,0,1e8,0,1,0 pad=9,99,199" },
	{ 40, 30, "affine=1000,0,0,0,1000,0" },
};

START_TEST(extreme_shapes_match_the_reference)
{
	static const char *const pairs[][2] = {
		{ "yuyv", "rgb8" },
		{ "nv12", "rgb32f layout=chw" },
		{ "bayer-grbg10p", "i420 develop=off demosaic=bilinear" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(extremes) * ARRAY_SIZE(pairs); i++) {
		struct recipe recipe = recipe_for(pairs[i % 3][0], pairs[i % 3][1],
						  extremes[i / 3].width, extremes[i / 3].height);

		recipe_add(&recipe, OUT, "%s", extremes[i / 3].keys);
		trial_run_random(&recipe);
	}
	trials_finish("extreme shapes");
}
END_TEST

/* What each key makes of the picture 1 2 3 / 4 5 6, row by row. */
static const struct {
	const char *keys;
	int expected[12];
} arrangements[] = {
	{ "rotate=90", { 4, 1, 5, 2, 6, 3 } },
	{ "rotate=-90", { 3, 6, 2, 5, 1, 4 } },
	{ "flip=horizontal", { 3, 2, 1, 6, 5, 4 } },
	{ "flip=horizontal rotate=90", { 6, 3, 5, 2, 4, 1 } },
	{ "crop=1,0,2x2 flip=vertical", { 5, 6, 2, 3 } },
	{ "size=3x4 fit=letterbox pad=9", { 9, 9, 9, 1, 2, 3, 4, 5, 6, 9, 9, 9 } },
	{ "size=1x2 fit=crop", { 2, 5 } },
	{ "affine=1,0,1,0,1,0 pad=9", { 9, 1, 2, 9, 4, 5 } },
};

START_TEST(keys_move_pixels_as_their_names_say)
{
	struct recipe recipe =
		recipe_for("gray8", text_printf("gray8 %s", arrangements[_i].keys), 3, 2);
	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int i = 0; i < 6; i++)
		frame_put(input, 0, i / 3, i % 3, 1 + i);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int i = 0; i < output->width * output->height; i++)
			ck_assert_double_eq(
				frame_get(output, 0, i / output->width, i % output->width),
				arrangements[_i].expected[i]);
	}
}
END_TEST

#define FROM_ABOVE "perspective=-0.1537,-1.622,35.89,0,-1.216,28.74,0,-0.05406,1 crop=0,0,60x60"

static const struct {
	const char *keys;
	int width, height;
	int column, row_beyond; /* of the output, whose row 8 shows the picture */
} horizons[] = {
	/* The picture shrinks towards a horizon at row 25, above the middle of the output. */
	{ "perspective=1,0,0,0,1,0,0,0.04,1", 80, 60, 10, 40 },
	/* A camera looks ahead, and the sky's mirror image would fill more of the view. */
	{ FROM_ABOVE " flip=none", 77, 51, 30, 45 },
	{ FROM_ABOVE " flip=horizontal", 77, 51, 30, 45 },
};

START_TEST(a_perspective_shows_the_real_side_of_its_horizon)
{
	auto view = horizons[_i];
	struct recipe recipe =
		recipe_for("gray8", text_printf("gray8 %s", view.keys), view.width, view.height);
	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int i = 0; i < view.width * view.height; i++)
		frame_put(input, 0, i / view.width, i % view.width, 200);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		ck_assert_double_eq(frame_get(output, 0, 8, view.column), 200);
		ck_assert_double_eq(frame_get(output, 0, view.row_beyond, view.column), 0);
	}
}
END_TEST

static const char *const lenses_that_turn_back[] = {
	"distortion=-0.35,0,0,0",
	"distortion=-0.4,0.2,0.001,0.002,-0.06",
	"distortion=0,0,0,0,0,0.9,0,0",
	"distortion=-0.4,0,0,0,0,-0.3,0,0",
	"distortion_model=fisheye distortion=0.05,-0.03,0.02,-0.04",
};

/* The frame brightens from left to right, so a ghost is where a row darkens again. */
START_TEST(undistortion_shows_no_ghosts)
{
	enum { SIDE = 200, CANVAS = 1600 };
	struct recipe recipe = recipe_for(
		"gray8",
		text_printf("gray8 undistort=yes crop=100,100,%dx1 interpolation=nearest", CANVAS),
		SIDE, SIDE);

	recipe_add(&recipe, CAMRING_INPUT, "intrinsics=60,60,100,100 %s",
		   lenses_that_turn_back[_i]);

	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int i = 0; i < SIDE * SIDE; i++)
		frame_put(input, 0, i / SIDE, i % SIDE, i % SIDE + 1);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);
		int x = 1;

		for (; x < CANVAS && frame_get(output, 0, 0, x) > 0; x++)
			ck_assert_double_ge(frame_get(output, 0, 0, x),
					    frame_get(output, 0, 0, x - 1));
		ck_assert_double_eq(frame_get(output, 0, 0, x - 1), SIDE);
		for (; x < CANVAS; x++)
			ck_assert_double_eq(frame_get(output, 0, 0, x), 0);
	}
}
END_TEST

/* (1 - 2.001 r2) / (1 - 2 r2) is 1, but for a thin ring. */
START_TEST(a_pole_that_a_zero_cancels_does_not_limit_a_lens)
{
	for (int step = 0; step < 200; step++) {
		double pole = 1.9 + step * 0.001;
		struct recipe recipe = recipe_for("gray8", "gray8 undistort=yes", 64, 64);

		recipe_add(&recipe, CAMRING_INPUT,
			   "intrinsics=30,30,32,32 distortion=%f,0,0,0,0,%f,0,0",
			   -pole + (_i ? 0.001 : -0.001), -pole);

		CAMRING_AUTO(camring_pipeline) *pipeline =
			pipeline_for(backend_get(0)->engine, &recipe);

		ck_assert_float_infinite(camring_pipeline_geometry(pipeline)->undone_limit);
	}
}
END_TEST

/* One line in four is white, so point samples would be black or white in broad bands. */
START_TEST(shrinking_does_not_alias_by_default)
{
	static const char *const shrinks[] = {
		"size=49x37", "affine=0.122,0,0,0,0.122,0 crop=2,2,40x30",
		"affine=1,0.01,0,0,1,0 crop=20,20,360x260 size=44x32"
	};
	struct recipe recipe = recipe_for("gray8", text_printf("gray8 %s", shrinks[_i]), 400, 300);
	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int i = 0; i < input->width * input->height; i++)
		frame_put(input, 0, i / input->width, i % input->width, i % 4 ? 0 : 255);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int i = 0; i < output->width * output->height; i++)
			if (fabs(frame_get(output, 0, i / output->width, i % output->width) - 64) >
			    12)
				ck_abort_msg(
					"%s: %s aliases to %g", backend_get(b)->name, shrinks[_i],
					frame_get(output, 0, i / output->width, i % output->width));
	}
}
END_TEST

/* The quality demosaic has no reference, but sampling it must equal sampling its result. */
START_TEST(the_quality_demosaic_is_sampled_like_a_picture)
{
	for (size_t i = 0; i < 20 * backend_count(); i++) {
		int width = 2 + random_below(200), height = 2 + random_below(70);
		struct recipe whole = recipe_for(
			"bayer-gbrg12", "rgb32f develop=off demosaic=quality", width, height);
		struct recipe framed =
			recipe_for("rgb32f", "rgb8 interpolation=linear", width, height);
		CAMRING_AUTO(frame) *mosaic = input_random(&whole);
		CAMRING_AUTO(frame) *picture = convert(backend_get(i / 20), &whole, mosaic);

		if (i % 2)
			draw_warp(&framed, width, height);
		draw_framing(&framed, width, height, 150);

		CAMRING_AUTO(frame) *in_two = convert(backend_get(i / 20), &framed, picture);

		recipe_add(&framed, CAMRING_INPUT, "format=bayer-gbrg12");
		recipe_add(&framed, OUT, "develop=off demosaic=quality");

		CAMRING_AUTO(frame) *in_one = convert(backend_get(i / 20), &framed, mosaic);

		ck_assert_msg(frame_difference(in_one, in_two) <= 1, "%s is off by %g: %s",
			      backend_get(i / 20)->name, frame_difference(in_one, in_two),
			      recipe_text(&framed));
	}
}
END_TEST

START_TEST(points_map_back_to_the_sensor)
{
	for (int i = 0; i < 300; i++) {
		struct recipe recipe = recipe_for("yuyv", "rgb8", 1280, 720);

		if (i % 2)
			draw_warp(&recipe, 1280, 720);
		draw_framing(&recipe, 1280, 720, 900);
		if (!trial_is_wanted(&recipe))
			continue;

		struct conversion conversion = recipe_read(&recipe);
		struct ref_box box = ref_picture_box(&conversion);
		CAMRING_AUTO(camring_pipeline) *pipeline =
			pipeline_for(backend_get(0)->engine, &recipe);
		float x = box.x + random_between(0, box.width - 1),
		      y = box.y + random_between(0, box.height - 1);
		double true_x = x, true_y = y;

		ref_map_point(&conversion, &true_x, &true_y);
		camring_pipeline_map_point(pipeline, &x, &y);
		ck_assert_msg(hypot(x - true_x, y - true_y) < 0.02, "%g,%g, not %g,%g: %s", x, y,
			      true_x, true_y, recipe_text(&recipe));
	}
}
END_TEST

/* Where the lens puts the ray through x, y, 1. */
static void project(const struct camring_lens *lens, double *x, double *y)
{
	struct conversion through = { .out = { .width = 1, .height = 1 },
				      .framing = { .undistort = true,
						   .fisheye = lens->fisheye,
						   .crop = { 0, 0, 1, 1 },
						   .intrinsics = { lens->fx, lens->fy, lens->cx,
								   lens->cy } } };

	for (int i = 0; i < 12; i++)
		through.framing.distortion[i] = lens->distortion[i];
	*x = lens->fx * *x + lens->cx;
	*y = lens->fy * *y + lens->cy;
	ref_map_point(&through, x, y);
}

/* A ray, turned as the picture is, meets the stream's lens where the stream shows it. */
START_TEST(a_stream_has_its_own_intrinsics)
{
	for (int i = 0; i < 200; i++) {
		struct recipe plain = recipe_for("yuyv", "rgb8", 640, 480);

		draw_lens(&plain, 640, 480);

		struct recipe recipe = plain;

		recipe_add(&recipe, OUT, "undistort=%s", i % 2 ? "yes" : "no");
		draw_framing(&recipe, 640, 480, 900);
		if (!trial_is_wanted(&recipe))
			continue;

		struct conversion conversion = recipe_read(&recipe);
		CAMRING_AUTO(camring_pipeline) *camera =
			pipeline_for(backend_get(0)->engine, &plain);
		CAMRING_AUTO(camring_pipeline) *stream =
			pipeline_for(backend_get(0)->engine, &recipe);
		double sensor_x = 0.3, sensor_y = -0.2;
		double x = conversion.framing.flip_x ? -sensor_x : sensor_x,
		       y = conversion.framing.flip_y ? -sensor_y : sensor_y;

		for (int turn = 0; turn < conversion.framing.quarter_turns; turn++)
			y = CAMRING_TAKE(x, -y);
		project(&camring_pipeline_geometry(camera)->lens, &sensor_x, &sensor_y);
		project(&camring_pipeline_geometry(stream)->lens, &x, &y);
		ref_map_point(&conversion, &x, &y);
		ck_assert_msg(hypot(x - sensor_x, y - sensor_y) < 0.02, "%g,%g, not %g,%g: %s", x,
			      y, sensor_x, sensor_y, recipe_text(&recipe));
	}
}
END_TEST

START_TEST(the_public_samplers_use_half_pixel_centres)
{
	static const uint8_t bytes[][6] = { { 1, 10, 1, 20, 77, 77 }, { 1, 30, 1, 80, 77, 77 } };
	static const uint16_t words[][6] = { { 1, 10, 1, 20, 77, 77 }, { 1, 30, 1, 80, 77, 77 } };
	static const float floats[][6] = { { 1, 10, 1, 20, 77, 77 }, { 1, 30, 1, 80, 77, 77 } };
	const void *const data[] = { bytes, words, floats };
	struct camring_texture texture = { data[_i], 6 << _i, 2, 2, 2, 1 << _i };

	ck_assert_float_eq(camring_sample_point(&texture, 0.99f, 1, 1), 30);
	ck_assert_float_eq(camring_sample_point(&texture, 9, -0.5f, 1), 20);
	ck_assert_float_eq(camring_sample_bilinear(&texture, 1.5f, 0.5f, 1), 20);
	ck_assert_float_eq(camring_sample_bilinear(&texture, 1, 1, 1), 35);
	ck_assert_float_eq(camring_sample_bilinear(&texture, 0.75f, 40, 1), 42.5f);
	ck_assert_float_eq(camring_sample_bilinear(&texture, -3, 0.75f, 0), 1);
	ck_assert_float_eq(camring_sample_point(&texture, 1e12f, 1e12f, 1), 80);
	ck_assert_float_eq(camring_sample_bilinear(&texture, 1e12f, -INFINITY, 1), 20);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_pair_samples_as_the_reference_does, 0, 2);
	tcase_add_test(tests, extreme_shapes_match_the_reference);
	tcase_add_test(tests, wide_rows_of_bytes_sample_as_the_reference_does);
	tcase_add_test(tests, whole_ratios_shrink_as_the_reference_does);
	tcase_add_test(tests, pixels_that_only_move_match_the_reference);
	tcase_add_test(tests, crops_between_bars_match_the_reference);
	tcase_add_loop_test(tests, keys_move_pixels_as_their_names_say, 0,
			    ARRAY_SIZE(arrangements));
	tcase_add_loop_test(tests, a_perspective_shows_the_real_side_of_its_horizon, 0,
			    ARRAY_SIZE(horizons));
	tcase_add_loop_test(tests, undistortion_shows_no_ghosts, 0,
			    ARRAY_SIZE(lenses_that_turn_back));
	tcase_add_loop_test(tests, a_pole_that_a_zero_cancels_does_not_limit_a_lens, 0, 2);
	tcase_add_loop_test(tests, shrinking_does_not_alias_by_default, 0, 3);
	tcase_add_test(tests, the_quality_demosaic_is_sampled_like_a_picture);
	tcase_add_test(tests, points_map_back_to_the_sensor);
	tcase_add_test(tests, a_stream_has_its_own_intrinsics);
	tcase_add_loop_test(tests, the_public_samplers_use_half_pixel_centres, 0, 3);
}
