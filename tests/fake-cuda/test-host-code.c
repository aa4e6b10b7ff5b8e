// SPDX-License-Identifier: MIT
/* The CUDA back end's host code, on the fake driver: what it probes, copies, frees and survives. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "common/cuda-driver.h"
#include "fake-cuda.h"
#include "tests/kernels/trial.h"

#define WIDTH 256
#define HEIGHT 64
#define PIXELS (WIDTH * HEIGHT)
#define NO_DEVICE 100
#define NO_BINARY_FOR_GPU 209

static struct fake_cuda *fake;

static void load_fake(void)
{
	fake = fake_cuda_load();
}

START_TEST(auto_takes_a_working_gpu)
{
	struct camring_engine *engine;

	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_AUTO, 1, &engine, NULL), 0);
	ck_assert_int_eq(camring_engine_backend(engine), CAMRING_BACKEND_CUDA);
	assert_contains(camring_engine_describe(engine), "Fake GPU, SM 87");
	ck_assert_int_gt(fake->objects, 0);
	camring_engine_free(engine);
	fake_cuda_assert_clean(fake);
}
END_TEST

START_TEST(the_cpu_back_end_leaves_cuda_alone)
{
	CAMRING_AUTO(camring_engine) *engine = NULL;

	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CPU, 1, &engine, NULL), 0);
	ck_assert_uint_eq(fake->calls, 0);
}
END_TEST

START_TEST(auto_falls_back_and_cuda_refuses_with_the_reason)
{
	const char *reason = _i ? "--with-cuda-archs=87" : "cuInit failed: CUDA_ERROR_NO_DEVICE";
	CAMRING_AUTO(camring_engine) *engine = NULL;
	struct camring_error error;

	fake->init_result = _i ? CUDA_SUCCESS : NO_DEVICE;
	fake->module_result = NO_BINARY_FOR_GPU;
	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CUDA, 1, &engine, &error), -ENODEV);
	ck_assert_ptr_null(engine);
	assert_contains(error.text, reason);
	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_AUTO, 1, &engine, NULL), 0);
	ck_assert_int_eq(camring_engine_backend(engine), CAMRING_BACKEND_CPU);
	assert_contains(camring_engine_describe(engine), reason);
	fake_cuda_assert_clean(fake);
}
END_TEST

/* A camera with up to three streams, as a user of the library would hold it. */
struct rig {
	struct camring_engine *engine;
	struct camring_error error;
	struct frame *input;
	enum place places[2];
	void *input_block;
	size_t count;
	struct camring_job jobs[3];
	struct recipe recipes[3];
	struct frame *outputs[3];
	void *output_blocks[3];
};

/* The frame's own block serves as pageable and as registered memory. */
static int block_open(struct rig *rig, enum place place, struct frame *frame, void **block)
{
	int err = 0;

	if (place == PLACE_MAPPED)
		return camring_memory_alloc(rig->engine, CAMRING_MEMORY_MAPPED, frame->size, block,
					    &rig->error);
	if (place == PLACE_REGISTERED)
		err = camring_memory_register(rig->engine, frame->block, frame->size, &rig->error);
	*block = err == 0 ? frame->block : NULL;
	return err;
}

static void block_close(struct rig *rig, enum place place, void *block)
{
	if (place == PLACE_MAPPED)
		camring_memory_free(rig->engine, CAMRING_MEMORY_MAPPED, block);
	else if (place == PLACE_REGISTERED)
		camring_memory_unregister(rig->engine, block);
}

static int rig_add_stream(struct rig *rig, const char *output)
{
	size_t i = rig->count++;

	rig->recipes[i] = recipe_for("yuyv", output, rig->input->width, rig->input->height);
	rig->outputs[i] = output_new(&rig->recipes[i]);

	int err = recipe_plan(&rig->recipes[i], rig->engine, &rig->jobs[i].pipeline, &rig->error)
			  ?: block_open(rig, rig->places[CAMRING_OUTPUT], rig->outputs[i],
					&rig->output_blocks[i]);

	if (err == 0)
		rig->jobs[i].output = frame_image(rig->outputs[i], rig->output_blocks[i]);
	return err;
}

static int rig_open_sized(struct rig *rig, enum place from, enum place to, size_t streams,
			  struct size size)
{
	static const char *const outputs[] = { "rgb8", "nv12 size=100x40 fit=letterbox", "native" };
	struct recipe recipe = recipe_for("yuyv", "rgb8", (int)size.width, (int)size.height);

	*rig = (struct rig){ .input = input_random(&recipe), .places = { from, to } };

	int err = camring_engine_new(CAMRING_BACKEND_CUDA, 1, &rig->engine, &rig->error)
			  ?: block_open(rig, from, rig->input, &rig->input_block);

	for (size_t i = 0; err == 0 && i < MIN(streams, ARRAY_SIZE(outputs)); i++)
		err = rig_add_stream(rig, outputs[i]);
	return err;
}

static int rig_open(struct rig *rig, enum place from, enum place to, size_t streams)
{
	return rig_open_sized(rig, from, to, streams, (struct size){ WIDTH, HEIGHT });
}

static void rig_close(struct rig *rig)
{
	for (size_t i = 0; i < rig->count; i++) {
		camring_pipeline_free(rig->jobs[i].pipeline);
		block_close(rig, rig->places[CAMRING_OUTPUT], rig->output_blocks[i]);
		frame_free(rig->outputs[i]);
	}
	block_close(rig, rig->places[CAMRING_INPUT], rig->input_block);
	frame_free(rig->input);
	camring_engine_free(rig->engine);
	fake_cuda_assert_clean(fake);
}

/* Converts a new frame. If that succeeds, every output must be right. */
static int rig_run(struct rig *rig)
{
	struct camring_image input = frame_image(rig->input, rig->input_block);

	frame_randomise(rig->input, random_next(), 0, 1);
	memmove(rig->input_block, rig->input->block, rig->input->size);

	int err = camring_engine_run(rig->engine, &input, rig->jobs, rig->count, &rig->error);

	for (size_t i = 0; err == 0 && i < rig->count; i++) {
		struct conversion conversion = recipe_read(&rig->recipes[i]);
		struct verdict verdict;

		memmove(rig->outputs[i]->block, rig->output_blocks[i], rig->outputs[i]->size);
		ref_compare(&conversion, rig->input, &rig->outputs[i], 1, 8, &verdict);
		ck_assert_msg(verdict.worst < 1, "%s; made to fail: '%s'", verdict_text(&verdict),
			      fake->failed);
	}
	return err;
}

START_TEST(only_pageable_memory_is_copied)
{
	enum place from = _i % 3, to = _i / 3;
	struct rig rig;

	ck_assert_int_eq(rig_open(&rig, from, to, 1), 0);
	ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_uint_eq(fake->launches, 1);
	ck_assert_uint_eq(fake->uploaded_bytes, from == PLACE_PAGEABLE ? 2 * PIXELS : 0);
	ck_assert_uint_eq(fake->downloaded_bytes, to == PLACE_PAGEABLE ? 3 * PIXELS : 0);

	int objects = fake->objects;

	for (int i = 0; i < 5; i++)
		ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_int_eq(fake->objects, objects);
	rig_close(&rig);
}
END_TEST

START_TEST(several_jobs_bring_the_frame_over_once)
{
	struct rig rig;

	ck_assert_int_eq(rig_open(&rig, _i % 3, PLACE_REGISTERED, 2 + _i / 3), 0);
	ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_uint_eq(fake->launches, 2);
	ck_assert_uint_eq(fake->uploaded_bytes + fake->mapped_read_bytes, 2 * PIXELS);
	rig_close(&rig);
}
END_TEST

/* A large frame goes up in bands, and some of those are converted on a second stream. */
START_TEST(every_band_of_the_first_frame_has_the_palette)
{
	struct rig rig;

	fake->awaited_stream_leads = _i;
	ck_assert_int_eq(
		rig_open_sized(&rig, PLACE_MAPPED, PLACE_MAPPED, 1, (struct size){ 1024, 512 }), 0);
	ck_assert_int_eq(rig_add_stream(&rig, "rgb8 colormap=turbo colormap_range=0,255"), 0);
	ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_uint_eq(fake->launches, 4);
	rig_close(&rig);
}
END_TEST

START_TEST(a_large_native_frame_is_copied_by_the_gpu)
{
	struct rig rig;

	fake->integrated = _i;
	ck_assert_int_eq(
		rig_open_sized(&rig, PLACE_MAPPED, PLACE_REGISTERED, 0, (struct size){ 1024, 512 }),
		0);
	ck_assert_int_eq(rig_add_stream(&rig, "native"), 0);
	ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_uint_eq(fake->uploaded_bytes, _i ? 0 : 2 * 1024 * 512);
	ck_assert_uint_eq(fake->downloaded_bytes, fake->uploaded_bytes);
	rig_close(&rig);
}
END_TEST

/* A frame of 320x180, in rows that keep its samples aligned. */
static void convert_in_mapped_memory(const char *from, const char *to)
{
	struct recipe recipe = recipe_for(from, to, 320, 180);
	CAMRING_AUTO(frame) *input =
		frame_new(ref_format_find(from), 320, 180, (struct frame_shape){});
	struct backend mapped = { "mapped memory", .place = PLACE_MAPPED };

	frame_randomise(input, random_next(), 0, 1);
	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CUDA, 1, &mapped.engine, NULL), 0);
	for (int side = 0; side < 2; side++)
		ck_assert_int_eq(camring_memory_alloc(mapped.engine, CAMRING_MEMORY_MAPPED,
						      ARENA_BYTES, (void **)&mapped.arena[side],
						      NULL),
				 0);
	frame_free(convert(&mapped, &recipe, input));
	for (int side = 0; side < 2; side++)
		camring_memory_free(mapped.engine, CAMRING_MEMORY_MAPPED, mapped.arena[side]);
	camring_engine_free(mapped.engine);
	fake_cuda_assert_clean(fake);
}

/* A Bayer camera's default demosaic depends on the size. */
static const char *const tensor_sizes[] = { "size=64x64", "size=224x224", "size=320x320",
					    "size=400x400 interpolation=cubic" };

START_TEST(a_camera_frame_becomes_a_tensor_in_one_launch)
{
	convert_in_mapped_memory(_i % 2 ? "bayer-rggb10" : "yuyv",
				 text_printf("rgb16f layout=chw fit=letterbox mean=0.5 std=0.2 %s",
					     tensor_sizes[_i / 2]));
	ck_assert_uint_eq(fake->launches, 1);
	ck_assert_uint_le(fake->uploaded_bytes + fake->mapped_read_bytes, 2 * 320 * 180);
}
END_TEST

static const struct {
	const char *keys;
	bool integrated, uploads;
} samplings[] = {
	{ "size=100x60 interpolation=linear", false, false },
	{ "size=100x60 interpolation=linear", true, true },
	{ "crop=10,10,200x100", false, false },
	{ "size=240x135 interpolation=linear", false, true },
	{ "size=100x60 interpolation=area", false, true },
	{ "size=60x100 interpolation=linear rotate=90", false, true },
};

START_TEST(rows_that_are_skipped_do_not_cross_the_bus)
{
	fake->integrated = samplings[_i].integrated;
	convert_in_mapped_memory("yuyv", text_printf("rgb8 %s", samplings[_i].keys));
	ck_assert_uint_eq(fake->uploaded_bytes, samplings[_i].uploads ? 2 * 320 * 180 : 0);
}
END_TEST

START_TEST(refused_memory_is_named_and_still_converts)
{
	struct rig rig;

	fake->refused_registrations = FAKE_CUDA_OTHER;
	ck_assert_int_eq(rig_open(&rig, PLACE_PAGEABLE, PLACE_PAGEABLE, 1), 0);
	ck_assert_int_eq(
		camring_memory_register(rig.engine, rig.input->block, rig.input->size, &rig.error),
		-EIO);
	assert_contains(rig.error.text, "cuMemHostRegister");
	ck_assert(!engine_reaches(rig.engine, rig.input->block, rig.input->size));
	ck_assert_int_eq(rig_run(&rig), 0);
	rig_close(&rig);
}
END_TEST

START_TEST(a_frame_that_is_registered_in_part_is_copied)
{
	struct rig rig;

	ck_assert_int_eq(rig_open(&rig, PLACE_PAGEABLE, PLACE_MAPPED, 1), 0);

	uint8_t *part = rig.input->block + (_i ? rig.input->size - 4096 : 0);

	ck_assert_int_eq(camring_memory_register(rig.engine, part, 4096, NULL), 0);
	ck_assert(!engine_reaches(rig.engine, rig.input->block, rig.input->size));
	ck_assert_int_eq(rig_run(&rig), 0);
	camring_memory_unregister(rig.engine, part);
	rig_close(&rig);
}
END_TEST

/* A spin may last into the first frames, until the engine has seen how long they take. */
START_TEST(a_slow_kernel_is_not_spun_on)
{
	struct rig rig;

	fake->kernel_us = 10000;
	ck_assert_int_eq(rig_open(&rig, PLACE_MAPPED, PLACE_REGISTERED, 1), 0);
	for (int i = 0; i < 3; i++)
		ck_assert_int_eq(rig_run(&rig), 0);
	fake->polls = 0;
	for (int i = 0; i < 5; i++)
		ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_uint_le(fake->polls, 5);
	rig_close(&rig);
}
END_TEST

START_TEST(a_run_on_the_callers_stream_does_not_wait)
{
	struct rig rig;

	ck_assert_int_eq(rig_open(&rig, PLACE_REGISTERED, PLACE_REGISTERED, 1), 0);
	ck_assert_int_eq(camring_engine_use_stream(rig.engine, NULL), 0);

	struct camring_image input = frame_image(rig.input, rig.input_block);

	ck_assert_int_eq(camring_engine_run(rig.engine, &input, rig.jobs, 1, NULL), 0);
	ck_assert(fake->launches == 1 && fake->mapped_written_bytes == 0);
	rig_close(&rig);
	ck_assert_uint_eq(fake->mapped_written_bytes, 3 * PIXELS);
}
END_TEST

/* The whole life of a rig. Every frame is right, or the failure is reported with CUDA's word for
 * it. */
static void live_through_a_failure(enum place from, enum place to)
{
	struct rig rig;
	int err = rig_open(&rig, from, to, 3) ?: rig_run(&rig);

	if (err < 0) {
		ck_assert(err == -EIO || err == -ENOMEM || err == -ENODEV);
		ck_assert_msg(strstr(rig.error.text, "failed") || strstr(rig.error.text, "nvcc"),
			      "%s", rig.error.text);
	}
	/* A passing failure does no lasting harm. */
	if (rig.count == 3 && rig.jobs[2].output.data[0] && fake->failed[0] && !fake->sticky)
		ck_assert_int_eq(rig_run(&rig), 0);
	rig_close(&rig);
}

/* Each in a process of its own, because a sticky error lasts as long as that. */
START_TEST(every_call_may_fail_in_turn)
{
	fake->sticky = _i % 2;
	do {
		int status;

		fake->calls = 0;
		fake->failed[0] = '\0';
		fake->failing_call++;

		pid_t child = check_fork();

		if (child == 0) {
			live_through_a_failure(_i / 2, (_i / 2 * 2) % 3);
			_exit(EXIT_SUCCESS);
		}
		ck_assert_int_eq(waitpid(child, &status, 0), child);
		if (status != 0)
			exit(EXIT_FAILURE); /* with the child's message */
	} while (fake->failed[0]);
	ck_assert_uint_gt(fake->failing_call, 50);
}
END_TEST

START_TEST(the_fake_notices_a_leak)
{
	struct camring_engine *engine;
	void *memory;

	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CUDA, 1, &engine, NULL), 0);
	ck_assert_int_eq(camring_memory_alloc(engine, CAMRING_MEMORY_DEVICE, 100, &memory, NULL),
			 0);
	camring_engine_free(engine);
	assert_contains(fake->misuse, "1 objects");
}
END_TEST

START_TEST(the_fake_notices_a_kernel_that_overruns)
{
	struct rig rig;
	void *memory;

	ck_assert_int_eq(rig_open(&rig, PLACE_MAPPED, PLACE_MAPPED, 1), 0);
	ck_assert_int_eq(camring_memory_alloc(rig.engine, CAMRING_MEMORY_DEVICE, 3 * PIXELS - 1,
					      &memory, NULL),
			 0);
	rig.jobs[0].output = (struct camring_image){ { memory }, { 3 * WIDTH } };
	ck_assert_int_eq(rig_run(&rig), -EIO);
	assert_contains(rig.error.text, "CUDA_ERROR_ILLEGAL_ADDRESS");
	assert_contains(fake->misuse, "not mapped");
	fake->misuse[0] = '\0';
	camring_memory_free(rig.engine, CAMRING_MEMORY_DEVICE, memory);
	rig_close(&rig);
}
END_TEST

START_TEST(a_gpu_with_little_shared_memory_refuses_only_wide_filters)
{
	struct rig rig;

	fake->little_shared_memory = true;
	ck_assert_int_eq(rig_open(&rig, PLACE_MAPPED, PLACE_MAPPED, 2), 0);
	ck_assert_int_eq(rig_run(&rig), 0);
	ck_assert_int_eq(rig_add_stream(&rig, "rgb8 filter=box filter_radius=8"), -EINVAL);
	assert_contains(rig.error.text, "lower it");
	rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, load_fake, NULL);
	tcase_add_test(tests, auto_takes_a_working_gpu);
	tcase_add_test(tests, the_cpu_back_end_leaves_cuda_alone);
	tcase_add_loop_test(tests, auto_falls_back_and_cuda_refuses_with_the_reason, 0, 2);
	tcase_add_loop_test(tests, only_pageable_memory_is_copied, 0, 9);
	tcase_add_loop_test(tests, several_jobs_bring_the_frame_over_once, 0, 6);
	tcase_add_loop_test(tests, every_band_of_the_first_frame_has_the_palette, 0, 2);
	tcase_add_loop_test(tests, a_large_native_frame_is_copied_by_the_gpu, 0, 2);
	tcase_add_loop_test(tests, a_camera_frame_becomes_a_tensor_in_one_launch, 0,
			    2 * ARRAY_SIZE(tensor_sizes));
	tcase_add_loop_test(tests, rows_that_are_skipped_do_not_cross_the_bus, 0,
			    ARRAY_SIZE(samplings));
	tcase_add_test(tests, refused_memory_is_named_and_still_converts);
	tcase_add_loop_test(tests, a_frame_that_is_registered_in_part_is_copied, 0, 2);
	tcase_add_test(tests, a_slow_kernel_is_not_spun_on);
	tcase_add_test(tests, a_run_on_the_callers_stream_does_not_wait);
	tcase_add_loop_test(tests, every_call_may_fail_in_turn, 0, 6);
	tcase_add_test(tests, the_fake_notices_a_leak);
	tcase_add_test(tests, the_fake_notices_a_kernel_that_overruns);
	tcase_add_test(tests, a_gpu_with_little_shared_memory_refuses_only_wide_filters);
}
