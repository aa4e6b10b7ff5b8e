// SPDX-License-Identifier: MIT
#include <errno.h>
#include <error.h>

#include "common/clock.h"
#include "daemon/image/cloud-file.h"
#include "daemon/image/png.h"
#include "tools/census.h"
#include "tools/commands.h"
#include "tools/common.h"
#include "tools/endings.h"
#include "tools/output.h"
#include "tools/recoder.h"

#define MS_PER_S 1000
#define SETTLING_MS 1500

struct snap {
	const char *stream, *path;
	int timeout_ms;
	bool wait;
	struct output *output;
};

static enum camring_format png_format_for(const struct camring_picture *picture)
{
	const struct format *format = format_get(picture->format);

	return png_file_takes(picture) && picture->layout == CAMRING_LAYOUT_HWC
		       ? picture->format
		       : format_id(format_to_keep(format, format->model == MODEL_GRAY));
}

static int save(const struct snap *snap, const struct camring_frame *frame,
		struct camring_error *why)
{
	if (cloud_file_applies(snap->path, &frame->picture))
		return output_write_still(snap->output, &frame->picture, frame->data, why);

	CAMRING_AUTO(recoder) *recoder = NULL;
	const void *pixels = NULL;
	int err = recoder_new(&frame->picture, png_format_for(&frame->picture), &recoder, why);

	if (err == 0)
		err = recoder_run(recoder, frame, &pixels, why);
	return err < 0 ? err
		       : output_write_still(snap->output, recoder_picture(recoder), pixels, why);
}

/* A camera that has just started needs time to find its exposure. */
static void let_settle(struct camring *ring, int duration_ms, const struct camring_frame **held)
{
	const struct camring_frame *next;
	int64_t end_ns = monotonic_ns() + duration_ms * NS_PER_MS;

	while (duration_ms > 0 && camring_acquire(ring, duration_ms, &next) == 0) {
		camring_release(ring, *held);
		*held = next;
		duration_ms = (int)((end_ns - monotonic_ns()) / NS_PER_MS);
	}
}

static int take(const struct snap *snap, struct camring *ring, bool fresh)
{
	const struct camring_frame *held;
	struct camring_frame frame;
	CAMRING_AUTO_FREE void *fetched = NULL;
	struct camring_error why;
	int err = camring_acquire(ring, snap->timeout_ms, &held);

	if (err == 0 && fresh)
		let_settle(ring, MIN(SETTLING_MS, snap->timeout_ms), &held);
	if (err == -ETIMEDOUT)
		complain_of_silence(snap->stream, camring_state(ring),
				    "no frame came in time (--timeout waits longer)");
	else if (err < 0)
		error(0, 0, "%s", camring_last_error());
	else if ((err = fetch_pixels(ring, held, &frame, &fetched)) == 0 &&
		 (err = save(snap, &frame, &why) ?: output_commit(snap->output, &why)) < 0)
		error(0, 0, "%s", why.text);
	return err;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct snap *snap = state->input;

	if (key == 't')
		snap->timeout_ms =
			(int)(MS_PER_S * option_number(state, "--timeout", text, 0.001, 86400));
	else if (key == 'w')
		snap->wait = true;
	else if (key == ARGP_KEY_ARG && state->arg_num < 2)
		*(state->arg_num ? &snap->path : &snap->stream) = text;
	else if (key == ARGP_KEY_END && !snap->path)
		argp_error(state, "name a stream and a file, as in: front picture.png");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "timeout", 't', "SECONDS", 0, "Wait this long for a frame (default 10)" },
	{ "wait", 'w', NULL, 0, "Wait as long again for a stream that no daemon serves yet" },
	{},
};

static const struct argp argp = {
	options, parse_option, "STREAM FILE.png",
	"Save a stream's next frame as a PNG, whatever its format.\v"
	"FILE changes only if all goes well, and may be - for a pipe. "
	"An xyz32f stream gives a view of its cloud, or the points if FILE ends in .ply or .pcd."
};

static bool is_streaming(const char *name)
{
	CAMRING_AUTO(census) *census = census_of(name);
	const struct ring_status *status = census->streams[0].status;

	return status && status->state == CAMRING_STREAMING;
}

static int open_and_take(const struct snap *snap)
{
	struct camring *ring;
	bool fresh = !is_streaming(snap->stream);
	struct camring_options reading = { .holds = 1 + fresh,
					   .wait_ms = snap->wait ? snap->timeout_ms : 0 };
	int err = camring_open(snap->stream, &reading, &ring);

	if (err < 0) {
		error(0, 0, "%s", camring_last_error());
		return err;
	}
	err = take(snap, ring, fresh);
	camring_close(ring);
	return err;
}

int command_snap(int argc, char **argv)
{
	struct snap snap = { .timeout_ms = 10 * MS_PER_S };
	struct camring_error why;

	argp_parse(&argp, argc, argv, 0, NULL, &snap);

	int err = ending_check_still(snap.path, &why)
			  ?: output_new(snap.path, NULL, &snap.output, &why);

	if (err < 0)
		error(0, 0, "%s", why.text);
	else
		err = open_and_take(&snap);
	output_free(snap.output);
	return err < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
