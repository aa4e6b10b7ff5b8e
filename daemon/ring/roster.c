// SPDX-License-Identifier: MIT
#include "daemon/ring/roster.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#define WALK_WAIT_US 50

struct ring_reader {
	struct ring_roster *roster;
	unsigned place;
	int socket;
	sd_event_source *source;
	const struct ring_page *page;
	atomic_uint served; /* the ticket last answered */
	struct ring_reader_status status;
};

static void ring_reader_free(struct ring_reader *reader)
{
	if (!reader)
		return;
	sd_event_source_disable_unref(reader->source);
	if (reader->page)
		munmap((void *)reader->page, RING_PAGE_BYTES);
	descriptor_cleanup(&reader->socket);
	free(reader);
}
CAMRING_DEFINE_AUTO(ring_reader)

/*
 * A walk raises walkers and then loads readers; this stores NULL and then loads walkers. Waiting
 * also keeps one walk from seeing both a reader and the one that inherits its room.
 */
static void strike_off(struct ring_reader *reader)
{
	struct ring_roster *roster = reader->roster;

	atomic_store(&roster->readers[reader->place], NULL);
	atomic_fetch_sub(&roster->count, 1);
	while (atomic_load(&roster->walkers))
		usleep(WALK_WAIT_US);
	roster->holds -= reader->status.holds;
	ring_reader_free(reader);
}

static int on_hang_up([[maybe_unused]] sd_event_source *source, [[maybe_unused]] int fd,
		      [[maybe_unused]] uint32_t events, void *context)
{
	struct ring_reader *reader = context;
	struct ring_roster *roster = reader->roster;

	strike_off(reader);
	roster->reader_left(roster->context);
	return 0;
}

int ring_roster_check(const struct ring_roster *roster, const struct ring_visitor *visitor,
		      struct camring_error *error)
{
	int seals = fcntl(visitor->page_fd, F_GET_SEALS);
	struct stat file;

	if (seals < 0 || (seals & RING_PAGE_SEALS) != RING_PAGE_SEALS ||
	    fstat(visitor->page_fd, &file) < 0 || file.st_size != RING_PAGE_BYTES)
		return error_set(error, -EPROTO, "it sent no sealed page for its pins");
	if (atomic_load(&roster->count) == CAMRING_MAX_READERS)
		return error_set(error, -ENOSPC, "a stream has %d readers at most; close one",
				 CAMRING_MAX_READERS);
	return 0;
}

struct ucred ring_peer(int socket)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);

	getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	return peer;
}

static void identify(struct ring_reader_status *status, const struct ring_visitor *visitor)
{
	struct ucred peer = ring_peer(visitor->socket);

	status->pid = peer.pid;
	status->uid = peer.uid;
	status->mode = visitor->hello.mode;
	status->holds = visitor->hello.holds;
	memcpy(status->program, visitor->hello.program, sizeof(status->program));
}

static int map_page(struct ring_reader *reader, int fd)
{
	void *page = mmap(NULL, RING_PAGE_BYTES, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);

	if (page == MAP_FAILED)
		return -errno;
	/* Where limits allow, so that a reader that is swapped out costs the camera no fault. */
	mlock(page, RING_PAGE_BYTES);
	reader->page = page;
	return 0;
}

static void enrol(struct ring_roster *roster, struct ring_reader *reader)
{
	while (atomic_load(&roster->readers[reader->place]))
		reader->place++;
	reader->roster = roster;
	reader->status.id = ++roster->next_id;
	roster->holds += reader->status.holds;
	if (reader->place >= atomic_load(&roster->extent))
		atomic_store(&roster->extent, reader->place + 1);
	atomic_store(&roster->readers[reader->place], reader);
	atomic_fetch_add(&roster->count, 1);
}

int ring_roster_add(struct ring_roster *roster, struct ring_visitor *visitor,
		    struct camring_error *error)
{
	CAMRING_AUTO(ring_reader) *reader = calloc(1, sizeof(*reader));
	const int least_buffer = 1;

	if (!reader)
		return error_set(error, -ENOMEM, "the daemon is out of memory");
	reader->socket = -1;
	identify(&reader->status, visitor);

	int err = map_page(reader, visitor->page_fd);

	/* With no events asked for, only a hang-up is reported. */
	if (err == 0)
		err = sd_event_add_io(roster->event, &reader->source, visitor->socket, 0,
				      on_hang_up, reader);
	if (err < 0)
		return error_set(error, err, "the daemon cannot watch it: %s", strerror(-err));

	/* One unread wake-up is as good as many. */
	setsockopt(visitor->socket, SOL_SOCKET, SO_SNDBUF, &least_buffer, sizeof(least_buffer));
	reader->socket = CAMRING_MOVE_FD(visitor->socket);
	enrol(roster, CAMRING_MOVE(reader));
	return 0;
}

/* Returns the first reader at or after *@place, and moves past it. */
static struct ring_reader *next_reader(const struct ring_roster *roster, unsigned *place)
{
	struct ring_reader *reader = NULL;

	while (!reader && *place < atomic_load(&roster->extent))
		reader = atomic_load(&roster->readers[(*place)++]);
	return reader;
}

void ring_roster_clear(struct ring_roster *roster)
{
	struct ring_reader *reader;

	for (unsigned place = 0; (reader = next_reader(roster, &place));)
		strike_off(reader);
}

unsigned ring_roster_report(const struct ring_roster *roster, struct ring_reader_status *statuses)
{
	const struct ring_reader *reader;
	unsigned count = 0;

	for (unsigned place = 0; (reader = next_reader(roster, &place)); count++) {
		statuses[count] = reader->status;
		statuses[count].held = ring_count_pins(reader->page, reader->status.holds);
		statuses[count].progress = ring_read_progress(reader->page);
	}
	return count;
}

void ring_roster_collect_pins(struct ring_roster *roster, struct ring_pinned *pinned)
{
	const struct ring_reader *reader;

	atomic_fetch_add(&roster->walkers, 1);
	for (unsigned place = 0; (reader = next_reader(roster, &place));)
		ring_collect_pins(reader->page, reader->status.holds, pinned);
	atomic_fetch_sub(&roster->walkers, 1);
}

static void wake(struct ring_reader *reader)
{
	uint32_t ticket = ring_read_ticket(reader->page);

	if (atomic_load(&reader->served) == ticket)
		return;
	/* A full socket is readable already. After other failures, the next frame tries again. */
	if (send(reader->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1 || errno == EAGAIN)
		atomic_store(&reader->served, ticket);
}

void ring_roster_wake(struct ring_roster *roster)
{
	struct ring_reader *reader;

	atomic_fetch_add(&roster->walkers, 1);
	for (unsigned place = 0; (reader = next_reader(roster, &place));)
		wake(reader);
	atomic_fetch_sub(&roster->walkers, 1);
}
