// SPDX-License-Identifier: MIT
#include "sampling.h"

#include <math.h>

/* The size of the cropped and turned picture, along one axis of the output. */
static double turned_side(const struct framing_keys *framing, int axis)
{
	return framing->crop[2 + (axis + framing->quarter_turns) % 2];
}

struct ref_box ref_picture_box(const struct conversion *conversion)
{
	const struct framing_keys *framing = &conversion->framing;
	int width = conversion->out.width, height = conversion->out.height;
	double across = turned_side(framing, 0), down = turned_side(framing, 1);
	struct ref_box box = { 0, 0, width, height };

	if (framing->letterbox) {
		box.width = CLAMP((int)lround(across * height / down), 1, width);
		box.height = CLAMP((int)lround(down * width / across), 1, height);
		box.x = (width - box.width) / 2;
		box.y = (height - box.height) / 2;
	}
	return box;
}

/* Input pixels for each output pixel, along one axis of the output. */
static double shrink(const struct conversion *conversion, const struct ref_box *box, int axis)
{
	double across = turned_side(&conversion->framing, 0) / box->width;
	double down = turned_side(&conversion->framing, 1) / box->height;

	return conversion->framing.fill ? MIN(across, down) : axis ? down : across;
}

static void undo_framing(const struct conversion *conversion, double *x, double *y)
{
	const struct framing_keys *framing = &conversion->framing;
	struct ref_box box = ref_picture_box(conversion);
	/* From the middle, a turn and a flip are only signs. */
	double right = (*x - box.x - (box.width - 1) / 2.0) * shrink(conversion, &box, 0);
	double down = (*y - box.y - (box.height - 1) / 2.0) * shrink(conversion, &box, 1);

	for (int turn = 0; turn < framing->quarter_turns; turn++) {
		double was_right = right;

		right = down;
		down = -was_right;
	}
	*x = framing->crop[0] + (framing->crop[2] - 1) / 2 + (framing->flip_x ? -right : right);
	*y = framing->crop[1] + (framing->crop[3] - 1) / 2 + (framing->flip_y ? -down : down);
}

/* Solves x = (a u + b v + c) / (g u + h v + i), and the like for y, by Cramer's rule. */
static void undo_warp(const double m[9], double *x, double *y)
{
	double a = m[0] - *x * m[6], b = m[1] - *x * m[7], c = *x * m[8] - m[2];
	double d = m[3] - *y * m[6], e = m[4] - *y * m[7], f = *y * m[8] - m[5];

	*x = (c * e - b * f) / (a * e - b * d);
	*y = (a * f - c * d) / (a * e - b * d);
}

/* The models of OpenCV's calib3d and fisheye modules. */
static void distort(const struct framing_keys *lens, double *column, double *row)
{
	const double *k = lens->distortion, *camera = lens->intrinsics;
	double x = (*column - camera[2]) / camera[0], y = (*row - camera[3]) / camera[1];
	double r2 = x * x + y * y, bent_x, bent_y;

	if (lens->fisheye) {
		double angle = atan(sqrt(r2)), a2 = angle * angle;
		double bent = angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));

		bent_x = r2 > 0 ? x * bent / sqrt(r2) : 0;
		bent_y = r2 > 0 ? y * bent / sqrt(r2) : 0;
	} else {
		double radial = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
				(1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));

		bent_x = x * radial + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) +
			 r2 * (k[8] + r2 * k[9]);
		bent_y = y * radial + k[2] * (r2 + 2 * y * y) + 2 * k[3] * x * y +
			 r2 * (k[10] + r2 * k[11]);
	}
	*column = camera[0] * bent_x + camera[2];
	*row = camera[1] * bent_y + camera[3];
}

void ref_map_point(const struct conversion *conversion, double *x, double *y)
{
	undo_framing(conversion, x, y);
	if (conversion->framing.warped)
		undo_warp(conversion->framing.warp, x, y);
	if (conversion->framing.undistort)
		distort(&conversion->framing, x, y);
}

/* One axis of the input. */
struct window {
	double centre, span;
	int first, last; /* of the pixels that exist; the others repeat these */
};

static double weight(enum ref_interpolation interpolation, const struct window *window, int pixel)
{
	const double a = -0.75; /* Keys's cubic, as sharp as OpenCV's */
	double d = fabs(pixel - window->centre);

	if (interpolation == REF_NEAREST)
		return pixel == (int)floor(window->centre + 0.5 + 1e-9);
	if (interpolation == REF_CUBIC)
		return d < 1   ? ((a + 2) * d - (a + 3)) * d * d + 1
		       : d < 2 ? a * (((d - 5) * d + 8) * d - 4)
			       : 0;
	return ref_clamp((window->span + 1) / 2 - d, 1) / window->span;
}

static void gather(const struct ref_source *source, const struct window *across,
		   const struct window *down, double samples[4])
{
	enum ref_interpolation interpolation = source->conversion->framing.interpolation;

	samples[0] = samples[1] = samples[2] = samples[3] = 0;
	for (int y = (int)(down->centre - down->span / 2) - 3;
	     y < down->centre + down->span / 2 + 2; y++) {
		double row_share = weight(interpolation, down, y), pixel[4];

		for (int x = (int)(across->centre - across->span / 2) - 3;
		     row_share != 0 && x < across->centre + across->span / 2 + 2; x++) {
			double share = row_share * weight(interpolation, across, x);

			if (share == 0)
				continue;
			ref_source_pixel(source, CLAMP(x, across->first, across->last),
					 CLAMP(y, down->first, down->last), pixel);
			for (int i = 0; i < 4; i++)
				samples[i] += share * pixel[i];
		}
	}
}

static double coverage(enum ref_interpolation interpolation, const struct window *window)
{
	double beyond = MAX(window->first - window->centre, window->centre - window->last);

	return interpolation == REF_NEAREST ? beyond < 0.5 : ref_clamp(1 - beyond, 1);
}

/* Single floats cannot tell on which side of an edge this is. Only a resize must settle a tie. */
static bool is_too_close(const struct framing_keys *framing, const struct window *window)
{
	double from_edge = 0.5 - fabs(remainder(window->centre, 1));

	return framing->interpolation == REF_NEAREST &&
	       (framing->warped ? from_edge < 0.001
				: from_edge > 1e-9 && from_edge < (window->last + 1) * 0x1p-20);
}

double ref_sample(const struct ref_source *source, int x, int y, double samples[4])
{
	const struct conversion *conversion = source->conversion;
	const struct framing_keys *framing = &conversion->framing;
	struct window windows[] = { { x, 1, 0, conversion->in.width - 1 },
				    { y, 1, 0, conversion->in.height - 1 } };
	struct ref_box box = ref_picture_box(conversion);
	double covered = 1;

	ref_map_point(conversion, &windows[0].centre, &windows[1].centre);
	for (int axis = 0; axis < 2; axis++) {
		struct window *window = &windows[axis];

		if (is_too_close(framing, window))
			covered = NAN;
		if (framing->warped) {
			covered *= coverage(framing->interpolation, window);
			window->centre = CLAMP(window->centre, -2, window->last + 2);
			continue;
		}
		window->first = (int)framing->crop[axis];
		window->last = window->first + (int)framing->crop[2 + axis] - 1;
		if (framing->interpolation == REF_AREA)
			window->span = MAX(
				1, shrink(conversion, &box, (axis + framing->quarter_turns) % 2));
	}
	gather(source, &windows[0], &windows[1], samples);
	return covered;
}
