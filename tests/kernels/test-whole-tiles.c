// SPDX-License-Identifier: MIT
/* Common streams have kernels of their own on the GPU. These frames fill several of their tiles. */
#include "trial.h"

#define OUT CAMRING_OUTPUT
#define PICK_FROM(words) (words)[random_below(ARRAY_SIZE(words))]

/* Widths of whole vectors take the shortest way. */
static struct recipe large_recipe(const char *input, const char *output)
{
	int width = random_below(2) ? 16 * (17 + random_below(9)) : 260 + random_below(140);

	return recipe_for(input, output, width, 67 + random_below(40));
}

START_TEST(common_conversions_match_the_reference)
{
	static const char *const inputs[] = { "yuyv",  "uyvy", "nv12", "i420",
					      "gray8", "rgb8", "bgra8" };
	static const char *const outputs[] = { "rgb8", "bgra8", "gray8", "nv12", "i420" };

	for (size_t i = 0; i < ARRAY_SIZE(inputs) * ARRAY_SIZE(outputs); i++) {
		struct recipe recipe = large_recipe(inputs[i / ARRAY_SIZE(outputs)],
						    outputs[i % ARRAY_SIZE(outputs)]);

		trial_run_random(&recipe);
	}
	trials_finish("common conversions");
}
END_TEST

START_TEST(effects_on_gray_match_the_reference)
{
	static const char *const inputs[] = { "gray8", "gray10", "gray16", "z16", "yuyv",
					      "uyvy",  "nv12",	 "i420",   "p010" };
	static const char *const outputs[] = {
		"gray8 filter=sobel filter_scale=0.3",
		"gray8 filter=sobel filter_scale=0.2 threshold=0.4",
		"rgb8 colormap=turbo colormap_range=0,255",
		"bgr8 colormap=magma colormap_range=20,900 pad=1,2,3",
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(inputs); i++) {
		struct recipe recipe = large_recipe(inputs[i / 2], outputs[_i]);

		trial_run_random(&recipe);
	}
	trials_finish(outputs[_i]);
}
END_TEST

static const char *const samplings[] = {
	"size=300x50 interpolation=nearest",
	"size=300x150 fit=letterbox pad=9,99,199 interpolation=linear",
	"size=290x41 interpolation=cubic flip=both",
	"size=141x39",
	"size=70x200 rotate=90 interpolation=linear",
	"affine=0.9,0.2,1.3,-0.2,0.9,22.1 interpolation=linear pad=200",
	"affine=0.9,0.2,1.3,-0.2,0.9,22.1 interpolation=cubic pad=200",
	"crop=3,1,255x60 filter=box filter_radius=2",
	"size=400x40 interpolation=linear filter=box",
};

START_TEST(common_samplings_match_the_reference)
{
	static const char *const inputs[] = { "yuyv",  "uyvy",	      "nv12",	     "i420",
					      "gray8", "gray16",      "rgb8",	     "rgb16",
					      "bgra8", "bayer-rggb8", "bayer-gbrg10" };
	static const char *const outputs[] = { "gray8",
					       "gray16",
					       "rgb8",
					       "rgba8",
					       "nv12",
					       "rgb32f",
					       "rgb32f layout=chw",
					       "rgba16f layout=chw" };

	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
		struct recipe recipe =
			large_recipe(inputs[i], outputs[(i + _i) % ARRAY_SIZE(outputs)]);

		recipe_add(&recipe, OUT, "%s %s", samplings[_i],
			   ref_format_find(inputs[i])->tile
				   ? "demosaic=bilinear black_level=9 white_balance=1.3,1,1.2"
				   : "");
		trial_run_random(&recipe);
	}
	trials_finish(samplings[_i]);
}
END_TEST

/* The quality demosaic has no reference, but its tensor must equal the tensor of its picture. */
START_TEST(a_tensor_samples_the_quality_demosaic)
{
	static const char *const inputs[] = { "bayer-rggb8", "bayer-grbg10p", "bayer-gbrg12",
					      "bayer-bggr12p", "bayer-rggb14p" };
	static const char *const interpolations[] = { "nearest", "linear", "cubic", "area" };
	static const char *const framings[] = { "fit=letterbox pad=114", "fit=crop flip=both",
						"crop=5,3,251x61", "rotate=180" };
	static const int widest[] = { 12, 100, 200, 600 };

	for (size_t i = 0; i < 8 * backend_count(); i++) {
		struct backend *backend = backend_get(i / 8);
		const char *input = PICK_FROM(inputs);
		struct recipe whole = large_recipe(input, "rgb32f develop=off demosaic=quality");
		CAMRING_AUTO(frame) *mosaic = input_random(&whole);
		CAMRING_AUTO(frame) *picture = convert(backend, &whole, mosaic);
		struct recipe tensor = recipe_for("rgb32f", "rgb32f layout=chw pixel_range=0,255",
						  mosaic->width, mosaic->height);
		int width = 1 + random_below(widest[i % 4]),
		    height = 1 + random_below(widest[i % 4] / 3);

		recipe_add(&tensor, OUT, "size=%dx%d interpolation=%s %s", width, height,
			   interpolations[_i], PICK_FROM(framings));

		CAMRING_AUTO(frame) *in_two = convert(backend, &tensor, picture);

		recipe_add(&tensor, CAMRING_INPUT, "format=%s", input);
		recipe_add(&tensor, OUT, "develop=off demosaic=quality");

		CAMRING_AUTO(frame) *in_one = convert(backend, &tensor, mosaic);

		ck_assert_msg(frame_difference(in_one, in_two) < 0.01, "%s is off by %g: %s",
			      backend->name, frame_difference(in_one, in_two),
			      recipe_text(&tensor));
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, common_conversions_match_the_reference);
	tcase_add_loop_test(tests, effects_on_gray_match_the_reference, 0, 4);
	tcase_add_loop_test(tests, common_samplings_match_the_reference, 0, ARRAY_SIZE(samplings));
	tcase_add_loop_test(tests, a_tensor_samples_the_quality_demosaic, 0, 4);
}
