// SPDX-License-Identifier: MIT
#include "pixels.h"

#include <math.h>

#include "colour.h"

#define THRESHOLD_DOUBT 0.002

struct ref_picture {
	struct ref_source source;
	struct ref_box box;
	struct ref_pixel pad;
	struct ref_pixel **unfiltered; /* the box's rows, once a filter has needed them */
};

struct ref_picture *ref_picture_new(const struct conversion *conversion, const struct frame *input)
{
	struct ref_picture *picture = malloc(sizeof(*picture));
	const double *pad = conversion->framing.pad;

	if (!picture)
		abort();
	*picture = (struct ref_picture){ ref_source_of(conversion, input),
					 ref_picture_box(conversion),
					 { { pad[0] / 255, pad[1] / 255, pad[2] / 255, 1 } } };
	ref_encode(conversion, picture->pad.channel);
	if (!(picture->unfiltered = calloc(picture->box.height, sizeof(struct ref_pixel *))))
		abort();
	return picture;
}

void ref_picture_free(struct ref_picture *picture)
{
	for (int y = 0; y < picture->box.height; y++)
		free(picture->unfiltered[y]);
	free(picture->unfiltered);
	free(picture);
}

/* @x and @y count within the box. */
static struct ref_pixel unfiltered_pixel(const struct ref_picture *picture, int x, int y)
{
	const struct ref_source *source = &picture->source;
	struct ref_pixel pixel = {};
	double covered = 1;

	if (source->conversion->out.format.model == REF_BAYER)
		return (struct ref_pixel){ { ref_source_sample(source, 0, x, y) } };
	if (source->conversion->framing.resamples)
		covered = ref_sample(source, picture->box.x + x, picture->box.y + y, pixel.channel);
	else
		ref_source_pixel(source, x, y, pixel.channel);
	if (!ref_colour(source, pixel.channel))
		return picture->pad;
	ref_encode(source->conversion, pixel.channel);
	for (int i = 0; covered != 1 && i < 4; i++)
		pixel.channel[i] = covered * ref_clamp(pixel.channel[i], 1) +
				   (1 - covered) * picture->pad.channel[i];
	return pixel;
}

static const struct ref_pixel *neighbour(struct ref_picture *picture, int x, int y)
{
	const struct ref_box *box = &picture->box;
	struct ref_pixel **row = &picture->unfiltered[y = ref_mirror(y, box->height)];

	if (!*row) {
		if (!(*row = calloc(box->width, sizeof(**row))))
			abort();
		for (int i = 0; i < box->width; i++)
			(*row)[i] = unfiltered_pixel(picture, i, y);
	}
	return &(*row)[ref_mirror(x, box->width)];
}

static double filtered(struct ref_picture *picture, int x, int y, int channel)
{
	/* OpenCV's Sobel kernels of 3, 5 and 7 taps, from the middle outwards. */
	static const int smooth[][4] = { { 2, 1 }, { 6, 4, 1 }, { 20, 15, 6, 1 } };
	static const int slope[][4] = { { 0, 1 }, { 0, 2, 1 }, { 0, 5, 4, 1 } };
	const struct effects *filter = &picture->source.conversion->effects;
	int radius = filter->radius;
	double sum = 0, across = 0, down = 0;

	for (int dy = -radius; dy <= radius; dy++) {
		for (int dx = -radius; dx <= radius; dx++) {
			double value =
				ref_clamp(neighbour(picture, x + dx, y + dy)->channel[channel], 1);

			sum += value;
			if (!filter->sobel)
				continue;
			across += value * copysign(slope[radius - 1][abs(dx)], dx) *
				  smooth[radius - 1][abs(dy)];
			down += value * copysign(slope[radius - 1][abs(dy)], dy) *
				smooth[radius - 1][abs(dx)];
		}
	}
	return filter->scale * (filter->sobel ? hypot(across, down) : sum / pow(2 * radius + 1, 2));
}

static struct ref_pixel finished_pixel(struct ref_picture *picture, int x, int y)
{
	const struct effects *effects = &picture->source.conversion->effects;
	struct ref_pixel pixel =
		effects->radius ? *neighbour(picture, x, y) : unfiltered_pixel(picture, x, y);

	for (int i = 0; effects->radius && i < 3; i++)
		pixel.channel[i] = filtered(picture, x, y, i);
	for (int i = 0; !isnan(effects->threshold) && i < 3; i++) {
		double above = pixel.channel[i] - effects->threshold;

		pixel.channel[i] = above > THRESHOLD_DOUBT ? 1 : above < -THRESHOLD_DOUBT ? 0 : NAN;
	}
	return pixel;
}

void ref_picture_row(struct ref_picture *picture, int y, struct ref_pixel *row)
{
	const struct ref_box *box = &picture->box;

	for (int x = 0; x < picture->source.conversion->out.width; x++) {
		bool inside = x >= box->x && x < box->x + box->width && y >= box->y &&
			      y < box->y + box->height;

		row[x] = inside ? finished_pixel(picture, x - box->x, y - box->y) : picture->pad;
	}
}
