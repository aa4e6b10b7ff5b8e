// SPDX-License-Identifier: MIT
#include "daemon/stream-plan.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "common/picture.h"
#include "daemon/image/assets.h"
#include "draw/mask.h"

void stream_plan_free(struct stream_plan *plan)
{
	if (plan)
		camring_pipeline_free(plan->outlet.pipeline);
	free(plan);
}

bool stream_plan_suits_camera(const struct stream_plan *plan, const struct source_info *info)
{
	return !info || (plan->mjpeg == info->mjpeg &&
			 memcmp(&plan->settings.input, &info->input, sizeof(info->input)) == 0);
}

bool stream_plan_suits_stream(const struct stream_plan *plan,
			      const struct stream_settings *settings)
{
	return plan->fps == settings->fps &&
	       assets_and_keys_equal(&plan->settings.output, &settings->output);
}

static int plan_compressed(struct stream_plan *plan, struct camring_error *error)
{
	const struct size *size = &plan->settings.input.size;
	int err = masks_check_compressed(&plan->settings.input, error)
			  ?: output_describe(&plan->settings, &plan->outlet.picture, error);

	if (err < 0)
		return err;
	err = picture_init(&plan->outlet.picture, format_get(CAMRING_FORMAT_MJPEG),
			   CAMRING_LAYOUT_HWC, size->width, size->height, 0);
	plan->outlet.picture.matrix = plan->settings.input.matrix;
	plan->outlet.picture.range = plan->settings.input.range;
	plan->outlet.picture.fields = plan->settings.input.fields;
	return err;
}

static int plan_pipeline(struct stream_plan *plan, struct camring_engine *engine,
			 struct camring_error *error)
{
	int err = camring_pipeline_new(engine, &plan->settings, &plan->outlet.pipeline, error);

	if (err == 0)
		plan->outlet.picture =
			*camring_pipeline_picture(plan->outlet.pipeline, CAMRING_OUTPUT);
	return err;
}

static int check_memory(const struct camring_engine *engine, const struct source_info *info,
			const struct stream_settings *settings, struct camring_error *error)
{
	if (settings->memory != STREAM_MEMORY_GPU)
		return 0;
	if (camring_engine_backend(engine) != CAMRING_BACKEND_CUDA)
		return error_blame(
			error, CAMRING_OUTPUT, "memory",
			"memory = gpu needs the CUDA back end, but this is %s; remove it",
			camring_engine_describe(engine));
	if (info->mjpeg && settings->output.as.native)
		return error_blame(error, CAMRING_OUTPUT, "memory",
				   "memory = gpu cannot hold MJPEG; remove it, or format = native");
	return 0;
}

int stream_plan_new(struct camring_engine *engine, const struct source_info *info,
		    const struct stream_settings *settings, struct stream_plan **out,
		    struct camring_error *error)
{
	CAMRING_AUTO(stream_plan) *plan = calloc(1, sizeof(*plan));

	if (!plan)
		return error_set(error, -ENOMEM, "out of memory");
	memcpy(&plan->settings.input, &info->input, sizeof(info->input));
	memcpy(&plan->settings.output, &settings->output, sizeof(settings->output));
	plan->mjpeg = info->mjpeg;
	plan->fps = settings->fps;
	/* Only a triggered camera has no time-out, and its frames come at no rate. */
	plan->outlet.planned_pacer =
		pacer_for(settings->fps, info->stall_timeout_ns ? info->fps : 0);

	int err = check_memory(engine, info, settings, error);

	if (err == 0)
		err = info->mjpeg && settings->output.as.native
			      ? plan_compressed(plan, error)
			      : plan_pipeline(plan, engine, error);
	if (err < 0)
		return err;
	plan->outlet.geometry = output_geometry(&plan->settings);
	*out = CAMRING_MOVE(plan);
	return 0;
}

bool stream_plan_same_picture(const struct stream_plan *one, const struct stream_plan *other)
{
	return one && other &&
	       memcmp(&one->outlet.picture, &other->outlet.picture, sizeof(one->outlet.picture)) ==
		       0;
}
