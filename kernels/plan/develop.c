// SPDX-License-Identifier: MIT
#include "plan/develop.h"

#include <math.h>

/* At half the size each way, what the quality demosaic recovers is too fine to show. */
#define SHRINK_FOR_BILINEAR 3.99

/* Filter dyes overlap, so a balanced sensor looks washed out. Rows sum to 1, keeping grays. */
static const float typical_sensor[9] = { 1.55f,	 -0.42f, -0.13f, -0.24f, 1.46f,
					 -0.22f, -0.04f, -0.48f, 1.52f };

bool develop_is_needed(const struct camring_settings *settings)
{
	const struct output_settings *output = &settings->output;

	if (settings->input.format->model == MODEL_BAYER)
		return !output->as.native &&
		       (!output->as.format || output->as.format->model != MODEL_BAYER);
	return automatic_is_set(&output->black_level) || automatic_is_set(&output->gain) ||
	       output->gamma.power != 0;
}

static bool is_free(const struct automatic *setting, bool by_default)
{
	return setting->asked || (!setting->fixed.count && by_default);
}

static struct curve curve_for(struct gamma gamma)
{
	float exponent = (float)(1 / gamma.power);

	if (gamma.srgb) /* IEC 61966-2-1 */
		return (struct curve){ 12.92f, 0.0031308f, exponent, 1.055f, -0.055f };
	/* No toe but for 0 itself; the knee keeps the power within a float's range. */
	return (struct curve){ 1e30f, exp2f(-100 / fmaxf(exponent, 1)), exponent, 1, 0 };
}

static struct linear level_for(const struct grade *grade, int colour, uint32_t max)
{
	float gain = grade->gain * grade->balance[colour] / (1 - grade->black);

	return (struct linear){ gain / (float)max, -gain * grade->black };
}

void develop_write_levels(const struct developer *developer, struct plan *plan)
{
	const struct format *format = developer->format;

	for (int i = 0; i < 4 && format->model == MODEL_BAYER; i++) {
		int x = i % 2, y = i / 2, colour = (x != format->red_x) + (y != format->red_y);

		plan->mosaic.level[y][x] = level_for(&developer->now, colour, plan->mask);
	}
	for (int i = 0; i < 3 && format->model == MODEL_GRAY; i++) {
		struct linear level = level_for(&developer->now, 1, plan->mask);

		plan->tone.matrix.row[i][0] = level.scale;
		plan->tone.matrix.row[i][3] = level.offset;
	}
}

static void plan_bayer(struct plan *plan, const struct camring_settings *settings, bool natural,
		       double shrink)
{
	const struct output_settings *output = &settings->output;
	const struct format *format = settings->input.format;

	plan->source = (output->demosaic ? output->demosaic == DEMOSAIC_BILINEAR
					 : shrink > SHRINK_FOR_BILINEAR)
			       ? SOURCE_BILINEAR
			       : SOURCE_QUALITY;
	plan->mosaic.green_first = format->red_x != format->red_y;
	for (int i = 0; i < 9; i++) {
		int row = i / 3, colour = i % 3;
		double unset = natural ? typical_sensor[i] : (double)(row == colour);

		plan->tone.matrix.row[row][format->red_y ? 2 - colour : colour] =
			(float)number_or(&output->color_matrix, i, unset);
	}
	plan->tone.enabled = plan->tone.curved || natural || output->color_matrix.count;
}

void develop_plan(struct developer *developer, struct plan *plan,
		  const struct camring_settings *settings, double shrink)
{
	const struct output_settings *output = &settings->output;
	bool bayer = settings->input.format->model == MODEL_BAYER;
	bool automatic = bayer && output->develop == DEVELOP_AUTO;
	/* Whoever fixes the gains wants the same light to give the same values. */
	bool natural = automatic && !output->white_balance.fixed.count;
	struct gamma gamma = output->gamma;

	*developer = (struct developer){
		.format = settings->input.format,
		.free = { is_free(&output->black_level, automatic),
			  is_free(&output->white_balance, automatic),
			  is_free(&output->gain, natural) },
		.now.black = (float)(number_or(&output->black_level.fixed, 0, 0) / plan->mask),
		.now.gain = (float)number_or(&output->gain.fixed, 0, 1),
	};
	for (unsigned colour = 0; colour < 3; colour++)
		developer->now.balance[colour] =
			(float)number_or(&output->white_balance.fixed, colour, 1);
	if (developer->free.black)
		developer->now.black = HIGHEST_BLACK;
	developer->target = developer->now;

	if (gamma.power == 0)
		gamma = (struct gamma){ automatic, automatic ? 2.4 : 1 };
	plan->tone = (struct plan_tone){ .enabled = true,
					 .curved = gamma.power != 1,
					 .curve = curve_for(gamma) };
	plan->tone.coarse_srgb = gamma.srgb && plan->out.sample == SAMPLE_U8 && !output->filter &&
				 !output->threshold.count && !output->contrast.count &&
				 !output->saturation.count && !output->hue.count;
	if (bayer)
		plan_bayer(plan, settings, natural, shrink);
	develop_write_levels(developer, plan);
}

bool develop_is_automatic(const struct developer *developer)
{
	return developer->free.black || developer->free.balance || developer->free.gain;
}

bool develop_judge(struct developer *developer, const struct scene *scene, bool settled)
{
	float darkest = scene_darkest(scene), black = developer->target.black;

	/* Black is the sensor's, so it rises very slowly, and one torn frame cannot lower it. */
	if (developer->free.black)
		black = settled ? fminf(black + 1e-4f, fmaxf(darkest, developer->last_darkest))
				: darkest;
	if (!scene_judge(scene, developer->free, black, &developer->target))
		return false;
	developer->last_darkest = darkest;
	return true;
}
