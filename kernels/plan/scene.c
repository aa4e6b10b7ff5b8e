// SPDX-License-Identifier: MIT
#include "plan/scene.h"

#include <math.h>

#define CLIPPED 0.97f
#define NOISE 0.004f /* about one 8-bit level */
#define MIDDLE_GRAY 0.18f
#define MOST_GAIN 16.0f
#define BINS 256

void scene_from_survey(struct scene *scene, const struct survey *survey,
		       const struct format *format)
{
	int x = format->red_x, y = format->red_y;
	bool bayer = format->model == MODEL_BAYER;
	float unit = 1 / survey->max;

	scene->count = survey->count;
	for (int i = 0; i < survey->count; i++) {
		const float(*tile)[2] = survey->tile[i];
		float green = 0.5f * unit * (tile[y][!x] + tile[!y][x]);

		scene->pixel[i][0] = bayer ? unit * tile[y][x] : green;
		scene->pixel[i][1] = green;
		scene->pixel[i][2] = bayer ? unit * tile[!y][!x] : green;
	}
}

static float least(const float pixel[3])
{
	return MIN(pixel[0], MIN(pixel[1], pixel[2]));
}

static float most(const float pixel[3])
{
	return MAX(pixel[0], MAX(pixel[1], pixel[2]));
}

struct histogram {
	float top;
	int total, count[BINS];
};

static void histogram_add(struct histogram *histogram, float value)
{
	histogram->count[(int)CLAMP(value / histogram->top * BINS, 0, BINS - 1)]++;
	histogram->total++;
}

/* The lower edge of the bin that @share of the values reach. */
static float histogram_quantile(const struct histogram *histogram, float share)
{
	int left = (int)(share * (float)histogram->total), bin = 0;

	while (bin < BINS - 1 && (left -= histogram->count[bin]) >= 0)
		bin++;
	return histogram->top * (float)bin / BINS;
}

/* Drivers do not report it, but nothing reads darker than it, dead pixels apart. */
static float black_level(const struct scene *scene, float bound)
{
	struct histogram darkest = { .top = 2 * HIGHEST_BLACK };

	for (int i = 0; i < scene->count; i++)
		histogram_add(&darkest, least(scene->pixel[i]));
	return fminf(histogram_quantile(&darkest, 0.004f), bound);
}

static bool usable(const float pixel[3], float black)
{
	return most(pixel) < CLIPPED && pixel[1] > black + 2 * NOISE;
}

/*
 * Starts from the mean colour, then leans ever more on the pixels that this estimate calls nearly
 * gray, so that grass or a red wall does not tint everything else. The pull is gradual, since a
 * threshold would let noise make the estimate jump.
 */
static void white_balance(const struct scene *scene, float black, float balance[3])
{
	static const float strictness[] = { 0, 8, 20, 40, 40 };
	float red = 1, blue = 1;

	for (size_t round = 0; round < ARRAY_SIZE(strictness); round++) {
		float sum[3] = { 1e-9f, 1e-9f, 1e-9f };

		for (int i = 0; i < scene->count; i++) {
			const float *pixel = scene->pixel[i];

			if (!usable(pixel, black))
				continue;

			float r = pixel[0] - black, g = pixel[1] - black, b = pixel[2] - black;
			float tint =
				(r * red - g) * (r * red - g) + (b * blue - g) * (b * blue - g);
			float weight = g * g / (g * g + strictness[round] * tint);

			sum[0] += weight * weight * r;
			sum[1] += weight * weight * g;
			sum[2] += weight * weight * b;
		}
		/* No light that a camera meets needs more than this. */
		red = CLAMP(sum[1] / fmaxf(sum[0], 1e-9f), 0.5f, 4.0f);
		blue = CLAMP(sum[1] / fmaxf(sum[2], 1e-9f), 0.5f, 5.0f);
	}

	/* With a gain below 1, a blown highlight would come out tinted. */
	float smallest = fminf(1, fminf(red, blue));

	balance[0] = red / smallest;
	balance[1] = 1 / smallest;
	balance[2] = blue / smallest;
}

/* Lifts the mean to middle gray, but not so far that more than the highlights clip. */
static float gain(const struct scene *scene, const struct grade *grade)
{
	struct histogram roots = { .top = 1 };
	float sum = 0, unit = grade->balance[1] / (1 - grade->black);

	for (int i = 0; i < scene->count; i++) {
		float light = MAX(scene->pixel[i][1] - grade->black, 0) * unit;

		sum += light;
		histogram_add(&roots, sqrtf(light));
	}

	float highlight_root = histogram_quantile(&roots, 0.97f) + 1.0f / BINS;
	float wanted = MIDDLE_GRAY * (float)scene->count / fmaxf(sum, 1e-9f);

	return CLAMP(fminf(wanted, 1 / (highlight_root * highlight_root)), 1, MOST_GAIN);
}

bool scene_judge(const struct scene *scene, struct grade_freedom free, float black_bound,
		 struct grade *grade)
{
	float black = free.black ? black_level(scene, black_bound) : grade->black;
	int lit = 0;

	for (int i = 0; i < scene->count; i++)
		lit += usable(scene->pixel[i], black);
	if (lit <= scene->count / 200)
		return false;

	grade->black = black;
	if (free.balance)
		white_balance(scene, black, grade->balance);
	if (free.gain)
		grade->gain = gain(scene, grade);
	return true;
}

struct exposure_reading scene_exposure(const struct scene *scene)
{
	float black = black_level(scene, HIGHEST_BLACK), share = 1.0f / (float)MAX(scene->count, 1);
	struct exposure_reading reading = { 0 };

	for (int i = 0; i < scene->count; i++) {
		reading.mean += share * MAX(scene->pixel[i][1] - black, 0) / (1 - black);
		reading.clipped += most(scene->pixel[i]) >= CLIPPED ? share : 0;
	}
	return reading;
}
