// SPDX-License-Identifier: MIT
#include "daemon/fanout.h"

#include <string.h>

#define PASS_POLL_US 200
#define SCENE_LASTS_NS NS_PER_S /* after which automatic settings start afresh */

/*
 * Each side writes its own word and then reads the other's, all sequentially consistent: either
 * the pass sees the new outlet, or fanout_replace() sees the pass.
 */
void fanout_replace(struct fanout *fanout, const struct outlet *old, struct outlet *new)
{
	for (size_t i = 0; i < ARRAY_SIZE(fanout->outlets); i++) {
		if (atomic_load(&fanout->outlets[i]) == old) {
			atomic_store(&fanout->outlets[i], new);
			break;
		}
	}

	unsigned pass = atomic_load(&fanout->passes);

	while (old && pass % 2 && atomic_load(&fanout->passes) == pass)
		usleep(PASS_POLL_US);
}

/* At another rate there is no telling which drops mattered, so all count. */
static void follow_rates(const struct outlet *outlet)
{
	struct pacer *pacer = &outlet->rhythm->pacer;

	if (pacer->period_ns == outlet->planned_pacer.period_ns &&
	    pacer->step_ns == outlet->planned_pacer.step_ns)
		return;
	ring_writer_count_losses(outlet->writer, pacer->drops);
	*pacer = outlet->planned_pacer;
}

void fanout_begin(struct fanout *fanout)
{
	atomic_fetch_add(&fanout->passes, 1);
	fanout->open_count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(fanout->outlets); i++) {
		struct outlet *outlet = atomic_load(&fanout->outlets[i]);

		if (!outlet)
			continue;
		follow_rates(outlet);
		fanout->open[fanout->open_count++] = outlet;
	}
}

void fanout_end(struct fanout *fanout)
{
	atomic_fetch_add(&fanout->passes, 1);
}

bool fanout_needs_pixels(const struct fanout *fanout)
{
	/* The frame was captured before now, so what is not due now is not due for it. */
	int64_t now_ns = monotonic_ns();

	for (unsigned i = 0; i < fanout->open_count; i++) {
		const struct outlet *outlet = fanout->open[i];

		if (outlet->pipeline && ring_writer_has_readers(outlet->writer) &&
		    pacer_is_due(&outlet->rhythm->pacer, now_ns))
			return true;
	}
	return false;
}

void fanout_restart(struct fanout *fanout)
{
	fanout_begin(fanout);
	for (unsigned i = 0; i < fanout->open_count; i++)
		pacer_restart(&fanout->open[i]->rhythm->pacer);
	fanout_end(fanout);
}

void fanout_count_drops(const struct fanout *fanout, enum ring_drop cause, uint64_t frames)
{
	for (unsigned i = 0; frames && i < fanout->open_count; i++) {
		const struct outlet *outlet = fanout->open[i];

		ring_writer_note_drops(outlet->writer, cause, frames);
		ring_writer_count_losses(
			outlet->writer, pacer_drop(&outlet->rhythm->pacer, frames, monotonic_ns()));
	}
}

static bool takes_frame(const struct outlet *outlet, const struct source_frame *frame)
{
	struct rhythm *rhythm = outlet->rhythm;
	unsigned first_readers = ring_writer_first_readers(outlet->writer);

	/* One reader may leave and the next come between two frames. */
	if (CAMRING_TAKE(rhythm->first_readers, first_readers) != first_readers)
		pacer_restart(&rhythm->pacer);
	ring_writer_count_losses(outlet->writer, pacer_settle(&rhythm->pacer, frame->capture_ns));
	return pacer_take(&rhythm->pacer, frame->capture_ns);
}

/* The slot that @outlet wants this frame in, or NULL. */
static void *claim(struct outlet *outlet, const struct source_frame *frame)
{
	ring_writer_set_state(outlet->writer, CAMRING_STREAMING);
	if (!ring_writer_has_readers(outlet->writer)) {
		pacer_restart(&outlet->rhythm->pacer);
		return NULL;
	}
	if (!takes_frame(outlet, frame))
		return NULL;
	/* The reader came after the choice not to decode. */
	if (outlet->pipeline && !frame->image.data[0]) {
		pacer_restart(&outlet->rhythm->pacer);
		return NULL;
	}

	bool fits = outlet->pipeline || frame->bytes <= outlet->picture.size;
	void *slot = fits ? ring_writer_claim(outlet->writer) : NULL;

	if (!slot)
		ring_writer_count_drops(outlet->writer, RING_DROP_DAEMON, 1);
	return slot;
}

static struct camring_job make_job(struct outlet *outlet, const struct source_frame *frame,
				   void *slot)
{
	if (frame->capture_ns - outlet->converted_ns > SCENE_LASTS_NS)
		camring_pipeline_reset(outlet->pipeline);
	outlet->converted_ns = frame->capture_ns;
	camring_pipeline_stamp(outlet->pipeline, frame->driver_sequence,
			       frame->capture_ns + ahead_of_monotonic_ns(CLOCK_REALTIME));
	return (struct camring_job){ outlet->pipeline, camring_image_at(&outlet->picture, slot) };
}

static void publish(const struct outlet *outlet, const struct source_frame *frame)
{
	ring_writer_publish(outlet->writer, &(struct ring_frame){
						    .size = outlet->pipeline ? 0 : frame->bytes,
						    .capture_ns = frame->capture_ns,
						    .dequeue_ns = frame->dequeue_ns,
						    .driver_stamp_ns = frame->driver_ns,
						    .driver_sequence = frame->driver_sequence,
						    .time_trusted = frame->capture_trusted,
						    .geometry = &outlet->geometry,
					    });
}

int fanout_publish(const struct fanout *fanout, const struct source_frame *frame,
		   struct camring_error *error)
{
	struct camring_job jobs[CONFIG_MAX_CAMERA_STREAMS];
	const struct outlet *filled[CONFIG_MAX_CAMERA_STREAMS];
	size_t job_count = 0, filled_count = 0;

	for (unsigned i = 0; i < fanout->open_count; i++) {
		struct outlet *outlet = fanout->open[i];
		void *slot = claim(outlet, frame);

		if (!slot)
			continue;
		filled[filled_count++] = outlet;
		if (outlet->pipeline)
			jobs[job_count++] = make_job(outlet, frame, slot);
		else
			memcpy(slot, frame->compressed, frame->bytes);
	}

	int err = job_count ? camring_engine_run(fanout->engine, &frame->image, jobs, job_count,
						 error)
			    : 0;

	if (err < 0) {
		fanout_count_drops(fanout, RING_DROP_DAEMON, 1);
		return err;
	}
	for (size_t i = 0; i < filled_count; i++)
		publish(filled[i], frame);
	for (size_t i = 0; i < filled_count; i++)
		ring_writer_wake(filled[i]->writer);
	return 0;
}
