/* SPDX-License-Identifier: MIT */
/* The bytes of each format, from V4L2's documentation. On purpose it shares nothing with lib/. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum ref_model { REF_RGB, REF_GRAY, REF_YUV, REF_BAYER };
enum ref_coding { REF_BYTE, REF_WORD, REF_HALF, REF_FLOAT, REF_CSI2, REF_565 };

struct ref_format {
	const char *name;
	enum ref_model model;
	enum ref_coding coding;
	int bits;
	/* The samples that repeat along a row of each plane. L is gray, M a mosaic, X unused. */
	const char *planes[4];
	bool output;
	bool half_height; /* of every plane but the first */
	int shift;
	const char *tile; /* the mosaic's colours, row by row */
};

extern const struct ref_format ref_formats[];
extern const size_t ref_format_count;

const struct ref_format *ref_format_find(const char *name);
struct ref_format ref_format_as_chw(const struct ref_format *format);
bool ref_is_float(const struct ref_format *format);
int ref_planes(const struct ref_format *format);
int ref_rows(const struct ref_format *format, int plane, int height);

/* How many pixels one repeat of a plane's samples covers. */
int ref_repeat_pixels(const struct ref_format *format, int plane);
int ref_row_samples(const struct ref_format *format, int plane, int width);
size_t ref_row_bytes(const struct ref_format *format, int plane, int width);

/* A sample as it is stored: a word keeps its shift and its spare bits. */
double ref_sample_get(const struct ref_format *format, const uint8_t *row, int index);

/* For bytes, words and floats; @value must fit. */
void ref_sample_put(const struct ref_format *format, uint8_t *row, int index, double value);
