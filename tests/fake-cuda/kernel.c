// SPDX-License-Identifier: MIT
/* A launch, run by the portable CPU code. Only this file knows camring's kernels. */
#include <string.h>

#include "backend.h"
#include "cuda/launch.h"
#include "driver.h"

void *kernel_take(void **arguments)
{
	struct launch *launch = malloc(sizeof(*launch));

	if (!launch)
		abort();
	return memcpy(launch, arguments[0], sizeof(*launch));
}

/* Finds the planes for the CPU, and adds those in host memory to @mapped_bytes. */
static bool translate(const struct plan_side *side, const struct device_image *image,
		      struct camring_image *found, _Atomic uint64_t *mapped_bytes)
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
		found->data[plane] = memory->bytes + (data - memory->device_address);
		found->stride[plane] = stride;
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

/* A tile kernel writes only its band, so the whole picture is made elsewhere. */
static void write_band(const struct launch *launch, const struct camring_image *whole,
		       const struct camring_image *to)
{
	const struct plan_side *side = &launch->plan.out;
	int bottom = launch->bottom ?: side->height;

	for (int plane = 0; plane < side->planes; plane++) {
		for (int y = side_row(side, plane, launch->top);
		     y <= side_row(side, plane, bottom - 1); y++)
			memcpy((char *)to->data[plane] + y * to->stride[plane],
			       (char *)whole->data[plane] + y * whole->stride[plane],
			       whole->stride[plane]);
		free(whole->data[plane]);
	}
}

void kernel_run(void *argument)
{
	const struct launch *launch = argument;
	CAMRING_AUTO(camring_engine) *cpu = NULL;
	struct camring_pipeline pipeline = { .plan = launch->plan };
	struct camring_job job = { &pipeline };
	struct camring_image input = { 0 }, output = { 0 };

	if (!translate_effects(&pipeline.plan.effects) ||
	    !translate(&launch->plan.in, &launch->input, &input, &fake->mapped_read_bytes) ||
	    !translate(&launch->plan.out, &launch->output, &output, &fake->mapped_written_bytes))
		return;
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
	write_band(launch, &job.output, &output);
}
