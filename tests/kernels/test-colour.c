// SPDX-License-Identifier: MIT
/* The colour map: every YUV triple, the standards' own values, and the adjustments. */
#include <math.h>

#include "trial.h"

static const char *const encodings[] = {
	"yuyv matrix=bt601 range=limited",  "yuyv matrix=bt601 range=full",
	"yuyv matrix=bt709 range=limited",  "yuyv matrix=bt709 range=full",
	"yuyv matrix=bt2020 range=limited", "yuyv matrix=bt2020 range=full",
};

/* Y runs along a row and U down the rows. */
static void fill_triples(struct frame *yuyv, int v)
{
	for (int u = 0; u < 256; u++) {
		uint8_t *sample = frame_row(yuyv, 0, u);

		for (int y = 0; y < 256; y++) {
			*sample++ = y;
			*sample++ = y % 2 ? v : u;
		}
	}
}

/* The tolerance is 1, so the shares that this prints are errors in 8-bit levels. */
START_TEST(every_yuv_triple_is_within_one)
{
	struct recipe recipe = recipe_for(encodings[_i], "rgb8", 256, 256);

	for (int v = 0; v < 256; v++) {
		if (!trial_is_wanted(&recipe))
			continue;

		CAMRING_AUTO(frame) *input = input_new(&recipe);

		fill_triples(input, v);
		trial_run(&recipe, input);
	}
	trials_finish(encodings[_i]);
}
END_TEST

/* Two like pixels, as numbers that owe nothing to the reference. */
static const struct {
	const char *input, *output;
	double given[4], expected[4];
} known_colours[] = {
	/* 100% colour bars. */
	{ "rgb8", "yuyv", { 255, 0, 0 }, { 81, 90, 81, 240 } },
	{ "bgr8", "uyvy", { 255, 0, 0 }, { 240, 41, 110, 41 } },
	{ "rgb8 matrix=bt709", "yuyv", { 255, 0, 0 }, { 63, 102, 63, 240 } },
	{ "rgb8 matrix=bt709", "yuyv", { 0, 255, 0 }, { 173, 42, 173, 26 } },
	{ "rgb8 matrix=bt2020", "yuyv", { 255, 0, 0 }, { 74, 97, 74, 240 } },
	{ "yuyv", "rgb8", { 16, 128, 16, 128 }, { 0, 0, 0 } },
	{ "yuyv", "rgba8", { 235, 128, 235, 128 }, { 255, 255, 255, 255 } },
	{ "yuyv", "gray8", { 235, 128, 235, 128 }, { 255 } },
	{ "yuyv range=full", "bgr8", { 100, 128, 100, 128 }, { 100, 100, 100 } },
	{ "rgb8", "gray8", { 0, 255, 0 }, { 150 } },
	{ "rgb8", "rgb16", { 255, 1, 128 }, { 65535, 257, 32896 } },
	{ "gray10", "gray16", { 1023 }, { 65535 } },
	{ "gray8", "rgb8 contrast=2", { 100 }, { 72.5, 72.5, 72.5 } },
	{ "gray8", "rgb8 brightness=0.2", { 100 }, { 151, 151, 151 } },
	{ "gray8", "gray8 contrast=0 brightness=-0.1", { 7 }, { 102 } },
	{ "rgb8", "rgb8 saturation=0", { 255, 0, 0 }, { 76.2, 76.2, 76.2 } },
	{ "yuyv", "yuyv hue=90", { 100, 148, 100, 128 }, { 100, 128, 100, 148 } },
	{ "rgba8",
	  "bgra32f pixel_range=0,255 mean=1,2,3 std=2",
	  { 13, 22, 31, 40 },
	  { 15, 10, 5, 40 } },
};

START_TEST(known_colours_come_out_as_published)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_colours); i++) {
		struct recipe recipe =
			recipe_for(known_colours[i].input, known_colours[i].output, 2, 1);
		CAMRING_AUTO(frame) *input = input_new(&recipe);
		int given = ref_row_samples(&input->format, 0, 1);

		for (int k = 0; k < ref_row_samples(&input->format, 0, 2); k++)
			frame_put(input, 0, 0, k, known_colours[i].given[k % given]);
		for (size_t b = 0; b < backend_count(); b++) {
			CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

			for (int k = 0; k < ref_row_samples(&output->format, 0, 1); k++)
				ck_assert_msg(fabs(frame_get(output, 0, 0, k) -
						   known_colours[i].expected[k]) < 0.9,
					      "%s: %s: sample %d is %g", backend_get(b)->name,
					      recipe_text(&recipe), k, frame_get(output, 0, 0, k));
		}
	}
}
END_TEST

START_TEST(hue_turns_red_towards_yellow)
{
	struct recipe recipe = recipe_for("rgb8", "rgb8 hue=60", 1, 1);
	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int k = 0; k < 3; k++)
		frame_put(input, 0, 0, k, k ? 80 : 180);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		ck_assert_double_gt(frame_get(output, 0, 0, 0), frame_get(output, 0, 0, 2) + 60);
		ck_assert_double_gt(frame_get(output, 0, 0, 1), frame_get(output, 0, 0, 2) + 60);
	}
}
END_TEST

/* Whatever such a pixel becomes, it is in range, and its neighbours are as they would have been. */
START_TEST(samples_that_are_no_numbers_harm_nothing_else)
{
	static const char *const outputs[] = { "rgb8", "gray16", "rgba16f", "bgr32f" };
	static const double oddities[] = { NAN, INFINITY, -INFINITY, 3e38, -3e38 };
	struct recipe recipe = recipe_for("rgba32f", outputs[_i], 80, 1);
	CAMRING_AUTO(frame) *clean = input_random(&recipe);
	CAMRING_AUTO(frame) *odd = input_new(&recipe);

	for (int i = 0; i < 4 * odd->width; i++)
		frame_put(odd, 0, 0, i,
			  i % 8 == i / 8 % 4 ? oddities[i / 8 % 5] : frame_get(clean, 0, 0, i));
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *expected = convert(backend_get(b), &recipe, clean);
		CAMRING_AUTO(frame) *got = convert(backend_get(b), &recipe, odd);
		int channels = ref_row_samples(&got->format, 0, 1);

		for (int i = 0; i < channels * got->width; i++) {
			double sample = frame_get(got, 0, 0, i);
			bool right = i / channels % 2
					     ? fabs(sample - frame_get(expected, 0, 0, i)) < 1e-6
					     : !ref_is_float(&got->format) ||
						       (sample >= 0 && sample <= 1);

			ck_assert_msg(right, "%s: %s sample %d is %g", backend_get(b)->name,
				      outputs[_i], i, sample);
		}
	}
}
END_TEST

static void draw_adjustments(struct recipe *recipe, double most_factor)
{
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "hue=%.1f", random_between(-360, 360));
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "saturation=%.2f",
			   random_between(0, most_factor));
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "brightness=%.2f", random_between(-1, 1));
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "contrast=%.2f", random_between(0, most_factor));
}

static void try_adjustments(const char *input, const char *output, double most_factor)
{
	struct recipe recipe = recipe_for(input, output, 2 + random_below(200), 4);

	recipe_add(&recipe, CAMRING_INPUT, "matrix=%s", random_below(2) ? "bt709" : "bt601");
	if (ref_format_find(input)->tile)
		recipe_add(&recipe, CAMRING_OUTPUT, "develop=off demosaic=bilinear");
	draw_adjustments(&recipe, most_factor);
	trial_run_random(&recipe);
}

START_TEST(adjustments_match_the_reference)
{
	for (size_t from = 0; from < ref_format_count; from++)
		for (size_t to = 0; to < ref_format_count; to++)
			if (ref_formats[to].output && !ref_formats[to].tile)
				try_adjustments(ref_formats[from].name, ref_formats[to].name, 2);
	trials_finish("adjustments");
}
END_TEST

/* Fixed-point paths must hand over before their coefficients overflow. */
START_TEST(strong_adjustments_do_not_overflow)
{
	static const char *const inputs[] = { "yuyv", "nv12", "rgb8", "gray8", "bayer-rggb8" };
	static const char *const outputs[] = { "rgb8", "bgra8", "gray8", "yuyv", "nv12" };

	for (int i = 0; i < 2000; i++)
		try_adjustments(inputs[i % 5], outputs[i / 5 % 5], i % 2 ? 10 : 3);
	trials_finish("strong adjustments");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_yuv_triple_is_within_one, 0, ARRAY_SIZE(encodings));
	tcase_add_test(tests, known_colours_come_out_as_published);
	tcase_add_test(tests, hue_turns_red_towards_yellow);
	tcase_add_loop_test(tests, samples_that_are_no_numbers_harm_nothing_else, 0, 4);
	tcase_add_test(tests, adjustments_match_the_reference);
	tcase_add_test(tests, strong_adjustments_do_not_overflow);
}
