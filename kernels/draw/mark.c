// SPDX-License-Identifier: MIT
/* Whole coordinates are the centres of pixels, but a rectangle's count from a pixel's corner. */
#include "draw/mark.h"

#include <string.h>

#define BANDS (MAX_MARK_PIECES / 2)

/* How much of a pixel around @centre lies between @low and @high. */
static double share(double centre, double low, double high)
{
	return MAX(MIN(centre + 0.5, high) - MAX(centre - 0.5, low), 0);
}

static bool is_filled(const struct shape *shape)
{
	return shape->thickness == CAMRING_FILLED;
}

/* How far the stroke reaches from the line, or from the circle's centre. */
static double outer_reach(const struct shape *shape)
{
	return (shape->kind == SHAPE_CIRCLE ? shape->at[2] : 0) +
	       (is_filled(shape) ? 0 : shape->thickness / 2.0);
}

static double inner_reach(const struct shape *shape)
{
	double inner = shape->kind == SHAPE_CIRCLE && !is_filled(shape)
			       ? shape->at[2] - shape->thickness / 2.0
			       : 0;

	return inner > 0 ? inner : -outer_reach(shape);
}

static double box_share(const struct shape *box, double inset, int x, int y)
{
	const float *at = box->at;

	return share(x + 0.5, at[0] + inset, (double)at[0] + at[2] - inset) *
	       share(y + 0.5, at[1] + inset, (double)at[1] + at[3] - inset);
}

static double shape_coverage(const struct shape *shape, int x, int y)
{
	const float *at = shape->at;
	double right = x - (double)at[0], down = y - (double)at[1];

	if (shape->kind == SHAPE_RECTANGLE)
		return box_share(shape, 0, x, y) -
		       (is_filled(shape) ? 0 : box_share(shape, shape->thickness, x, y));
	if (shape->kind == SHAPE_LINE) {
		double run = (double)at[2] - at[0], fall = (double)at[3] - at[1],
		       square = run * run + fall * fall;
		double along = square > 0 ? CLAMP((right * run + down * fall) / square, 0, 1) : 0;

		right -= along * run;
		down -= along * fall;
	}
	return share(sqrt(right * right + down * down), inner_reach(shape), outer_reach(shape));
}

/* The pixels whose centres lie within these limits. */
static struct rectangle area_within(double left, double top, double right, double bottom)
{
	return area_between((int)ceil(left), (int)ceil(top), (int)floor(right) + 1,
			    (int)floor(bottom) + 1);
}

struct rectangle shape_bounds(const struct shape *shape)
{
	double x = shape->at[0], y = shape->at[1], far_x = shape->at[2], far_y = shape->at[3],
	       reach = outer_reach(shape) + 0.5;

	if (shape->kind == SHAPE_RECTANGLE)
		return area_between((int)floor(x), (int)floor(y), (int)ceil(x + far_x),
				    (int)ceil(y + far_y));
	if (shape->kind == SHAPE_CIRCLE)
		return area_within(x - reach, y - reach, x + reach, y + reach);
	return area_within(MIN(x, far_x) - reach, MIN(y, far_y) - reach, MAX(x, far_x) + reach,
			   MAX(y, far_y) + reach);
}

/* What a shape touches in a band of rows: the columns of @outer, except those of @hole. */
struct reach {
	struct rectangle outer, hole;
};

static struct reach line_reach(const struct shape *line, struct rectangle band)
{
	double reach = outer_reach(line) + 0.5, x = line->at[0], y = line->at[1],
	       run = line->at[2] - x, fall = line->at[3] - y;
	double from = fall != 0 ? CLAMP((band.y - reach - y) / fall, 0, 1) : 0;
	double to = fall != 0 ? CLAMP((band.y + band.height - 1 + reach - y) / fall, 0, 1) : 1;

	return (struct reach){ area_within(x + MIN(from * run, to * run) - reach, band.y,
					   x + MAX(from * run, to * run) + reach,
					   band.y + band.height) };
}

static struct rectangle chord(const struct shape *circle, double radius, double off_centre,
			      struct rectangle band)
{
	if (off_centre >= radius)
		return (struct rectangle){};

	double half = sqrt(radius * radius - off_centre * off_centre);

	return area_within(circle->at[0] - half, band.y, circle->at[0] + half,
			   band.y + band.height);
}

static struct reach circle_reach(const struct shape *circle, struct rectangle band)
{
	double top = band.y - (double)circle->at[1], bottom = top + band.height - 1;

	return (struct reach){ chord(circle, outer_reach(circle) + 0.5, MAX(MAX(top, -bottom), 0),
				     band),
			       chord(circle, inner_reach(circle) - 0.5, MAX(-top, bottom), band) };
}

static struct rectangle box_hole(const struct shape *box)
{
	const float *at = box->at;
	double inset = box->thickness;

	return is_filled(box) ? (struct rectangle){}
			      : area_within(at[0] + inset, at[1] + inset,
					    (double)at[0] + at[2] - inset - 1,
					    (double)at[1] + at[3] - inset - 1);
}

/* Cuts @band, which lies within the mark's bounds, down to two pieces that do not overlap. */
static void split_band(const struct mark *mark, struct rectangle band, struct rectangle pieces[2])
{
	const struct shape *shape = &mark->shape;
	struct reach reach = { band };

	if (mark->kind == MARK_SHAPE)
		reach = shape->kind == SHAPE_LINE     ? line_reach(shape, band)
			: shape->kind == SHAPE_CIRCLE ? circle_reach(shape, band)
						      : (struct reach){ band, box_hole(shape) };

	struct rectangle outer = area_overlap(reach.outer, band),
			 hole = area_overlap(reach.hole, outer);
	int right = outer.x + outer.width, bottom = outer.y + outer.height;
	bool parted = hole.width > 0 && hole.height == band.height;

	pieces[0] = area_between(outer.x, outer.y, parted ? hole.x : right, bottom);
	pieces[1] = area_between(parted ? hole.x + hole.width : right, outer.y, right, bottom);
}

unsigned mark_pieces(const struct mark *mark, struct rectangle frame,
		     struct rectangle pieces[MAX_MARK_PIECES])
{
	struct rectangle seen = area_overlap(mark->bounds, frame);
	int edges[BANDS + 1] = { seen.y }, bottom = seen.y + seen.height;
	unsigned bands = 0;

	if (mark->kind == MARK_GLYPH || !area_pixels(seen))
		return 0;
	if (mark->kind == MARK_SHAPE && mark->shape.kind == SHAPE_RECTANGLE) {
		struct rectangle hole = box_hole(&mark->shape);

		edges[++bands] = CLAMP(hole.y, seen.y, bottom);
		edges[++bands] = CLAMP(hole.y + hole.height, seen.y, bottom);
	} else if (mark->kind == MARK_SHAPE) {
		for (int band = 1; band < BANDS; band++)
			edges[++bands] = seen.y + seen.height * band / BANDS;
	}
	edges[++bands] = bottom;
	for (unsigned i = 0; i < bands; i++)
		split_band(mark, area_between(seen.x, edges[i], seen.x + seen.width, edges[i + 1]),
			   pieces + 2 * i);
	return 2 * bands;
}

/* Porter and Duff's "over", for colours that are not premultiplied. */
static inline void pixel_cover(uint8_t *below, const uint8_t *rgb, unsigned alpha)
{
	if (alpha == 0)
		return;
	if (alpha == 255 || below[3] == 0) {
		memcpy(below, rgb, 3);
		below[3] = alpha;
		return;
	}

	unsigned upper = 255 * alpha, lower = below[3] * (255 - alpha), both = upper + lower;

	for (int channel = 0; channel < 3; channel++)
		below[channel] = (rgb[channel] * upper + below[channel] * lower + both / 2) / both;
	below[3] = (both + 127) / 255;
}

/* A convex shape covers all of a run that lies between two covered pixels. */
static struct rectangle solid_part(const struct shape *shape, struct rectangle run)
{
	int left = run.x, right = run.x + run.width;

	if (shape->kind != SHAPE_LINE && !is_filled(shape))
		return (struct rectangle){};
	while (left < right && shape_coverage(shape, left, run.y) < 1)
		left++;
	while (left < right && shape_coverage(shape, right - 1, run.y) < 1)
		right--;
	return area_between(left, run.y, right, run.y + 1);
}

static void paint_run(const struct mark *mark, const uint8_t *images, struct rectangle run,
		      const struct canvas *canvas)
{
	const struct rectangle *place = &canvas->place, *bounds = &mark->bounds;
	uint32_t color = mark->shape.color, alpha = color & 0xff;
	const uint8_t rgb[3] = { color >> 24, color >> 16, color >> 8 };
	uint8_t *to =
		canvas->rgba + 4 * ((size_t)(run.y - place->y) * place->width + (run.x - place->x));
	size_t from = (size_t)(run.y - bounds->y) * bounds->width + (run.x - bounds->x);
	bool is_shape = mark->kind == MARK_SHAPE || mark->kind == MARK_PLATE;
	struct rectangle solid = is_shape ? solid_part(&mark->shape, run) : (struct rectangle){};

	for (int x = run.x; x < run.x + run.width; x++, to += 4, from++) {
		if (rectangle_holds(solid, x, run.y)) {
			pixel_cover(to, rgb, alpha);
		} else if (mark->kind == MARK_IMAGE) {
			const uint8_t *pixel = images + mark->image_offset + 4 * from;

			pixel_cover(to, pixel, (pixel[3] * alpha + 127) / 255);
		} else if (mark->kind == MARK_GLYPH) {
			pixel_cover(to, rgb, (mark->coverage[from] * alpha + 127) / 255);
		} else {
			pixel_cover(
				to, rgb,
				(unsigned)lrint(shape_coverage(&mark->shape, x, run.y) * alpha));
		}
	}
}

void mark_paint(const struct mark *mark, const uint8_t *images, const struct canvas *canvas)
{
	struct rectangle seen = area_overlap(mark->bounds, canvas->place), runs[2];

	if (!seen.width || !(mark->shape.color & 0xff))
		return;
	for (int y = seen.y; y < seen.y + seen.height; y++) {
		split_band(mark, (struct rectangle){ seen.x, y, seen.width, 1 }, runs);
		for (size_t i = 0; i < ARRAY_SIZE(runs); i++)
			if (area_pixels(runs[i]))
				paint_run(mark, images, runs[i], canvas);
	}
}
