// SPDX-License-Identifier: MIT
#include "plan/planner.h"

#include "draw/mask.h"
#include "plan/colour.h"
#include "plan/effects.h"
#include "plan/framing.h"
#include "plan/sides.h"

static struct rectangle whole_of(const struct plan_side *side)
{
	return (struct rectangle){ 0, 0, side->width, side->height };
}

void plan_pipeline(struct plan *plan, struct follower *follower,
		   const struct camring_settings *settings, const struct camring_picture *in,
		   const struct camring_picture *out)
{
	bool developed = develop_is_needed(settings);
	struct framing framing;

	framing_plan(settings, &framing, NULL);
	plan_input(plan, in);
	plan->out = plan_side_of(out);
	plan->sampler = framing.sampler;
	if (developed)
		develop_plan(&follower->developer, plan, settings, framing.shrink);
	colour_plan(plan, settings, in, out, developed);
	effects_plan(plan, settings, in, &framing.geometry.lens);
	follower->masked = masks_extents(&settings->input);
	plan->first_plane_only = plan->in.planes > 1 && plan_takes_luma_alone(plan);
	follower->ranges = effects_range_is_automatic(settings);
	/* The light and the black level are the camera's, so its raw streams agree on them. */
	follower->window = whole_of(&plan->in);
	if (follower->ranges)
		follower->window = framing_shown(&framing, follower->window);
	follower->window = survey_trim(follower->window, &follower->masked);
}

struct exposure_reading exposure_measure(const struct input_settings *input,
					 const struct camring_image *image)
{
	struct camring_picture picture;
	struct survey survey;
	struct scene scene;
	struct plan plan;

	if (input_describe(input, &picture, NULL) < 0)
		return (struct exposure_reading){};
	plan_input(&plan, &picture);

	struct masks masked = masks_extents(input);
	struct survey_rows rows = survey_pick_rows(survey_trim(whole_of(&plan.in), &masked),
						   image->data[0], image->stride[0]);

	survey_take(&survey, &plan, &rows, &masked);
	scene_from_survey(&scene, &survey, input->format);
	return scene_exposure(&scene);
}
