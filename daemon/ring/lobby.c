// SPDX-License-Identifier: MIT
#include "daemon/ring/lobby.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "daemon/ring/disposal.h"
#include "daemon/timer.h"

/* A newcomer takes the seat of whoever has been silent longest. A real reader just tries again. */
#define SEATS 16

#define PAUSE_NS (100 * NS_PER_MS)

struct seat {
	struct ring_lobby *lobby;
	sd_event_source *source; /* NULL if it is empty */
};

struct ring_lobby {
	int listener;
	sd_event_source *source, *pause;
	ring_greeter *greet;
	void *context;
	unsigned next_seat;
	struct seat seats[SEATS];
};

void ring_refuse(int socket, int err, const char *reason)
{
	struct ring_welcome welcome = { RING_PREAMBLE, .refusal = -err };

	memcpy(welcome.reason, reason, strnlen(reason, sizeof(welcome.reason) - 1));
	ring_send(socket, &welcome, sizeof(welcome), -1);
}

/* Returns the socket, or -1. */
static int vacate(struct seat *seat)
{
	int socket = seat->source ? sd_event_source_get_io_fd(seat->source) : -1;

	seat->source = sd_event_source_disable_unref(seat->source);
	return socket;
}

/* Whether the client said no more. From here on its sends fail, so it cannot flood us. */
static bool silence(int socket)
{
	/* An empty message reads like the end, but for credentials that find no room. */
	struct msghdr next = {};

	return shutdown(socket, SHUT_RD) == 0 &&
	       setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) == 0 &&
	       recvmsg(socket, &next, MSG_PEEK | MSG_DONTWAIT) <= 0 &&
	       !(next.msg_flags & MSG_CTRUNC);
}

/* Accepts -1. */
static void dismiss(int socket)
{
	if (socket >= 0 && silence(socket))
		close(socket);
	else if (socket >= 0)
		ring_dispose(socket, -1);
}

static void evict(struct seat *seat)
{
	dismiss(vacate(seat));
}

static void refuse_hello(int socket, int err)
{
	if (err == -EMFILE)
		ring_refuse(socket, -EMFILE, "the daemon is out of descriptors; raise its limit");
	else
		ring_refuse(socket, -EPROTO, "its hello is not one of this version of camring");
}

/* Takes @socket, unless it returns false because nothing has come yet. */
static bool hear(const struct ring_lobby *lobby, int socket)
{
	struct ring_visitor visitor = { socket, -1 };
	int sent = -1, err = ring_peek_descriptor(socket, &sent);

	if (err == -EAGAIN)
		return false;
	/* Only memory has seals, and only memory is safe to close here. */
	if (err < 0 || (sent >= 0 && fcntl(sent, F_GET_SEALS) < 0)) {
		refuse_hello(socket, err);
		ring_dispose(socket, sent);
		return true;
	}
	descriptor_cleanup(&sent);

	ssize_t size =
		ring_receive(socket, &visitor.hello, sizeof(visitor.hello), &visitor.page_fd);

	if (size < 0 || !ring_hello_check(&visitor.hello, size) || !silence(socket))
		refuse_hello(socket, (int)size);
	else
		lobby->greet(lobby->context, &visitor);
	dismiss(visitor.socket);
	descriptor_cleanup(&visitor.page_fd);
	return true;
}

static int on_speech([[maybe_unused]] sd_event_source *source, [[maybe_unused]] int fd,
		     [[maybe_unused]] uint32_t events, void *context)
{
	struct seat *seat = context;
	int socket = vacate(seat);

	if (!hear(seat->lobby, socket))
		dismiss(socket);
	return 0;
}

static void offer_seat(struct ring_lobby *lobby, int socket)
{
	struct seat *seat = &lobby->seats[lobby->next_seat++ % SEATS];

	evict(seat);
	seat->lobby = lobby;
	if (sd_event_add_io(sd_event_source_get_event(lobby->source), &seat->source, socket,
			    EPOLLIN, on_speech, seat) < 0)
		dismiss(socket);
}

static int on_connection(sd_event_source *source, int fd, [[maybe_unused]] uint32_t events,
			 void *context)
{
	struct ring_lobby *lobby = context;
	int socket = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (socket < 0 && errno != EAGAIN && errno != ECONNABORTED) {
		/* Out of descriptors or memory: the client stays queued, and we would spin. */
		sd_event_source_set_enabled(source, SD_EVENT_OFF);
		oneshot_start(lobby->pause, PAUSE_NS);
	} else if (socket >= 0 && !hear(lobby, socket)) {
		offer_seat(lobby, socket);
	}
	return 0;
}

static int on_pause_over([[maybe_unused]] sd_event_source *source, [[maybe_unused]] uint64_t now_us,
			 void *context)
{
	struct ring_lobby *lobby = context;

	return sd_event_source_set_enabled(lobby->source, SD_EVENT_ON);
}

int ring_lobby_new(sd_event *event, int listener, ring_greeter *greet, void *context,
		   struct ring_lobby **out)
{
	CAMRING_AUTO(ring_lobby) *lobby = malloc(sizeof(*lobby));

	if (!lobby) {
		close(listener);
		return -ENOMEM;
	}
	*lobby = (struct ring_lobby){ .listener = listener, .greet = greet, .context = context };

	int err = sd_event_add_io(event, &lobby->source, listener, EPOLLIN, on_connection, lobby);

	if (err >= 0)
		err = oneshot_new(event, on_pause_over, lobby, &lobby->pause);
	if (err < 0)
		return err;
	*out = CAMRING_MOVE(lobby);
	return 0;
}

void ring_lobby_free(struct ring_lobby *lobby)
{
	if (!lobby)
		return;
	for (unsigned i = 0; i < SEATS; i++)
		evict(&lobby->seats[i]);
	sd_event_source_disable_unref(lobby->pause);
	sd_event_source_disable_unref(lobby->source);
	/* Those still queued may have spoken already. */
	shutdown(lobby->listener, SHUT_RD);
	for (int socket; (socket = accept4(lobby->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
		dismiss(socket);
	close(lobby->listener);
	free(lobby);
}
