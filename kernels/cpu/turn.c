// SPDX-License-Identifier: MIT
#include "cpu/turn.h"

/* Whole cache lines in each row of the output, from a strip that the L2 cache holds. */
#define STRIP_ROWS 64

bool turn_plan_upright(const struct plan *plan, struct plan *upright)
{
	if (!plan->sampler.transposed || plan->out.planes > 1 ||
	    arrangement_is_subsampled(plan->out.arrangement) || plan_has_effects(plan))
		return false;
	*upright = *plan;
	upright->sampler.transposed = false;
	upright->sampler.picture.width = upright->out.width = plan->out.height;
	upright->sampler.picture.height = upright->out.height = plan->out.width;
	return true;
}

/* An odd number of cache lines, so that a column's pixels share no cache set. */
static size_t strip_stride(const struct plan *upright)
{
	return ROUND_UP(side_bytes(&upright->out, 0, upright->out.width), 128) + 64;
}

size_t turn_scratch_bytes(const struct plan *upright)
{
	return STRIP_ROWS * strip_stride(upright);
}

SHARED_INLINE void transpose(const uint8_t *strip, size_t stride, int columns, int rows,
			     size_t pixel_bytes, uint8_t *to, size_t to_stride)
{
	/* Three bytes move quickest as four, of which the next pixel overwrites the last. */
	size_t moved = pixel_bytes == 3 ? 4 : pixel_bytes, last = rows - 1;

	for (int x = 0; x < columns; x++, strip += pixel_bytes, to += to_stride) {
		for (size_t at = 0; at < rows * pixel_bytes && x + 4 < columns; at += 64)
			__builtin_prefetch(to + 4 * to_stride + at);
		UNROLLED
		for (size_t y = 0; y < last; y++)
			memcpy(to + y * pixel_bytes, strip + y * stride, moved);
		memcpy(to + last * pixel_bytes, strip + last * stride, pixel_bytes);
	}
}

void turn_convert(const struct cpu_frame *frame, const struct fixed_map *map, uint8_t *scratch,
		  int left, int right)
{
	const struct plan_side *out = &frame->plan->out;
	const struct camring_image strip = { { scratch }, { strip_stride(frame->plan) } };
	const struct cpu_frame into_strip = { frame->stages, frame->plan, frame->input, &strip };
	size_t pixel_bytes = side_bytes(out, 0, 1), to_stride = frame->output->stride[0];

	for (int x = left; x < right; x += STRIP_ROWS) {
		uint8_t *to = (uint8_t *)frame->output->data[0] + x * pixel_bytes;
		int rows = MIN(STRIP_ROWS, right - x);
		struct fixed_map moved_down = *map;

		moved_down.top += map->down * x;
		plain_convert(&into_strip, &moved_down, NULL, 0, rows);
		if (pixel_bytes == 3)
			transpose(scratch, strip.stride[0], out->width, rows, 3, to, to_stride);
		else if (pixel_bytes == 4)
			transpose(scratch, strip.stride[0], out->width, rows, 4, to, to_stride);
		else
			transpose(scratch, strip.stride[0], out->width, rows, 1, to, to_stride);
	}
}
