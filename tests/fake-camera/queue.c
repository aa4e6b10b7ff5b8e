// SPDX-License-Identifier: MIT
/* The fake's buffers, and the thread that fills them as a device would. */
#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/clock.h"
#include "tests/fake-camera/fake.h"

#define SCRIPT_INTERVAL_NS (10 * NS_PER_MS)
#define TEGRA_STRIDE_MULTIPLE 64
#define SCRIBBLE 0xee

static void push(struct index_queue *queue, uint32_t index)
{
	queue->at[(queue->first + queue->count++) % VIDEO_MAX_FRAME] = index;
}

static uint32_t pop(struct index_queue *queue)
{
	queue->count--;
	return queue->at[queue->first++ % VIDEO_MAX_FRAME];
}

void fake_update_readiness(struct fake *fake)
{
	bool news = fake->filled.count || fake->events || fake->gone || fake->is.fail_dqbuf;

	if (news && !fake->readable)
		eventfd_write(fake->fd, 1);
	if (!news && fake->readable)
		eventfd_read(fake->fd, &(eventfd_t){});
	fake->readable = news;
}

static int64_t stamp(const struct fake *fake, int64_t capture_ns)
{
	const char *clock = fake->is.clock;
	bool raw = strcmp(clock, "raw") == 0;

	if (raw || strcmp(clock, "realtime") == 0)
		capture_ns += ahead_of_monotonic_ns(raw ? CLOCK_MONOTONIC_RAW : CLOCK_REALTIME);
	return strcmp(clock, "none") == 0
		       ? 0
		       : capture_ns + (int64_t)(fake->is.stamp_offset * NS_PER_S);
}

static void deliver(struct fake *fake, long how, int64_t capture_ns)
{
	uint32_t index = pop(&fake->empty);
	struct fake_buffer *buffer = &fake->buffers[index];

	fake_fill(fake, buffer);
	if (how >= 0)
		buffer->bytes[0] = how;
	buffer->flags =
		V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC | (how == SEND_ERROR ? V4L2_BUF_FLAG_ERROR : 0);
	buffer->sequence =
		fake->is.first_sequence + (fake_is_tegra(fake) ? fake->delivered : fake->frame);
	buffer->stamp_ns = stamp(fake, capture_ns);
	fake->delivered++;
	push(&fake->filled, index);
}

static bool is_jammed(const struct fake *fake)
{
	return fake->gone || (fake_is_tegra(fake) && (fake_control(fake, "bypass_mode", 0) ||
						      fake->stride[0] % TEGRA_STRIDE_MULTIPLE));
}

static void expose(struct fake *fake, int64_t capture_ns)
{
	/* A thread that is catching up must not stamp a frame with a time before its trigger. */
	bool scripted = fake->sends_done < fake->sends_given && capture_ns >= fake->sent_ns;

	if (is_jammed(fake) || (fake->is.silent && !scripted) ||
	    (!fake->empty.count && (scripted || fake->is.lossless)))
		return;

	long how = scripted ? fake->sends[fake->sends_done++ % MAX_SENDS] : SEND_GOOD;

	if (fake->empty.count && how != SEND_LOST && (long)fake->frame != fake->is.lose)
		deliver(fake, how, capture_ns);
	fake->frame++;
}

static void *run(void *argument)
{
	struct fake *fake = argument;

	pthread_mutex_lock(&fake->lock);

	int64_t period_ns = (int64_t)(NS_PER_S / fake->fps);
	int64_t due_ns = ROUND_UP(monotonic_ns(), period_ns) + fake->is.phase_us * NS_PER_US;

	while (fake->streaming) {
		int64_t now_ns = monotonic_ns();

		fake_read_script(fake);
		for (; due_ns <= now_ns; due_ns += period_ns)
			expose(fake, due_ns);
		fake_update_readiness(fake);

		int64_t until_ns = MIN(due_ns, now_ns + SCRIPT_INTERVAL_NS);

		pthread_cond_timedwait(
			&fake->wake, &fake->lock,
			&(struct timespec){ until_ns / NS_PER_S, until_ns % NS_PER_S });
	}
	pthread_mutex_unlock(&fake->lock);
	return NULL;
}

static bool refuses_at(const struct fake *fake, const char *step)
{
	return fake->memory == V4L2_MEMORY_USERPTR && strcmp(fake->is.refuse_userptr, step) == 0;
}

static int start(struct fake *fake)
{
	pthread_condattr_t monotonic;

	if (fake->is.fail_streamon)
		return (int)fake->is.fail_streamon;
	if (!fake->buffer_count || refuses_at(fake, "streamon"))
		return EINVAL;
	if (fake->streaming)
		return 0;
	fake_log(fake, "streamon %s", fake->memory == V4L2_MEMORY_MMAP ? "mmap" : "userptr");
	fake_controls_at_start(fake);
	fake_load_content(fake);
	fake->frame = fake->delivered = 0;
	fake->streaming = true;
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&fake->wake, &monotonic);
	return pthread_create(&fake->thread, NULL, run, fake);
}

static int stop(struct fake *fake)
{
	if (fake->streaming) {
		fake->streaming = false;
		pthread_cond_signal(&fake->wake);
		pthread_mutex_unlock(&fake->lock);
		pthread_join(fake->thread, NULL);
		pthread_mutex_lock(&fake->lock);
		pthread_cond_destroy(&fake->wake);
		fake_free_content(fake);
		fake_log(fake, "streamoff");
	}
	fake->empty.count = fake->filled.count = 0;
	for (uint32_t i = 0; i < fake->buffer_count; i++)
		fake->buffers[i].with_driver = false;
	return 0;
}

static size_t plane_offset(const struct fake *fake, uint32_t index, uint32_t plane)
{
	return (index * fake->planes + plane) * fake->plane_room;
}

static void free_buffers(struct fake *fake)
{
	stop(fake);
	if (fake->mapping) {
		munmap(fake->mapping, plane_offset(fake, fake->buffer_count, 0));
		close(fake->memory_fd);
	}
	fake->mapping = NULL;
	fake->buffer_count = fake->queued_ever = 0;
}

void fake_release_queue(struct fake *fake)
{
	pthread_mutex_lock(&fake->lock);
	free_buffers(fake);
	pthread_mutex_unlock(&fake->lock);
}

static void map_buffers(struct fake *fake)
{
	size_t largest = MAX(fake->size[0], fake->planes > 1 ? fake->size[1] : 0);

	fake->plane_room = ROUND_UP(largest, (size_t)getpagesize());

	size_t size = plane_offset(fake, fake->buffer_count, 0);

	fake->memory_fd = memfd_create("fake-camera", MFD_CLOEXEC);
	fake->mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fake->memory_fd, 0);
	if (fake->mapping == MAP_FAILED || ftruncate(fake->memory_fd, (off_t)size) < 0)
		fake_die("cannot make buffers");
	for (uint32_t i = 0; i < fake->buffer_count; i++)
		for (uint32_t plane = 0; plane < fake->planes; plane++)
			fake->buffers[i].data[plane] = fake->mapping + plane_offset(fake, i, plane);
}

static int request_buffers(struct fake *fake, struct v4l2_requestbuffers *request)
{
	if (fake->streaming || fake->is.fail_reqbufs)
		return fake->streaming ? EBUSY : (int)fake->is.fail_reqbufs;
	free_buffers(fake);
	fake->memory = request->memory;
	if (request->type != fake_buffer_type(fake) || refuses_at(fake, "reqbufs"))
		return EINVAL;
	fake->buffer_count = request->count = MIN(request->count, VIDEO_MAX_FRAME);
	if (fake->buffer_count && fake->memory == V4L2_MEMORY_MMAP)
		map_buffers(fake);
	return 0;
}

static bool fits(const struct fake *fake, const struct v4l2_buffer *buffer)
{
	return buffer->type == fake_buffer_type(fake) && buffer->memory == fake->memory &&
	       buffer->index < fake->buffer_count &&
	       (!fake->is.multiplanar || buffer->length >= fake->planes);
}

static int describe(const struct fake *fake, struct v4l2_buffer *buffer)
{
	const struct fake_buffer *own = &fake->buffers[buffer->index];

	buffer->flags = own->flags;
	buffer->sequence = own->sequence;
	buffer->timestamp.tv_sec = own->stamp_ns / NS_PER_S;
	buffer->timestamp.tv_usec = own->stamp_ns % NS_PER_S / NS_PER_US;
	if (!fake->is.multiplanar) {
		buffer->bytesused = own->bytes[0];
		buffer->length = fake->size[0];
		buffer->m.offset = plane_offset(fake, buffer->index, 0);
		return 0;
	}
	for (uint32_t i = 0; i < fake->planes; i++)
		buffer->m.planes[i] = (struct v4l2_plane){ own->bytes[i],
							   fake->size[i],
							   { plane_offset(fake, buffer->index, i) },
							   fake->is.data_offset };
	return 0;
}

/* As strict as the strictest driver: whole pages, and no fewer bytes than it asked for. */
static int take_pointers(struct fake *fake, const struct v4l2_buffer *buffer)
{
	if (refuses_at(fake, "qbuf") || (refuses_at(fake, "third_qbuf") && fake->queued_ever == 2))
		return EFAULT;
	for (uint32_t i = 0; i < fake->planes; i++) {
		bool multi = fake->is.multiplanar;
		unsigned long address = multi ? buffer->m.planes[i].m.userptr : buffer->m.userptr;
		uint32_t length = multi ? buffer->m.planes[i].length : buffer->length;

		if (!address || length < fake->size[i] || (address | length) % getpagesize())
			return EINVAL;
		fake->buffers[buffer->index].data[i] = (uint8_t *)address;
	}
	return 0;
}

static int enqueue(struct fake *fake, const struct v4l2_buffer *buffer)
{
	struct fake_buffer *own = &fake->buffers[buffer->index];
	int err = own->with_driver			? EINVAL
		  : fake->memory == V4L2_MEMORY_USERPTR ? take_pointers(fake, buffer)
							: 0;

	if (err)
		return err;
	for (uint32_t i = 0; fake->is.scribble && i < fake->planes; i++)
		memset(own->data[i], SCRIBBLE, fake->size[i]);
	own->with_driver = true;
	fake->queued_ever++;
	push(&fake->empty, buffer->index);
	return 0;
}

static int dequeue(struct fake *fake, struct v4l2_buffer *buffer)
{
	if (!fake->streaming || fake->is.fail_dqbuf)
		return fake->streaming ? (int)fake->is.fail_dqbuf : EINVAL;
	if (!fake->filled.count)
		return EAGAIN;
	buffer->index = pop(&fake->filled);
	fake->buffers[buffer->index].with_driver = false;
	return describe(fake, buffer);
}

int fake_queue_ioctl(struct fake *fake, uint32_t request, void *argument)
{
	switch (request) {
	case VIDIOC_REQBUFS:
		return request_buffers(fake, argument);
	case VIDIOC_QUERYBUF:
		return fits(fake, argument) ? describe(fake, argument) : EINVAL;
	case VIDIOC_QBUF:
		return fits(fake, argument) ? enqueue(fake, argument) : EINVAL;
	case VIDIOC_DQBUF:
		return fits(fake, argument) ? dequeue(fake, argument) : EINVAL;
	case VIDIOC_STREAMON:
		return start(fake);
	case VIDIOC_STREAMOFF:
		return stop(fake);
	default:
		return ENOTTY;
	}
}
