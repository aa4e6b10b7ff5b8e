// SPDX-License-Identifier: MIT
/* The fake driver's streams and events. Work is done as late as a real driver could do it. */
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "driver.h"

struct copy_end {
	uint8_t *bytes;
	size_t pitch;
	const struct object *memory; /* NULL if it is pageable */
};

struct work {
	struct work *next;
	struct queued_kernel *kernel; /* else it is a copy */
	struct copy_end from, to;
	size_t row_bytes, rows;
	uint8_t *staged; /* the driver's own copy of a pageable source */
};

static struct object default_stream = { .kind = STREAM };

static struct object *stream_find(CUstream handle)
{
	return handle ? object_find(STREAM, handle) : &default_stream;
}

static void stream_add(struct object *stream, struct work work, unsigned duration_us)
{
	struct work **end = &stream->queue;

	while (*end)
		end = &(*end)->next;
	if (!(*end = malloc(sizeof(work))))
		abort();
	**end = work;
	stream->ready_ns = MAX(stream->ready_ns, monotonic_ns()) + duration_us * NS_PER_US;
}

static void stream_finish(struct object *stream)
{
	for (struct work *work; (work = stream->queue); free(work)) {
		stream->queue = work->next;
		if (work->kernel && !sticky_error())
			kernel_run(work->kernel);
		for (size_t y = 0; y < work->rows && !sticky_error(); y++)
			memcpy(work->to.bytes + y * work->to.pitch,
			       work->from.bytes + y * work->from.pitch, work->row_bytes);
		free(work->kernel);
		free(work->staged);
	}
}

void work_finish_all(void)
{
	stream_finish(&default_stream);
	for (struct object *object = objects; object; object = object->next)
		stream_finish(object);
}

static _Atomic bool capturing;

void fake_cuda_capture(bool begins)
{
	capturing = begins;
}

CUresult cuCtxSynchronize(void)
{
	CALL(CALL_IN_CONTEXT);
	if (capturing)
		return CUDA_ERROR_FIRST_OF_CAPTURE;
	work_finish_all();
	return sticky_error();
}

CUresult cuStreamCreate(CUstream *stream, [[maybe_unused]] unsigned flags)
{
	CALL(CALL_IN_CONTEXT);
	*stream = (CUstream)object_new(STREAM);
	return result;
}

CUresult cuStreamDestroy(CUstream stream)
{
	CALL(CALL_RELEASE);
	work_finish_all();
	for (struct object *object = objects; object; object = object->next)
		if (object->recorded_on == (struct object *)stream)
			object->recorded_on = NULL;
	object_free(object_find(STREAM, stream));
	return result;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
	CALL(CALL_IN_CONTEXT);

	struct object *object = object_new(EVENT);

	object->flags = flags;
	*event = (CUevent)object;
	return result;
}

CUresult cuEventDestroy(CUevent event)
{
	CALL(CALL_RELEASE);
	object_free(object_find(EVENT, event));
	return result;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	CALL(CALL_IN_CONTEXT);

	struct object *marker = object_find(EVENT, event);

	if (!marker || !(marker->recorded_on = stream_find(stream)))
		return FAKE_INVALID_VALUE;
	marker->ready_ns = marker->recorded_on->ready_ns;
	return result;
}

static CUresult event_reach(const struct object *marker)
{
	if (marker->recorded_on)
		stream_finish(marker->recorded_on);
	return sticky_error();
}

CUresult cuStreamQuery(CUstream stream)
{
	CALL(CALL_PLAIN);

	struct object *queue = stream_find(stream);

	fake->polls++;
	if (!queue)
		return FAKE_INVALID_VALUE;
	if (monotonic_ns() < queue->ready_ns)
		return CUDA_ERROR_NOT_READY;
	stream_finish(queue);
	return sticky_error();
}

CUresult cuStreamSynchronize(CUstream stream)
{
	CALL(CALL_RELEASE);

	struct object *queue = stream_find(stream);

	if (!queue)
		return FAKE_INVALID_VALUE;
	sleep_unlocked_until(queue->ready_ns);
	stream_finish(queue);
	return result ?: sticky_error();
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, [[maybe_unused]] unsigned flags)
{
	CALL(CALL_IN_CONTEXT);

	const struct object *marker = object_find(EVENT, event);
	struct object *queue = stream_find(stream);

	if (!marker || !queue)
		return FAKE_INVALID_VALUE;
	if (fake->awaited_stream_leads)
		event_reach(marker);
	/* What is queued already must not see the awaited work, so it runs first. */
	stream_finish(queue);
	queue->ready_ns = MAX(queue->ready_ns, marker->ready_ns);
	return event_reach(marker);
}

CUresult cuEventQuery(CUevent event)
{
	CALL(CALL_PLAIN);
	if (capturing)
		return CUDA_ERROR_FIRST_OF_CAPTURE;

	const struct object *marker = object_find(EVENT, event);

	if (!marker)
		return FAKE_INVALID_VALUE;
	return monotonic_ns() < marker->ready_ns ? CUDA_ERROR_NOT_READY : event_reach(marker);
}

CUresult cuEventSynchronize(CUevent event)
{
	CALL(CALL_PLAIN);
	if (capturing)
		return CUDA_ERROR_FIRST_OF_CAPTURE;

	const struct object *marker = object_find(EVENT, event);

	if (!marker)
		return FAKE_INVALID_VALUE;
	if (monotonic_ns() < marker->ready_ns && !(marker->flags & CU_EVENT_BLOCKING_SYNC))
		misuse(CUDA_SUCCESS, "a wait spins, because its event does not block");
	sleep_unlocked_until(marker->ready_ns);
	return event_reach(marker);
}

CUresult cuFuncSetAttribute(CUfunction function, [[maybe_unused]] int attribute, int value)
{
	CALL(CALL_IN_CONTEXT);
	if (!function_find(function) || (fake->little_shared_memory && value > 48 << 10))
		return FAKE_INVALID_VALUE;
	function_find(function)->most_shared_bytes = value;
	return result;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
			unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
			CUstream stream, void **arguments, [[maybe_unused]] void **extra)
{
	CALL(CALL_IN_CONTEXT);

	struct object *queue = stream_find(stream);
	const struct function *kernel = function_find(function);

	if (!queue || !kernel || shared_bytes > kernel->most_shared_bytes)
		return FAKE_INVALID_VALUE;
	if (!grid_x || !grid_y || !grid_z || MAX(grid_y, grid_z) > 65535 ||
	    block_x * block_y * block_z - 1 >= 1024)
		return misuse(FAKE_INVALID_VALUE, "no GPU runs %ux%ux%u blocks of %ux%ux%u", grid_x,
			      grid_y, grid_z, block_x, block_y, block_z);

	struct grid grid = { kernel->name, grid_x, grid_y, block_x, shared_bytes };

	fake->launches++;
	stream_add(queue, (struct work){ .kernel = kernel_take(grid, arguments) }, fake->kernel_us);
	return result;
}

static bool is_device(const struct copy_end *end)
{
	return end->memory && end->memory->kind == DEVICE_MEMORY;
}

/* A side of any type but host or device has a unified address. */
static bool resolve(const struct cuda_copy_side *side, const CUDA_MEMCPY2D *copy,
		    struct copy_end *end)
{
	uint8_t *start = side->memory_type == CU_MEMORYTYPE_HOST
				 ? side->host
				 : (uint8_t *)(uintptr_t)side->device;
	size_t size = (copy->height - 1) * side->pitch + copy->width_bytes;

	start += side->y * side->pitch + side->x_bytes;

	const struct object *memory = memory_on_device(start, 1);

	if (memory)
		*end = (struct copy_end){ memory->bytes + (start - memory->device_address),
					  side->pitch, memory };
	else
		*end = (struct copy_end){ start, side->pitch, memory_on_host(start, size) };
	if (side->pitch < copy->width_bytes)
		return false;
	return is_device(end)
		       ? side->memory_type != CU_MEMORYTYPE_HOST && memory_on_device(start, size)
		       : side->memory_type != CU_MEMORYTYPE_DEVICE || end->memory;
}

static void stage_source(struct work *work)
{
	if (!(work->staged = malloc(work->rows * work->row_bytes)))
		abort();
	for (size_t y = 0; y < work->rows; y++)
		memcpy(work->staged + y * work->row_bytes, work->from.bytes + y * work->from.pitch,
		       work->row_bytes);
	work->from = (struct copy_end){ work->staged, work->row_bytes };
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream)
{
	CALL(CALL_IN_CONTEXT);

	struct work work = { .row_bytes = copy->width_bytes, .rows = copy->height };
	struct object *queue = stream_find(stream);

	if (!queue || !resolve(&copy->from, copy, &work.from) ||
	    !resolve(&copy->to, copy, &work.to))
		return misuse(FAKE_INVALID_VALUE,
			      "a copy of %zu rows of %zu bytes does not fit its memory", work.rows,
			      work.row_bytes);
	fake->copies++;
	if (is_device(&work.from) != is_device(&work.to))
		*(is_device(&work.to) ? &fake->uploaded_bytes : &fake->downloaded_bytes) +=
			work.rows * work.row_bytes;
	/* The caller may reuse pageable memory as soon as this returns. */
	if (!work.from.memory)
		stage_source(&work);
	stream_add(queue, work, 0);
	if (!work.to.memory)
		stream_finish(queue);
	return sticky_error();
}
