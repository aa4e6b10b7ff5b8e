// SPDX-License-Identifier: MIT
#include "frame.h"

#include <math.h>
#include <string.h>

#include "common/macros.h"

#define MARGIN_BYTES 128

static size_t padded_stride(size_t row_bytes, enum padding padding, int plane)
{
	return padding == PADDING_NONE	    ? row_bytes
	       : padding == PADDING_ALIGNED ? ROUND_UP(row_bytes + 1, 64)
					    : row_bytes + 3 + 4 * (size_t)plane;
}

static void lay_out(struct frame *frame)
{
	const struct frame_shape *shape = &frame->shape;
	int planes = ref_planes(&frame->format);
	size_t end = 0;

	for (int i = 0; i < planes; i++) {
		int plane = (shape->first_plane + i) % planes;
		size_t row_bytes = ref_row_bytes(&frame->format, plane, frame->width);
		size_t rows = ref_rows(&frame->format, plane, frame->height);

		if (i > 0 || shape->at_end)
			end = ROUND_UP(end, 64) + MARGIN_BYTES + (shape->padding == PADDING_ODD);
		frame->offset[plane] = end;
		frame->stride[plane] = padded_stride(row_bytes, shape->padding, plane);
		end += frame->stride[plane] * (rows - 1) + row_bytes;
	}
	frame->size = shape->at_end ? end : end + MARGIN_BYTES;
}

struct frame *frame_new(const struct ref_format *format, int width, int height,
			struct frame_shape shape)
{
	struct frame *frame = calloc(1, sizeof(*frame));

	if (!frame)
		abort();
	*frame = (struct frame){ *format, width, height, shape };
	lay_out(frame);
	if (posix_memalign((void **)&frame->block, 64, frame->size) != 0)
		abort();
	memset(frame->block, FRAME_GUARD, frame->size);
	return frame;
}

void frame_free(struct frame *frame)
{
	if (frame)
		free(frame->block);
	free(frame);
}

struct camring_image frame_image(const struct frame *frame, void *block)
{
	struct camring_image image = {};

	for (int plane = 0; plane < ref_planes(&frame->format); plane++) {
		image.data[plane] = (uint8_t *)block + frame->offset[plane];
		image.stride[plane] = frame->stride[plane];
	}
	return image;
}

void frame_randomise(struct frame *frame, uint64_t seed, double low, double high)
{
	unsigned short state[3] = { seed, seed >> 16, seed >> 32 };
	int samples = ref_row_samples(&frame->format, 0, frame->width);

	for (size_t i = 0; i < frame->size; i += sizeof(uint32_t)) {
		uint32_t bits = jrand48(state);

		memcpy(frame->block + i, &bits, MIN(sizeof(bits), frame->size - i));
	}
	for (int y = 0; ref_is_float(&frame->format) && y < frame->height; y++)
		for (int i = 0; i < samples; i++)
			frame_put(frame, 0, y, i,
				  low + (high - low) * (1.2 * erand48(state) - 0.1));
}

static bool is_guard(const uint8_t *from, const uint8_t *to)
{
	while (from < to && *from == FRAME_GUARD)
		from++;
	return from == to;
}

bool frame_guards_intact(const struct frame *frame)
{
	int planes = ref_planes(&frame->format);
	const uint8_t *gap = frame->block;

	for (int i = 0; i < planes; i++) {
		int plane = (frame->shape.first_plane + i) % planes;
		size_t row_bytes = ref_row_bytes(&frame->format, plane, frame->width);

		for (int y = 0; y < ref_rows(&frame->format, plane, frame->height); y++) {
			if (!is_guard(gap, frame_row(frame, plane, y)))
				return false;
			gap = frame_row(frame, plane, y) + row_bytes;
		}
	}
	return is_guard(gap, frame->block + frame->size);
}

double frame_difference(const struct frame *a, const struct frame *b)
{
	double worst = 0;

	for (int plane = 0; plane < ref_planes(&a->format); plane++) {
		int samples = ref_row_samples(&a->format, plane, a->width);

		for (int y = 0; y < ref_rows(&a->format, plane, a->height); y++) {
			bool same = memcmp(frame_row(a, plane, y), frame_row(b, plane, y),
					   ref_row_bytes(&a->format, plane, a->width)) == 0;

			for (int i = 0; !same && i < samples; i++) {
				double apart =
					fabs(frame_get(a, plane, y, i) - frame_get(b, plane, y, i));

				worst = isnan(apart) ? INFINITY : MAX(worst, apart);
			}
		}
	}
	return worst;
}
