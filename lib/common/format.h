/* SPDX-License-Identifier: MIT */
/* The one table of pixel formats. */
#pragma once

#include "camring-format.h"
#include "common/storage.h"

enum colour_model {
	MODEL_RGB,
	MODEL_GRAY,
	MODEL_YUV,
	MODEL_BAYER,
	MODEL_POINTS,
	MODEL_FLOW,
	MODEL_NONE
};

struct format {
	const char *name;
	const char *fourcc;	 /* V4L2's, or NULL */
	const char *fourcc_twin; /* V4L2's other code for it, mostly with a buffer for each plane */
	enum colour_model model;
	enum arrangement arrangement;
	enum sample_type sample;
	uint8_t bits;	      /* that carry the value */
	uint8_t shift;	      /* from bit 0 up to the value */
	bool output;	      /* a stream can be made in it */
	bool swapped;	      /* B comes before R, or V before U */
	bool alpha;	      /* the fourth sample means something */
	bool half_height;     /* two rows share their chroma */
	uint8_t red_x, red_y; /* in the Bayer tile */
};

/* NULL for a number that is no format, so that counting up from 1 lists them all. */
const struct format *format_get(uint32_t id);
enum camring_format format_id(const struct format *format);

/* By plain name or fourcc, in any case unless only case tells two fourccs apart. Else NULL. */
const struct format *format_from_name(const char *name);
const struct format *format_from_fourcc(uint32_t fourcc);

/* The format with the same channels in the same places, but samples of another kind; or NULL. */
const struct format *format_sibling(const struct format *like, enum sample_type sample,
				    unsigned bits);

/* "Y16" as V4L2 counts it, padded with spaces. 0 for NULL. */
uint32_t fourcc_code(const char *text);

/* Padding included. */
unsigned format_channels(const struct format *format);

/* Not points, flow or compressed bytes. */
static inline bool format_is_picture(const struct format *format)
{
	return format->model <= MODEL_BAYER;
}
