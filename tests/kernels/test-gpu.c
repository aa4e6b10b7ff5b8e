// SPDX-License-Identifier: MIT
/* What only a CUDA engine does. The other programs run on one too, wherever this does not skip. */
#include <sys/wait.h>

#include "trial.h"

static struct backend *cuda_in(enum place place)
{
	for (size_t b = 0; b < backend_count(); b++)
		if (camring_engine_backend(backend_get(b)->engine) == CAMRING_BACKEND_CUDA &&
		    backend_get(b)->place == place)
			return backend_get(b);
	ck_abort_msg("no CUDA back end in this kind of memory");
	return NULL;
}

static void assert_right(const struct recipe *recipe, const struct frame *input,
			 struct frame *output)
{
	struct conversion conversion = recipe_read(recipe);
	struct verdict verdict;

	ref_compare(&conversion, input, &output, 1, 1, &verdict);
	ck_assert_msg(verdict.worst < 1, "%s: %s", recipe_text(recipe), verdict_text(&verdict));
	ck_assert(frame_guards_intact(output));
}

START_TEST(any_memory_converts_into_any_other)
{
	struct backend *pageable = cuda_in(PLACE_PAGEABLE);

	for (int i = 0; i < 32; i++) {
		struct backend *from = cuda_in(i % 4), *to = cuda_in(i / 4 % 4);
		struct backend mixed = { "mixed memory",
					 pageable->engine,
					 PLACE_DEVICE,
					 { from->arena[0], to->arena[1] } };
		struct recipe recipe =
			recipe_for(i / 16 ? "nv12" : "yuyv", i / 16 ? "i420" : "rgb8", 640, 30);
		CAMRING_AUTO(frame) *input = input_random(&recipe);
		CAMRING_AUTO(frame) *output = convert(&mixed, &recipe, input);

		assert_right(&recipe, input, output);
	}
}
END_TEST

START_TEST(only_memory_that_cuda_knows_is_reached)
{
	for (enum place place = PLACE_PAGEABLE; place <= PLACE_DEVICE; place++)
		ck_assert(engine_reaches(cuda_in(place)->engine, cuda_in(place)->arena[0] + 100,
					 5000) == (place != PLACE_PAGEABLE));
}
END_TEST

/* The default stream orders the conversion between the test's own copies. */
START_TEST(work_goes_to_the_callers_stream)
{
	struct backend *backend = cuda_in(PLACE_DEVICE);

	ck_assert_int_eq(camring_engine_use_stream(backend->engine, NULL), 0);
	for (int i = 0; i < 5; i++) {
		struct recipe recipe = recipe_for("uyvy", "bgra8", 1280, 200);
		CAMRING_AUTO(frame) *input = input_random(&recipe);
		CAMRING_AUTO(frame) *output = convert(backend, &recipe, input);

		assert_right(&recipe, input, output);
	}
}
END_TEST

/* Just large enough to go up in bands. Each kernel, and each way to run through the rows. */
static const struct {
	const char *input, *output;
	int width, height;
} banded[] = {
	{ "bayer-grbg12", "rgb8 develop=off demosaic=bilinear", 1000, 530 },
	{ "bayer-rggb16", "gray8 develop=off demosaic=quality", 704, 770 },
	{ "bayer-bggr10",
	  "rgb32f layout=chw develop=off demosaic=quality size=300x300 fit=letterbox flip=vertical",
	  704, 770 },
	{ "bayer-gbrg16", "rgb8 develop=off demosaic=quality size=200x150 rotate=90", 704, 770 },
	{ "bayer-gbrg16", "rgb8 develop=off demosaic=bilinear size=200x150", 704, 770 },
	{ "gray16", "gray8 filter=sobel", 1000, 530 },
	{ "p010", "nv12 size=150x200 interpolation=cubic", 600, 602 },
	{ "bgra8", "rgb8 rotate=90", 300, 900 },
	{ "bgra8", "i420 rotate=270 size=701x301 fit=letterbox", 300, 901 },
	{ "bgra8", "gray8 rotate=180 crop=0,100,200x700 size=130x90", 300, 900 },
	{ "bgra8", "gray8 size=100x300 filter=box filter_radius=8", 300, 900 },
	{ "bgra8", "gray8 size=100x300 flip=vertical filter=box filter_radius=8", 300, 900 },
	{ "rgba32f", "rgb8 size=200x900 interpolation=cubic", 300, 230 },
	{ "rgba32f", "rgb8 rectangle=10,20,200x190", 300, 230 },
	{ "rgba32f", "native", 300, 230 },
};

/* Pageable memory goes up whole. */
START_TEST(a_frame_in_bands_equals_a_whole_one)
{
	struct recipe recipe = recipe_for(banded[_i].input, banded[_i].output, banded[_i].width,
					  banded[_i].height);
	CAMRING_AUTO(frame) *input = input_random(&recipe);
	CAMRING_AUTO(frame) *in_bands = convert(cuda_in(PLACE_MAPPED), &recipe, input);
	CAMRING_AUTO(frame) *whole = convert(cuda_in(PLACE_PAGEABLE), &recipe, input);

	ck_assert_msg(frame_difference(in_bands, whole) == 0, "%s is off by %g",
		      recipe_text(&recipe), frame_difference(in_bands, whole));
}
END_TEST

/* In a child, because the tests are forked and CUDA does not survive that. */
static void skip_without_a_gpu(void)
{
	int status;

	if (fork() == 0) {
		struct camring_engine *engine;
		struct camring_error error;

		if (camring_engine_new(CAMRING_BACKEND_CUDA, 1, &engine, &error) < 0)
			skip_program("the kernels are tested on the CPU alone: %s", error.text);
		_exit(EXIT_SUCCESS);
	}
	if (wait(&status) < 0 || status != 0)
		exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

void add_tests(TCase *tests)
{
	if (!backend_is_needed("cuda"))
		skip_without_a_gpu();
	tcase_add_test(tests, any_memory_converts_into_any_other);
	tcase_add_test(tests, only_memory_that_cuda_knows_is_reached);
	tcase_add_loop_test(tests, a_frame_in_bands_equals_a_whole_one, 0, ARRAY_SIZE(banded));
	tcase_add_test(tests, work_goes_to_the_callers_stream);
}
