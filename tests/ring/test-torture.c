// SPDX-License-Identifier: MIT
/* Readers that hold frames for random times, and are stopped and killed at random. */
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "tests/ring/rig.h"

#define READERS 16
#define HOLDS 3
#define FRAMES_PER_BURST 4
#define FRAMES_PER_BLOW 200

enum verdict { SOUND, TORN, MISCOUNTED, FAILED };

/* Shared with the reader's process. */
struct ledger {
	pid_t pid;
	uint64_t published_before;
	_Atomic uint64_t received, missed;
};

static struct rig *rig;
static struct ledger *ledgers;
static uint64_t total_frames, total_received, kills, stops;

static enum verdict read_to_the_end(struct camring *ring, struct ledger *ledger)
{
	const struct camring_frame *held[HOLDS] = {};

	for (;;) {
		const struct camring_frame **frame = &held[random_below(HOLDS)];

		if (*frame && !frame_is_whole(*frame))
			return TORN;
		camring_release(ring, *frame);
		if (camring_acquire(ring, -1, frame) < 0)
			return FAILED;
		if (!frame_is_whole(*frame))
			return TORN;
		ledger->received++;
		ledger->missed += (*frame)->missed;
		if (ledger->received + ledger->missed !=
		    (*frame)->sequence - ledger->published_before)
			return MISCOUNTED;
		if ((*frame)->sequence == total_frames)
			return SOUND;
		if (random_below(16) == 0)
			usleep(random_below(5000));
	}
}

/* Nothing is published until it has attached, so that its share of the frames is known. */
static void spawn(struct ledger *ledger)
{
	const struct camring_options options = { (ledger - ledgers) % 2, HOLDS };
	uint64_t seed = random_next();
	struct camring *ring;
	int status;

	total_received += ledger->received;
	*ledger = (struct ledger){ .published_before = rig->published };

	pid_t child = rig_fork(rig);

	if (child == 0) {
		random_seed(seed);
		if (camring_open(rig->name, &options, &ring) < 0)
			_exit(FAILED);
		raise(SIGSTOP);
		_exit(read_to_the_end(ring, ledger));
	}
	ledger->pid = child;
	ck_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	kill(child, SIGCONT);
}

static void strike(struct ledger *ledger)
{
	uint32_t blow = random_below(8);

	if (blow == 0) {
		kill(ledger->pid, SIGKILL);
		ck_assert_int_eq(await_child(ledger->pid), 128 + SIGKILL);
		spawn(ledger);
	} else {
		kill(ledger->pid, blow < 3 ? SIGSTOP : SIGCONT);
	}
	kills += blow == 0;
	stops += blow == 1 || blow == 2;
}

START_TEST(no_frame_tears_and_every_frame_is_accounted_for)
{
	total_frames = is_full_run() ? 1000000 : 10000;
	rig = rig_start("front", NULL);
	ledgers = mmap(NULL, READERS * sizeof(*ledgers), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ck_assert_ptr_ne(ledgers, MAP_FAILED);
	for (int i = 0; i < READERS; i++)
		spawn(&ledgers[i]);

	while (rig->published < total_frames) {
		if (rig->published % FRAMES_PER_BLOW == 0)
			strike(&ledgers[random_below(READERS)]);
		rig_publish(rig, FRAMES_PER_BURST);
		usleep(1);
	}
	for (struct ledger *ledger = ledgers; ledger < ledgers + READERS; ledger++) {
		kill(ledger->pid, SIGCONT);
		ck_assert_int_eq(await_child(ledger->pid), SOUND);
		ck_assert_uint_eq(ledger->received + ledger->missed,
				  total_frames - ledger->published_before);
		total_received += ledger->received;
	}
	printf("%" PRIu64 " frames published, %" PRIu64 " taken whole, %" PRIu64 " stops, %" PRIu64
	       " kills\n",
	       total_frames, total_received, stops, kills);
	WAIT_UNTIL(rig->readers == 0);
	rig_stop(rig);
}
END_TEST

void add_tests(TCase *tests)
{
	if (is_full_run())
		tcase_set_timeout(tests, 3600);
	tcase_add_test(tests, no_frame_tears_and_every_frame_is_accounted_for);
}
