// SPDX-License-Identifier: MIT
/* The raw pipeline with fixed settings, against the reference and against worked examples. */
#include "trial.h"

static void draw_raw_keys(struct recipe *recipe, const struct ref_format *sensor)
{
	static const char *const gammas[] = { "srgb", "linear", "2.2", "1.8", "0.5", "0.2" };
	bool off = random_below(2);

	recipe_add(recipe, CAMRING_OUTPUT, "demosaic=bilinear develop=%s", off ? "off" : "auto");
	if (!off || random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "black_level=%u",
			   random_below(1 << (sensor->bits - 3)));
	if (!off || random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "white_balance=%.2f,%.2f,%.2f",
			   random_between(0.5, 2.5), random_between(0.5, 1.2),
			   random_between(0.5, 2.5));
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "gain=%.2f", random_between(0.05, 2));
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT,
			   "color_matrix=1.7,-0.5,-0.2,-0.3,1.6,-0.25,0.1,-0.6,1.4");
	if (random_below(2))
		recipe_add(recipe, CAMRING_OUTPUT, "gamma=%s",
			   gammas[random_below(ARRAY_SIZE(gammas))]);
	if (random_below(4) == 0)
		recipe_add(recipe, CAMRING_OUTPUT, "saturation=0.7 brightness=0.1 contrast=0.9");
}

START_TEST(raw_keys_match_the_reference)
{
	for (const struct ref_format *from = ref_formats; from < ref_formats + ref_format_count;
	     from++) {
		for (size_t to = 0; from->tile && to < 2 * ref_format_count; to++) {
			const struct ref_format *output = &ref_formats[to / 2];

			if (!output->output || output->tile)
				continue;

			struct recipe recipe =
				recipe_for(from->name, output->name, 2 + random_below(200), 5);

			draw_raw_keys(&recipe, from);
			trial_run_random(&recipe);
		}
	}
	trials_finish("raw keys");
}
END_TEST

START_TEST(a_gray_sensor_takes_the_raw_keys_too)
{
	for (size_t i = 0; i < ref_format_count * ref_format_count; i++) {
		const struct ref_format *from = &ref_formats[i / ref_format_count],
					*to = &ref_formats[i % ref_format_count];

		if (from->model != REF_GRAY || ref_is_float(from) || !to->output || to->tile)
			continue;

		struct recipe recipe = recipe_for(from->name, to->name, 1 + random_below(200), 3);

		recipe_add(&recipe, CAMRING_OUTPUT, "black_level=%u gain=%.2f %s",
			   random_below(1 << (from->bits - 3)), random_between(0.5, 2),
			   random_below(2) ? "gamma=srgb" : "");
		trial_run_random(&recipe);
	}
	trials_finish("gray sensors");
}
END_TEST

/* In the dark a high gain and the sRGB curve turn each lost bit into many levels. */
START_TEST(dark_deep_frames_keep_their_depth)
{
	static const char *const sensors[] = { "bayer-rggb10", "bayer-grbg12", "bayer-bggr16" };
	static const char *const outputs[] = { "rgb8", "bgra8", "gray8", "rgb16", "rgb32f" };

	for (size_t i = 0; i < ARRAY_SIZE(sensors) * ARRAY_SIZE(outputs); i++) {
		struct recipe recipe = recipe_for(sensors[i % 3], outputs[i / 3], 131, 20);
		CAMRING_AUTO(frame) *input = input_new(&recipe);
		int black = 1 << (input->format.bits - 4);

		recipe_add(&recipe, CAMRING_OUTPUT,
			   "demosaic=bilinear black_level=%d white_balance=2,1,1.6 gain=8", black);
		for (int y = 0; y < input->height; y++)
			for (int x = 0; x < input->width; x++)
				frame_put(input, 0, y, x, black - 3 + random_below(4 << y / 4));
		trial_run(&recipe, input);
	}
	trials_finish("dark frames");
}
END_TEST

/* 200 x 2.0, 400 x 1.0 and 250 x 1.6 are all 400 of 959: 106.4 of 255, or 172.8 on the sRGB curve.
 */
START_TEST(a_balanced_patch_is_gray)
{
	static const int sites[] = { 264, 464, 314 };
	bool srgb = _i % 2;
	struct recipe recipe =
		recipe_for("bayer-rggb10", "rgb8 black_level=64 white_balance=2.0,1.0,1.6", 38, 10);

	recipe_add(&recipe, CAMRING_OUTPUT, "%s %s", srgb ? "" : "gamma=linear",
		   _i / 2 ? "demosaic=bilinear" : "");

	CAMRING_AUTO(frame) *input = input_new(&recipe);

	for (int y = 0; y < input->height; y++)
		for (int x = 0; x < input->width; x++)
			frame_put(input, 0, y, x, sites[ref_site_colour(&input->format, x, y)]);
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *output = convert(backend_get(b), &recipe, input);

		for (int y = 0; y < output->height; y++)
			for (int i = 0; i < 3 * output->width; i++)
				if (frame_get(output, 0, y, i) != (srgb ? 173 : 106))
					ck_abort_msg("%s: %s gives %g", backend_get(b)->name,
						     recipe_text(&recipe),
						     frame_get(output, 0, y, i));
	}
}
END_TEST

/* A Jetson moves each sample up in its word, and repeats the top bits below it. */
static void try_shifted_words(int bits, int shift, const char *output)
{
	struct recipe plain = recipe_for(text_printf("bayer-rggb%d", bits), output, 70, 12),
		      shifted = plain;
	CAMRING_AUTO(frame) *samples = input_new(&plain);
	CAMRING_AUTO(frame) *words = input_new(&plain);

	recipe_add(&shifted, CAMRING_INPUT, "shift=%d", shift);
	for (int y = 0; y < samples->height; y++) {
		for (int x = 0; x < samples->width; x++) {
			unsigned sample = random_below(1 << bits);

			frame_put(samples, 0, y, x, sample);
			frame_put(words, 0, y, x, sample << shift | sample >> (bits - shift));
		}
	}
	for (size_t b = 0; b < backend_count(); b++) {
		CAMRING_AUTO(frame) *expected = convert(backend_get(b), &plain, samples);
		CAMRING_AUTO(frame) *got = convert(backend_get(b), &shifted, words);
		double difference = frame_difference(expected, got);

		ck_assert_msg(difference <= (got->format.tile ? 0 : 1), "%s: %s is off by %g",
			      backend_get(b)->name, recipe_text(&shifted), difference);
	}
}

START_TEST(shifted_words_give_the_unshifted_picture)
{
	for (int bits = 10; bits <= 14; bits += 2) {
		for (int shift = 0; shift <= 16 - bits; shift++) {
			try_shifted_words(bits, shift, "rgb8");
			try_shifted_words(bits, shift, "rgb16 develop=off demosaic=bilinear");
			try_shifted_words(bits, shift, text_printf("bayer-rggb%d", bits));
		}
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, raw_keys_match_the_reference);
	tcase_add_test(tests, a_gray_sensor_takes_the_raw_keys_too);
	tcase_add_test(tests, dark_deep_frames_keep_their_depth);
	tcase_add_loop_test(tests, a_balanced_patch_is_gray, 0, 4);
	tcase_add_test(tests, shifted_words_give_the_unshifted_picture);
}
