// SPDX-License-Identifier: MIT
#include "daemon/image/cloud-view.h"

#include <string.h>

#include "common/cleanup.h"
#include "common/picture.h"
#include "draw/area.h"
#include "draw/cloud.h"
#include "settings/palettes.h"

#define VIEW_WIDTH 1024
#define VIEW_HEIGHT 768
#define YAW 0.45f /* radians */
#define PITCH 0.35f
#define FILL 0.88f     /* of the view, by all but the outliers */
#define OUTLIERS 0.005 /* at each end: a depth camera's stray points must not shrink the rest */
#define MAX_SAMPLES 16384
#define LARGEST_DOT 12
#define BACKGROUND 24

enum { ACROSS, DOWN, AWAY, DEPTH, MEASURES };

struct scene {
	float low[MEASURES], high[MEASURES];
	float scale; /* pixels a metre */
	int dot;
	struct colormap colors;
	float samples[MEASURES][MAX_SAMPLES];
	float nearest[VIEW_HEIGHT][VIEW_WIDTH];
};

static bool measure(const struct camring_picture *picture, const struct camring_image *cloud,
		    size_t index, float measures[MEASURES])
{
	float xyz[3];
	bool valid =
		cloud_point(picture, cloud, index % picture->width, index / picture->width, xyz);
	float ahead = xyz[2] * cosf(YAW) - xyz[0] * sinf(YAW);

	measures[ACROSS] = xyz[0] * cosf(YAW) + xyz[2] * sinf(YAW);
	measures[DOWN] = xyz[1] * cosf(PITCH) - ahead * sinf(PITCH);
	measures[AWAY] = xyz[1] * sinf(PITCH) + ahead * cosf(PITCH);
	measures[DEPTH] = xyz[2];
	return valid;
}

static int rising(const void *one, const void *other)
{
	return (*(const float *)one > *(const float *)other) -
	       (*(const float *)one < *(const float *)other);
}

static void frame_scene(struct scene *scene, const struct camring_picture *picture,
			const struct camring_image *cloud)
{
	size_t points = (size_t)picture->width * picture->height, valid = 0, seen = 0, count = 0;
	float measures[MEASURES];

	for (size_t i = 0; i < points; i++)
		valid += measure(picture, cloud, i, measures);
	for (size_t i = 0; i < points; i++) {
		if (!measure(picture, cloud, i, measures) || seen++ * MAX_SAMPLES < count * valid ||
		    count == MAX_SAMPLES)
			continue;
		for (int m = 0; m < MEASURES; m++)
			scene->samples[m][count] = measures[m];
		count++;
	}
	for (int m = 0; count && m < MEASURES; m++) {
		size_t rank = (size_t)((double)count * OUTLIERS);

		qsort(scene->samples[m], count, sizeof(float), rising);
		scene->low[m] = scene->samples[m][rank];
		scene->high[m] = fmaxf(scene->samples[m][count - 1 - rank], scene->low[m] + 1e-4f);
	}
	scene->scale = FILL * fminf(VIEW_WIDTH / (scene->high[ACROSS] - scene->low[ACROSS]),
				    VIEW_HEIGHT / (scene->high[DOWN] - scene->low[DOWN]));
	scene->dot = CLAMP(VIEW_WIDTH / (int)picture->width + 1, 1, LARGEST_DOT);
}

static void plot(struct scene *scene, const float measures[MEASURES], uint8_t *rgb)
{
	float x =
		VIEW_WIDTH / 2.0f +
		scene->scale * (measures[ACROSS] - (scene->low[ACROSS] + scene->high[ACROSS]) / 2);
	float y = VIEW_HEIGHT / 2.0f +
		  scene->scale * (measures[DOWN] - (scene->low[DOWN] + scene->high[DOWN]) / 2);
	float far =
		(measures[DEPTH] - scene->low[DEPTH]) / (scene->high[DEPTH] - scene->low[DEPTH]);
	/* The palette's ends are too dark for the background. */
	const uint8_t *color = scene->colors.rgb[lroundf(232 - 208 * fminf(fmaxf(far, 0), 1))];

	if (!(x >= 0 && x < VIEW_WIDTH && y >= 0 && y < VIEW_HEIGHT))
		return;

	struct rectangle dot =
		area_overlap((struct rectangle){ (int)x, (int)y, scene->dot, scene->dot },
			     (struct rectangle){ 0, 0, VIEW_WIDTH, VIEW_HEIGHT });

	for (int row = dot.y; row < dot.y + dot.height; row++) {
		for (int column = dot.x; column < dot.x + dot.width; column++) {
			if (measures[AWAY] >= scene->nearest[row][column])
				continue;
			scene->nearest[row][column] = measures[AWAY];
			memcpy(rgb + 3 * (row * VIEW_WIDTH + column), color, 3);
		}
	}
}

void *cloud_view(const struct camring_picture *picture, const struct camring_image *cloud,
		 struct camring_picture *view)
{
	picture_init(view, format_get(CAMRING_FORMAT_RGB8), CAMRING_LAYOUT_HWC, VIEW_WIDTH,
		     VIEW_HEIGHT, 0);

	CAMRING_AUTO_FREE struct scene *scene = calloc(1, sizeof(*scene));
	uint8_t *rgb = scene ? malloc(view->size) : NULL;
	float measures[MEASURES];

	if (!rgb)
		return NULL;
	memset(rgb, BACKGROUND, view->size);
	for (int i = 0; i < VIEW_WIDTH * VIEW_HEIGHT; i++)
		scene->nearest[i / VIEW_WIDTH][i % VIEW_WIDTH] = INFINITY;
	parse_colormap(NULL, "turbo", &scene->colors);
	frame_scene(scene, picture, cloud);
	for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
		if (measure(picture, cloud, i, measures))
			plot(scene, measures, rgb);
	return rgb;
}
