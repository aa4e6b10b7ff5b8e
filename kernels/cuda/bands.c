// SPDX-License-Identifier: MIT
#include "cuda/bands.h"

#include <stdlib.h>

/* A band costs a few microseconds, in which this much crosses PCIe. */
#define BAND_COST_BYTES (256 << 10)

/* Even, as rows that share their chroma must arrive together. */
#define MARGIN ROUND_UP(DEMOSAIC_REACH, 2)

/*
 * The count balances the wait for the first band against the cost of each. Where more goes out than
 * comes in, bands grow, so that the first results leave sooner.
 */
struct banding banding_for(const struct plan_side *input, size_t written_bytes, bool overlaps)
{
	double bytes = (double)side_total_bytes(input);
	int count = MAX((int)sqrt(bytes / BAND_COST_BYTES), 1);

	return (struct banding){ count, input->height, overlaps ? MARGIN : 0,
				 sqrt(CLAMP((double)written_bytes / bytes, 0.3, 3)) };
}

static int rows_in_bands(const struct banding *banding, int count)
{
	double sum = 0, total = 0;

	if (count == 0)
		return 0;
	for (int i = 0; i < banding->count; i++) {
		total += pow(banding->growth, i);
		sum = i < count ? total : sum;
	}
	return MIN(ROUND_UP((int)ceil(sum / total * banding->height), TILE_HEIGHT) +
			   banding->margin,
		   banding->height);
}

struct band banding_get(const struct banding *banding, int index)
{
	return (struct band){ rows_in_bands(banding, index), rows_in_bands(banding, index + 1) };
}

static int tiled_rows(const struct plan *plan, int arrived)
{
	if (arrived == plan->in.height)
		return arrived;
	return MAX(arrived - (route_overlaps(plan) ? MARGIN : 0), 0) / TILE_HEIGHT * TILE_HEIGHT;
}

struct rectangle band_tiles(const struct plan *plan, struct band band)
{
	int top = tiled_rows(plan, band.top);

	return (struct rectangle){ 0, top, plan->in.width, tiled_rows(plan, band.bottom) - top };
}

/* The output and its picture along the way that the input's rows follow each other. */
struct course {
	int length, block, picture_start, picture_length;
};

/* Where the blocks that have their rows end; or where they start, if the picture runs upwards. */
static int composed_edge(const struct plan *plan, struct course course, int arrived)
{
	const struct plan_axis *axis = &plan->sampler.y;
	bool upwards = axis->step < 0;

	if (arrived == plan->in.height)
		return upwards ? 0 : course.length;
	if (plan->sampler.sampling == SAMPLING_WARP)
		return 0;

	double step = fabsf(axis->step);
	double highest = axis->start - (upwards ? step * (course.picture_length - 1) : 0);
	int past_the_span = 2 + MARGIN; /* a cubic's taps, and a demosaic's */
	double reach = axis->span / 2 + (double)past_the_span + step * plan->effects.filter.radius;
	int ready = (int)CLAMP((arrived - reach - highest) / step, 0, course.picture_length);

	if (ready == 0)
		return upwards ? course.length : 0;
	if (!upwards)
		return (course.picture_start + ready) / course.block * course.block;
	return MIN(ROUND_UP(course.picture_start + course.picture_length - ready, course.block),
		   course.length);
}

struct rectangle band_composed(const struct plan *plan, const struct compose_kernel *kernel,
			       struct band band)
{
	const struct rectangle *picture = &plan->sampler.picture;
	const struct plan_side *out = &plan->out;
	bool transposed = plan->sampler.transposed;
	struct course course = transposed ? (struct course){ out->width, kernel->width, picture->x,
							     picture->width }
					  : (struct course){ out->height, kernel->height,
							     picture->y, picture->height };
	int before = composed_edge(plan, course, band.top),
	    after = composed_edge(plan, course, band.bottom);
	int start = MIN(before, after), length = abs(after - before);

	return transposed ? (struct rectangle){ start, 0, length, out->height }
			  : (struct rectangle){ 0, start, out->width, length };
}
