// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/buffers.h"

#include <errno.h>
#include <libv4l2.h>
#include <string.h>
#include <sys/mman.h>

#include "common/clock.h"

/* A buffer as the driver sees it. Single-planar calls borrow the first plane's fields. */
struct exchange {
	struct v4l2_buffer buffer;
	struct v4l2_plane planes[CAMRING_MAX_PLANES];
};

static int exchange(const struct buffer_queue *queue, unsigned long request, struct exchange *with)
{
	struct v4l2_buffer *buffer = &with->buffer;
	struct v4l2_plane *first = with->planes;

	buffer->type = queue->device->buffer_type;
	buffer->memory = queue->memory;
	if (device_is_multiplanar(queue->device)) {
		buffer->m.planes = with->planes;
		buffer->length = queue->layout->buffers;
		return device_ioctl(queue->device, request, buffer);
	}
	buffer->m.userptr = first->m.userptr;
	buffer->length = first->length;

	int err = device_ioctl(queue->device, request, buffer);

	*first = (struct v4l2_plane){ buffer->bytesused, buffer->length, { buffer->m.offset } };
	return err;
}

static int request(const struct buffer_queue *queue, uint32_t *count)
{
	struct v4l2_requestbuffers wanted = { *count, queue->device->buffer_type, queue->memory };
	int err = device_ioctl(queue->device, VIDIOC_REQBUFS, &wanted);

	*count = err < 0 ? 0 : MIN(wanted.count, VIDEO_MAX_FRAME);
	return err;
}

static int set_streaming(const struct buffer_queue *queue, bool on)
{
	uint32_t type = queue->device->buffer_type;

	return device_ioctl(queue->device, on ? VIDIOC_STREAMON : VIDIOC_STREAMOFF, &type);
}

static int enqueue(struct buffer_queue *queue, uint32_t index)
{
	struct exchange with = { { index } };
	struct buffer *buffer = &queue->at[index];

	for (uint32_t i = 0; queue->memory == V4L2_MEMORY_USERPTR && i < queue->layout->buffers;
	     i++) {
		with.planes[i].m.userptr = (uintptr_t)buffer->data[i];
		with.planes[i].length = buffer->length[i];
	}
	buffer->queued_ns = monotonic_ns();
	return exchange(queue, VIDIOC_QBUF, &with);
}

/* DMA wants the length aligned as well as the address. */
static int allocate(struct buffer_queue *queue, uint32_t index)
{
	struct buffer *buffer = &queue->at[index];
	size_t page = sysconf(_SC_PAGESIZE);
	int err = 0;

	for (uint32_t i = 0; err == 0 && i < queue->layout->buffers; i++) {
		buffer->length[i] = ROUND_UP((size_t)queue->layout->bytes[i], page);
		err = camring_memory_alloc(queue->engine, CAMRING_MEMORY_MAPPED, buffer->length[i],
					   &buffer->data[i], NULL);
	}
	return err;
}

static int map(struct buffer_queue *queue, uint32_t index)
{
	struct exchange with = { { index } };
	struct buffer *buffer = &queue->at[index];
	int err = exchange(queue, VIDIOC_QUERYBUF, &with);

	for (uint32_t i = 0; err == 0 && i < queue->layout->buffers; i++) {
		/* Writable, because CUDA pins pages for writing. */
		void *data = v4l2_mmap(NULL, with.planes[i].length, PROT_READ | PROT_WRITE,
				       MAP_SHARED, queue->device->fd, with.planes[i].m.mem_offset);

		if (data == MAP_FAILED)
			return -errno;
		buffer->data[i] = data;
		buffer->length[i] = with.planes[i].length;
		buffer->registered[i] =
			queue->engine &&
			camring_memory_register(queue->engine, data, buffer->length[i], NULL) == 0;
	}
	return err;
}

/* Drivers refuse a kind of memory at any of these steps. @action names the one that failed. */
static int start_with(struct buffer_queue *queue, uint32_t memory, uint32_t count,
		      const char **action)
{
	queue->memory = memory;
	queue->count = count;
	*action = "set up buffers";

	int err = request(queue, &queue->count);

	if (err == 0 && queue->count == 0)
		return -ENOMEM;
	for (uint32_t i = 0; err == 0 && i < queue->count; i++)
		err = memory == V4L2_MEMORY_USERPTR ? allocate(queue, i) : map(queue, i);
	if (err < 0)
		return err;
	*action = "queue a buffer";
	for (uint32_t i = 0; err == 0 && i < queue->count; i++)
		err = enqueue(queue, i);
	if (err < 0)
		return err;
	*action = "start streaming";
	return set_streaming(queue, true);
}

static void release(const struct buffer_queue *queue, struct buffer *buffer)
{
	for (uint32_t i = 0; i < CAMRING_MAX_PLANES && buffer->data[i]; i++) {
		if (buffer->registered[i])
			camring_memory_unregister(queue->engine, buffer->data[i]);
		if (queue->memory == V4L2_MEMORY_MMAP)
			v4l2_munmap(buffer->data[i], buffer->length[i]);
		else
			camring_memory_free(queue->engine, CAMRING_MEMORY_MAPPED, buffer->data[i]);
	}
	*buffer = (struct buffer){};
}

void buffers_stop(struct buffer_queue *queue)
{
	if (!queue->memory)
		return;
	set_streaming(queue, false);
	/* The driver must let go of our memory before we do, and we of its memory before it does.
	 */
	if (queue->memory == V4L2_MEMORY_USERPTR)
		request(queue, &(uint32_t){});
	for (uint32_t i = 0; i < queue->count; i++)
		release(queue, &queue->at[i]);
	if (queue->memory == V4L2_MEMORY_MMAP)
		request(queue, &(uint32_t){});
	queue->memory = queue->count = 0;
}

static bool all_registered(const struct buffer_queue *queue)
{
	for (uint32_t index = 0; index < queue->count; index++)
		for (uint32_t i = 0; i < queue->layout->buffers; i++)
			if (!queue->at[index].registered[i])
				return false;
	return true;
}

int buffers_start(struct buffer_queue *queue, uint32_t count, struct source_info *info,
		  struct camring_error *error)
{
	const char *action, *fallback_action;

	if (!queue->engine) {
		int err = start_with(queue, V4L2_MEMORY_MMAP, count, &action);

		return err < 0 ? device_fail(queue->device, err, action, error) : 0;
	}

	bool cuda = camring_engine_backend(queue->engine) == CAMRING_BACKEND_CUDA;
	int refusal = start_with(queue, V4L2_MEMORY_USERPTR, count, &action);

	if (refusal == 0) {
		snprintf(info->path, sizeof(info->path), "USERPTR into %s memory",
			 cuda ? "CUDA-mapped" : "host");
		return 0;
	}
	buffers_stop(queue);

	int err = start_with(queue, V4L2_MEMORY_MMAP, count, &fallback_action);

	if (err < 0)
		return device_fail(queue->device, err, fallback_action, error);
	info->copies = cuda && !all_registered(queue);
	snprintf(info->path, sizeof(info->path), "MMAP%s (USERPTR could not %s: %s)",
		 !cuda		? ""
		 : info->copies ? " and one copy, as CUDA refused the buffers"
				: " registered with CUDA",
		 action, strerror(-refusal));
	return 0;
}

int buffers_take(struct buffer_queue *queue, struct filled_buffer *filled,
		 struct camring_error *error)
{
	struct exchange with = {};
	const struct v4l2_buffer *taken = &with.buffer;
	int err = exchange(queue, VIDIOC_DQBUF, &with);

	if (err == -EAGAIN)
		return err;
	/* After EIO a buffer may be lost, and only a new start is sure to bring it back. */
	if (err < 0 || taken->index >= queue->count)
		return device_fail(queue->device, err < 0 ? err : -ERANGE, "deliver a frame",
				   error);

	const struct buffer *buffer = &queue->at[taken->index];

	*filled = (struct filled_buffer){ taken->index, taken->flags, taken->sequence,
					  taken->timestamp.tv_sec * NS_PER_S +
						  taken->timestamp.tv_usec * NS_PER_US,
					  buffer->queued_ns };
	for (uint32_t i = 0; i < queue->layout->buffers; i++) {
		size_t end = MIN(with.planes[i].bytesused, buffer->length[i]);
		size_t start = MIN(with.planes[i].data_offset, end);

		filled->data[i] = (uint8_t *)buffer->data[i] + start;
		filled->bytes[i] = end - start;
	}
	return 0;
}

int buffers_give(struct buffer_queue *queue, uint32_t index, struct camring_error *error)
{
	int err = enqueue(queue, index);

	return err < 0 ? device_fail(queue->device, err, "take a buffer back", error) : 0;
}
