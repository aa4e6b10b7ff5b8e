// SPDX-License-Identifier: MIT
/* Nobody is timed for work that it did not do. */
#include <math.h>
#include <string.h>

#include "bench.h"

#define CHECKED_ROW_PAIRS 16
/* Peers filter and round in their own ways. Unrelated noise is off by about a third. */
#define PEER_MEAN_ERROR 0.18

struct difference {
	double worst, mean; /* where black to white is 1 */
};

static double full_scale(const struct conversion *conversion)
{
	const struct ref_format *format = &conversion->out.format;

	return ref_is_float(format) ? 1 / conversion->std[0] : (1 << format->bits) - 1;
}

/* Over a sample of the rows between @top and @bottom, which count in the first plane. */
static struct difference differ(const struct race *race, const struct frame *expected, int top,
				int bottom)
{
	const struct frame *got = race->frames[CAMRING_OUTPUT];
	double worst = 0, sum = 0, count = 0, scale = full_scale(&race->conversion);

	for (int plane = 0; plane < ref_planes(&got->format); plane++) {
		int samples = ref_row_samples(&got->format, plane, got->width);

		for (int y = top; y < bottom; y += 1 + (bottom - top) / (2 * CHECKED_ROW_PAIRS)) {
			int row = ref_rows(&got->format, plane, y + 1) - 1;

			for (int i = 0; i < samples; i++) {
				double ours = frame_get(got, plane, row, i),
				       theirs = frame_get(expected, plane, row, i);
				double error =
					isnan(ours) && isnan(theirs) ? 0 : fabs(ours - theirs);

				worst = MAX(worst, error);
				sum += error;
				count++;
			}
		}
	}
	return (struct difference){ isnan(sum) ? INFINITY : worst / scale, sum / count / scale };
}

static bool develops(const struct race *race)
{
	return race->row->kind == ROW_DEVELOP || strstr(race->row->keys, "gamma=");
}

/* The portable code, which the tests prove, stands in where the reference has no formula. */
static bool convert_portably(struct race *race, struct frame *output)
{
	struct camring_image from =
		frame_image(race->frames[CAMRING_INPUT], race->frames[CAMRING_INPUT]->block);
	struct camring_image to = frame_image(output, output->block);
	CAMRING_AUTO(camring_engine) *engine = NULL;
	CAMRING_AUTO(camring_pipeline) *pipeline = NULL;

	return engine_new_cpu("portable", 0, &engine) == 0 &&
	       recipe_plan(&race->recipe, engine, &pipeline, &race->error) == 0 &&
	       camring_pipeline_run(pipeline, &from, &to, &race->error) == 0;
}

static bool check_camring(struct race *race, const char *name, struct frame *proven)
{
	struct frame *output = race->frames[CAMRING_OUTPUT];
	struct verdict verdict;

	if (develops(race) || race->row->unproven) {
		if (!convert_portably(race, proven))
			return false;

		double levels = 255 * differ(race, proven, 0, output->height).worst;

		return levels <= 1.001 ||
		       error_set(&race->error, 0, "%s is %.1f levels from the portable code", name,
				 levels);
	}
	ref_compare(&race->conversion, race->frames[CAMRING_INPUT], &output, 1,
		    1 + output->height / (2 * CHECKED_ROW_PAIRS), &verdict);
	return verdict.worst < 1 ||
	       error_set(&race->error, 0, "%s: %s", name, verdict_text(&verdict));
}

/* camring is entered first, and the peers are held against its output. */
bool race_check(struct race *race, const struct entrant *entrant)
{
	static struct frame proven;
	const struct frame *output = race->frames[CAMRING_OUTPUT];

	if (entrant->role == ROLE_CAMRING) {
		free(proven.block);
		proven = *output;
		if (!(proven.block = malloc(output->size)))
			abort();
		memcpy(proven.block, output->block, output->size);
		return check_camring(race, entrant->name, &proven);
	}
	if (entrant->role == ROLE_LIMIT || entrant->unchecked || develops(race))
		return true;

	double error =
		differ(race, &proven, race->letterbox.y, race->letterbox.y + race->letterbox.height)
			.mean;

	return error < PEER_MEAN_ERROR ||
	       error_set(&race->error, 0, "%s is off by %.0f%% on average", entrant->name,
			 100 * error);
}
