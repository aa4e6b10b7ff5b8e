/* SPDX-License-Identifier: MIT */
/* Rows of the caller's images. Their ends go through a buffer, so that no step touches more. */
#pragma once

#include <string.h>

#include "camring-kernels.h"
#include "cpu/stages.h"

/* What all parts of one run share. */
struct cpu_frame {
	const struct cpu_stages *stages;
	const struct plan *plan;
	const struct camring_image *input, *output;
};

/* One step of the widest storage: four floats a pixel. */
struct spare_step {
	alignas(64) uint8_t bytes[LONGEST_STEP * 16];
};

/*
 * @x starts a pair of pixels, and a group of packed samples. The row is built in registers: a wide
 * load of narrow stores would wait until all of the last row's pixels had reached the cache.
 */
SHARED_INLINE struct stored_row row_at(const struct plan_side *side,
				       const struct camring_image *image, int x, int y)
{
	/* Two rows on, since 4:2:0 takes them in pairs. */
	struct stored_row row = { .ahead = 2 * image->stride[0] };
	size_t offset[2] = { x ? side_bytes(side, 0, x) : 0,
			     x && side->planes > 1 ? side_bytes(side, 1, x) : 0 };

	UNROLLED
	for (int plane = 0; plane < 4; plane++)
		if (plane < side->planes)
			row.plane[plane] = (uint8_t *)image->data[plane] +
					   side_row(side, plane, y) * image->stride[plane] +
					   offset[plane > 0];
	return row;
}

/* How many of the @count pixels from @x the stages can take in place, in whole steps. */
static inline int row_in_place(const struct plan_side *side, int step, int x, int count)
{
	int room = side->width - x - (sample_is_packed(side->sample) ? PACKED_OVERREAD_BYTES : 0);

	return MIN(count + step - 1, MAX(room, 0)) & -step;
}

static inline struct stored_row spare_row(const struct plan_side *side, struct spare_step *spare)
{
	struct stored_row row = {};

	for (int plane = 0; plane < side->planes; plane++)
		row.plane[plane] = spare->bytes + plane * sizeof(spare->bytes) / 4;
	return row;
}

/* One step from @x, as far as the row goes. The rest of @spare keeps whatever it held. */
static inline struct stored_row row_end_read(const struct cpu_frame *frame, int x, int y,
					     struct spare_step *spare)
{
	const struct plan_side *side = &frame->plan->in;
	struct stored_row from = row_at(side, frame->input, x, y), to = spare_row(side, spare);

	for (int plane = 0; plane < side->planes; plane++)
		memcpy(to.plane[plane], from.plane[plane],
		       side_bytes(side, plane, MIN(side->width - x, frame->stages->step)));
	return to;
}

/* The second row of a 4:2:0 pair has only its first plane. */
static inline void row_end_write(const struct cpu_frame *frame, int x, int y,
				 const struct stored_row *from)
{
	const struct plan_side *side = &frame->plan->out;
	struct stored_row to = row_at(side, frame->output, x, y);

	for (int plane = 0; plane < (y & side->chroma_row_shift ? 1 : side->planes); plane++)
		memcpy(to.plane[plane], from->plane[plane],
		       side_bytes(side, plane, MIN(side->width - x, frame->stages->step)));
}
