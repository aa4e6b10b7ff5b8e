// SPDX-License-Identifier: MIT
/* Broken readers, which speak the protocol for themselves, beside a healthy one. */
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "ring/address.h"
#include "ring/message.h"
#include "tests/ring/rig.h"

#define SILENT_CONNECTIONS 100

struct client {
	int socket, page_fd, ring_fd;
	struct ring_page *page;
	int refusal;
};

static struct rig *rig;

static int dial(void)
{
	struct sockaddr_un address;
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	ring_address_init(&address, NULL, rig->path);
	if (connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		abort();
	return fd;
}

static struct client attach(uint32_t holds, int seals)
{
	const struct ring_hello hello = { RING_PREAMBLE, RING_ATTACH, CAMRING_EVERY, holds };
	struct client client = { .page_fd = memfd_create("pins", MFD_ALLOW_SEALING) };
	struct ring_welcome welcome;

	if (ftruncate(client.page_fd, RING_PAGE_BYTES) < 0)
		abort();
	client.page = mmap(NULL, RING_PAGE_BYTES, PROT_WRITE, MAP_SHARED, client.page_fd, 0);
	fcntl(client.page_fd, F_ADD_SEALS, seals);
	do {
		client.socket = dial();
		ring_send(client.socket, &hello, sizeof(hello), client.page_fd);
		poll(&(struct pollfd){ client.socket, POLLIN }, 1, -1);
	} while (ring_receive(client.socket, &welcome, sizeof(welcome), &client.ring_fd) < 0);
	client.refusal = welcome.refusal;
	return client;
}

/* Each of these stops itself once it is in place. */

static void be_stopped_in_a_wait(void)
{
	const struct camring_frame *frame;
	struct camring *ring;

	if (camring_open(rig->name, NULL, &ring) < 0 || camring_acquire(ring, 0, &frame) == 0)
		return;
	for (;;)
		raise(SIGSTOP);
}

static void hold_everything(void)
{
	const struct camring_options greedy = { CAMRING_EVERY, CAMRING_MAX_HOLDS };
	const struct camring_frame *frame;
	struct camring *ring;

	if (camring_open(rig->name, &greedy, &ring) < 0)
		return;
	raise(SIGSTOP);
	while (camring_acquire(ring, -1, &frame) == 0)
		continue;
	pause();
}

/* It also asks for wake-ups all the time, and never reads one. */
static void write_garbage(void)
{
	struct client client = attach(4, RING_PAGE_SEALS);

	raise(SIGSTOP);
	while (!client.refusal) {
		random_fill(client.page, RING_PAGE_BYTES);
		for (int i = 0; i < CAMRING_MAX_HOLDS; i++)
			if (random_below(2))
				client.page->pins[i] = random_below(64);
		usleep(50);
	}
}

static void flood(void)
{
	struct client client = attach(1, RING_PAGE_SEALS);
	char noise[256];

	raise(SIGSTOP);
	while (!client.refusal) {
		CAMRING_AUTO_CLOSE int another = dial();

		random_fill(noise, sizeof(noise));
		for (int i = 0; i < 10; i++)
			ring_send(i % 2 ? another : client.socket, noise,
				  random_below(sizeof(noise)), client.page_fd);
		usleep(50);
	}
}

static void say_nothing(void)
{
	for (int i = 0; i < SILENT_CONNECTIONS; i++)
		dial();
	raise(SIGSTOP);
	pause();
}

static pid_t start_neighbour(void (*misbehave)(void))
{
	pid_t child = rig_fork(rig);
	int status;

	if (child == 0) {
		misbehave();
		_exit(1);
	}
	ck_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	kill(child, SIGCONT);
	return child;
}

START_TEST(healthy_reader_loses_no_frame)
{
	void (*const misdeeds[])(void) = { be_stopped_in_a_wait, hold_everything, write_garbage,
					   flood, say_nothing };
	uint64_t frames = is_full_run() ? 200000 : 4000;
	pid_t neighbours[ARRAY_SIZE(misdeeds)];

	rig = rig_start("front", NULL);

	unsigned descriptors = count_descriptors();

	for (size_t i = 0; i < ARRAY_SIZE(misdeeds); i++)
		neighbours[i] = start_neighbour(misdeeds[i]);

	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);

	/* It lags by the whole history, so a frame that was taken from it early would show. */
	while (rig->published < frames) {
		rig_publish(rig, RING_DEFAULT_HISTORY);
		for (int back = RING_DEFAULT_HISTORY - 1; back >= 0; back--)
			expect_frame(ring, rig->published - back, 0);
		usleep(1);
	}
	printf("%llu frames, none lost\n", (unsigned long long)frames);
	WAIT_UNTIL(count_descriptors() < descriptors + SILENT_CONNECTIONS / 2);
	camring_close(ring);
	for (size_t i = 0; i < ARRAY_SIZE(misdeeds); i++) {
		kill(neighbours[i], SIGKILL);
		ck_assert_int_eq(await_child(neighbours[i]), 128 + SIGKILL);
	}
	WAIT_UNTIL(count_descriptors() == descriptors);
	rig_stop(rig);
}
END_TEST

START_TEST(page_that_could_harm_the_daemon_is_refused)
{
	rig = rig_start("front", NULL);
	ck_assert_int_eq(attach(1, 0).refusal, EPROTO);
	ck_assert_int_eq(attach(1, F_SEAL_SHRINK | F_SEAL_GROW).refusal, EPROTO);
	ck_assert_int_eq(attach(CAMRING_MAX_HOLDS + 1, RING_PAGE_SEALS).refusal, EPROTO);
	ck_assert_int_eq(attach(1, RING_PAGE_SEALS).refusal, 0);
	rig_stop(rig);
}
END_TEST

START_TEST(client_of_another_version_is_refused)
{
	const struct ring_hello hello = { { RING_MAGIC, RING_VERSION + 1 }, RING_QUERY };
	struct ring_welcome welcome;
	int fd;

	rig = rig_start("front", NULL);

	CAMRING_AUTO_CLOSE int client = dial();

	ck_assert_int_eq(ring_send(client, &hello, sizeof(hello), -1), 0);
	WAIT_UNTIL(ring_receive(client, &welcome, sizeof(welcome), &fd) == sizeof(welcome));
	ck_assert_int_eq(welcome.refusal, EPROTO);
	rig_stop(rig);
}
END_TEST

/* A connection whose last close() waits for data that @far_end never reads. */
static int lingering_socket(int *far_end)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	const struct linger for_long = { true, 3600 };
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	static const char data[65536];

	*far_end = socket(AF_INET, SOCK_STREAM, 0);
	ck_assert(bind(*far_end, (struct sockaddr *)&address, size) == 0 &&
		  listen(*far_end, 1) == 0 &&
		  getsockname(*far_end, (struct sockaddr *)&address, &size) == 0);
	ck_assert(connect(fd, (struct sockaddr *)&address, size) == 0 &&
		  setsockopt(fd, SOL_SOCKET, SO_LINGER, &for_long, sizeof(for_long)) == 0);
	while (send(fd, data, sizeof(data), MSG_DONTWAIT) > 0)
		continue;
	return fd;
}

enum { WITH_THE_HELLO, AFTER_THE_HELLO, AFTER_AN_EMPTY_MESSAGE, WAYS_TO_SEND };

START_TEST(descriptor_that_is_slow_to_close_delays_nobody)
{
	const struct ring_hello hello = { RING_PREAMBLE, RING_ATTACH, CAMRING_EVERY, 1 };

	rig = rig_start("front", NULL);

	unsigned descriptors = count_descriptors();
	int far_end, slow = lingering_socket(&far_end);

	/* With the main loop held, the last copy is the one on its way to the daemon. */
	pthread_mutex_lock(&rig->lock);

	int client = dial();

	if (_i != WITH_THE_HELLO)
		ck_assert_int_eq(ring_send(client, &hello, sizeof(hello), -1), 0);
	if (_i == AFTER_AN_EMPTY_MESSAGE)
		ck_assert_int_eq(send(client, "", 0, 0), 0);
	ck_assert_int_eq(ring_send(client, &hello, sizeof(hello), slow), 0);
	close(slow);
	pthread_mutex_unlock(&rig->lock);

	struct camring *ring = open_reader("front", CAMRING_EVERY, 0);

	rig_publish(rig, 1);
	expect_frame(ring, rig->published, 0);
	camring_close(ring);
	close(client);
	close(far_end);
	WAIT_UNTIL(count_descriptors() == descriptors);
	rig_stop(rig);
}
END_TEST

START_TEST(ring_is_read_only)
{
	rig = rig_start("front", NULL);

	int fd = attach(1, RING_PAGE_SEALS).ring_fd;
	void *ring = mmap(NULL, RING_PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0);
	struct stat file;

	ck_assert_ptr_ne(ring, MAP_FAILED);
	ck_assert_int_lt(mprotect(ring, RING_PAGE_BYTES, PROT_WRITE), 0);
	ck_assert_int_lt(madvise(ring, RING_PAGE_BYTES, MADV_REMOVE), 0);
	ck_assert_int_lt(write(fd, "x", 1), 0);
	ck_assert_int_lt(ftruncate(fd, 0), 0);
	ck_assert(fstat(fd, &file) == 0 && (file.st_mode & 0777) == 0400 && file.st_nlink == 0);
	ck_assert_int_ge(file.st_blocks * 512, file.st_size); /* no holes */
	rig_stop(rig);
}
END_TEST

void add_tests(TCase *tests)
{
	if (is_full_run())
		tcase_set_timeout(tests, 3600);
	tcase_add_test(tests, healthy_reader_loses_no_frame);
	tcase_add_test(tests, page_that_could_harm_the_daemon_is_refused);
	tcase_add_test(tests, client_of_another_version_is_refused);
	tcase_add_loop_test(tests, descriptor_that_is_slow_to_close_delays_nobody, 0, WAYS_TO_SEND);
	tcase_add_test(tests, ring_is_read_only);
}
