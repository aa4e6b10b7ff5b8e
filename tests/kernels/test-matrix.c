// SPDX-License-Identifier: MIT
/* Every input to every output, on every back end. reference/compare.h states the tolerances. */
#include <string.h>
#include <sys/mman.h>

#include "trial.h"

static const char *const matrices[] = { "bt601", "bt709", "bt2020" };
static const char *const ranges[] = { "limited", "full" };

/* Sides are drawn from least..most, and rounded up to a multiple. */
static const struct size_class {
	const char *name;
	int least_width, most_width, least_height, most_height, multiple;
	unsigned one_pair_in;
} size_classes[] = {
	{ "tiny frames", 1, 5, 1, 5, 1, 1 },
	{ "odd frames", 6, 140, 1, 9, 1, 1 },
	{ "frames of whole vectors", 16, 128, 16, 16, 16, 1 },
	{ "frames whose pixels fill whole tiles", 1, 50, 128, 128, 1, 8 },
	{ "wide frames", 500, 2200, 1, 3, 1, 2 },
	{ "tall frames", 1, 40, 30, 140, 1, 2 },
	{ "frames of many tiles", 250, 700, 33, 100, 1, 30 },
	{ "large frames", 900, 1100, 600, 720, 1, 400 },
	{ "the widest frames", 16381, 16384, 1, 3, 1, 150 },
	{ "the tallest frames", 1, 3, 16381, 16384, 1, 150 },
};

static int draw_side(int least, int most, int multiple, const struct ref_format *format)
{
	int side = least + random_below(most - least + 1);

	return MAX(ROUND_UP(side, multiple), format->model == REF_BAYER ? 2 : 1);
}

static void draw_input_keys(struct recipe *recipe, const struct ref_format *format)
{
	if (random_below(2))
		recipe_add(recipe, CAMRING_INPUT, "matrix=%s", matrices[random_below(3)]);
	if (format->model != REF_BAYER && !ref_is_float(format) && random_below(2))
		recipe_add(recipe, CAMRING_INPUT, "range=%s", ranges[random_below(2)]);
	if (format->coding == REF_WORD && format->bits < 16 && !format->shift && random_below(2))
		recipe_add(recipe, CAMRING_INPUT, "shift=%u", random_below(16 - format->bits + 1));
	if (ref_is_float(format) && random_below(2))
		recipe_add(recipe, CAMRING_INPUT, "pixel_range=%s",
			   random_below(2) ? "0,255" : "-1,1");
}

static void draw_float_keys(struct recipe *recipe, const struct ref_format *format)
{
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "pixel_range=%s",
			   random_below(2) ? "0,255" : "-1,1");
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "%s",
			   format->model == REF_GRAY || random_below(4) == 0
				   ? "mean=0.45 std=0.25"
				   : "mean=0.485,0.456,0.406 std=0.229,0.124,0.325");
}

/* @to is NULL for the native format. */
static void try_pair(const struct size_class *sizes, const struct ref_format *from,
		     const struct ref_format *to, bool chw)
{
	if (random_below(sizes->one_pair_in))
		return;

	int width = draw_side(sizes->least_width, sizes->most_width, sizes->multiple, from);
	int height = draw_side(sizes->least_height, sizes->most_height, sizes->multiple, from);
	struct recipe recipe = recipe_for(from->name, to ? to->name : "native", width, height);

	draw_input_keys(&recipe, from);
	if (chw)
		recipe_add(&recipe, CAMRING_OUTPUT, "layout=chw");
	if (to && ref_is_float(to))
		draw_float_keys(&recipe, to);
	if (to && from->model == REF_BAYER && to->model != REF_BAYER)
		recipe_add(&recipe, CAMRING_OUTPUT, "develop=off demosaic=bilinear");
	trial_run_random(&recipe);
}

static void try_outputs(const struct size_class *sizes, const struct ref_format *from)
{
	try_pair(sizes, from, NULL, false);
	for (const struct ref_format *to = ref_formats; to < ref_formats + ref_format_count; to++) {
		if (!to->output || (to->tile && (!from->tile || strcmp(from->tile, to->tile) != 0)))
			continue;
		try_pair(sizes, from, to, false);
		if (to->model == REF_RGB || to->model == REF_GRAY)
			try_pair(sizes, from, to, true);
	}
}

START_TEST(every_pair_matches_the_reference)
{
	for (size_t i = 0; i < ref_format_count; i++)
		try_outputs(&size_classes[_i], &ref_formats[i]);
	trials_finish(size_classes[_i].name);
}
END_TEST

/* These have code of their own, whose tails must be right at every width. */
START_TEST(common_pairs_are_right_at_every_width)
{
	static const char *const inputs[] = { "yuyv", "uyvy",	     "nv12",
					      "i420", "bayer-grbg8", "bayer-rggb10" };
	static const char *const outputs[] = { "rgb8", "bgr8", "rgba8", "bgra8", "gray8" };

	for (size_t i = 0; i < ARRAY_SIZE(inputs) * ARRAY_SIZE(outputs); i++) {
		for (int width = 2; width <= 150; width++) {
			const char *input = inputs[i % ARRAY_SIZE(inputs)];
			struct recipe recipe = recipe_for(input, outputs[i / ARRAY_SIZE(inputs)],
							  width, 2 + random_below(3));

			if (ref_format_find(input)->tile)
				recipe_add(&recipe, CAMRING_OUTPUT,
					   "develop=off demosaic=bilinear");
			trial_run_random(&recipe);
		}
	}
	trials_finish("every width");
}
END_TEST

static const struct {
	const char *input, *output;
	int width, height;
} heavy[] = {
	{ "yuyv", "gray8 rotate=90", 4098, 2002 },
	{ "yuyv", "rgb8", 3841, 2161 },
	{ "nv12", "gray8", 4096, 3001 },
	{ "bayer-rggb8", "gray8 develop=off demosaic=bilinear", 3840, 2162 },
	{ "p010", "i420", 2001, 2003 },
	{ "bayer-gbrg10", "rgb8", 1281, 1023 },
	{ "yuyv", "nv12 size=1001x999 fit=letterbox", 2560, 1441 },
	{ "bayer-rggb8", "rgb8 rotate=90 filter=sobel filter_radius=2 filter_scale=0.02", 1025,
	  770 },
	{ "nv12", "bgr8 affine=0.9,0.2,5,-0.2,0.9,90", 1601, 1001 },
	{ "bayer-grbg12p", "nv12 demosaic=bilinear", 16384, 67 },
};

/* Only frames this heavy are split. Each instruction set is held against itself on one thread. */
START_TEST(threads_change_no_byte)
{
	for (size_t i = 0; i < ARRAY_SIZE(heavy); i++) {
		struct recipe recipe = recipe_for(heavy[i].input, heavy[i].output, heavy[i].width,
						  heavy[i].height);

		if (!trial_is_wanted(&recipe))
			continue;

		CAMRING_AUTO(frame) *input = input_random(&recipe);

		for (size_t b = 0; b < backend_count(); b++) {
			struct backend several = *backend_get(b);

			if (camring_engine_backend(several.engine) != CAMRING_BACKEND_CPU)
				continue;
			ck_assert_int_eq(engine_new_cpu(several.name, 3, &several.engine), 0);

			CAMRING_AUTO(frame) *expected = convert(backend_get(b), &recipe, input);
			CAMRING_AUTO(frame) *got = convert(&several, &recipe, input);

			camring_engine_free(several.engine);
			ck_assert_msg(frame_difference(expected, got) == 0, "%s: %s", several.name,
				      recipe_text(&recipe));
		}
	}
}
END_TEST

/* Rows this far apart take little memory, and the last ones lie past 4 GiB. */
START_TEST(offsets_do_not_overflow)
{
	struct recipe recipe =
		recipe_for(_i ? "bayer-rggb10" : "yuyv",
			   _i ? "rgb32f develop=off demosaic=bilinear" : "rgb8", 80, 1030);
	struct conversion conversion = recipe_read(&recipe);
	CAMRING_AUTO(frame) *tight = input_random(&recipe);
	size_t stride = 4 << 20, size = stride * tight->height;
	uint8_t *rows = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct frame input = { conversion.in.format, tight->width, tight->height,
			       .stride = { stride }, .block = rows };
	struct frame output = input;

	if (rows == MAP_FAILED)
		SKIP_TEST("4 GiB of address space cannot be had");
	madvise(rows, size, MADV_NOHUGEPAGE);
	output.format = conversion.out.format;
	output.offset[0] = 1024;
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(camring_pipeline) *pipeline =
			pipeline_for(backend_get(b)->engine, &recipe);
		struct camring_image from = frame_image(&input, rows),
				     to = frame_image(&output, rows);
		struct verdict verdict;

		frame_randomise(tight, random_next(), 0, 1);
		for (int y = 0; y < input.height; y++)
			memcpy(frame_row(&input, 0, y), frame_row(tight, 0, y),
			       ref_row_bytes(&input.format, 0, input.width));
		ck_assert_int_eq(camring_pipeline_run(pipeline, &from, &to, NULL), 0);
		ref_compare(&conversion, &input, &(struct frame *){ &output }, 1, 1, &verdict);
		ck_assert_msg(verdict.worst < 1, "%s: %s", backend_get(b)->name,
			      verdict_text(&verdict));
	}
	munmap(rows, size);
}
END_TEST

/* Noise almost never has every sample at an end of its range at once. */
START_TEST(extreme_samples_match_the_reference)
{
	for (size_t i = 0; i < ref_format_count * ref_format_count; i++) {
		const struct ref_format *from = &ref_formats[i / ref_format_count],
					*to = &ref_formats[i % ref_format_count];
		struct recipe recipe = recipe_for(from->name, to->name, 66, 4);

		draw_input_keys(&recipe, from);
		if (from->tile)
			recipe_add(&recipe, CAMRING_OUTPUT, "develop=off demosaic=bilinear");
		if (ref_is_float(from) || !to->output || to->tile || !trial_is_wanted(&recipe))
			continue;

		CAMRING_AUTO(frame) *input = input_random(&recipe);

		for (size_t at = 0; at < input->size; at++)
			input->block[at] = input->block[at] & 1 ? 255 : 0;
		trial_run(&recipe, input);
	}
	trials_finish("extreme samples");
}
END_TEST

START_TEST(the_reference_knows_every_format)
{
	const struct format *format;

	for (uint32_t id = 1; (format = format_get(id)); id++) {
		const struct ref_format *known = ref_format_find(format->name);

		if (format_is_picture(format))
			ck_assert_msg(known && known->output == format->output, "%s", format->name);
	}
}
END_TEST

START_TEST(the_comparison_notices_one_wrong_byte)
{
	struct recipe recipe = recipe_for("rgb8", "bgr8", 7, 5);
	struct conversion conversion = recipe_read(&recipe);
	CAMRING_AUTO(frame) *input = input_random(&recipe);
	struct verdict verdict;
	CAMRING_AUTO(frame) *output = convert(backend_get(0), &recipe, input);

	for (size_t i = 0; i < output->size; i++) {
		output->block[i] ^= 1;
		ref_compare(&conversion, input, &output, 1, 1, &verdict);
		ck_assert((verdict.worst >= 1) == frame_guards_intact(output));
		output->block[i] ^= 1;
	}
}
END_TEST

/* The CPU takes many such rows as one. The heights leave a shorter run at the end. */
START_TEST(rows_without_padding_match_the_reference)
{
	static const char *const pairs[][2] = {
		{ "yuyv", "rgb8" },
		{ "uyvy", "bgra8" },
		{ "nv12", "gray8" },
		{ "nv12", "rgb8" },
		{ "i422", "bgr8" },
		{ "nv16", "yuyv" },
		{ "rgb8", "rgb8" },
		{ "bgra8", "uyvy" },
		{ "yuyv", "nv12" },
		{ "gray8", "gray8 threshold=0.45" },
		{ "yuyv", "gray8 flip=vertical" },
		{ "yuyv", "rgb8 crop=0,3,330x107" },
		{ "rgb8", "bgr8 crop=2,0,320x110" },
	};

	for (size_t i = 0; i < 8 * ARRAY_SIZE(pairs); i++) {
		struct recipe recipe =
			recipe_for(pairs[i / 8][0], pairs[i / 8][1], 330, 110 + i % 8);
		struct conversion conversion = recipe_read(&recipe);
		CAMRING_AUTO(frame) *input =
			frame_new(&conversion.in.format, 330, conversion.in.height,
				  (struct frame_shape){ PADDING_NONE, i % 2 });

		frame_randomise(input, random_next(), 0, 1);
		if (trial_is_wanted(&recipe))
			trial_run(&recipe, input);
	}
	trials_finish("rows without padding");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_pair_matches_the_reference, 0, ARRAY_SIZE(size_classes));
	tcase_add_test(tests, common_pairs_are_right_at_every_width);
	tcase_add_test(tests, rows_without_padding_match_the_reference);
	tcase_add_test(tests, threads_change_no_byte);
	tcase_add_loop_test(tests, offsets_do_not_overflow, 0, 2);
	tcase_add_test(tests, extreme_samples_match_the_reference);
	tcase_add_test(tests, the_reference_knows_every_format);
	tcase_add_test(tests, the_comparison_notices_one_wrong_byte);
}
