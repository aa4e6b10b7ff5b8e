// SPDX-License-Identifier: MIT
/*
 * The ring beside a bare socket and iceoryx: waking readers, and taking a frame that is ready.
 * The transports take turns, message by message. Readers are threads, for all of them alike.
 */
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "samples.h"
#include "tests/ring/rig.h"
#include "tests/support/program.h"
#include "transport.h"

#define ROUNDS 301
#define DOZE_MS 2 /* for the readers to fall asleep again */

static struct rig *rig;
static struct camring *rings[MOST_READERS];
static int sockets[MOST_READERS][2], socket_count;

static void ring_open(int readers)
{
	rig = rig_start("bench", &(struct ring_settings){ BACKLOG, 1 << 28, RING_NO_GROUP, 0600 });
	for (int reader = 0; reader < readers; reader++)
		rings[reader] = open_reader("bench", CAMRING_EVERY, 1);
}

static void ring_publish(int64_t message)
{
	*(int64_t *)ring_writer_claim(rig->writer) = message;
	ring_writer_publish(rig->writer, &(struct ring_frame){});
	ring_writer_wake(rig->writer);
}

static int64_t ring_take(int reader)
{
	const struct camring_frame *frame;

	if (camring_acquire(rings[reader], -1, &frame) < 0)
		ck_abort_msg("%s", camring_last_error());

	int64_t message = *(const int64_t *)frame->data;

	camring_release(rings[reader], frame);
	return message;
}

static void socket_open(int readers)
{
	for (; socket_count < readers; socket_count++)
		ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0,
					    sockets[socket_count]),
				 0);
}

static void socket_publish(int64_t message)
{
	for (int reader = 0; reader < socket_count; reader++)
		if (send(sockets[reader][0], &message, sizeof(message), MSG_DONTWAIT) < 0)
			ck_abort_msg("cannot send");
}

static int64_t socket_take(int reader)
{
	int64_t message = 0;

	if (recv(sockets[reader][1], &message, sizeof(message), 0) != sizeof(message))
		ck_abort_msg("cannot receive");
	return message;
}

static const struct transport *const transports[] = {
	&(const struct transport){ "camring", ring_open, ring_publish, ring_take },
	&(const struct transport){ "socket", socket_open, socket_publish, socket_take },
#ifdef HAVE_ICEORYX
	&iceoryx_transport,
#endif
};

#define TRANSPORTS ARRAY_SIZE(transports)

static void print_row(const char *title, double samples[TRANSPORTS][ROUNDS])
{
	double ours = samples_median(samples[0], ROUNDS);

	printf("%-48s camring %7.3f", title, ours);
	for (size_t t = 1; t < TRANSPORTS; t++) {
		double theirs = samples_median(samples[t], ROUNDS);

		printf("   %s %7.3f (%.2fx)", transports[t]->name, theirs, theirs / ours);
	}
	printf("\n");
	fflush(stdout);
}

static double since_us(int64_t start_ns)
{
	return (double)(monotonic_ns() - start_ns) / NS_PER_US;
}

struct sleeper {
	const struct transport *transport;
	int reader;
	double latency_us;
	pthread_t thread;
};

static sem_t awake;

/* A message is the time when it was published. */
static void *sleep_and_wake(void *argument)
{
	struct sleeper *sleeper = argument;

	for (int round = 0; round < ROUNDS; round++) {
		sleeper->latency_us = since_us(sleeper->transport->take(sleeper->reader));
		sem_post(&awake);
	}
	return NULL;
}

static int64_t thread_time_ns(void)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* The writer's cost is CPU time, because the readers that it wakes may take its core. */
static void wake_once(const struct sleeper *sleepers, int readers, double *cost_us, double *last_us)
{
	sleep_ms(DOZE_MS);

	int64_t start_ns = thread_time_ns();

	sleepers->transport->publish(monotonic_ns());
	*cost_us = (double)(thread_time_ns() - start_ns) / NS_PER_US;
	for (int reader = 0; reader < readers; reader++)
		sem_wait(&awake);
	for (int reader = 0; reader < readers; reader++)
		*last_us = MAX(*last_us, sleepers[reader].latency_us);
}

START_TEST(waking)
{
	static struct sleeper sleepers[TRANSPORTS][MOST_READERS];
	static double cost_us[TRANSPORTS][ROUNDS], last_us[TRANSPORTS][ROUNDS];
	int readers = (int[]){ 1, 16, MOST_READERS }[_i];

	sem_init(&awake, 0, 0);
	for (size_t t = 0; t < TRANSPORTS; t++) {
		transports[t]->open(readers);
		for (struct sleeper *sleeper = sleepers[t]; sleeper < sleepers[t] + readers;
		     sleeper++) {
			*sleeper = (struct sleeper){ transports[t], sleeper - sleepers[t] };
			ck_assert_int_eq(
				pthread_create(&sleeper->thread, NULL, sleep_and_wake, sleeper), 0);
		}
	}
	for (size_t i = 0; i < ROUNDS * TRANSPORTS; i++) {
		size_t t = i % TRANSPORTS, round = i / TRANSPORTS;

		wake_once(sleepers[t], readers, &cost_us[t][round], &last_us[t][round]);
	}
	for (size_t i = 0; i < readers * TRANSPORTS; i++)
		pthread_join(sleepers[i % TRANSPORTS][i / TRANSPORTS].thread, NULL);
	print_row(text_printf("publish until %d sleeping reader(s) are awake", readers), last_us);
	print_row("  the writer's CPU time for that", cost_us);
}
END_TEST

START_TEST(taking_a_ready_frame)
{
	static double each_us[TRANSPORTS][ROUNDS];

	for (size_t t = 0; t < TRANSPORTS; t++)
		transports[t]->open(1);
	for (size_t i = 0; i < ROUNDS * TRANSPORTS; i++) {
		const struct transport *transport = transports[i % TRANSPORTS];

		for (int message = 0; message < BACKLOG; message++)
			transport->publish(message);

		int64_t start_ns = monotonic_ns();

		for (int message = 0; message < BACKLOG; message++)
			if (transport->take(0) != message)
				ck_abort_msg("%s lost a message", transport->name);
		each_us[i % TRANSPORTS][i / TRANSPORTS] = since_us(start_ns) / BACKLOG;
	}
	print_row("take and release a frame that is ready", each_us);
}
END_TEST

#ifdef HAVE_ICEORYX
static struct program broker;

static void start_broker(void)
{
	broker = program_start(WORDS("iox-roudi"), NULL, NULL);
	WAIT_UNTIL(program_has_ended(&broker) || strstr(read_file(broker.out_path, NULL), "ready"));
	ck_assert_msg(!program_has_ended(&broker), "iox-roudi did not start: %s",
		      read_file(broker.err_path, NULL));
}

static void stop_broker(void)
{
	kill(broker.pid, SIGINT);
	program_wait(&broker);
}
#endif

void add_tests(TCase *tests)
{
	printf("Medians in microseconds, on %ld CPUs; in brackets, a peer's time over camring's.\n",
	       sysconf(_SC_NPROCESSORS_ONLN));
	fflush(stdout);
#ifdef HAVE_ICEORYX
	tcase_add_unchecked_fixture(tests, start_broker, stop_broker);
#endif
	tcase_add_loop_test(tests, waking, 0, 3);
	tcase_add_test(tests, taking_a_ready_frame);
}
