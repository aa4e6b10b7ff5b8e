// SPDX-License-Identifier: MIT
#include "daemon/capture/bars.h"

#include <math.h>
#include <string.h>

#include "common/picture.h"

#define BARS 8
#define ALPHA 3

struct painter {
	const struct format *format;
	uint32_t width;
	uint32_t samples[BARS][4]; /* as stored: B or V first if swapped; gray in the first */
};

static uint32_t half_from_float(float value)
{
	int exponent;
	float size = fminf(fabsf(value), 65504), fraction = frexpf(size, &exponent);
	long bits = size < 0x1p-14f ? lrintf(size * 0x1p24f)
				    : (exponent + 13L) * 1024 + lrintf(fraction * 2048);

	return (value < 0 ? 0x8000 : 0) | (uint32_t)bits;
}

static uint32_t float_sample(const struct input_settings *input, bool alpha, double level)
{
	const struct numbers *ends = &input->pixel_range;
	float value =
		(float)(ends->count && !alpha ? ends->at[0] + level * (ends->at[1] - ends->at[0])
					      : level);
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return input->format->sample == SAMPLE_F16 ? half_from_float(value) : bits;
}

/* @level runs from 0 to 1, or from -0.5 to 0.5 for chroma. */
static uint32_t sample(const struct camring_picture *picture, const struct input_settings *input,
		       int channel, double level)
{
	const struct format *format = input->format;

	if (sample_is_float(format->sample))
		return float_sample(input, channel == ALPHA, level);

	int bits = format->arrangement != ARRANGE_RGB565 ? format->bits : channel == 1 ? 6 : 5;
	int shift = input->shift.count ? (int)input->shift.at[0] : format->shift;
	bool chroma = format->model == MODEL_YUV && channel > 0;
	bool limited = picture->range == CAMRING_RANGE_LIMITED && channel != ALPHA;
	double unit = ldexp(1, bits - 8), top = ldexp(1, bits) - 1;
	double zero = unit * (chroma ? 128 : limited ? 16 : 0);
	double span = limited ? unit * (chroma ? 224 : 219) : top;

	return (uint32_t)lround(fmin(zero + span * level, top)) << shift;
}

static void mix(const struct camring_picture *picture, const struct input_settings *input,
		unsigned bar, uint32_t samples[4])
{
	static const double red_weight[] = { 0, 0.299, 0.2126, 0.2627 };
	static const double blue_weight[] = { 0, 0.114, 0.0722, 0.0593 };
	const struct format *format = input->format;
	double kr = red_weight[picture->matrix], kb = blue_weight[picture->matrix];
	double red = !(bar & 2), green = !(bar & 4), blue = !(bar & 1);
	double luma = kr * red + (1 - kr - kb) * green + kb * blue;
	double levels[4] = { format->swapped ? blue : red, green, format->swapped ? red : blue, 1 };

	if (format->model == MODEL_YUV || format->model == MODEL_GRAY) {
		levels[0] = luma;
		levels[1 + format->swapped] = (blue - luma) / (2 - 2 * kb);
		levels[2 - format->swapped] = (red - luma) / (2 - 2 * kr);
	}
	for (int channel = 0; channel < 4; channel++)
		samples[channel] = sample(picture, input, channel, fmax(levels[channel], -0.5));
}

static const uint32_t *bar_at(const struct painter *painter, size_t x)
{
	/* Edges fall on even pixels, since neighbours may share their chroma. */
	return painter->samples[MIN((x & ~(size_t)1) * BARS / painter->width, BARS - 1)];
}

static uint32_t sample_at(const struct painter *painter, unsigned plane, size_t y, size_t index)
{
	const struct format *format = painter->format;
	const uint32_t *bar = bar_at(painter, index);

	switch (format->arrangement) {
	case ARRANGE_TRIPLE:
		return bar_at(painter, index / 3)[index % 3];
	case ARRANGE_QUAD:
		return bar_at(painter, index / 4)[index % 4];
	case ARRANGE_YUYV:
		return bar_at(painter, index / 2)[index % 2 ? 1 + index / 2 % 2 : 0];
	case ARRANGE_UYVY:
		return bar_at(painter, index / 2)[index % 2 ? 0 : 1 + index / 2 % 2];
	case ARRANGE_SEMIPLANAR:
		return bar[plane ? 1 + index % 2 : 0];
	case ARRANGE_PLANAR:
		return bar_at(painter, plane ? 2 * index : index)[plane];
	case ARRANGE_RGB565:
		return bar[0] << 11 | bar[1] << 5 | bar[2];
	default:
		if (format->model != MODEL_BAYER)
			return bar[0];
		return bar[(index % 2 != format->red_x) + (y % 2 != format->red_y)];
	}
}

static void draw_row(const struct painter *painter, unsigned plane, size_t y, uint8_t *row,
		     size_t row_bytes)
{
	enum sample_type type = painter->format->sample;
	size_t group = sample_group(type), group_bytes = group * sample_bits(type) / 8;
	int low_bits = sample_bits(type) - 8;

	for (size_t at = 0; at < row_bytes / group_bytes; at++) {
		uint64_t word = 0;

		for (size_t i = 0; i < group; i++) {
			uint64_t value = sample_at(painter, plane, y, at * group + i);

			if (sample_is_packed(type))
				value = value >> low_bits << 8 * i |
					(value & ((1u << low_bits) - 1))
						<< (8 * group + low_bits * i);
			word |= value;
		}
		for (size_t i = 0; i < group_bytes; i++)
			*row++ = word >> 8 * i;
	}
}

void bars_draw(const struct camring_picture *picture, const struct input_settings *input,
	       void *data)
{
	struct painter painter = { input->format, picture->width };

	for (unsigned bar = 0; bar < BARS; bar++)
		mix(picture, input, bar, painter.samples[bar]);
	for (unsigned plane = 0; plane < picture->planes; plane++) {
		size_t stride = picture->stride[plane], bytes = picture_row_bytes(picture, plane);
		uint8_t *row = (uint8_t *)data + picture->offset[plane];

		for (size_t y = 0; y < picture_rows(picture, plane); y++, row += stride) {
			if (y < 2)
				draw_row(&painter, plane, y, row, bytes);
			else
				memcpy(row, row - 2 * stride, bytes);
		}
	}
}
