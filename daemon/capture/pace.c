// SPDX-License-Identifier: MIT
#include "daemon/capture/pace.h"

#include <errno.h>
#include <sys/timerfd.h>

#include "common/clock.h"
#include "daemon/capture/backend.h"

void pace_init(struct pace *pace, double fps, uint32_t buffers)
{
	*pace = (struct pace){ NS_PER_S / fps, buffers ? buffers : DEFAULT_BUFFERS };
}

static int64_t due_ns(const struct pace *pace, uint64_t index)
{
	return pace->start_ns + (int64_t)((double)index * pace->period_ns);
}

/* Setting a timer also makes its descriptor unreadable again. */
static void arm(const struct pace *pace, int fd)
{
	struct itimerspec once = { .it_value = timespec_of(due_ns(pace, pace->next)) };

	timerfd_settime(fd, TFD_TIMER_ABSTIME, &once, NULL);
}

int pace_start(struct pace *pace, int *fd, struct camring_error *error)
{
	*fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (*fd < 0)
		return error_set(error, -errno, "cannot make a timer: %m");
	pace->start_ns = monotonic_ns();
	arm(pace, *fd);
	return 0;
}

int pace_take(struct pace *pace, int fd, struct source_frame *frame)
{
	int64_t now = monotonic_ns(), late_ns = now - due_ns(pace, pace->next);

	if (late_ns < 0)
		return -EAGAIN;

	uint64_t waiting = (uint64_t)((double)late_ns / pace->period_ns) + 1;
	uint64_t lost = waiting > pace->backlog ? waiting - pace->backlog : 0;

	pace->next += lost;
	frame->driver_drops = MIN(lost, UINT32_MAX);
	frame->driver_sequence = (uint32_t)pace->next;
	frame->capture_ns = frame->driver_ns = due_ns(pace, pace->next);
	frame->capture_trusted = true;
	frame->dequeue_ns = now;
	pace->next++;
	arm(pace, fd);
	return 0;
}

void pace_resume(struct pace *pace, int fd)
{
	pace->next = (uint64_t)((double)(monotonic_ns() - pace->start_ns) / pace->period_ns) + 1;
	arm(pace, fd);
}
