// SPDX-License-Identifier: MIT
#include "backends.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "common/cuda-driver.h"
#include "tests/support/support.h"

#define FENCE_BYTES (64 << 10) /* the largest page size */
#define CU_MEMORYTYPE_UNIFIED 4

static struct backend backends[MAX_BACKENDS];
static size_t count;

static uint8_t *arena_new(struct camring_engine *engine, enum place place)
{
	struct camring_error error;
	void *arena;

	if (place == PLACE_MAPPED || place == PLACE_DEVICE) {
		enum camring_memory kind =
			place == PLACE_MAPPED ? CAMRING_MEMORY_MAPPED : CAMRING_MEMORY_DEVICE;

		if (camring_memory_alloc(engine, kind, ARENA_BYTES, &arena, &error) < 0)
			ck_abort_msg("%s", error.text);
		return arena;
	}
	arena = mmap(NULL, ARENA_BYTES + 2 * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	ck_assert(arena != MAP_FAILED);
	arena = (uint8_t *)arena + FENCE_BYTES;
	ck_assert_int_eq(mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE), 0);
	if (place == PLACE_REGISTERED &&
	    camring_memory_register(engine, arena, ARENA_BYTES, &error) < 0)
		ck_abort_msg("%s", error.text);
	return arena;
}

static bool is_wanted(const char *name)
{
	const char *word = getenv("CAMRING_TEST_BACKEND");

	return !word || strstr(name, word);
}

bool backend_is_needed(const char *word)
{
	const char *need = getenv("CAMRING_TEST_NEED");

	return need && strcmp(need, word) == 0;
}

static void add(const char *name, struct camring_engine *engine, enum place place)
{
	backends[count++] = (struct backend){
		name, engine, place, { arena_new(engine, place), arena_new(engine, place) }
	};
}

static void add_cpu(const char *name)
{
	struct camring_engine *engine;
	int err = is_wanted(name) ? engine_new_cpu(name, 1, &engine) : -ENOTSUP;

	if (err == -ENOTSUP && !backend_is_needed(name))
		return;
	ck_assert_msg(err == 0, "%s: %s", name, strerror(-err));
	add(name, engine, PLACE_PAGEABLE);
}

static void add_cuda(const char *name, enum place place)
{
	struct camring_error error = { .text = "left out by CAMRING_TEST_BACKEND" };
	struct camring_engine *engine;
	int err = is_wanted(name) ? camring_engine_new(CAMRING_BACKEND_CUDA, 1, &engine, &error)
				  : -ENODEV;

	if (err == 0)
		add(name, engine, place);
	else if (err != -ENODEV || (is_wanted(name) && backend_is_needed("cuda")))
		ck_abort_msg("%s: %s", name, error.text);
}

size_t backend_count(void)
{
	static const char *const instruction_sets[] = { "portable", "avx2", "avx512", "neon" };

	if (count)
		return count;
	for (size_t i = 0; i < ARRAY_SIZE(instruction_sets); i++)
		add_cpu(instruction_sets[i]);
	add_cuda("cuda in pageable memory", PLACE_PAGEABLE);
	add_cuda("cuda in mapped memory", PLACE_MAPPED);
	add_cuda("cuda in registered memory", PLACE_REGISTERED);
	add_cuda("cuda in device memory", PLACE_DEVICE);
	ck_assert_msg(count > 0, "no back end is left to test");
	return count;
}

struct backend *backend_get(size_t index)
{
	return index < backend_count() ? &backends[index] : NULL;
}

void gpu_copy(void *to, const void *from, size_t size)
{
	static CUcontext context;
	static CUevent event;
	const CUDA_MEMCPY2D copy = {
		.from = { .memory_type = CU_MEMORYTYPE_UNIFIED,
			  .device = (uintptr_t)from,
			  .pitch = size },
		.to = { .memory_type = CU_MEMORYTYPE_UNIFIED,
			.device = (uintptr_t)to,
			.pitch = size },
		.width_bytes = size,
		.height = 1,
	};
	const char *why;
	const struct cuda_driver *cuda = cuda_driver_load(&why);
	bool failed = !cuda || (!context && cuda->cuDevicePrimaryCtxRetain(&context, 0)) ||
		      cuda->cuCtxPushCurrent(context) ||
		      (!event && cuda->cuEventCreate(&event, 0)) ||
		      cuda->cuMemcpy2DAsync(&copy, NULL) || cuda->cuEventRecord(event, NULL) ||
		      cuda->cuEventSynchronize(event) || cuda->cuCtxPopCurrent(&context);

	if (failed)
		ck_abort_msg("cannot copy %zu bytes with CUDA", size);
}

static void backend_copy(const struct backend *backend, void *to, const void *from, size_t size)
{
	if (backend->place == PLACE_DEVICE)
		gpu_copy(to, from, size);
	else
		memcpy(to, from, size);
}

/* The block touches one end of the arena, so that an access past that row faults. */
static uint8_t *backend_load(struct backend *backend, enum camring_side side,
			     const struct frame *frame)
{
	if (frame->size > ARENA_BYTES)
		ck_abort_msg("a frame of %zu bytes does not fit the arena", frame->size);

	uint8_t *block =
		backend->arena[side] + (frame->shape.at_end ? ARENA_BYTES - frame->size : 0);

	backend_copy(backend, block, frame->block, frame->size);
	return block;
}

void backend_run(struct backend *backend, struct camring_pipeline *pipeline,
		 const struct frame *input, struct frame *output)
{
	uint8_t *result = backend_load(backend, CAMRING_OUTPUT, output);
	struct camring_image from = frame_image(input, backend_load(backend, CAMRING_INPUT, input));
	struct camring_image to = frame_image(output, result);
	struct camring_error error;

	if (camring_pipeline_run(pipeline, &from, &to, &error) < 0)
		ck_abort_msg("%s: %s", backend->name, error.text);
	backend_copy(backend, output->block, result, output->size);
}
