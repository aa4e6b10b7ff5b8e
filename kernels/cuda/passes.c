// SPDX-License-Identifier: MIT
#include "cuda/passes.h"

#include <errno.h>

/* Enough tiles in flight to cover the latency of PCIe 5; more only delay the first result. */
#define BLOCKS_ACROSS_BUS 32

#define STRING(text) #text
#define NAME_OF(symbol) STRING(symbol)

static const struct hot_path {
	const char *name;
	enum source source;
	int in, out;
	bool toned;
} hot_paths[] = {
#define X(source, toned, in, in_sample, out, out_sample)                                        \
	{ NAME_OF(TILE_KERNEL(source, toned, in, in_sample, out, out_sample)), SOURCE_##source, \
	  STORAGE_NAMED(in, in_sample), STORAGE_NAMED(out, out_sample), toned },
	HOT_TILE_PATHS(X)
#undef X
};

_Static_assert(ARRAY_SIZE(hot_paths) <= 48, "each hot path costs build time and size");

static bool keeps_colours(const struct affine *map)
{
	int first = map->row[0][0] == 0 ? 2 : 0;

	for (int i = 0; i < 12; i++)
		if (fabsf(map->row[i / 4][i % 4] - (float)(i % 4 == abs(first - i / 4))) > 1e-6f)
			return false;
	return true;
}

static const struct hot_path *hot_tile(const struct plan *plan)
{
	for (const struct hot_path *hot = hot_paths; hot < hot_paths + ARRAY_SIZE(hot_paths);
	     hot++) {
		if (hot->source != plan->source || hot->in != side_class(&plan->in) ||
		    hot->out != side_class(&plan->out) || hot->toned != plan->tone.enabled ||
		    hot->toned != plan->tone.curved || plan->keeps_alpha)
			continue;
		return !HOT_PATH_KEEPS_COLOURS(hot->source, hot->out) ||
				       keeps_colours(&plan->colour)
			       ? hot
			       : NULL;
	}
	return NULL;
}

static bool composes_hot(const struct plan *plan)
{
	return !plan->effects.filter.radius &&
	       (plan->sampler.interpolation == INTERPOLATION_NEAREST ||
		plan->sampler.interpolation == INTERPOLATION_LINEAR) &&
	       composes_hot_from(plan->source != SOURCE_PIXELS, side_class(&plan->in)) &&
	       composes_hot_to(side_class(&plan->out));
}

struct frame frame_locate(const struct cuda_engine *cuda, const struct plan_side *side,
			  const struct camring_image *image)
{
	struct frame frame = { .image = image };

	frame.place = image_locate(cuda, side, image, &frame.located);
	return frame;
}

int frame_stage(struct cuda_engine *cuda, const struct plan_side *side,
		struct camring_image *staged, struct frame *frame, struct camring_error *error)
{
	int err = image_reserve(cuda, side, staged, error);

	if (err < 0)
		return err;
	*frame = frame_locate(cuda, side, staged);
	return frame->place == PLACE_DEVICE
		       ? 0
		       : error_set(error, -EIO, "cuPointerGetAttributes failed on device memory");
}

static bool composes(const struct plan *plan)
{
	return !plan_only_converts(plan) || plan->effects.sprites;
}

/* Done pixel by pixel, the quality demosaic would repeat most of its work many times. */
static bool demosaics_first(const struct plan *plan)
{
	return composes(plan) && plan->source == SOURCE_QUALITY;
}

bool passes_gather(const struct plan *plan)
{
	return composes(plan) && !demosaics_first(plan);
}

/* Linear RGB. A curve with no toe is too steep near black for 16 bits. */
static struct plan_side demosaiced_side(const struct plan *plan)
{
	bool coarse = plan->out.sample == SAMPLE_U8 || plan->out.sample == SAMPLE_F16;
	bool steep = plan->tone.curved && (!coarse || plan->tone.curve.offset == 0);

	return (struct plan_side){ ARRANGE_TRIPLE, steep ? SAMPLE_F32 : SAMPLE_U16, plan->in.width,
				   plan->in.height, 1 };
}

static void scale_inputs(struct affine *map, float factor)
{
	for (int i = 0; i < 9; i++)
		map->row[i / 3][i % 3] *= factor;
}

/* Leaves the demosaic to @first, and the rest to @rest. */
static void split_plan(struct plan *first, struct plan *rest)
{
	struct plan_side between = demosaiced_side(rest);
	float white = between.sample == SAMPLE_U16 ? UINT16_MAX : 1;

	*first = (struct plan){
		.in = rest->in,
		.out = between,
		.shift = rest->shift,
		.mask = rest->mask,
		.source = rest->source,
		.mosaic = rest->mosaic,
		.colour = { { { 1 }, { 0, 1 }, { 0, 0, 1 } } },
		.store = { { white }, { white }, { white } },
		.sampler.picture = { 0, 0, between.width, between.height },
	};
	rest->in = between;
	rest->shift = 0;
	rest->mask = UINT16_MAX;
	rest->source = SOURCE_PIXELS;
	scale_inputs(rest->tone.enabled ? &rest->tone.matrix : &rest->colour, 1 / white);
}

/* Shared memory that a block can ask for and not use, so that no other fits on its SM. */
static int ballast_bytes(const struct cuda_engine *cuda)
{
	return MAX(cuda->block_shared_bytes - MOST_STATIC_SHARED_BYTES, 0);
}

static int find_kernel(const struct cuda_engine *cuda, const char *name, size_t most_shared_bytes,
		       CUfunction *kernel, struct camring_error *error)
{
	int err = CUDA_CALL(cuda, error, cuModuleGetFunction, kernel, cuda->module, name);

	return err
		       ?: CUDA_CALL(cuda, error, cuFuncSetAttribute, *kernel,
				    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
				    (int)most_shared_bytes);
}

int passes_prepare(struct cuda_engine *cuda, struct passes *passes, const struct plan *plan,
		   struct camring_error *error)
{
	if (passes->prepared && passes->composing == composes(plan))
		return 0;

	struct plan first = *plan, rest = *plan;
	int err = 0;

	if (demosaics_first(plan)) {
		split_plan(&first, &rest);
		err = frame_stage(cuda, &first.out, &passes->demosaiced, &passes->between, error);
	}

	const struct hot_path *hot = hot_tile(&first);

	passes->loops = hot && HOT_PATH_LOOPS(hot->source);
	if (err == 0 && !passes_gather(plan))
		err = find_kernel(cuda, hot ? hot->name : "tile_any", ballast_bytes(cuda),
				  &passes->tile, error);
	if (err == 0 && composes(plan))
		err = find_kernel(cuda, composes_hot(&rest) ? "compose_hot" : "compose_any",
				  compose_shared_bytes(MAX_FILTER_RADIUS), &passes->compose, error);
	passes->prepared = err == 0;
	passes->composing = composes(plan);
	return err;
}

static bool is_one_run(const struct plan_side *side, const struct device_image *image)
{
	for (int plane = 0; plane < side->planes; plane++)
		if (2 * (size_t)image->stride[plane] !=
		    side_bytes(side, plane, 2 * (size_t)side->width))
			return false;
	return !side->chroma_row_shift && side->width % MAX(sample_group(side->sample), 2) == 0;
}

static void recut_side(struct plan_side *side, struct device_image *image, int width, int height)
{
	side->width = width;
	side->height = height;
	image->aligned = true;
	for (int plane = 0; plane < side->planes; plane++) {
		image->stride[plane] = side_bytes(side, plane, width);
		image->aligned &= (uintptr_t)image->data[plane] % 16 == 0;
	}
}

/* Unpadded pixels are one long run, and rows of whole tiles write only whole cache lines. */
static void recut_rows(struct launch *launch)
{
	struct plan *plan = &launch->plan;
	int pixels = plan->in.width * plan->in.height,
	    width = MIN(pixels & -pixels, 8 * TILE_WIDTH);

	if (plan->in.width % TILE_WIDTH == 0 || width < TILE_WIDTH ||
	    plan->source != SOURCE_PIXELS || launch->bottom - launch->top < plan->in.height ||
	    !is_one_run(&plan->in, &launch->input) || !is_one_run(&plan->out, &launch->output))
		return;
	launch->bottom = pixels / width;
	recut_side(&plan->in, &launch->input, width, launch->bottom);
	recut_side(&plan->out, &launch->output, width, launch->bottom);
	plan->sampler.picture = (struct rectangle){ 0, 0, width, launch->bottom };
}

int work_convert(const struct work *work, CUstream stream, int top, int bottom,
		 struct camring_error *error)
{
	struct launch launch = { *work->plan, work->input->located, work->output->located, top,
				 bottom };

	if (passes_gather(work->plan))
		return 0;
	if (demosaics_first(work->plan)) {
		struct plan rest = *work->plan;

		split_plan(&launch.plan, &rest);
		launch.output = work->passes->between.located;
	}
	recut_rows(&launch);

	int columns = DIV_ROUND_UP(launch.plan.in.width, TILE_WIDTH);
	int rows = DIV_ROUND_UP(launch.bottom - top, TILE_HEIGHT);
	/*
	 * Across PCIe, a grid that fills the GPU reads everything and then writes everything. Few
	 * blocks at a time keep both directions busy.
	 */
	bool throttled = !work->cuda->integrated && work->output->place == PLACE_MAPPED &&
			 !demosaics_first(work->plan);

	if (throttled && work->passes->loops)
		rows = CLAMP((BLOCKS_ACROSS_BUS + columns / 2) / columns, 1, rows);
	return CUDA_CALL(work->cuda, error, cuLaunchKernel, work->passes->tile, columns, rows, 1,
			 BLOCK_THREADS, 1, 1,
			 throttled && !work->passes->loops ? ballast_bytes(work->cuda) : 0, stream,
			 (void *[]){ &launch }, NULL);
}

/* An area is a long loop for each of few pixels, so each gets a thread to itself. */
static int compose_rows(const struct plan *plan)
{
	return plan->sampler.interpolation == INTERPOLATION_AREA && !plan->sampler.transposed &&
			       !plan->effects.filter.radius
		       ? BLOCK_THREADS / TILE_WIDTH
		       : COMPOSE_HEIGHT;
}

int work_compose(const struct work *work, struct camring_error *error)
{
	const struct plan *plan = work->plan;

	if (!composes(plan))
		return 0;

	struct launch launch = { *plan, work->input->located, work->output->located,
				 .tile_rows = compose_rows(plan) };

	if (demosaics_first(plan)) {
		struct plan first;

		split_plan(&first, &launch.plan);
		launch.input = work->passes->between.located;
	}
	return CUDA_CALL(work->cuda, error, cuLaunchKernel, work->passes->compose,
			 DIV_ROUND_UP(plan->out.width, TILE_WIDTH),
			 DIV_ROUND_UP(plan->out.height, launch.tile_rows), 1, BLOCK_THREADS, 1, 1,
			 compose_shared_bytes(plan->effects.filter.radius), work->cuda->stream,
			 (void *[]){ &launch }, NULL);
}
