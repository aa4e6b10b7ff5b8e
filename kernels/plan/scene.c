// SPDX-License-Identifier: MIT
#include "plan/scene.h"

#include <math.h>
#include <string.h>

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
	float unit = 1 / survey->max, disagreement = 0;

	scene->count = survey->count;
	for (int i = 0; i < survey->count; i++) {
		const float (*tile)[2] = survey->tile[i];
		float green = 0.5f * unit * (tile[y][!x] + tile[!y][x]);

		scene->pixel[i][0] = bayer ? unit * tile[y][x] : green;
		scene->pixel[i][1] = green;
		scene->pixel[i][2] = bayer ? unit * tile[!y][!x] : green;
		disagreement += unit * fabsf(tile[y][!x] - tile[!y][x]);
	}
	/* A tile's two greens differ by noise, and six times that is more than darkness spans. */
	scene->faintest =
		MIN(6 * disagreement / (float)MAX(scene->count, 1) + unit + NOISE / 4, 2 * NOISE);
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
float scene_darkest(const struct scene *scene)
{
	struct histogram darkest = { .top = 2 * HIGHEST_BLACK };

	/* Whole tiles of zeros are a mask or a border, which a recording does not declare. */
	for (int i = 0; i < scene->count; i++)
		if (most(scene->pixel[i]) > 0)
			histogram_add(&darkest, least(scene->pixel[i]));
	return darkest.total ? fminf(histogram_quantile(&darkest, 0.004f), HIGHEST_BLACK) : 0;
}

static bool usable(const struct scene *scene, const float pixel[3], float black)
{
	return most(pixel) < CLIPPED && pixel[1] > black + scene->faintest;
}

/* Fades towards clipping, since a threshold would let noise make an estimate jump. */
static float trust(const struct scene *scene, const float pixel[3], float black)
{
	return usable(scene, pixel, black) ? MIN((CLIPPED - most(pixel)) * 10, 1) : 0;
}

/* The gains that make @colour gray, as far as any light that a camera meets could need. */
static void neutralise(const float colour[3], float *red, float *blue)
{
	*red = CLAMP(colour[1] / colour[0], 0.5f, 4.0f);
	*blue = CLAMP(colour[1] / colour[2], 0.5f, 5.0f);
}

/* Each channel's 8-norm, which its brightest values rule: Finlayson and Trezzi's shades of gray. */
static void guess_light(const struct scene *scene, float black, float colour[3])
{
	float sum[3] = { 1e-30f, 1e-30f, 1e-30f };

	for (int i = 0; i < scene->count; i++) {
		float weight = trust(scene, scene->pixel[i], black);

		for (int channel = 0; channel < 3; channel++) {
			float value = scene->pixel[i][channel] - black,
			      fourth = (value * value) * (value * value);

			sum[channel] += weight * fourth * fourth;
		}
	}
	for (int channel = 0; channel < 3; channel++)
		colour[channel] = powf(sum[channel], 1 / 8.0f);
}

/* The mean of the pixels that these gains make bright and nearly gray. */
static void refine_light(const struct scene *scene, float black, float red, float blue,
			 float colour[3])
{
	const float strictness = 40;
	float sum[3] = { 1e-30f, 1e-30f, 1e-30f };

	for (int i = 0; i < scene->count; i++) {
		const float *pixel = scene->pixel[i];
		float r = (pixel[0] - black) * red, g = pixel[1] - black,
		      b = (pixel[2] - black) * blue;
		float grayness =
			g * g /
			(g * g + strictness * ((r - g) * (r - g) + (b - g) * (b - g)) + 1e-12f);
		float white = MAX(MIN(r, MIN(g, b)), NOISE);
		float weight =
			trust(scene, pixel, black) * grayness * grayness * white * white * white;

		for (int channel = 0; channel < 3; channel++)
			sum[channel] += weight * MAX(pixel[channel] - black, 0);
	}
	memcpy(colour, sum, sizeof(sum));
}

/* The mean colour would let grass or a red wall tint everything else. */
static void white_balance(const struct scene *scene, float black, float balance[3])
{
	float colour[3], red, blue;

	guess_light(scene, black, colour);
	neutralise(colour, &red, &blue);
	for (int round = 0; round < 4; round++) {
		refine_light(scene, black, red, blue, colour);
		neutralise(colour, &red, &blue);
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
	float sum = 0;

	for (int i = 0; i < scene->count; i++) {
		float light[3];

		for (int channel = 0; channel < 3; channel++)
			light[channel] = MAX(scene->pixel[i][channel] - grade->black, 0) *
					 grade->balance[channel] / (1 - grade->black);
		sum += light[1];
		histogram_add(&roots, sqrtf(most(light)));
	}

	float highlight_root = histogram_quantile(&roots, 0.97f) + 1.0f / BINS;
	float wanted = MIDDLE_GRAY * (float)scene->count / fmaxf(sum, 1e-9f);

	return CLAMP(fminf(wanted, 1 / (highlight_root * highlight_root)), 1, MOST_GAIN);
}

bool scene_judge(const struct scene *scene, struct grade_freedom free, float black,
		 struct grade *grade)
{
	int lit = 0;

	for (int i = 0; i < scene->count; i++)
		lit += usable(scene, scene->pixel[i], black);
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
	float black = scene_darkest(scene), share = 1.0f / (float)MAX(scene->count, 1);
	struct exposure_reading reading = {};

	for (int i = 0; i < scene->count; i++) {
		reading.mean += share * MAX(scene->pixel[i][1] - black, 0) / (1 - black);
		reading.clipped += most(scene->pixel[i]) >= CLIPPED ? 1 : 0;
	}
	reading.clipped /= (float)MAX(scene->count, 1);
	return reading;
}
