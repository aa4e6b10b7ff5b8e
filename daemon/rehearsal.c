// SPDX-License-Identifier: MIT
#include "daemon/rehearsal.h"

#include "daemon/ring/memory.h"
#include "daemon/ring/name.h"
#include "daemon/stream-plan.h"

struct rehearsal {
	const struct fleet *fleet;
	const struct config *config;
	struct camring_engine *engine; /* of the kind that the configuration asks for */
};

static int try_name(const struct fleet *fleet, const struct stream_config *stream,
		    struct camring_error *error)
{
	for (unsigned i = 0; i < fleet->count; i++)
		if (camera_find_stream(fleet->cameras[i], stream))
			return 0;

	int err = ring_name_check(fleet->host->directory.path, stream->section.name, error);

	return err < 0 ? section_locate(&stream->section, err, error) : 0;
}

static int try_stream(const struct rehearsal *rehearsal, const struct stream_config *stream,
		      const struct source_info *mode, struct camring_error *error)
{
	CAMRING_AUTO(stream_plan) *plan = NULL;
	struct ring_settings ring;
	int err = stream_plan_new(rehearsal->engine, mode, &stream->settings, &plan, error);

	directory_ring_settings(&rehearsal->fleet->host->directory, &stream->settings, &ring);
	if (err == 0)
		err = ring_memory_check(&ring, &plan->outlet.picture, error);
	return err < 0 ? stream_config_locate(stream, err, error) : 0;
}

/* Such a stream needs no trial, and a fault that it has already is no reason to refuse. */
static bool stays_as_it_is(const struct rehearsal *rehearsal, const struct camera *camera,
			   const struct stream_config *stream)
{
	const struct stream *running = camera_find_stream(camera, stream);

	return running && stream_has_keys(running, stream) &&
	       fleet_keeps_engines(rehearsal->fleet, rehearsal->config);
}

static int try_camera(const struct rehearsal *rehearsal, const struct camera_config *own,
		      struct camring_error *error)
{
	const struct camera *camera = fleet_find_camera(rehearsal->fleet, own);
	const struct source_info *kept = camera ? camera_mode(camera, own) : NULL, *mode = kept;
	const struct config *config = rehearsal->config;
	CAMRING_AUTO(source) *source = NULL;
	int err = 0;

	/* A file or a pattern can be open twice. Opening a camera would set its controls. */
	if (!mode && !source_is_camera(&own->settings) &&
	    source_open(&own->settings, &source, error) == 0)
		mode = source_info(source);
	for (unsigned i = 0; mode && i < config->stream_count && err == 0; i++) {
		const struct stream_config *stream = config->streams[i];

		if (stream->camera == own && !(kept && stays_as_it_is(rehearsal, camera, stream)))
			err = try_stream(rehearsal, stream, mode, error);
	}
	return err;
}

int rehearse(const struct fleet *fleet, const struct config *config, struct camring_error *error)
{
	CAMRING_AUTO(camera) *stand_in = NULL;
	int err = 0;

	if (config->camera_count == 0)
		return 0;
	if (fleet->count == 0 || !fleet_keeps_engines(fleet, config))
		err = camera_new(fleet->host, config, config->cameras[0], &stand_in, error);
	if (err < 0)
		return err;

	const struct rehearsal rehearsal = { fleet, config,
					     camera_engine(stand_in ?: fleet->cameras[0]) };

	for (unsigned i = 0; i < config->stream_count && err == 0; i++)
		err = try_name(fleet, config->streams[i], error);
	for (unsigned i = 0; i < config->camera_count && err == 0; i++)
		err = try_camera(&rehearsal, config->cameras[i], error);
	return err;
}
