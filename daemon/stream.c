// SPDX-License-Identifier: MIT
#include "daemon/stream.h"

#include <errno.h>
#include <string.h>

#include "common/picture.h"
#include "daemon/image/assets.h"
#include "daemon/log.h"
#include "daemon/stream-plan.h"

#define HELD_BACK_PROBLEM "a reload waits for its cameras to open"

struct stream {
	struct feed *feed;
	const struct stream_config *config;
	struct ring_writer *writer;
	struct ring_settings ring;
	struct rhythm rhythm;
	struct stream_plan *plan; /* NULL while it has no frames to give */
	struct stream_plan *next; /* its ring is ready, but it is held back */
	bool holds_back;
	unsigned readers;
	bool unregistered; /* CUDA refused some of the ring */
	bool ring_is_new;  /* the next memory to register is another ring's first */
	struct camring_error problem;
	char logged[1024];
	struct log_limit refusals, changes, removals;
};

/* Takes effect between two frames. */
static void replace_outlet(struct stream *stream, struct stream_plan *old, struct stream_plan *new)
{
	fanout_replace(&stream->feed->fanout, old ? &old->outlet : NULL, new ? &new->outlet : NULL);
	stream_plan_free(old);
}

void stream_withdraw(struct stream *stream)
{
	stream_plan_free(CAMRING_MOVE(stream->next));
	replace_outlet(stream, CAMRING_MOVE(stream->plan), NULL);
}

static const char *backend_name(const struct stream *stream)
{
	return backend_names(camring_engine_backend(stream->feed->fanout.engine));
}

/* Fills in how a frame reaches the ring, and returns how often it is copied on the way. */
static unsigned describe_path(const struct stream *stream, char *path, size_t size)
{
	const struct source_info *info = stream->feed->info;
	bool cuda = camring_engine_backend(stream->feed->fanout.engine) == CAMRING_BACKEND_CUDA;
	bool converts = stream->plan->outlet.pipeline;
	bool copies = !converts || (cuda && stream->unregistered && !stream->ring.on_gpu);

	snprintf(path, size, "%s -> %s%s", info->path,
		 converts && pipeline_uploads(stream->plan->outlet.pipeline) ? "device memory -> "
									     : "",
		 !converts ? "copy to the ring"
		 : copies  ? "CUDA kernel -> copy to the ring, which CUDA would not register"
		 : stream->ring.on_gpu ? "CUDA kernel -> ring in device memory"
		 : cuda		       ? "CUDA kernel -> registered ring"
				       : "CPU -> ring");
	return info->copies + copies;
}

static void log_change(struct stream *stream, const struct ring_description *description)
{
	const struct camring_picture *picture = &stream->plan->outlet.picture;
	char line[sizeof(stream->logged)];

	snprintf(line, sizeof(line), "%s %ux%u; %s; copies per frame: %u",
		 format_get(picture->format)->name, picture->width, picture->height,
		 description->path, description->copies);
	if (strcmp(line, stream->logged) != 0 && log_limit_pass(&stream->changes, monotonic_ns()))
		log_stream(LOG_INFO, stream->config->section.name, "%s", line);
	memcpy(stream->logged, line, sizeof(line));
}

static void describe_problem(const struct stream *stream, char *text, size_t size)
{
	const struct feed *feed = stream->feed;
	const char *problem = *feed->problem		      ? feed->problem
			      : stream->next && !stream->plan ? HELD_BACK_PROBLEM
							      : stream->problem.text;

	snprintf(text, size, "%s%s",
		 !feed->idle ? ""
		 : *problem  ? "when it was last tried, "
			     : "it is opened when someone reads it",
		 problem);
}

void stream_describe(struct stream *stream)
{
	const struct feed *feed = stream->feed;
	char problem[sizeof(feed->problem) + 64];

	describe_problem(stream, problem, sizeof(problem));

	double asked_fps = stream->plan ? stream->plan->fps : stream->config->settings.fps;
	double fps = feed->info ? feed->info->fps : 0;
	char path[512];
	struct ring_description description = {
		.camera = stream->config->camera->section.name,
		.backend = backend_name(stream),
		.problem = *problem ? problem : NULL,
		.outages = feed->outages,
		.fps = asked_fps ? MIN(asked_fps, fps) : fps,
	};

	if (stream->plan && feed->info && *feed->info->path) {
		description.copies = describe_path(stream, path, sizeof(path));
		description.path = path;
		log_change(stream, &description);
	}
	ring_writer_describe(stream->writer, &description);
}

void stream_show_state(struct stream *stream)
{
	ring_writer_set_state(stream->writer, stream->plan ? stream->feed->state : CAMRING_OFFLINE);
}

static void on_readers_changed(void *context, unsigned count)
{
	struct stream *stream = context;

	stream->readers = count;
	if (count == 0)
		ring_writer_invalidate(stream->writer);
	stream->feed->readers_changed(stream->feed);
}

static void on_reader_refused(void *context, pid_t pid, const char *why)
{
	struct stream *stream = context;

	if (log_limit_pass(&stream->refusals, monotonic_ns()))
		log_stream(LOG_WARNING, stream->config->section.name, "refused process %d: %s", pid,
			   why);
}

static bool register_memory(void *context, void *memory, size_t size)
{
	struct stream *stream = context;
	bool registered =
		camring_memory_register(stream->feed->fanout.engine, memory, size, NULL) == 0;

	if (CAMRING_TAKE(stream->ring_is_new, false) || !registered)
		stream->unregistered = !registered;
	if (!registered && stream->writer)
		stream_describe(stream);
	return registered;
}

static void unregister_memory(void *context, void *memory)
{
	const struct stream *stream = context;

	camring_memory_unregister(stream->feed->fanout.engine, memory);
}

int stream_new(struct feed *feed, const struct stream_config *config, struct stream **out,
	       struct camring_error *error)
{
	CAMRING_AUTO(stream) *stream = calloc(1, sizeof(*stream));
	const struct ring_hooks hooks = { stream, on_readers_changed, on_reader_refused,
					  register_memory, unregister_memory };

	if (!stream)
		return error_set(error, -ENOMEM, "out of memory");
	stream->feed = feed;
	stream->config = config;
	directory_ring_settings(feed->directory, &config->settings, &stream->ring);

	int err = ring_writer_new(feed->event, feed->directory->path, config->section.name,
				  &stream->ring, &hooks, &stream->writer, error);

	if (err < 0)
		return section_locate(&config->section, err, error);
	*out = CAMRING_MOVE(stream);
	return 0;
}

void stream_free(struct stream *stream)
{
	if (!stream)
		return;
	stream_withdraw(stream);
	ring_writer_free(stream->writer);
	free(stream);
}

static int try_ring(struct stream *stream, const struct ring_settings *renewed,
		    const struct camring_picture *picture, struct camring_error *error)
{
	int err = 0;

	stream->ring_is_new = true;
	if (renewed)
		err = ring_writer_renew(stream->writer, renewed, picture, error);
	else if (picture)
		err = ring_writer_set_picture(stream->writer, picture, error);
	stream->ring_is_new = false;
	return err;
}

/* @renewed is NULL if the socket and its readers may stay. */
static int replace_ring(struct stream *stream, const struct ring_settings *renewed,
			const struct camring_picture *picture, struct camring_error *error)
{
	int err = try_ring(stream, renewed, picture, error);

	/* There may be room for either ring, but not for both. */
	if (err == -ENOSPC && ring_writer_set_picture(stream->writer, NULL, NULL) == 0)
		err = try_ring(stream, renewed, picture, error);
	if (err == 0 && renewed)
		memcpy(&stream->ring, renewed, sizeof(*renewed));
	return err;
}

void stream_restore_socket(struct stream *stream)
{
	struct camring_error error;
	int result = ring_writer_restore_socket(stream->writer, &error);

	if (result && log_limit_pass(&stream->removals, monotonic_ns()))
		log_stream(result < 0 ? LOG_ERR : LOG_WARNING, stream->config->section.name,
			   "its socket was removed: %s", result < 0 ? error.text : "it is back");
}

void stream_hold_back(struct stream *stream, bool holds_back)
{
	stream->holds_back = holds_back;
}

void stream_go_live(struct stream *stream)
{
	struct stream_plan *old = stream->plan;

	stream->holds_back = false;
	if (!stream->next)
		return;
	stream->plan = CAMRING_MOVE(stream->next);
	stream->plan->outlet.writer = stream->writer;
	stream->plan->outlet.rhythm = &stream->rhythm;
	stream_describe(stream); /* before the first frame, which carries the rate */
	if (!old)
		stream_show_state(stream);
	replace_outlet(stream, old, stream->plan);
}

static int update(struct stream *stream, bool renew, struct camring_error *error)
{
	const struct stream_settings *settings = &stream->config->settings;
	const struct feed *feed = stream->feed;
	CAMRING_AUTO(stream_plan) *plan = NULL;
	struct ring_settings ring;

	directory_ring_settings(feed->directory, settings, &ring);
	renew |= memcmp(&ring, &stream->ring, sizeof(ring)) != 0;
	if (!renew && stream->plan && stream_plan_suits_stream(stream->plan, settings))
		return 0;

	int err = feed->info
			  ? stream_plan_new(feed->fanout.engine, feed->info, settings, &plan, error)
			  : 0;

	if (err < 0)
		return err;
	if (renew || !stream_plan_same_picture(stream->plan, plan)) {
		stream_withdraw(stream);
		err = replace_ring(stream, renew ? &ring : NULL,
				   plan ? &plan->outlet.picture : NULL, error);
		if (err < 0)
			return err;
		stream_show_state(stream);
	}
	stream->next = CAMRING_MOVE(plan);
	if (!stream->holds_back)
		stream_go_live(stream);
	return 0;
}

int stream_update(struct stream *stream, const struct stream_config *config, bool renew,
		  struct camring_error *error)
{
	stream->config = config;
	stream->problem.text[0] = '\0';
	stream_plan_free(CAMRING_MOVE(stream->next));
	if (stream->plan && !stream_plan_suits_camera(stream->plan, stream->feed->info))
		stream_withdraw(stream);

	int err = update(stream, renew, error);

	if (err < 0) {
		stream_config_locate(config, err, error);
		if (!stream->plan) {
			stream->problem = *error;
			stream_show_state(stream);
		}
	}
	stream_describe(stream);
	return err;
}

bool stream_has_keys(const struct stream *stream, const struct stream_config *config)
{
	const struct stream_settings *old = &stream->config->settings, *new = &config->settings;
	size_t skip = sizeof(old->output);

	return assets_and_keys_equal(&old->output, &new->output) &&
	       memcmp((const char *)old + skip, (const char *)new + skip, sizeof(*old) - skip) == 0;
}

bool stream_fails_with(const struct stream *stream, const struct stream_config *config)
{
	return *stream->problem.text && stream_has_keys(stream, config);
}

const struct stream_config *stream_config(const struct stream *stream)
{
	return stream->config;
}

bool stream_has_readers(const struct stream *stream)
{
	return stream->readers > 0;
}
