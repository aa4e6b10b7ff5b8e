// SPDX-License-Identifier: MIT
#include "cuda/run.h"

#include <errno.h>

#include "cuda/passes.h"

/* A band costs about 10 microseconds of calls, and this much takes as long to cross PCIe. */
#define BAND_BYTES (512 << 10)
#define MOST_BANDS 8

struct cuda_pipeline {
	struct passes passes;
	/* In device memory, from the first frame that needs them. */
	struct camring_image staged_input, staged_output;
	struct frame output; /* of the run under way */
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
		err = rows_copy(cuda, cuda->stream, (uint8_t *)gpu->survey_rows + row * bytes,
				2 * bytes, rows->first + row * rows->row_stride, rows->pair_stride,
				bytes, rows->pairs, error);
	*rows = (struct survey_rows){ gpu->survey_rows, bytes,	       2 * bytes,
				      rows->pairs,	rows->first_y, rows->step_y };
	return err == 0 && (fresh || !cuda->callers_stream) ? cuda_wait(cuda, error) : err;
}

/* One run of an engine. */
struct run {
	struct cuda_engine *cuda;
	const struct camring_job *jobs;
	size_t count;
	const struct plan_side *side; /* the input's */
	struct frame input;
};

/* As much of the job as input rows @top up to @bottom allow. */
static int run_job(const struct run *run, const struct camring_job *job, int top, int bottom,
		   struct camring_error *error)
{
	struct cuda_engine *cuda = run->cuda;
	const struct plan *plan = &job->pipeline->plan;
	struct cuda_pipeline *gpu = job->pipeline->prepared;
	int err = 0;

	if (job->pipeline->native)
		return image_copy(cuda, cuda->stream, run->side, &job->output, run->input.image,
				  top, bottom, error);
	if (top == 0)
		gpu->output = frame_locate(cuda, &plan->out, &job->output);
	if (gpu->output.place == PLACE_UNREACHABLE)
		err = frame_stage(cuda, &plan->out, &gpu->staged_output, &gpu->output, error);
	err = err
		      ?: passes_run(cuda, &gpu->passes, plan, &run->input, &gpu->output, top,
				    bottom, error);
	if (err == 0 && bottom == run->side->height && gpu->output.image != &job->output)
		err = image_copy(cuda, cuda->stream, &plan->out, &job->output, gpu->output.image, 0,
				 plan->out.height, error);
	return err;
}

static int run_jobs(const struct run *run, int top, int bottom, struct camring_error *error)
{
	int err = 0;

	for (size_t i = 0; err == 0 && i < run->count; i++)
		err = run_job(run, &run->jobs[i], top, bottom, error);
	return err;
}

static bool samples_are_aligned(const struct plan_side *side, const struct device_image *image)
{
	size_t bytes = sample_is_packed(side->sample) ? 1 : sample_bits(side->sample) / 8, bits = 0;

	for (int plane = 0; plane < side->planes; plane++)
		bits |= (uintptr_t)image->data[plane] | image->stride[plane];
	return bits % bytes == 0;
}

/* In how many bands to upload, so that PCIe carries results out while the rest comes in. */
static int band_count(const struct run *run)
{
	size_t bytes = side_bytes(run->side, 0, run->side->width) * run->side->height;
	bool tiled = false;

	for (size_t i = 0; i < run->count; i++)
		tiled |= !passes_gather(&run->jobs[i].pipeline->plan);
	if (!tiled || run->input.place != PLACE_MAPPED || run->cuda->integrated ||
	    run->cuda->callers_stream)
		return 1;
	return (int)CLAMP(bytes / BAND_BYTES, 1, MOST_BANDS);
}

/*
 * The GPU does not cache mapped memory, so only a single orderly pass reads it in place. Across
 * PCIe that takes a kernel that loops; a demosaic's overlapping tiles would also read it twice.
 */
static bool needs_upload(const struct run *run, int bands)
{
	bool read = false, gathered = false, banded = false;

	for (size_t i = 0; i < run->count; i++) {
		const struct camring_pipeline *pipeline = run->jobs[i].pipeline;

		read |= !pipeline->native;
		gathered |= passes_gather(&pipeline->plan);
		banded |= !((struct cuda_pipeline *)pipeline->prepared)->passes.loops && bands > 1;
	}
	if (run->input.place == PLACE_DEVICE)
		return gathered && !samples_are_aligned(run->side, &run->input.located);
	return read &&
	       (run->input.place == PLACE_UNREACHABLE || gathered || banded || run->count > 1);
}

static int run_in_bands(const struct run *run, const struct camring_image *from, int bands,
			struct camring_error *error)
{
	const struct cuda_engine *cuda = run->cuda;
	int height = run->side->height, rows = ROUND_UP(DIV_ROUND_UP(height, bands), TILE_HEIGHT);
	int err = 0, uploaded = 0;

	for (int top = 0; err == 0 && top < height; top += rows) {
		int needed = MIN(top + rows + ROUND_UP(DEMOSAIC_REACH, 2), height);

		if (needed > uploaded) {
			err = image_copy(cuda, cuda->upload_stream, run->side, run->input.image,
					 from, uploaded, needed, error);
			err = err
				      ?: CUDA_CALL(cuda, error, cuEventRecord, cuda->uploaded,
						   cuda->upload_stream);
			err = err
				      ?: CUDA_CALL(cuda, error, cuStreamWaitEvent, cuda->stream,
						   cuda->uploaded, 0);
			uploaded = needed;
		}
		err = err ?: run_jobs(run, top, MIN(top + rows, height), error);
	}
	if (err < 0)
		cuda->driver->cuStreamSynchronize(cuda->upload_stream);
	return err;
}

static int queue_run(struct run *run, struct camring_error *error)
{
	struct cuda_engine *cuda = run->cuda;
	struct cuda_pipeline *first = run->jobs[0].pipeline->prepared;
	const struct camring_image *from = run->input.image;
	int bands = band_count(run), height = run->side->height, err = 0;

	if (needs_upload(run, bands)) {
		err = frame_stage(cuda, run->side, &first->staged_input, &run->input, error);
		if (err == 0 && bands > 1)
			return run_in_bands(run, from, bands, error);
		err = err
			      ?: image_copy(cuda, cuda->stream, run->side, run->input.image, from,
					    0, height, error);
	}
	return err ?: run_jobs(run, 0, height, error);
}

int cuda_run(struct camring_engine *engine, const struct camring_image *image,
	     const struct camring_job *jobs, size_t count, struct camring_error *error)
{
	struct cuda_engine *cuda = cuda_engine_of(engine);
	const struct plan_side *side = &jobs[0].pipeline->plan.in;
	int err;

	CUDA_ENTER(cuda, err, error);
	if (err < 0)
		return err;
	err = queue_run(&(struct run){ cuda, jobs, count, side, frame_locate(cuda, side, image) },
			error);
	if (cuda->callers_stream)
		return err;

	/* After a failure too, or queued work could write to memory that the caller frees. */
	int waited = cuda_wait(cuda, err ? NULL : error);

	return err ?: waited;
}
