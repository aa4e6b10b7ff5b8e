// SPDX-License-Identifier: MIT
#include "cuda/passes.h"

#include <errno.h>

/* Enough tiles in flight to cover the latency of PCIe 5; more only delay the first result. */
#define BLOCKS_ACROSS_BUS 32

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
				    MIN((int)most_shared_bytes, cuda->block_shared_bytes));
}

int passes_prepare(struct cuda_engine *cuda, struct passes *passes, const struct plan *plan,
		   struct camring_error *error)
{
	enum route route = route_of(plan);
	int err = 0;

	if (passes->prepared && passes->has_sprites == (plan->effects.sprites > 0))
		return 0;
	if (route != ROUTE_TILES &&
	    compose_shared_bytes(plan->effects.filter.radius) > (size_t)cuda->block_shared_bytes)
		return error_blame(error, CAMRING_OUTPUT, "filter_radius",
				   "filter_radius needs more shared memory than this GPU has; "
				   "lower it, or set backend = cpu");
	if (route == ROUTE_TILES_THEN_COMPOSE) {
		struct plan first = route_tile_plan(plan);

		err = frame_stage(cuda, &first.out, &passes->demosaiced, &passes->between, error);
	}
	if (err == 0 && !route_gathers(plan)) {
		passes->tile_kernel = route_tile_kernel(plan);
		err = find_kernel(cuda, passes->tile_kernel.name, ballast_bytes(cuda),
				  &passes->tile, error);
	}
	if (err == 0 && route != ROUTE_TILES) {
		passes->compose_kernel = route_compose_kernel(plan);
		err = find_kernel(cuda, passes->compose_kernel.name,
				  MAX(compose_shared_bytes(MAX_FILTER_RADIUS), TENSOR_SHARED_BYTES),
				  &passes->compose, error);
	}
	passes->prepared = err == 0;
	passes->has_sprites = plan->effects.sprites > 0;
	passes->route = route;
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

	if (plan->in.width % TILE_WIDTH == 0 || width < TILE_WIDTH || route_overlaps(plan) ||
	    plan->effects.sprites || launch->area.height < plan->in.height ||
	    !is_one_run(&plan->in, &launch->input) || !is_one_run(&plan->out, &launch->output))
		return;
	launch->area = plan->sampler.picture = (struct rectangle){ 0, 0, width, pixels / width };
	recut_side(&plan->in, &launch->input, width, pixels / width);
	recut_side(&plan->out, &launch->output, width, pixels / width);
}

int work_convert(const struct work *work, CUstream stream, struct band band,
		 struct camring_error *error)
{
	const struct passes *passes = work->passes;
	bool last = passes->route == ROUTE_TILES;
	struct rectangle area = band_tiles(work->plan, band);

	if (route_gathers(work->plan) || !area.height)
		return 0;

	struct launch launch = { route_tile_plan(work->plan), work->input->located,
				 (last ? work->output : &passes->between)->located, area };

	recut_rows(&launch);

	int columns = DIV_ROUND_UP(launch.area.width, TILE_WIDTH);
	int rows = DIV_ROUND_UP(launch.area.height, TILE_HEIGHT);
	/*
	 * Across PCIe, a grid that fills the GPU reads everything and then writes everything. Few
	 * blocks at a time keep both directions busy.
	 */
	bool throttled = !work->cuda->integrated && work->output->place == PLACE_MAPPED && last;

	if (throttled && passes->tile_kernel.loops)
		rows = CLAMP((BLOCKS_ACROSS_BUS + columns / 2) / columns, 1, rows);
	return CUDA_CALL(work->cuda, error, cuLaunchKernel, passes->tile, columns, rows, 1,
			 BLOCK_THREADS, 1, 1,
			 throttled && !passes->tile_kernel.loops ? ballast_bytes(work->cuda) : 0,
			 stream, (void *[]){ &launch }, NULL);
}

int work_compose(const struct work *work, CUstream stream, struct band band,
		 struct camring_error *error)
{
	const struct passes *passes = work->passes;
	const struct compose_kernel *kernel = &passes->compose_kernel;

	if (passes->route == ROUTE_TILES)
		return 0;

	struct plan plan = route_compose_plan(work->plan);
	struct launch launch = {
		plan,
		(route_gathers(work->plan) ? work->input : &passes->between)->located,
		work->output->located,
		.area = band_composed(&plan, kernel, band),
		.plain = route_plain_corners(&plan, kernel),
		.scatters = route_scatters(work->plan, work->output->place == PLACE_DEVICE),
		.part_width = kernel->width,
		.part_height = kernel->height
	};
	/* With no canvas, the memory serves as cache. */
	size_t shared_bytes =
		launch.scatters && passes->route != ROUTE_TENSOR ? 0 : kernel->shared_bytes;

	launch.reader = route_reader(&plan, kernel, &launch.input);
	if (!launch.area.width || !launch.area.height)
		return 0;
	return CUDA_CALL(work->cuda, error, cuLaunchKernel, passes->compose,
			 DIV_ROUND_UP(launch.area.width, kernel->width),
			 DIV_ROUND_UP(launch.area.height, kernel->height), 1, BLOCK_THREADS, 1, 1,
			 shared_bytes, stream, (void *[]){ &launch }, NULL);
}
