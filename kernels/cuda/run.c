// SPDX-License-Identifier: MIT
#include "cuda/run.h"

#include <errno.h>

#include "cuda/passes.h"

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
	rows->first = gpu->survey_rows;
	rows->row_stride = bytes;
	rows->pair_stride = 2 * bytes;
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

static struct work work_of(const struct run *run, const struct camring_job *job)
{
	const struct cuda_pipeline *gpu = job->pipeline->prepared;

	return (struct work){ run->cuda, &gpu->passes, &job->pipeline->plan, &run->input,
			      &gpu->output };
}

static bool samples_are_aligned(const struct plan_side *side, const struct device_image *image)
{
	size_t bytes = sample_is_packed(side->sample) ? 1 : sample_bits(side->sample) / 8, bits = 0;

	for (int plane = 0; plane < side->planes; plane++)
		bits |= (uintptr_t)image->data[plane] | image->stride[plane];
	return bits % bytes == 0;
}

static int start_job(const struct run *run, const struct camring_job *job,
		     struct camring_error *error)
{
	const struct plan *plan = &job->pipeline->plan;
	struct cuda_pipeline *gpu = job->pipeline->prepared;
	int err = passes_prepare(run->cuda, &gpu->passes, plan, error);

	gpu->output = frame_locate(run->cuda, &plan->out, &job->output);
	if (err == 0 && !job->pipeline->native &&
	    (gpu->output.place == PLACE_UNREACHABLE ||
	     (route_scatters(plan, false) &&
	      !samples_are_aligned(&plan->out, &gpu->output.located))))
		err = frame_stage(run->cuda, &plan->out, &gpu->staged_output, &gpu->output, error);
	return err;
}

static int convert_band(const struct run *run, CUstream stream, struct band band,
			struct camring_error *error)
{
	int err = 0;

	for (const struct camring_job *job = run->jobs; err == 0 && job < run->jobs + run->count;
	     job++) {
		struct work work = work_of(run, job);

		if (job->pipeline->native)
			err = image_copy(run->cuda, stream, run->side, &job->output,
					 run->input.image, band.top, band.bottom, error);
		else if (route_gathers(work.plan))
			err = work_compose(&work, stream, band, error);
		else
			err = work_convert(&work, stream, band, error);
	}
	return err;
}

static int finish_job(const struct run *run, const struct camring_job *job,
		      struct camring_error *error)
{
	struct work work = work_of(run, job);
	int err = work.passes->route == ROUTE_TILES_THEN_COMPOSE
			  ? work_compose(&work, run->cuda->stream,
					 (struct band){ 0, run->side->height }, error)
			  : 0;

	if (err == 0 && work.output->image != &job->output)
		err = image_copy(run->cuda, run->cuda->stream, &work.plan->out, &job->output,
				 work.output->image, 0, work.plan->out.height, error);
	return err;
}

static bool takes_bands(const struct cuda_engine *cuda, const struct plan *plan)
{
	return !cuda->integrated && !cuda->callers_stream &&
	       !(route_gathers(plan) && plan->sampler.sampling == SAMPLING_WARP) &&
	       banding_for(&plan->in, 0, false).count > 1;
}

/*
 * The GPU does not cache mapped memory, so only a single orderly pass reads it in place. A
 * demosaic's or filter's tiles overlap, which across PCIe doubles the reading. There, a resize or
 * crop that skips rows is best left to fetch its own.
 */
bool cuda_uploads(const struct camring_pipeline *pipeline)
{
	const struct cuda_engine *cuda = cuda_engine_of(pipeline->engine);
	const struct plan *plan = &pipeline->plan;

	if (route_gathers(plan))
		return cuda->integrated || !route_skims(plan);
	/* CUDA copies from host to host on the calling thread, and far more slowly. */
	return (route_overlaps(plan) || pipeline->native) && takes_bands(cuda, plan);
}

static bool job_needs_upload(const struct run *run, const struct camring_pipeline *pipeline)
{
	const struct cuda_pipeline *gpu = pipeline->prepared;

	if (pipeline->native)
		return run->input.place == PLACE_MAPPED && gpu->output.place == PLACE_MAPPED &&
		       cuda_uploads(pipeline);
	if (run->input.place == PLACE_UNREACHABLE ||
	    (route_gathers(&pipeline->plan) &&
	     !samples_are_aligned(run->side, &run->input.located)))
		return true;
	return run->input.place == PLACE_MAPPED && (run->count > 1 || cuda_uploads(pipeline));
}

static bool needs_upload(const struct run *run)
{
	for (size_t i = 0; i < run->count; i++)
		if (job_needs_upload(run, run->jobs[i].pipeline))
			return true;
	return false;
}

/* What is queued on @later from now on waits for what is on @earlier. */
static int hand_over(const struct cuda_engine *cuda, CUstream earlier, CUstream later,
		     struct camring_error *error)
{
	return CUDA_CALL(cuda, error, cuEventRecord, cuda->handover, earlier)
		       ?: CUDA_CALL(cuda, error, cuStreamWaitEvent, later, cuda->handover, 0);
}

static struct banding banding_of(const struct run *run)
{
	size_t written_bytes = 0;
	bool banded = false, overlaps = false;

	for (const struct camring_job *job = run->jobs; job < run->jobs + run->count; job++) {
		const struct plan *plan = &job->pipeline->plan;

		written_bytes += side_total_bytes(&plan->out);
		banded |= takes_bands(run->cuda, plan);
		overlaps |= route_overlaps(plan);
	}
	return banded && run->input.place == PLACE_MAPPED
		       ? banding_for(run->side, written_bytes, overlaps)
		       : (struct banding){ 1 };
}

static bool has_layers(const struct run *run)
{
	for (const struct camring_job *job = run->jobs; job < run->jobs + run->count; job++)
		if (job->pipeline->plan.effects.sprites || job->pipeline->plan.effects.palette)
			return true;
	return false;
}

/* Bands go up on one stream, and are converted on two in turn, so that no gap opens between them.
 */
static int convert_in_bands(const struct run *run, const struct camring_image *from,
			    const struct banding *banding, struct camring_error *error)
{
	const struct cuda_engine *cuda = run->cuda;
	/* Sprites and palettes go up on the main stream. */
	int err = has_layers(run) ? hand_over(cuda, cuda->stream, cuda->side_stream, error) : 0;

	for (int i = 0; err == 0 && i < banding->count; i++) {
		CUstream stream = (banding->count - 1 - i) % 2 ? cuda->side_stream : cuda->stream;
		struct band band = banding_get(banding, i);

		if (band.top == band.bottom)
			continue;
		err = image_copy(cuda, cuda->upload_stream, run->side, run->input.image, from,
				 band.top, band.bottom, error);
		err = err ?: hand_over(cuda, cuda->upload_stream, stream, error);
		err = err ?: convert_band(run, stream, band, error);
	}
	err = err ?: hand_over(cuda, cuda->side_stream, cuda->stream, error);
	if (err < 0) {
		cuda->driver->cuStreamSynchronize(cuda->upload_stream);
		cuda->driver->cuStreamSynchronize(cuda->side_stream);
	}
	return err;
}

static int upload_and_convert(struct run *run, struct camring_error *error)
{
	struct cuda_pipeline *first = run->jobs[0].pipeline->prepared;
	const struct camring_image *from = run->input.image;
	const struct banding banding = banding_of(run);
	const struct band whole = { 0, run->side->height };
	int err = frame_stage(run->cuda, run->side, &first->staged_input, &run->input, error);

	if (err < 0)
		return err;
	if (banding.count > 1)
		return convert_in_bands(run, from, &banding, error);
	return image_copy(run->cuda, run->cuda->stream, run->side, run->input.image, from,
			  whole.top, whole.bottom, error)
		       ?: convert_band(run, run->cuda->stream, whole, error);
}

static int queue_run(struct run *run, struct camring_error *error)
{
	int err = 0;

	for (size_t i = 0; err == 0 && i < run->count; i++)
		err = start_job(run, &run->jobs[i], error);
	if (err == 0 && needs_upload(run))
		err = upload_and_convert(run, error);
	else if (err == 0)
		err = convert_band(run, run->cuda->stream, (struct band){ 0, run->side->height },
				   error);
	for (size_t i = 0; err == 0 && i < run->count; i++)
		err = finish_job(run, &run->jobs[i], error);
	return err;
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
