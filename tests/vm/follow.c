// SPDX-License-Identifier: MIT
/*
 * usage: follow STREAM REPORT
 *
 * Reads every frame on one handle until it is killed, and keeps what it has seen in the file
 * REPORT, as NAME=VALUE lines.
 */
#include <errno.h>
#include <error.h>
#include <inttypes.h>
#include <stdio.h>

#include "camring.h"

#define LOOK_MS 100

struct tally {
	uint64_t frames, missed, dropped;
	uint64_t renewals; /* times that the stream began again */
	uint32_t width, height;
	int last_error;
};

static void count(struct tally *tally, const struct camring_frame *frame)
{
	tally->frames++;
	tally->dropped += frame->dropped;
	if (frame->missed == CAMRING_MISSED_UNKNOWN)
		tally->renewals++;
	else
		tally->missed += (uint64_t)frame->missed;
	tally->width = frame->width;
	tally->height = frame->height;
}

static void report(const char *path, const struct tally *tally, enum camring_state state)
{
	char draft[4096];

	snprintf(draft, sizeof(draft), "%s.new", path);

	FILE *file = fopen(draft, "w");

	if (!file)
		error(1, errno, "%s", draft);
	fprintf(file, "frames=%" PRIu64 "\nmissed=%" PRIu64 "\n", tally->frames, tally->missed);
	fprintf(file, "dropped=%" PRIu64 "\nrenewals=%" PRIu64 "\n", tally->dropped,
		tally->renewals);
	fprintf(file, "size=%ux%u\nstate=%s\n", tally->width, tally->height,
		tally->last_error == -EACCES ? "refused" : camring_state_name(state));
	if (fclose(file) != 0 || rename(draft, path) < 0)
		error(1, errno, "%s", path);
}

int main(int argc, char **argv)
{
	const struct camring_options options = { .mode = CAMRING_EVERY, .wait_ms = -1 };
	struct tally tally = {};
	struct camring *ring;

	if (argc != 3)
		error(2, 0, "usage: follow STREAM REPORT");
	if (camring_open(argv[1], &options, &ring) < 0)
		error(1, 0, "%s", camring_last_error());
	for (;;) {
		const struct camring_frame *frame;
		int err = camring_acquire(ring, LOOK_MS, &frame);

		if (err == 0) {
			count(&tally, frame);
			camring_release(ring, frame);
		}
		if (err != -ETIMEDOUT)
			tally.last_error = err;
		report(argv[2], &tally, camring_state(ring));
	}
}
