// SPDX-License-Identifier: MIT
#include "cuda/run.h"

#include <errno.h>

#include "cuda/memory.h"

struct cuda_pipeline {
	CUfunction kernel;
	/* In device memory, from the first frame that needs them. */
	struct camring_image staged_input, staged_output;
	void *survey_rows;
};

#define STRING(text) #text
#define NAME_OF(symbol) STRING(symbol)

static const char *kernel_name(const struct plan *plan)
{
	static const struct {
		enum source source;
		bool toned;
		int in, out;
		const char *name;
	} hot[] = {
#define X(source, toned, in, in_sample, out, out_sample)                                        \
	{ SOURCE_##source, toned, STORAGE_NAMED(in, in_sample), STORAGE_NAMED(out, out_sample), \
	  NAME_OF(TILE_KERNEL(source, toned, in, in_sample, out, out_sample)) },
		HOT_TILE_PATHS(X)
#undef X
	};
	_Static_assert(ARRAY_SIZE(hot) <= 48, "each hot path costs build time and size");

	for (size_t i = 0; i < ARRAY_SIZE(hot); i++)
		if (hot[i].source == plan->source && hot[i].toned == plan->tone.enabled &&
		    hot[i].in == side_class(&plan->in) && hot[i].out == side_class(&plan->out) &&
		    !plan->keeps_alpha)
			return hot[i].name;
	return "tile_any";
}

int cuda_prepare(struct camring_pipeline *pipeline, struct camring_error *error)
{
	const struct cuda_engine *cuda = cuda_engine_of(pipeline->engine);
	struct cuda_pipeline *gpu = pipeline->prepared = calloc(1, sizeof(*gpu));
	int err;

	if (!gpu)
		return error_set(error, -ENOMEM, "out of memory");
	CUDA_ENTER(cuda, err, error);
	return err
		       ?: CUDA_CALL(cuda, error, cuModuleGetFunction, &gpu->kernel, cuda->module,
				    kernel_name(&pipeline->plan));
}

void cuda_discard(struct camring_pipeline *pipeline)
{
	struct cuda_pipeline *gpu = pipeline->prepared;

	camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE, gpu->staged_input.data[0]);
	camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE, gpu->staged_output.data[0]);
	camring_memory_free(pipeline->engine, CAMRING_MEMORY_MAPPED, gpu->survey_rows);
	free(gpu);
}

int cuda_fetch_rows(struct camring_pipeline *pipeline, bool fresh, struct survey_rows *rows,
		    struct camring_error *error)
{
	struct cuda_engine *cuda = cuda_engine_of(pipeline->engine);
	struct cuda_pipeline *gpu = pipeline->prepared;
	size_t bytes = side_bytes(&pipeline->plan.in, 0, pipeline->plan.in.width);
	uint8_t *address;
	int err;

	CUDA_ENTER(cuda, err, error);
	/* On the caller's stream, even a frame in host memory may not be there yet. */
	if (err < 0 || (!cuda->callers_stream &&
			memory_locate(cuda, rows->first, 1, &address) != PLACE_DEVICE))
		return err;
	if (!gpu->survey_rows) {
		fresh = true;
		err = cuda_alloc(&cuda->engine, CAMRING_MEMORY_MAPPED, 2 * bytes * rows->pairs,
				 &gpu->survey_rows, error);
	}
	for (size_t row = 0; err == 0 && row < 2; row++)
		err = rows_copy(cuda, (uint8_t *)gpu->survey_rows + row * bytes, 2 * bytes,
				rows->first + row * rows->row_stride, rows->pair_stride, bytes,
				rows->pairs, error);
	*rows = (struct survey_rows){ gpu->survey_rows, bytes, 2 * bytes, rows->pairs };
	return err == 0 && (fresh || !cuda->callers_stream) ? cuda_wait(cuda, error) : err;
}

/*
 * Across PCIe, a grid that covers the frame reads it all and then writes it all. A small one that
 * loops keeps both directions busy.
 */
static unsigned grid_rows(const struct cuda_engine *cuda, unsigned columns, unsigned rows,
			  bool crosses_bus)
{
	unsigned blocks = getenv("TUNE_BLOCKS") ? atoi(getenv("TUNE_BLOCKS")) : 48;

	return crosses_bus && !cuda->integrated ? CLAMP(blocks / columns, 1, rows) : rows;
}

static int launch(const struct cuda_engine *cuda, CUfunction kernel, struct launch *argument,
		  bool mapped, struct camring_error *error)
{
	unsigned columns = DIV_ROUND_UP(argument->plan.out.width, TILE_WIDTH);
	unsigned rows = grid_rows(cuda, columns,
				  DIV_ROUND_UP(argument->plan.out.height, TILE_HEIGHT), mapped);

	return CUDA_CALL(cuda, error, cuLaunchKernel, kernel, columns, rows, 1, BLOCK_THREADS, 1, 1,
			 0, cuda->stream, (void *[]){ argument }, NULL);
}

/* A frame as kernels and copies each address it. */
struct frame {
	const struct camring_image *image;
	struct device_image located;
	enum place place;
};

static struct frame frame_locate(const struct cuda_engine *cuda, const struct plan_side *side,
				 const struct camring_image *image)
{
	struct frame frame = { .image = image };

	frame.place = image_locate(cuda, side, image, &frame.located);
	return frame;
}

/* Makes @frame the pipeline's own @staged image. */
static int frame_stage(struct cuda_engine *cuda, const struct plan_side *side,
		       struct camring_image *staged, struct frame *frame,
		       struct camring_error *error)
{
	int err = image_reserve(cuda, side, staged, error);

	if (err < 0)
		return err;
	*frame = frame_locate(cuda, side, staged);
	return frame->place == PLACE_DEVICE
		       ? 0
		       : error_set(error, -EIO, "cuPointerGetAttributes failed on device memory");
}

static int run_job(struct cuda_engine *cuda, const struct frame *input,
		   const struct camring_job *job, struct camring_error *error)
{
	const struct plan *plan = &job->pipeline->plan;
	struct cuda_pipeline *gpu = job->pipeline->prepared;

	if (job->pipeline->native)
		return image_copy(cuda, &plan->in, &job->output, input->image, error);

	struct frame output = frame_locate(cuda, &plan->out, &job->output);
	bool staged = output.place == PLACE_UNREACHABLE;
	int err = staged ? frame_stage(cuda, &plan->out, &gpu->staged_output, &output, error) : 0;

	if (err == 0)
		err = launch(cuda, gpu->kernel,
			     &(struct launch){ *plan, input->located, output.located },
			     MIN(input->place, output.place) == PLACE_MAPPED, error);
	return err == 0 && staged ? image_copy(cuda, &plan->out, &job->output, output.image, error)
				  : err;
}

int cuda_run(struct camring_engine *engine, const struct camring_image *image,
	     const struct camring_job *jobs, size_t count, struct camring_error *error)
{
	struct cuda_engine *cuda = cuda_engine_of(engine);
	struct cuda_pipeline *first = jobs[0].pipeline->prepared;
	const struct plan_side *side = &jobs[0].pipeline->plan.in;
	int err;

	CUDA_ENTER(cuda, err, error);
	if (err < 0)
		return err;

	struct frame input = frame_locate(cuda, side, image);
	size_t kernels = 0;

	for (size_t i = 0; i < count; i++)
		kernels += !jobs[i].pipeline->native;
	if (input.place == PLACE_UNREACHABLE
		    ? kernels > 0
		    : input.place == PLACE_MAPPED && kernels > 0 && count > 1)
		err = frame_stage(cuda, side, &first->staged_input, &input, error)
			      ?: image_copy(cuda, side, input.image, image, error);
	for (size_t i = 0; err == 0 && i < count; i++)
		err = run_job(cuda, &input, &jobs[i], error);
	if (cuda->callers_stream)
		return err;

	/* After a failure too, or queued work could write to memory that the caller frees. */
	int waited = cuda_wait(cuda, err ? NULL : error);

	return err ?: waited;
}
