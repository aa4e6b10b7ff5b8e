// SPDX-License-Identifier: MIT
#include "mosaic.h"

#include <math.h>

static struct frame *frame_sized_as(const struct frame *model, const char *format)
{
	return frame_new(ref_format_find(format), model->width, model->height,
			 (struct frame_shape){});
}

struct frame *mosaic_of(const struct frame *picture, const char *format)
{
	struct frame *mosaic = frame_sized_as(picture, format);

	for (int y = 0; y < picture->height; y++)
		for (int x = 0; x < picture->width; x++)
			frame_put(mosaic, 0, y, x,
				  frame_get(picture, 0, y,
					    3 * x + ref_site_colour(&mosaic->format, x, y)));
	return mosaic;
}

static double at(const struct frame *plane, int x, int y)
{
	return frame_get(plane, 0, ref_mirror(y, plane->height), ref_mirror(x, plane->width));
}

struct guess {
	double value, roughness;
};

/* The mean of two neighbours, corrected by the curvature of a colour that is known there. */
static struct guess guess_along(const struct frame *mosaic, const struct frame *guide, int reach,
				int x, int y, int dx, int dy)
{
	double before = at(mosaic, x - dx, y - dy), after = at(mosaic, x + dx, y + dy);
	double curvature = 2 * at(guide, x, y) - at(guide, x - reach * dx, y - reach * dy) -
			   at(guide, x + reach * dx, y + reach * dy);

	return (struct guess){ (before + after + curvature / reach) / 2,
			       fabs(before - after) + fabs(curvature) };
}

static double smoother(struct guess a, struct guess b)
{
	return a.roughness < b.roughness   ? a.value
	       : b.roughness < a.roughness ? b.value
					   : (a.value + b.value) / 2;
}

static double green_at(const struct frame *mosaic, int x, int y)
{
	if (ref_site_colour(&mosaic->format, x, y) == 1)
		return at(mosaic, x, y);
	return smoother(guess_along(mosaic, mosaic, 2, x, y, 1, 0),
			guess_along(mosaic, mosaic, 2, x, y, 0, 1));
}

static double colour_at(const struct frame *mosaic, const struct frame *green, int colour, int x,
			int y)
{
	if (colour == 1)
		return at(green, x, y);
	if (ref_site_colour(&mosaic->format, x, y) == colour)
		return at(mosaic, x, y);
	if (ref_site_colour(&mosaic->format, x + 1, y) == colour)
		return guess_along(mosaic, green, 1, x, y, 1, 0).value;
	if (ref_site_colour(&mosaic->format, x, y + 1) == colour)
		return guess_along(mosaic, green, 1, x, y, 0, 1).value;
	return smoother(guess_along(mosaic, green, 1, x, y, 1, 1),
			guess_along(mosaic, green, 1, x, y, 1, -1));
}

struct frame *hamilton_adams(const struct frame *mosaic)
{
	CAMRING_AUTO(frame) *green = frame_sized_as(mosaic, "gray32f");
	struct frame *picture = frame_sized_as(mosaic, "rgb8");

	for (int y = 0; y < mosaic->height; y++)
		for (int x = 0; x < mosaic->width; x++)
			frame_put(green, 0, y, x, ref_clamp(green_at(mosaic, x, y), 255));
	for (int y = 0; y < mosaic->height; y++)
		for (int i = 0; i < 3 * mosaic->width; i++)
			frame_put(picture, 0, y, i,
				  ref_clamp(colour_at(mosaic, green, i % 3, i / 3, y), 255));
	return picture;
}

struct cpsnr cpsnr_between(const struct frame *truth, const struct frame *estimate)
{
	double squares[2] = {}, samples[2] = {};

	for (int y = 0; y < truth->height; y++) {
		for (int i = 0; i < 3 * truth->width; i++) {
			bool border = MIN(i / 3, truth->width - 1 - i / 3) < BORDER_PIXELS ||
				      MIN(y, truth->height - 1 - y) < BORDER_PIXELS;
			double error = frame_get(estimate, 0, y, i) - frame_get(truth, 0, y, i);

			squares[border] += error * error;
			samples[border]++;
		}
	}
	return (struct cpsnr){ 10 * log10(255 * 255 * samples[0] / squares[0]),
			       10 * log10(255 * 255 * samples[1] / squares[1]) };
}
