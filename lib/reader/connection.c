// SPDX-License-Identifier: MIT
#include "reader/connection.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include "common/cleanup.h"
#include "reader/failure.h"

#define RETRY_NS (20 * NS_PER_MS)

/* A refusal may pass: other readers free the old ring's memory as they reconnect. */
#define REFUSAL_GRACE_NS NS_PER_S

/* A ring that has been quiet for longer may be a dead daemon's, and its frames of any age. */
#define LIVELY_NS (250 * NS_PER_MS)

static int watch(const struct connection *connection, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	if (epoll_ctl(connection->epoll_fd, EPOLL_CTL_ADD, fd, &event) < 0)
		return fail_errno("watch the stream");
	return 0;
}

/* Held frames may keep the socket open, so closing it would not take it off the list. */
static void abandon(const struct connection *connection, struct link **link)
{
	if (*link)
		epoll_ctl(connection->epoll_fd, EPOLL_CTL_DEL, (*link)->socket, NULL);
	link_unref(CAMRING_MOVE(*link));
}

/* 0 stops the timer. Either way its descriptor is no longer readable. */
static void set_retry(struct connection *connection, int64_t retry_ns)
{
	struct itimerspec once = { .it_value = timespec_of(retry_ns) };

	connection->retry_ns = retry_ns;
	timerfd_settime(connection->timer_fd, TFD_TIMER_ABSTIME, &once, NULL);
}

static void adopt(struct connection *connection)
{
	struct link *link = CAMRING_MOVE(connection->joining);

	/* From a ring without a picture to the start of the first with one, nothing is lost. */
	link->after_gap = connection->had_picture || (connection->link_count && link->last);
	connection->had_picture |= link->view.geometry.max_slots > 0;
	connection->link_count++;
	connection->link = link;
	connection->refused_ns = 0;
	route_settle(&connection->route);
}

static int join(struct connection *connection)
{
	int err = 0;

	if (!connection->joining) {
		set_retry(connection, 0);
		err = link_start(&connection->route, &connection->options, &connection->joining);
		if (err == 0)
			err = watch(connection, connection->joining->socket);
	}
	if (err == 0)
		err = link_finish(connection->joining, &connection->route);
	if (err == 0) {
		adopt(connection);
	} else if (err != -EINPROGRESS) {
		abandon(connection, &connection->joining);
		set_retry(connection, monotonic_ns() + RETRY_NS);
	}
	return err;
}

/* Does what can be done without waiting. 0 if attached; -EINPROGRESS if nothing new failed. */
static int step(struct connection *connection)
{
	if (connection->link && link_drain(connection->link))
		return 0;
	abandon(connection, &connection->link);
	if (!connection->joining && monotonic_ns() < connection->retry_ns)
		return -EINPROGRESS;
	return join(connection);
}

/* Unlike epoll_wait(), ppoll() carries on by itself after Ctrl-Z and fg. */
static int sleep_until(const struct connection *connection, int64_t deadline_ns)
{
	const struct link *link = connection->link ? connection->link : connection->joining;
	struct pollfd awaited[] = { { link ? link->socket : connection->timer_fd, POLLIN },
				    { connection->interrupt_fd, POLLIN } };
	int64_t left_ns = deadline_ns - monotonic_ns();
	struct timespec left = timespec_of(left_ns);

	if (left_ns <= 0)
		return -ETIMEDOUT;
	if (ppoll(awaited, 2, deadline_ns == NO_DEADLINE ? NULL : &left, NULL) < 0)
		return fail_errno("wait for the stream");
	return awaited[1].revents ? fail_static(-EINTR, "the wait was interrupted") : 0;
}

/* The daemon is away, busy, or went away in mid-answer. */
static bool is_passing(int err)
{
	return err == -ENOENT || err == -EINPROGRESS || err == -EAGAIN || err == -ECONNRESET;
}

static int attach_first(struct connection *connection)
{
	int64_t wait_end_ns = deadline_from(monotonic_ns(), connection->options.wait_ms);
	int64_t answer_end_ns = wait_end_ns + MIN(ROUTE_ANSWER_NS, NO_DEADLINE - wait_end_ns);

	for (;;) {
		int err = step(connection);

		if (!is_passing(err) || (err == -ENOENT && monotonic_ns() >= wait_end_ns))
			return err;
		err = sleep_until(connection, answer_end_ns);
		if (err < 0)
			return err == -ETIMEDOUT ? route_fail(&connection->route, err) : err;
	}
}

static int make_descriptors(struct connection *connection)
{
	connection->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	connection->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	connection->event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (connection->epoll_fd < 0 || connection->timer_fd < 0 || connection->event_fd < 0)
		return fail_errno("make the reader's descriptors");

	int err = watch(connection, connection->timer_fd);

	return err < 0 ? err : watch(connection, connection->event_fd);
}

int connection_open(struct connection *connection, const char *name,
		    const struct camring_options *options)
{
	*connection = (struct connection){ .options = *options, .interrupt_fd = -1 };

	int err = make_descriptors(connection);

	if (err == 0)
		err = route_init(&connection->route, name);
	return err < 0 ? err : attach_first(connection);
}

/* It leaves the epoll list alone, which a forked child shares with its parent. */
void connection_close(struct connection *connection)
{
	link_unref(connection->link);
	link_unref(connection->joining);
	descriptor_cleanup(&connection->epoll_fd);
	descriptor_cleanup(&connection->timer_fd);
	descriptor_cleanup(&connection->event_fd);
}

static bool has_news(const struct connection *connection)
{
	return connection->link && ring_has_news(&connection->link->view);
}

static bool has_fresh_news(const struct connection *connection, int64_t now_ns)
{
	return has_news(connection) &&
	       ring_head_ns(connection->link->view.header) > now_ns - LIVELY_NS;
}

/* Returns only the refusals that have lasted. */
static int step_and_arm(struct connection *connection)
{
	int err = step(connection);

	if (err == 0) {
		ring_arm(connection->link->view.page);
	} else if (!is_passing(err)) {
		if (!connection->refused_ns)
			connection->refused_ns = monotonic_ns();
		if (monotonic_ns() - connection->refused_ns >= REFUSAL_GRACE_NS)
			return err;
	} else if (err != -EINPROGRESS) {
		connection->refused_ns = 0;
	}
	return 0;
}

static enum camring_state known_state(const struct connection *connection)
{
	return connection->link ? ring_state(connection->link->view.header) : CAMRING_DISCONNECTED;
}

#define NO_FRAME "no frame came in time"

static const char *explain_silence(enum camring_state state)
{
	switch (state) {
	case CAMRING_DISCONNECTED:
		return NO_FRAME ": no daemon serves the stream now; start camringd";
	case CAMRING_OFFLINE:
		return NO_FRAME ": the stream is offline; `camring stat` says why";
	case CAMRING_STALLED:
		return NO_FRAME ": the camera has stalled; `camring stat` says more";
	default:
		return NO_FRAME;
	}
}

int connection_await(struct connection *connection, int64_t *now_ns, int64_t deadline_ns)
{
	for (; !has_fresh_news(connection, *now_ns); *now_ns = monotonic_ns()) {
		int err = step_and_arm(connection);

		if (err < 0 || has_news(connection))
			return err;
		err = sleep_until(connection, deadline_ns);
		if (err == -ETIMEDOUT)
			return fail_static(err, explain_silence(known_state(connection)));
		if (err < 0)
			return err;
	}
	return 0;
}

static void set_event(struct connection *connection, bool set)
{
	eventfd_t count;

	if (set && !connection->event_set)
		eventfd_write(connection->event_fd, 1);
	else if (!set && connection->event_set)
		eventfd_read(connection->event_fd, &count);
	connection->event_set = set;
}

void connection_settle(struct connection *connection, bool state_told)
{
	if (!connection->polled)
		return;
	if (connection->link && !has_news(connection))
		step_and_arm(connection);

	enum camring_state state = known_state(connection);

	/* A frame implies "streaming". For any other state, we may just have eaten the wake-up. */
	if (state_told || state == CAMRING_STREAMING)
		connection->told = state;
	set_event(connection, has_news(connection) || state != connection->told);
}

int connection_fd(struct connection *connection)
{
	if (!connection->polled) {
		connection->polled = true;
		connection_settle(connection, true);
	}
	return connection->epoll_fd;
}

enum camring_state connection_state(struct connection *connection)
{
	step(connection);
	connection_settle(connection, true);
	return connection->polled ? connection->told : known_state(connection);
}
