// SPDX-License-Identifier: MIT
/*
 * Damaged messages on real sockets, to a writer and to its clients. The writer must always find a
 * slot, and neither side may keep a descriptor.
 */
#include <errno.h>
#include <sys/mman.h>

#include "common/picture.h"
#include "daemon/ring/writer.h"
#include "reader/link.h"
#include "ring/geometry.h"
#include "ring/message.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/proc.h"

#define CLIENTS 24 /* more than may wait in silence */
#define MAX_STEPS 64
#define PAUSE_US 100
#define MAX_PAUSES 50000

static char directory[] = "/tmp/camring-fuzz-XXXXXX";
static sd_event *event;
static struct ring_writer *writer;
static struct route route;

static void stop(void)
{
	char lock[sizeof(directory) + 16];

	ring_writer_free(writer);
	sd_event_unref(event);
	snprintf(lock, sizeof(lock), "%s/.s.lock", directory);
	unlink(lock);
	rmdir(directory);
}

static void start(void)
{
	const struct ring_settings settings = { 2, .group = RING_NO_GROUP, .mode = 0600 };
	struct camring_picture picture;

	picture_init(&picture, format_get(CAMRING_FORMAT_GRAY8), CAMRING_LAYOUT_HWC, 8, 8, 0);
	REQUIRE(mkdtemp(directory) && setenv("CAMRING_DIR", directory, 1) == 0);
	REQUIRE(sd_event_new(&event) >= 0 && route_init(&route, "s") == 0);
	REQUIRE(ring_writer_new(event, directory, "s", &settings, NULL, &writer, NULL) == 0);
	REQUIRE(ring_writer_set_picture(writer, &picture, NULL) == 0);
	atexit(stop);
}

static void serve(void)
{
	while (sd_event_run(event, 0) > 0)
		continue;
	REQUIRE(ring_writer_claim(writer));
	ring_writer_publish(writer, &(struct ring_frame){});
	ring_writer_wake(writer);
}

static int make_file(const void *bytes, size_t size, off_t file_size, int seals)
{
	int fd = memfd_create("fuzz", MFD_ALLOW_SEALING);

	REQUIRE(fd >= 0 && write(fd, bytes, size) == (ssize_t)size &&
		ftruncate(fd, file_size) == 0);
	fcntl(fd, F_ADD_SEALS, seals);
	return fd;
}

static void say_hello(struct input *input, int socket)
{
	struct ring_hello hello[2] = { { RING_PREAMBLE, RING_ATTACH, CAMRING_EVERY, 2 } };
	struct ring_page page = {};
	uint64_t faults = input_take(input, 1);

	input_damage(input, hello, sizeof(hello[0]));
	input_damage(input, &page, sizeof(page));

	CAMRING_AUTO_CLOSE int page_fd =
		make_file(&page, sizeof(page), faults & 1 ? 0 : RING_PAGE_BYTES,
			  faults & 2 ? F_SEAL_SHRINK : RING_PAGE_SEALS);

	ring_send(socket, hello,
		  faults & 4 ? input_take(input, 1) % sizeof(hello) : sizeof(hello[0]),
		  faults & 8 ? -1 : page_fd);
}

static void hear_welcome(struct input *input)
{
	struct ring_welcome welcome = { RING_PREAMBLE };
	struct ring_geometry geometry = ring_geometry_plan(NULL, 1);
	struct link *link = calloc(1, sizeof(*link));
	int ends[2];

	REQUIRE(link && socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
	link->references = 1;
	link->socket = ends[0];
	link->ring_fd = -1;
	device_init(&link->device, &link->view.geometry, 0);
	link->view.page = mmap(NULL, RING_PAGE_BYTES, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	input_damage(input, &welcome, sizeof(welcome));
	input_damage(input, &geometry, sizeof(geometry));

	uint64_t faults = input_take(input, 1);
	CAMRING_AUTO_CLOSE int daemon_end = ends[1];
	CAMRING_AUTO_CLOSE int ring_fd =
		make_file(&geometry, sizeof(geometry), faults & 1 ? sizeof(geometry) : 1 << 16, 0);

	ring_send(daemon_end, &welcome, sizeof(welcome) - (faults & 2), faults & 4 ? -1 : ring_fd);

	int err = link_finish(link, &route);

	if (err == 0)
		REQUIRE(!ring_has_news(&link->view) && !link_drain(link));
	else if (err != -EINPROGRESS)
		REQUIRE(strstr(camring_last_error(), directory));
	link_unref(link);
}

static void hear_status(struct input *input, int socket)
{
	static struct ring_status status;
	CAMRING_AUTO_CLOSE int fd = -1;
	ssize_t size = ring_receive(socket, &status, sizeof(status), &fd);

	if (size < 0)
		return;
	input_damage(input, &status, size);
	if (ring_status_check(&status, size))
		REQUIRE(ring_status_bytes(status.reader_count) == (size_t)size &&
			strlen(status.notes.problem) < sizeof(status.notes.problem));
}

static void act(struct input *input, int *client)
{
	if (*client < 0)
		*client = route_connect(&route);
	switch (input_take(input, 1) % 6) {
	case 0:
		say_hello(input, *client);
		break;
	case 1:
		hear_status(input, *client);
		break;
	case 2:
		hear_welcome(input);
		break;
	case 3:
		shutdown(*client, (int)input_take(input, 1) % 3);
		break;
	case 4:
		close(CAMRING_MOVE_FD(*client));
		break;
	default:
		serve();
	}
}

/* Refused clients are closed on another thread, so the count may lag. */
static bool descriptors_return_to(unsigned count)
{
	for (unsigned pause = 0; pause < MAX_PAUSES; pause++) {
		if (count_descriptors() == count)
			return true;
		usleep(PAUSE_US);
	}
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	int clients[CLIENTS];

	if (!writer)
		start();

	unsigned descriptors = count_descriptors();

	memset(clients, -1, sizeof(clients));
	for (unsigned step = 0; input.size && step < MAX_STEPS; step++)
		act(&input, &clients[input_take(&input, 1) % CLIENTS]);
	serve();
	for (unsigned i = 0; i < CLIENTS; i++)
		descriptor_cleanup(&clients[i]);
	serve();
	REQUIRE(!ring_writer_has_readers(writer));
	REQUIRE(descriptors_return_to(descriptors));
	return 0;
}
