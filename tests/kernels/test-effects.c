// SPDX-License-Identifier: MIT
/* Filters, colour maps, flow and point clouds. */
#include <math.h>
#include <string.h>

#include "trial.h"

#define OUT CAMRING_OUTPUT

static const char *const framings[] = {
	"",
	"",
	"",
	"rotate=90",
	"size=70x50 fit=letterbox pad=200,10,90",
	"size=33x9",
	"affine=0.9,0.2,1.3,-0.2,0.9,2.1 interpolation=linear",
};

static struct recipe framed_recipe(const struct ref_format *from, const struct ref_format *to)
{
	bool large = random_below(25) == 0;
	int width = 2 + random_below(large ? 700 : 50), height = 2 + random_below(large ? 40 : 12);
	struct recipe recipe = recipe_for(from->name, to->name, width, height);

	recipe_add(&recipe, OUT, "%s %s", framings[random_below(ARRAY_SIZE(framings))],
		   from->tile ? "develop=off demosaic=bilinear" : "");
	if (to->model == REF_RGB && random_below(4) == 0)
		recipe_add(&recipe, OUT, "layout=chw");
	return recipe;
}

/* The scales keep the edges of noise short of white. */
static void draw_filter(struct recipe *recipe, const struct ref_format *to)
{
	static const char *const sobels[] = { "filter_scale=0.3",
					      "filter_radius=2 filter_scale=0.02",
					      "filter_radius=3 filter_scale=0.002", "" };
	int kind = to->model == REF_YUV ? 0 : random_below(5);

	if (kind < 2)
		recipe_add(recipe, OUT, "filter=box filter_radius=%u %s",
			   1 + random_below(random_below(6) ? 2 : 8),
			   kind ? "filter_scale=1.5" : "");
	else if (kind < 4)
		recipe_add(recipe, OUT, "filter=sobel %s",
			   sobels[random_below(ARRAY_SIZE(sobels))]);
	if (kind == 4 || (kind > 0 && random_below(4) == 0))
		recipe_add(recipe, OUT, "threshold=0.45");
}

START_TEST(filters_match_the_reference)
{
	for (size_t i = 0; i < ref_format_count * ref_format_count; i++) {
		const struct ref_format *from = &ref_formats[i / ref_format_count],
					*to = &ref_formats[i % ref_format_count];

		if (!to->output || to->tile || random_below(2))
			continue;

		struct recipe recipe = framed_recipe(from, to);

		draw_filter(&recipe, to);
		trial_run_random(&recipe);
	}
	trials_finish("filters");
}
END_TEST

/* The CPU filters these as they are stored, and scales them afterwards. */
START_TEST(filters_on_unconverted_samples_match_the_reference)
{
	static const char *const pairs[][2] = { { "gray8", "gray8" },	 { "gray10p", "gray16" },
						{ "gray16", "gray32f" }, { "rgb8", "rgb8" },
						{ "bgra8", "bgr8" },	 { "rgb16", "rgba16" } };
	static const char *const filters[] = { "box", "box filter_radius=4", "box filter_radius=8",
					       "box threshold=0.47", "sobel filter_scale=0.3" };

	for (size_t i = 0; i < ARRAY_SIZE(pairs) * ARRAY_SIZE(filters); i++) {
		const char *const *pair = pairs[i / ARRAY_SIZE(filters)];
		struct recipe recipe = recipe_for(pair[0], pair[1], 60 + random_below(80), 25);

		recipe_add(&recipe, OUT, "filter=%s", filters[i % ARRAY_SIZE(filters)]);
		trial_run_random(&recipe);
	}
	trials_finish("unconverted samples");
}
END_TEST

/* A box keeps running sums down the picture, and sums a wide one in fours. */
START_TEST(boxes_of_every_radius_match_the_reference)
{
	for (int radius = 1; radius <= 8; radius++) {
		struct recipe recipe = recipe_for(
			"gray32f", text_printf("gray32f filter=box filter_radius=%d", radius),
			61 + radius, 90);

		trial_run_random(&recipe);
	}
	trials_finish("boxes");
}
END_TEST

START_TEST(a_box_leaves_no_trace_in_the_black_below_a_picture)
{
	struct recipe recipe = recipe_for("gray16", "gray32f filter=box filter_radius=3", 9, 600);
	CAMRING_AUTO(frame) *input = input_random(&recipe);

	for (int i = 590 * 9; i < 600 * 9; i++)
		frame_put(input, 0, i / 9, i % 9, 0);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int i = 593 * 9; i < 600 * 9; i++)
			ck_assert_double_eq(frame_get(output, 0, i / 9, i % 9), 0);
	}
}
END_TEST

/* Limited luma of 126 is 0.5023 of white. Rounded to 8 bits first, it would be 0.5020. */
static const struct {
	const char *input, *keys;
	int least_white;
} cuts[] = {
	{ "gray8", "threshold=0.2", 52 },
	{ "gray8", "threshold=0", 1 },
	{ "gray8", "threshold=1", 256 },
	{ "gray8", "threshold=0.2 contrast=2", 90 },
	{ "gray8", "threshold=0.1 brightness=0.3", 0 },
	{ "nv12", "threshold=0.5021", 126 },
	{ "nv12", "threshold=0.5024", 127 },
	{ "nv12", "threshold=0 flip=vertical", 17 },
};

START_TEST(a_threshold_cuts_between_the_right_two_samples)
{
	struct recipe recipe =
		recipe_for(cuts[_i].input, text_printf("gray8 %s", cuts[_i].keys), 270, 2);
	CAMRING_AUTO(frame) *input = input_random(&recipe);

	for (int i = 0; i < 2 * 270; i++)
		frame_put(input, 0, i / 270, i % 270, i % 270 % 256);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int i = 0; i < 2 * 270; i++)
			ck_assert_msg(frame_get(output, 0, i / 270, i % 270) ==
					      (i % 270 % 256 >= cuts[_i].least_white ? 255 : 0),
				      "%s: %s is wrong for %d", backend_get(b)->name, cuts[_i].keys,
				      i % 270 % 256);
	}
}
END_TEST

START_TEST(colour_maps_match_the_reference)
{
	static const char *const maps[] = { "viridis",	       "inferno_r", "magma",
					    "plasma-inverted", "turbo",	    "gray" };

	for (size_t i = 0; i < ref_format_count * ref_format_count; i++) {
		const struct ref_format *from = &ref_formats[i / ref_format_count],
					*to = &ref_formats[i % ref_format_count];

		if (from->model == REF_RGB || from->tile || !to->output || to->model == REF_GRAY ||
		    to->tile)
			continue;

		struct recipe recipe = framed_recipe(from, to);
		double max = ref_is_float(from) ? 1 : ldexp(1, from->bits);

		recipe_add(&recipe, OUT, "colormap=%s", maps[random_below(ARRAY_SIZE(maps))]);
		if (from->bits > 8 || random_below(2))
			recipe_add(&recipe, OUT, "colormap_range=%g,%g", 0.125 * max, 0.875 * max);
		if (random_below(6) == 0)
			draw_filter(&recipe, to);
		trial_run_random(&recipe);
	}
	trials_finish("colour maps");
}
END_TEST

/* A thermal camera: a narrow band of values, with one dead pixel and one hot one. */
START_TEST(an_automatic_range_spans_the_scene_but_not_its_strays)
{
	static const char *const cameras[] = { "gray16", "z16", "gray32f" };
	struct recipe recipe = recipe_for(cameras[_i], "rgb8 colormap=gray", 160, 120);
	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int y = 0; y < input->height; y++)
		for (int x = 0; x < input->width; x++)
			frame_put(input, 0, y, x, 29000 + 5 * x);
	frame_put(input, 0, 61, 81, 65535);
	frame_put(input, 0, 1, 1, 1);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int x = 0; x < input->width; x++)
			ck_assert_double_eq_tol(frame_get(output, 0, 30, 3 * x), 255.0 * x / 159,
						8);
	}
}
END_TEST

static const char *const windows[] = {
	"crop=41,31,64x33",
	"crop=41,31,64x1 size=64x33",
	"crop=41,31,64x33 flip=vertical",
	"crop=0,0,64x33 affine=1,0,-41,0,1,-31",
};

/* A part on a bench, beside a furnace. */
START_TEST(an_automatic_range_spans_only_what_the_stream_shows)
{
	struct recipe recipe = recipe_for("gray16", "rgb8 colormap=gray", 160, 120);

	recipe_add(&recipe, OUT, "%s", windows[_i]);

	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int y = 0; y < input->height; y++)
		for (int x = 0; x < input->width; x++)
			frame_put(input, 0, y, x,
				  rectangle_holds((struct rectangle){ 41, 31, 64, 33 }, x, y)
					  ? 29000 + 5 * x
					  : 60000);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int x = 0; x < 64; x++)
			ck_assert_double_eq_tol(frame_get(output, 0, 16, 3 * x), 255.0 * x / 63, 8);
	}
}
END_TEST

START_TEST(holes_in_depth_get_the_pad_colour)
{
	struct recipe recipe = recipe_for(
		"z16", "rgb8 colormap=turbo colormap_range=0,4000 pad=1,2,3 size=90x9", 61, 7);
	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int y = 0; y < input->height; y++)
		for (int x = 0; x < input->width; x++)
			frame_put(input, 0, y, x, random_below(3) ? random_below(5000) : 0);
	trial_run(&recipe, input);
	trials_finish("holes");
}
END_TEST

static const struct ref_format flow = { "flow32f", REF_RGB, REF_FLOAT, 32, { "RG" } };

START_TEST(flow_is_white_at_rest_and_coloured_by_its_direction)
{
	static const double cases[][5] = {
		{ 0, 0, 255, 255, 255 },     { 10, 0, 255, 0, 0 },	{ 99, 0, 255, 0, 0 },
		{ 5, 0, 255, 127.5, 127.5 }, { -5, 8.6603, 0, 255, 0 }, { -5, -8.6603, 0, 0, 255 },
		{ NAN, 0, 0, 0, 0 },	     { 3, NAN, 0, 0, 0 },	{ 1e10, 1e10, 0, 0, 0 },
	};
	const int width = _i ? 272 : ARRAY_SIZE(cases), height = _i ? 35 : 1;
	struct recipe recipe = recipe_for("flow32f", "rgb8 colormap_range=0,10", width, height);
	CAMRING_AUTO(frame) *input =
		frame_new(&flow, width, height, (struct frame_shape){ .at_end = true });

	for (int i = 0; i < 2 * width * height; i++)
		frame_put(input, 0, i / (2 * width), i % (2 * width),
			  cases[i / 2 % ARRAY_SIZE(cases)][i % 2]);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(camring_pipeline) *pipeline =
			pipeline_for(backend_get(b)->engine, &recipe);
		CAMRING_AUTO(frame) *output =
			frame_new(ref_format_find("rgb8"), width, height, input->shape);

		backend_run(backend_get(b), pipeline, input, output);
		for (int i = 0; i < 3 * width * height; i++)
			ck_assert_double_eq_tol(
				frame_get(output, 0, i / (3 * width), i % (3 * width)),
				cases[i / 3 % ARRAY_SIZE(cases)][2 + i % 3], 1);
	}
}
END_TEST

static const char *const flow_outputs[] = {
	"bgra8",
	"yuyv",
	"rgb8 flip=both size=301x50 fit=letterbox pad=9,99,199",
	"bgr16 rotate=90",
	"rgba32f layout=chw pixel_range=0,255",
	"nv12",
};

START_TEST(flow_has_the_same_colours_in_any_output)
{
	struct recipe painting = recipe_for("flow32f", "rgb32f colormap_range=0,10", 301, 35);
	struct recipe converting = recipe_for("rgb32f", flow_outputs[_i], 301, 35);
	struct recipe both = recipe_for("flow32f", flow_outputs[_i], 301, 35);
	CAMRING_AUTO(frame) *input = frame_new(&flow, 301, 35, (struct frame_shape){});

	recipe_add(&both, CAMRING_OUTPUT, "colormap_range=0,10");
	for (int i = 0; i < 2 * 301 * 35; i++)
		frame_put(input, 0, i % 35, i / 35, random_between(-12, 12));
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *painted = convert(backend_get(b), &painting, input);
		CAMRING_AUTO(frame) *in_two = convert(backend_get(b), &converting, painted);
		CAMRING_AUTO(frame) *in_one = convert(backend_get(b), &both, input);

		ck_assert_msg(frame_difference(in_one, in_two) <= 1, "%s is off by %g",
			      backend_get(b)->name, frame_difference(in_one, in_two));
	}
}
END_TEST

static const struct {
	const char *camera, *keys;
	double unit_metres;
} clouds[] = {
	{ "z16", "", 0.001 },
	{ "z16 depth_unit=0.00025", "crop=5,3,40x21", 0.00025 },
	{ "gray32f", "size=25x15", 1 },
	{ "gray16 distortion=0.3,0.1,0.002,0.001", "undistort=yes", 0.001 },
	{ "z16", "size=75x65 fit=letterbox", 0.001 },
};

static void assert_point(const struct conversion *conversion, const struct frame *depth,
			 const struct frame *cloud, double unit_metres, int x, int y)
{
	struct ref_source source = ref_source_of(conversion, depth);
	struct ref_box box = ref_picture_box(conversion);
	struct conversion straight = *conversion;
	double sample[4], column = x, row = y;
	double covered = ref_sample(&source, x, y, sample) * (y >= box.y && y < box.y + box.height);
	double z = covered * sample[0] * source.channels[0].span * unit_metres;
	const double *camera = conversion->framing.intrinsics;

	straight.framing.undistort = false;
	ref_map_point(&straight, &column, &row);

	double point[] = { z * (column - camera[2]) / camera[0], z * (row - camera[3]) / camera[1],
			   z };

	for (int i = 0; !isnan(z) && i < 3; i++) {
		double got = frame_get(cloud, 0, y, 3 * x + i);

		if (z == 0 ? !isnan(got) : !(fabs(got - point[i]) < 1e-5 * z))
			ck_abort_msg("at %d,%d, %c is %g, not %g", x, y, "XYZ"[i], got, point[i]);
	}
}

/* The reference samples it as rgb32f, which has the same bytes as xyz32f. */
START_TEST(depth_becomes_points_in_metres)
{
	struct recipe recipe = recipe_for(clouds[_i].camera, "rgb32f", 75, 45);

	recipe_add(&recipe, CAMRING_INPUT, "intrinsics=60,62,36.5,23.25");
	recipe_add(&recipe, OUT, "%s", clouds[_i].keys);

	struct conversion conversion = recipe_read(&recipe);
	CAMRING_AUTO(frame) *depth = input_new(&recipe);
	CAMRING_AUTO(frame) *cloud = output_new(&recipe);

	conversion.framing.interpolation = REF_NEAREST;
	recipe_add(&recipe, OUT, "format=xyz32f");
	for (int i = 0; i < depth->width * depth->height; i++)
		frame_put(depth, 0, i / depth->width, i % depth->width,
			  random_below(5) ? random_below(65536) : 0);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(camring_pipeline) *pipeline =
			pipeline_for(backend_get(b)->engine, &recipe);

		memset(cloud->block, FRAME_GUARD, cloud->size);
		backend_run(backend_get(b), pipeline, depth, cloud);
		ck_assert(frame_guards_intact(cloud));
		for (int i = 0; i < cloud->width * cloud->height; i++)
			assert_point(&conversion, depth, cloud, clouds[_i].unit_metres,
				     i % cloud->width, i / cloud->width);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, filters_match_the_reference);
	tcase_add_test(tests, filters_on_unconverted_samples_match_the_reference);
	tcase_add_test(tests, boxes_of_every_radius_match_the_reference);
	tcase_add_test(tests, a_box_leaves_no_trace_in_the_black_below_a_picture);
	tcase_add_loop_test(tests, a_threshold_cuts_between_the_right_two_samples, 0,
			    ARRAY_SIZE(cuts));
	tcase_add_test(tests, colour_maps_match_the_reference);
	tcase_add_loop_test(tests, an_automatic_range_spans_the_scene_but_not_its_strays, 0, 3);
	tcase_add_loop_test(tests, an_automatic_range_spans_only_what_the_stream_shows, 0,
			    ARRAY_SIZE(windows));
	tcase_add_test(tests, holes_in_depth_get_the_pad_colour);
	tcase_add_loop_test(tests, flow_has_the_same_colours_in_any_output, 0,
			    ARRAY_SIZE(flow_outputs));
	tcase_add_loop_test(tests, flow_is_white_at_rest_and_coloured_by_its_direction, 0, 2);
	tcase_add_loop_test(tests, depth_becomes_points_in_metres, 0, ARRAY_SIZE(clouds));
}
