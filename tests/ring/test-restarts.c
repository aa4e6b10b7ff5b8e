// SPDX-License-Identifier: MIT
/* The same handles through many deaths of camringd. */
#include <poll.h>
#include <string.h>
#include <sys/statvfs.h>

#include "tests/ring/rig.h"
#include "tests/support/camringd.h"

#define READERS 2
#define MAX_KILLS 1000

static const char *config_for(unsigned width)
{
	return text_printf("[daemon]\nbackend = cpu\n"
			   "[camera bars]\ndevice = pattern:bars\nsize = %ux48\nfps = 200\n"
			   "[stream front]\n",
			   width);
}

struct usage {
	unsigned descriptors, mappings;
	uint64_t shm_blocks;
};

static struct usage measure_usage(void)
{
	CAMRING_AUTO_FCLOSE FILE *maps = fopen("/proc/self/maps", "re");
	struct usage usage = { count_descriptors() };
	struct statvfs shm;
	char line[1024];

	while (fgets(line, sizeof(line), maps))
		usage.mappings += strstr(line, "/dev/shm/") || strstr(line, "memfd:");
	ck_assert_int_eq(statvfs("/dev/shm", &shm), 0);
	usage.shm_blocks = shm.f_blocks - shm.f_bfree;
	return usage;
}

/* Through the descriptors that the handles had at first. Only the new daemon has this @width. */
static void await_frames(struct camring **rings, const int *fds, unsigned width,
			 const struct camring_frame **frames)
{
	struct pollfd waiting[READERS];

	for (int i = 0; i < READERS; i++)
		waiting[i] = (struct pollfd){ fds[i], POLLIN };
	for (int left = READERS; left > 0;) {
		ck_assert_int_gt(poll(waiting, READERS, PATIENCE_MS), 0);
		for (int i = 0; i < READERS; i++) {
			if (!waiting[i].revents || camring_acquire(rings[i], 0, &frames[i]) < 0)
				continue;
			if (frames[i]->width != width) {
				camring_release(rings[i], frames[i]);
				continue;
			}
			waiting[i].fd = -1;
			left--;
		}
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void report(double *delays_ms, unsigned kills)
{
	unsigned slow = 0;

	qsort(delays_ms, kills, sizeof(*delays_ms), by_value);
	for (unsigned i = 0; i < kills; i++)
		slow += delays_ms[i] > 100;
	printf("%u kills; from ready to a frame on every handle: median %.1f ms, worst %.1f ms, %u "
	       "over 100 ms\n",
	       kills, delays_ms[kills / 2], delays_ms[kills - 1], slow);
}

/* Returns how long the frames took to come back. The held ones are replaced by new ones. */
static double ride_through_a_kill(struct camringd *daemon, struct camring **rings, const int *fds,
				  const struct camring_frame **held)
{
	const struct camring_frame *fresh[READERS];
	unsigned width = held[0]->width == 64 ? 96 : 64;
	const char *config = config_for(width);
	CAMRING_AUTO_FREE void *copy = memcpy(malloc(held[0]->size), held[0]->data, held[0]->size);

	usleep(random_below(10000));
	camringd_kill(daemon);
	/* So that the next attempt to connect is a whole retry away. */
	for (int i = 0; i < READERS; i++)
		ck_assert_int_eq(camring_state(rings[i]), CAMRING_DISCONNECTED);
	write_file(daemon->config_path, config, strlen(config));
	camringd_run(daemon);

	int64_t ready_ns = monotonic_ns();

	await_frames(rings, fds, width, fresh);

	double delay_ms = (double)(monotonic_ns() - ready_ns) / NS_PER_MS;

	ck_assert(memcmp(copy, held[0]->data, held[0]->size) == 0);
	for (int i = 0; i < READERS; i++) {
		ck_assert_int_eq(fresh[i]->missed, CAMRING_MISSED_UNKNOWN);
		camring_release(rings[i], held[i]);
		held[i] = fresh[i];
	}
	return delay_ms;
}

START_TEST(readers_ride_through_kills_and_new_sizes_and_nothing_leaks)
{
	static double delays_ms[MAX_KILLS];
	unsigned kills = is_full_run() ? MAX_KILLS : 10;
	bool own_shm = use_private_shm("size=64m");
	struct camringd *daemon = camringd_new(config_for(64), NULL);
	struct usage before = measure_usage();
	const struct camring_frame *held[READERS];
	struct camring *rings[READERS];
	int fds[READERS];

	camringd_run(daemon);
	for (int i = 0; i < READERS; i++) {
		rings[i] = open_reader("front", i % 2, 0);
		fds[i] = camring_fd(rings[i]);
	}
	await_frames(rings, fds, 64, held);

	struct usage attached = measure_usage();

	for (unsigned kill = 0; kill < kills; kill++)
		delays_ms[kill] = ride_through_a_kill(daemon, rings, fds, held);
	report(delays_ms, kills);
	ck_assert_uint_eq(measure_usage().descriptors, attached.descriptors);
	ck_assert_uint_eq(measure_usage().mappings, attached.mappings);

	camringd_kill(daemon);
	for (int i = 0; i < READERS; i++)
		camring_close(rings[i]);
	ck_assert_uint_eq(measure_usage().descriptors, before.descriptors);
	ck_assert_uint_eq(measure_usage().mappings, before.mappings);
	if (!own_shm)
		SKIP_TEST("measuring /dev/shm needs a private one, and so root");
	ck_assert_uint_gt(attached.shm_blocks, before.shm_blocks);
	WAIT_UNTIL(measure_usage().shm_blocks == before.shm_blocks);
}
END_TEST

void add_tests(TCase *tests)
{
	if (is_full_run())
		tcase_set_timeout(tests, 3600);
	tcase_add_test(tests, readers_ride_through_kills_and_new_sizes_and_nothing_leaks);
}
