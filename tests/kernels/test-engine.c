// SPDX-License-Identifier: MIT
/* The library's interface: jobs, pictures, memory and refusals. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "cpu/workers.h"
#include "trial.h"

#define IN CAMRING_INPUT
#define OUT CAMRING_OUTPUT

static const struct {
	const char *input, *output;
	enum camring_side side;
	const char *key;
} conflicts[] = {
	{ "size=8x8", "", IN, "format" },
	{ "format=yuyv", "", IN, "size" },
	{ "format=mjpeg size=8x8", "", IN, "format" },
	{ "format=yuyv size=8x8 stride=15", "", IN, "stride" },
	{ "format=yuyv size=8x8 shift=2", "", IN, "shift" },
	{ "format=bayer-rggb12 size=8x8 shift=5", "", IN, "shift" },
	{ "format=bayer-rggb10p size=8x8 shift=2", "", IN, "shift" },
	{ "format=bayer-rggb8 size=1x8", "", IN, "size" },
	{ "format=bayer-rggb8 size=8x1", "", IN, "size" },
	{ "format=rgb8 size=8x8 pixel_range=0,255", "", IN, "pixel_range" },
	{ "format=yuyv size=8x8", "format=bayer-rggb8", OUT, "format" },
	{ "format=bayer-grbg8 size=8x8", "format=bayer-rggb8", OUT, "format" },
	{ "format=yuyv size=8x8", "format=nv12 layout=chw", OUT, "layout" },
	{ "format=yuyv size=8x8", "format=native layout=chw", OUT, "layout" },
	{ "format=yuyv size=8x8", "format=native hue=10", OUT, "hue" },
	{ "format=yuyv size=8x8", "format=rgb8 mean=0.5", OUT, "mean" },
	{ "format=yuyv size=8x8", "format=rgb32f mean=123.675,116.28,103.53", OUT, "mean" },
	{ "format=yuyv size=8x8", "format=rgb16 std=0.5", OUT, "std" },
	{ "format=yuyv size=8x8", "format=rgb8 pixel_range=0,255", OUT, "pixel_range" },
	{ "format=yuyv size=8x8", "format=gray32f mean=1,2,3", OUT, "mean" },
	{ "format=yuyv size=8x8", "white_balance=2,1,2", OUT, "white_balance" },
	{ "format=rgb8 size=8x8", "gamma=2.2", OUT, "gamma" },
	{ "format=bayer-rggb8 size=8x8", "black_level=255", OUT, "black_level" },
	{ "format=bayer-rggb8 size=8x8", "format=bayer-rggb16 gain=2", OUT, "gain" },
	{ "format=bayer-rggb8 size=8x8", "format=bayer-rggb16 contrast=2", OUT, "contrast" },
	{ "format=yuyv size=8x8", "crop=4,4,5x4", OUT, "crop" },
	{ "format=yuyv size=8x8", "crop=-1,0,4x4", OUT, "crop" },
	{ "format=yuyv size=8x8", "format=native rotate=90", OUT, "rotate" },
	{ "format=bayer-rggb8 size=8x8", "format=bayer-rggb8 size=4x4", OUT, "size" },
	{ "format=yuyv size=8x8", "fit=letterbox", OUT, "fit" },
	{ "format=yuyv size=8x8", "undistort=yes", OUT, "undistort" },
	{ "format=yuyv size=8x8 distortion=1,0,0,0", "", IN, "distortion" },
	{ "format=yuyv size=8x8", "affine=1,2,0,2,4,0", OUT, "affine" },
	{ "format=yuyv size=8x8", "affine=1,0,0,0,1,0 perspective=1,0,0,0,1,0,0,0,1", OUT,
	  "perspective" },
	{ "format=rgb8 size=8x8", "colormap=turbo", OUT, "colormap" },
	{ "format=gray8 size=8x8", "format=gray8 colormap=turbo", OUT, "colormap" },
	{ "format=gray8 size=8x8", "colormap=turbo hue=5", OUT, "hue" },
	{ "format=gray8 size=8x8", "colormap_range=0,9", OUT, "colormap_range" },
	{ "format=yuyv size=8x8", "format=nv12 filter=sobel", OUT, "filter" },
	{ "format=yuyv size=8x8", "filter=sobel filter_radius=4", OUT, "filter_radius" },
	{ "format=yuyv size=8x8", "filter_scale=2", OUT, "filter_scale" },
	{ "format=z16 size=8x8", "format=xyz32f", OUT, "format" },
	{ "format=yuyv size=8x8", "format=rgb16f pixel_range=0,1e6", OUT, "format" },
};

START_TEST(settings_that_cannot_go_together_are_refused_by_name)
{
	CAMRING_AUTO(camring_engine) *engine = NULL;
	struct camring_pipeline *pipeline = NULL;
	struct camring_error error = {};
	struct recipe recipe = {};

	recipe_add(&recipe, IN, "%s", conflicts[_i].input);
	recipe_add(&recipe, OUT, "%s", conflicts[_i].output);
	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CPU, 1, &engine, NULL), 0);
	ck_assert_msg(recipe_plan(&recipe, engine, &pipeline, &error) == -EINVAL, "%s",
		      recipe_text(&recipe));
	ck_assert_ptr_null(pipeline);
	ck_assert_pstr_eq(error.key, conflicts[_i].key);
	ck_assert_int_eq(error.side, conflicts[_i].side);
	assert_contains(error.text, conflicts[_i].key);
	ck_assert_int_eq(recipe_plan(&recipe, engine, &pipeline, NULL), -EINVAL);
}
END_TEST

static void assert_tight(const struct camring_picture *picture, const struct conversion_side *side)
{
	size_t end = 0;

	ck_assert_str_eq(format_get(picture->format)->name, side->format.name);
	ck_assert(picture->width == (uint32_t)side->width &&
		  picture->height == (uint32_t)side->height);
	ck_assert_int_eq(picture->range,
			 side->limited ? CAMRING_RANGE_LIMITED : CAMRING_RANGE_FULL);
	ck_assert_int_eq(picture->planes, ref_planes(&side->format));
	for (unsigned plane = 0; plane < picture->planes; plane++) {
		ck_assert_uint_eq(picture->offset[plane], end);
		ck_assert_uint_eq(picture->stride[plane],
				  ref_row_bytes(&side->format, plane, side->width));
		end += (size_t)picture->stride[plane] *
		       ref_rows(&side->format, plane, side->height);
	}
	ck_assert_uint_eq(picture->size, end);
}

static void assert_described(const char *input, const char *output)
{
	struct recipe recipe = recipe_for(text_printf("%s matrix=bt709", input), output, 13, 7);
	struct conversion conversion = recipe_read(&recipe);
	CAMRING_AUTO(camring_pipeline) *pipeline = pipeline_for(backend_get(0)->engine, &recipe);

	assert_tight(camring_pipeline_picture(pipeline, IN), &conversion.in);
	assert_tight(camring_pipeline_picture(pipeline, OUT), &conversion.out);
	ck_assert_int_eq(camring_pipeline_picture(pipeline, OUT)->matrix, CAMRING_MATRIX_BT709);
}

START_TEST(pictures_say_where_the_bytes_are)
{
	for (size_t i = 0; i < ref_format_count; i++) {
		assert_described(ref_formats[i].name, "native");
		if (ref_formats[i].output)
			assert_described(ref_formats[i].tile ? ref_formats[i].name
							     : "yuyv range=full",
					 ref_formats[i].name);
	}
	assert_described("rgb8", "nv12");
	assert_described("rgb8 range=limited", "bgra16f layout=chw");
}
END_TEST

START_TEST(a_padded_frame_is_laid_out_as_v4l2_does)
{
	struct recipe recipe = recipe_for("i420 stride=64", "rgb8", 40, 10);
	CAMRING_AUTO(camring_pipeline) *pipeline = pipeline_for(backend_get(0)->engine, &recipe);
	uint8_t bytes[960];
	struct camring_image image =
		camring_image_at(camring_pipeline_picture(pipeline, IN), bytes);

	ck_assert(image.data[0] == bytes && image.data[1] == bytes + 640 &&
		  image.data[2] == bytes + 800);
	ck_assert(image.stride[0] == 64 && image.stride[1] == 32 && image.stride[2] == 32);
	ck_assert_uint_eq(camring_pipeline_picture(pipeline, IN)->size, sizeof(bytes));
}
END_TEST

START_TEST(a_bad_image_is_refused_before_anything_is_written)
{
	struct recipe recipe = recipe_for("nv12", "i420", 16, 4);
	CAMRING_AUTO(frame) *input = input_random(&recipe);
	CAMRING_AUTO(frame) *output = output_new(&recipe);
	CAMRING_AUTO(frame) *untouched = output_new(&recipe);

	for (size_t i = 0; i < 4 * backend_count(); i++) {
		CAMRING_AUTO(camring_pipeline) *pipeline =
			pipeline_for(backend_get(i / 4)->engine, &recipe);
		struct camring_image images[] = { frame_image(input, input->block),
						  frame_image(output, output->block) };
		struct camring_error error = {};

		if (i / 2 % 2)
			images[i % 2].data[1] = NULL;
		else
			images[i % 2].stride[1] = i % 2 ? 7 : 15;
		ck_assert_int_eq(camring_pipeline_run(pipeline, &images[IN], &images[OUT], &error),
				 -EINVAL);
		assert_contains(error.text, i % 2 ? "output" : "input");
		ck_assert_double_eq(frame_difference(output, untouched), 0);
	}
}
END_TEST

static void try_jobs(struct backend *backend, const char *format, const char *const *outputs,
		     size_t count)
{
	struct recipe recipe = recipe_for(format, "rgb8", 333, 77);
	CAMRING_AUTO(frame) *input = input_random(&recipe);
	struct camring_image image = frame_image(input, input->block);
	struct camring_job jobs[8];
	struct frame *frames[8];
	struct camring_error error;

	for (size_t i = 0; i < count; i++) {
		recipe = recipe_for(format, outputs[i], input->width, input->height);
		frames[i] = output_new(&recipe);
		jobs[i] = (struct camring_job){ pipeline_for(backend->engine, &recipe),
						frame_image(frames[i], frames[i]->block) };
	}
	ck_assert_msg(camring_engine_run(backend->engine, &image, jobs, count, &error) == 0, "%s",
		      error.text);
	for (size_t i = 0; i < count; i++) {
		recipe = recipe_for(format, outputs[i], input->width, input->height);

		CAMRING_AUTO(frame) *alone = convert(backend, &recipe, input);

		ck_assert_msg(frame_difference(frames[i], alone) <=
					      (ref_is_float(&alone->format) ? 1e-5 : 1) &&
				      frame_guards_intact(frames[i]),
			      "%s: %s", backend->name, recipe_text(&recipe));
		camring_pipeline_free(jobs[i].pipeline);
		frame_free(frames[i]);
	}
}

START_TEST(several_jobs_give_what_each_gives_alone)
{
	static const char *const outputs[] = { "rgb8",	"gray8",  "rgb32f layout=chw",
					       "nv12",	"native", "rgb8 hue=40",
					       "bgra16" };

	for (size_t b = 0; b < backend_count(); b++) {
		try_jobs(backend_get(b), "yuyv", outputs, ARRAY_SIZE(outputs));
		try_jobs(backend_get(b), "i420", outputs + 1, 2);
		try_jobs(backend_get(b), "bayer-grbg10p", outputs, ARRAY_SIZE(outputs));
		try_jobs(backend_get(b), "yuyv", outputs, 0);
	}
}
END_TEST

START_TEST(mapped_memory_is_page_aligned_and_reached)
{
	for (size_t b = 0; b < backend_count(); b++) {
		struct camring_engine *engine = backend_get(b)->engine;
		struct camring_error error;
		void *memory, *unchanged = &error;

		for (size_t size = 1; size < 1000000; size = size * 50 + 1) {
			ck_assert_int_eq(camring_memory_alloc(engine, CAMRING_MEMORY_MAPPED, size,
							      &memory, NULL),
					 0);
			ck_assert_uint_eq((uintptr_t)memory % sysconf(_SC_PAGESIZE), 0);
			ck_assert(engine_reaches(engine, memory, size));
			memset(memory, 1, size);
			camring_memory_free(engine, CAMRING_MEMORY_MAPPED, memory);
		}
		camring_memory_free(engine, CAMRING_MEMORY_DEVICE, NULL);
		ck_assert_int_lt(camring_memory_alloc(engine, CAMRING_MEMORY_MAPPED, SIZE_MAX - 1,
						      &unchanged, &error),
				 0);
		ck_assert_ptr_eq(unchanged, &error);
	}
}
END_TEST

START_TEST(a_cpu_engine_says_what_it_is)
{
	CAMRING_AUTO(camring_engine) *engine = NULL;

	ck_assert_int_eq(engine_new_cpu("mmx", 1, &engine), -ENOTSUP);
	ck_assert_ptr_null(engine);
	ck_assert_int_eq(engine_new_cpu("portable", 0, &engine), 0);
	ck_assert_int_eq(camring_engine_backend(engine), CAMRING_BACKEND_CPU);
	assert_contains(camring_engine_describe(engine), "portable");
	ck_assert_int_eq(camring_engine_use_stream(engine, NULL), -ENOTSUP);
}
END_TEST

static void note_part(void *done, unsigned part)
{
	((bool *)done)[part] = true;
}

START_TEST(a_forked_child_does_its_threads_parts_itself)
{
	struct workers *team;
	bool done[3] = {};
	int status;

	ck_assert_int_eq(workers_new(ARRAY_SIZE(done), &team), 0);

	pid_t child = fork();

	if (child == 0) {
		workers_run(team, ARRAY_SIZE(done), note_part, done);
		workers_free(team);
		_exit(!(done[0] && done[1] && done[2]));
	}
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert_int_eq(status, 0);
	workers_free(team);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, a_forked_child_does_its_threads_parts_itself);
	tcase_add_loop_test(tests, settings_that_cannot_go_together_are_refused_by_name, 0,
			    ARRAY_SIZE(conflicts));
	tcase_add_test(tests, pictures_say_where_the_bytes_are);
	tcase_add_test(tests, a_padded_frame_is_laid_out_as_v4l2_does);
	tcase_add_test(tests, a_bad_image_is_refused_before_anything_is_written);
	tcase_add_test(tests, several_jobs_give_what_each_gives_alone);
	tcase_add_test(tests, mapped_memory_is_page_aligned_and_reached);
	tcase_add_test(tests, a_cpu_engine_says_what_it_is);
}
