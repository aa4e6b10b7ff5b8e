/* SPDX-License-Identifier: MIT */
/* A frame in one block of memory, with guard bytes around its rows. */
#pragma once

#include "camring-kernels.h"
#include "common/cleanup.h"
#include "formats.h"

#define FRAME_GUARD 0xa5

enum padding {
	PADDING_NONE,
	PADDING_ALIGNED, /* strides and starts are multiples of 64, as drivers give them */
	PADDING_ODD,	 /* strides and starts are anything */
	PADDING_KINDS
};

struct frame_shape {
	enum padding padding;
	bool at_end;	 /* the block ends with a row's last byte; else it starts with a first */
	int first_plane; /* in the block, so that each plane gets to lie at an edge */
};

struct frame {
	struct ref_format format;
	int width, height;
	struct frame_shape shape;
	size_t offset[4], stride[4];
	size_t size;
	uint8_t *block;
};

/* Full of guard bytes. Aborts without memory. */
struct frame *frame_new(const struct ref_format *format, int width, int height,
			struct frame_shape shape);
void frame_free(struct frame *frame);
CAMRING_DEFINE_AUTO(frame)

/* The frame's planes in a copy of its block. */
struct camring_image frame_image(const struct frame *frame, void *block);

static inline uint8_t *frame_row(const struct frame *frame, int plane, int y)
{
	return frame->block + frame->offset[plane] + frame->stride[plane] * y;
}

static inline double frame_get(const struct frame *frame, int plane, int y, int index)
{
	return ref_sample_get(&frame->format, frame_row(frame, plane, y), index);
}

static inline void frame_put(struct frame *frame, int plane, int y, int index, double value)
{
	ref_sample_put(&frame->format, frame_row(frame, plane, y), index, value);
}

/* Every bit is random, padding included. Floats stray a little outside @low..@high. */
void frame_randomise(struct frame *frame, uint64_t seed, double low, double high);

bool frame_guards_intact(const struct frame *frame);

/* The largest difference between the samples of two frames of one format and size. */
double frame_difference(const struct frame *a, const struct frame *b);
