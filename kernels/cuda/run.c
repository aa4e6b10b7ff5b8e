// SPDX-License-Identifier: MIT
#include "cuda/run.h"

#include <errno.h>

#include "cuda/passes.h"

struct cuda_pipeline {
	struct passes passes;
	/* In device memory, from the first frame that needs them. */
	struct camring_image staged_input, staged_output;
	void *survey_rows;
};

int cuda_prepare(struct camring_pipeline *pipeline, struct camring_error *error)
{
	struct cuda_engine *cuda = cuda_engine_of(pipeline->engine);
	struct cuda_pipeline *gpu = pipeline->prepared = calloc(1, sizeof(*gpu));
	int err;

	if (!gpu)
		return error_set(error, -ENOMEM, "out of memory");
	CUDA_ENTER(cuda, err, error);
	return err ?: passes_prepare(cuda, &gpu->passes, &pipeline->plan, error);
}

void cuda_discard(struct camring_pipeline *pipeline)
{
	struct cuda_pipeline *gpu = pipeline->prepared;

	camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE, gpu->staged_input.data[0]);
	camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE, gpu->staged_output.data[0]);
	camring_memory_free(pipeline->engine, CAMRING_MEMORY_DEVICE,
			    gpu->passes.demosaiced.data[0]);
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
	*rows = (struct survey_rows){ gpu->survey_rows, bytes,	       2 * bytes,
				      rows->pairs,	rows->first_y, rows->step_y };
	return err == 0 && (fresh || !cuda->callers_stream) ? cuda_wait(cuda, error) : err;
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

	err = err ?: passes_run(cuda, &gpu->passes, plan, input, &output, error);
	return err == 0 && staged ? image_copy(cuda, &plan->out, &job->output, output.image, error)
				  : err;
}

static bool samples_are_aligned(const struct plan_side *side, const struct device_image *image)
{
	size_t bytes = sample_is_packed(side->sample) ? 1 : sample_bits(side->sample) / 8, bits = 0;

	for (int plane = 0; plane < side->planes; plane++)
		bits |= (uintptr_t)image->data[plane] | image->stride[plane];
	return bits % bytes == 0;
}

/* The GPU does not cache mapped memory, so only a single orderly pass reads it in place. */
static bool needs_upload(const struct frame *input, const struct camring_job *jobs, size_t count)
{
	bool read = false, gathered = false;

	for (size_t i = 0; i < count; i++) {
		read |= !jobs[i].pipeline->native;
		gathered |= passes_gather(&jobs[i].pipeline->plan);
	}
	if (input->place == PLACE_DEVICE)
		return gathered &&
		       !samples_are_aligned(&jobs[0].pipeline->plan.in, &input->located);
	return read && (input->place == PLACE_UNREACHABLE || gathered || count > 1);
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

	if (needs_upload(&input, jobs, count))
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
