// SPDX-License-Identifier: MIT
#include <errno.h>
#include <error.h>
#include <inttypes.h>
#include <signal.h>

#include "common/clock.h"
#include "tools/census.h"
#include "tools/commands.h"
#include "tools/common.h"
#include "tools/packer.h"
#include "tools/spool.h"

#define SPOOL_BYTES (256 << 20)
#define DROPPED "dropped before the ring; `camring stat` says where"

/* How often a silent stream is looked at; also the longest that a signal goes unnoticed. */
#define SILENCE_MS 1000

struct cat {
	const char *stream;
	uint32_t wanted; /* 0: no end */
	bool raw, wait;

	struct camring *ring;
	struct packer *packer;
	struct spool *spool;
	void *fetched;
	enum camring_state reported;
	uint64_t written, gaps;
};

static _Atomic int64_t end_ns = INT64_MAX;

static void interrupt([[maybe_unused]] int signal_number)
{
	end_ns = monotonic_ns();
}

/* The first signal ends the output with the frames published before it. A second one kills. */
static void catch_signals(void)
{
	const struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND };

	sigaction(SIGINT, &once, NULL);
	sigaction(SIGTERM, &once, NULL);
}

/* With 0 @frames, their number is not known. */
static void report_gap(struct cat *cat, uint64_t frames, const char *cause)
{
	if (frames)
		error(0, 0, "gap after frame %" PRIu64 ": %" PRIu64 " %s", cat->written, frames,
		      cause);
	else
		error(0, 0, "gap after frame %" PRIu64 ": %s", cat->written, cause);
	cat->gaps++;
}

/* What was lost before the first frame is no hole in the output. */
static void report_gaps(struct cat *cat, const struct camring_frame *frame)
{
	if (!cat->written)
		return;
	if (frame->missed == CAMRING_MISSED_UNKNOWN)
		report_gap(cat, 0, "the daemon restarted or the stream changed");
	if (frame->flags & CAMRING_FRAME_AFTER_OUTAGE)
		report_gap(cat, 0, "the camera was offline or stalled");
	if (frame->missed > 0)
		report_gap(cat, frame->missed, "missed; write faster, or raise the stream's slots");
	if (frame->dropped)
		report_gap(cat, frame->dropped, DROPPED);
}

/* No later frame will tell of it, so the daemon is asked. */
static void report_last_gap(struct cat *cat)
{
	if (!cat->written)
		return;

	CAMRING_AUTO(census) *census = census_of(cat->stream);
	const struct ring_status *status = census->streams[0].status;

	if (!status || status->state != CAMRING_STREAMING)
		report_gap(cat, 0, "the stream stopped before the end");
	else if (status->untold_losses)
		report_gap(cat, status->untold_losses, DROPPED);
}

static void report_silence(struct cat *cat)
{
	enum camring_state state = camring_state(cat->ring);

	if (state != cat->reported && state != CAMRING_STREAMING)
		complain_of_silence(cat->stream, state, "waiting");
	cat->reported = state;
}

static int spool_frame(struct cat *cat, const struct camring_frame *frame,
		       struct camring_error *why)
{
	size_t size;
	int err = packer_take(cat->packer, frame, &size, why);
	void *room = err == 0 ? spool_reserve(cat->spool, size) : NULL;

	if (!room)
		return err ?: -EPIPE;
	packer_put(cat->packer, room);
	spool_commit(cat->spool);
	return 0;
}

static int write_frame(struct cat *cat, const struct camring_frame *frame)
{
	struct camring_error why;
	int err = cat->packer ? 0 : packer_new(frame, cat->raw, &cat->packer, &why);

	cat->reported = CAMRING_STREAMING;
	if (err == 0)
		err = spool_frame(cat, frame, &why);
	if (err == -EBADMSG) {
		report_gap(cat, 1, "damaged");
		return 0;
	}
	if (err < 0 && err != -EPIPE)
		error(0, 0, "%s", why.text);
	cat->written += err == 0;
	return err;
}

/* Returns 1 for a frame from after the end, which still tells what was lost before it. */
static int copy_frame(struct cat *cat, const struct camring_frame *held)
{
	struct camring_frame frame;

	report_gaps(cat, held);
	if (held->publish_ns > end_ns)
		return 1;
	return fetch_pixels(cat->ring, held, &frame, &cat->fetched) ?: write_frame(cat, &frame);
}

static int copy_frames(struct cat *cat)
{
	while (!cat->wanted || cat->written < cat->wanted) {
		const struct camring_frame *held;
		bool ending = end_ns != INT64_MAX;
		int err = camring_acquire(cat->ring, ending ? 0 : SILENCE_MS, &held);

		if (err == 0) {
			err = copy_frame(cat, held);
			camring_release(cat->ring, held);
			if (err != 0)
				return MIN(err, 0);
		} else if (err == -ETIMEDOUT && ending) {
			report_last_gap(cat);
			break;
		} else if (err == -ETIMEDOUT) {
			report_silence(cat);
		} else if (err != -EINTR) {
			error(0, 0, "%s", camring_last_error());
			return err;
		}
	}
	return 0;
}

/* Without a count, a consumer that has had enough is an ordinary end. */
static bool record(struct cat *cat)
{
	cat->spool = spool_start(STDOUT_FILENO, SPOOL_BYTES);
	catch_signals();

	int err = copy_frames(cat);

	camring_close(cat->ring);
	packer_free(cat->packer);
	free(cat->fetched);

	int write_err = spool_finish(cat->spool);

	if (write_err < 0 && (write_err != -EPIPE || cat->wanted)) {
		error(0, -write_err, "cannot write to standard output");
		return false;
	}
	if (cat->written < cat->wanted)
		error(0, 0, "stopped after %" PRIu64 " of %u frames", cat->written, cat->wanted);
	if (cat->gaps)
		error(0, 0, "the output has %" PRIu64 " gap%s", cat->gaps,
		      cat->gaps > 1 ? "s" : "");
	return (err == 0 || err == -EPIPE) && !cat->gaps && cat->written >= cat->wanted;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct cat *cat = state->input;

	if (key == 'n')
		cat->wanted = option_count(state, "--frames", text);
	else if (key == 'r')
		cat->raw = true;
	else if (key == 'w')
		cat->wait = true;
	else if (key == ARGP_KEY_ARG && !cat->stream)
		cat->stream = text;
	else if (key == ARGP_KEY_ARG)
		argp_error(state,
			   "this takes one stream, and writes to standard output; for a file, add "
			   "> before %s",
			   text);
	else if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, "name a stream; `camring list` shows them");
	else if (key == ARGP_KEY_END && isatty(STDOUT_FILENO))
		argp_error(state, "this writes video; send it to a file or a pipe");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "frames", 'n', "FRAMES", 0, "Stop after this many" },
	{ "raw", 'r', NULL, 0, "Write the stream's own bytes, tightly packed" },
	{ "wait", 'w', NULL, 0, "Wait for a stream that no daemon serves yet" },
	{},
};

static const struct argp argp = { options, parse_option, "STREAM",
				  "Write every frame of a stream to standard output, as Y4M.\v"
				  "Gaps are reported, and make the exit status 1. Example:\n"
				  "  camring cat front -n 300 | ffmpeg -i - front.mp4" };

int command_cat(int argc, char **argv)
{
	struct cat cat = { .reported = CAMRING_STREAMING };

	argp_parse(&argp, argc, argv, 0, NULL, &cat);

	struct camring_options reading = { CAMRING_EVERY, .holds = 1,
					   .wait_ms = cat.wait ? -1 : 0 };

	if (camring_open(cat.stream, &reading, &cat.ring) < 0) {
		error(0, 0, "%s", camring_last_error());
		return EXIT_FAILURE;
	}
	return record(&cat) ? EXIT_SUCCESS : EXIT_FAILURE;
}
