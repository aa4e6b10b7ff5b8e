// SPDX-License-Identifier: MIT
/*
 * A launch, run by the emulator that $FAKE_CUDA_EMULATOR names, or else by the portable CPU code.
 * Only this file knows camring's kernels.
 */
#include <dlfcn.h>
#include <string.h>

#include "backend.h"
#include "driver.h"

struct queued_kernel {
	struct grid grid;
	struct launch launch;
};

struct queued_kernel *kernel_take(struct grid grid, void **arguments)
{
	struct queued_kernel *queued = malloc(sizeof(*queued));

	if (!queued)
		abort();
	*queued = (struct queued_kernel){ grid, *(const struct launch *)arguments[0] };
	return queued;
}

/* Points the planes to where the CPU finds them, and adds those in host memory to @mapped_bytes. */
static bool translate(const struct plan_side *side, struct device_image *image,
		      _Atomic uint64_t *mapped_bytes)
{
	for (int plane = 0; plane < side->planes; plane++) {
		size_t rows = side_row(side, plane, side->height - 1) + 1,
		       stride = image->stride[plane];
		size_t row_bytes = side_bytes(side, plane, side->width);
		const uint8_t *data = image->data[plane];
		const struct object *memory =
			memory_on_device(data, (rows - 1) * stride + row_bytes);

		if (!memory)
			return !misuse(
				FAKE_ILLEGAL_ADDRESS,
				"a kernel touches a plane at %p that is not mapped for the GPU",
				data);
		if (image->aligned && ((uintptr_t)data | stride) % 16 != 0)
			return !misuse(FAKE_ILLEGAL_ADDRESS, "a kernel is told that %p is aligned",
				       data);
		image->data[plane] = memory->bytes + (data - memory->device_address);
		if (memory->kind != DEVICE_MEMORY)
			*mapped_bytes += rows * row_bytes;
	}
	return true;
}

static bool translate_words(const uint32_t **words, size_t count)
{
	const uint8_t *data = (const uint8_t *)*words;
	const struct object *memory = memory_on_device(data, count * sizeof(**words));

	if (!memory)
		return !misuse(
			FAKE_ILLEGAL_ADDRESS,
			"a kernel reads a sprite or palette at %p that is not mapped for the GPU",
			data);
	*words = (const uint32_t *)(memory->bytes + (data - memory->device_address));
	return true;
}

static bool translate_effects(struct plan_effects *effects)
{
	for (struct plan_sprite *sprite = effects->sprite;
	     sprite < effects->sprite + effects->sprites; sprite++)
		if (!translate_words(&sprite->pixels,
				     (size_t)sprite->place.width * sprite->place.height))
			return false;
	return !effects->palette || translate_words(&effects->palette, PALETTE_SIZE);
}

/* A kernel writes only its area, so the whole picture is made elsewhere. */
static void write_area(const struct launch *launch, const struct camring_image *whole)
{
	const struct device_image *to = &launch->output;
	const struct plan_side *side = &launch->plan.out;
	const struct rectangle *area = &launch->area;

	for (int plane = 0; plane < side->planes; plane++) {
		size_t left = side_bytes(side, plane, area->x),
		       right = side_bytes(side, plane, area->x + area->width);

		for (int y = side_row(side, plane, area->y);
		     y <= side_row(side, plane, area->y + area->height - 1); y++)
			memcpy(to->data[plane] + (size_t)y * to->stride[plane] + left,
			       (char *)whole->data[plane] + y * whole->stride[plane] + left,
			       right - left);
		free(whole->data[plane]);
	}
}

static void convert_portably(const struct launch *launch)
{
	CAMRING_AUTO(camring_engine) *cpu = NULL;
	struct camring_pipeline pipeline = { .plan = launch->plan };
	struct camring_job job = { &pipeline };
	struct camring_image input = {};

	for (int plane = 0; plane < pipeline.plan.in.planes; plane++) {
		input.data[plane] = launch->input.data[plane];
		input.stride[plane] = launch->input.stride[plane];
	}
	if (engine_new_cpu("portable", 1, &cpu) < 0)
		abort();
	for (int plane = 0; plane < pipeline.plan.out.planes; plane++) {
		job.output.stride[plane] =
			side_bytes(&pipeline.plan.out, plane, pipeline.plan.out.width);
		if (!(job.output.data[plane] =
			      calloc(pipeline.plan.out.height, job.output.stride[plane])))
			abort();
	}
	pipeline.engine = cpu;
	if (cpu->backend->prepare(&pipeline, NULL) < 0 ||
	    cpu->backend->run(cpu, &input, &job, 1, NULL) < 0)
		abort();
	cpu->backend->discard(&pipeline);
	write_area(launch, &job.output);
}

static void convert_in_emulator(const char *path, const struct grid *grid,
				const struct launch *launch)
{
	void *library = dlopen(path, RTLD_NOW);
	emulate_launch *emulate = library ? dlsym(library, "emulate") : NULL;
	const char *fault = emulate ? emulate(grid, launch) : dlerror();

	if (fault)
		misuse(FAKE_ILLEGAL_ADDRESS, "%s: %s", grid->kernel, fault);
}

void kernel_run(const struct queued_kernel *queued)
{
	const char *emulator = getenv("FAKE_CUDA_EMULATOR");
	struct launch launch = queued->launch;

	if (!translate_effects(&launch.plan.effects) ||
	    !translate(&launch.plan.in, &launch.input, &fake->mapped_read_bytes) ||
	    !translate(&launch.plan.out, &launch.output, &fake->mapped_written_bytes))
		return;
	if (emulator)
		convert_in_emulator(emulator, &queued->grid, &launch);
	else
		convert_portably(&launch);
}
