// SPDX-License-Identifier: MIT
#include "formats.h"

#include <math.h>
#include <string.h>

/* clang-format off */
#define PLAIN(depth, coding, bits) \
	{ "rgb" depth,  REF_RGB,  coding, bits, { "RGB" },  true }, \
	{ "bgr" depth,  REF_RGB,  coding, bits, { "BGR" },  true }, \
	{ "rgba" depth, REF_RGB,  coding, bits, { "RGBA" }, true }, \
	{ "bgra" depth, REF_RGB,  coding, bits, { "BGRA" }, true }, \
	{ "gray" depth, REF_GRAY, coding, bits, { "L" },    true }

#define BAYER(depth, coding, bits, output) \
	{ "bayer-rggb" depth, REF_BAYER, coding, bits, { "M" }, output, .tile = "RGGB" }, \
	{ "bayer-grbg" depth, REF_BAYER, coding, bits, { "M" }, output, .tile = "GRBG" }, \
	{ "bayer-gbrg" depth, REF_BAYER, coding, bits, { "M" }, output, .tile = "GBRG" }, \
	{ "bayer-bggr" depth, REF_BAYER, coding, bits, { "M" }, output, .tile = "BGGR" }

const struct ref_format ref_formats[] = {
	PLAIN("8",   REF_BYTE,  8),
	PLAIN("16",  REF_WORD,  16),
	PLAIN("16f", REF_HALF,  16),
	PLAIN("32f", REF_FLOAT, 32),

	{ "rgbx8",   REF_RGB,  REF_BYTE, 8,  { "RGBX" } },
	{ "bgrx8",   REF_RGB,  REF_BYTE, 8,  { "BGRX" } },
	{ "rgb565",  REF_RGB,  REF_565,  5,  { "RGB" } },
	{ "gray10",  REF_GRAY, REF_WORD, 10, { "L" } },
	{ "gray10p", REF_GRAY, REF_CSI2, 10, { "L" } },
	{ "gray12",  REF_GRAY, REF_WORD, 12, { "L" } },
	{ "gray14",  REF_GRAY, REF_WORD, 14, { "L" } },
	{ "z16",     REF_GRAY, REF_WORD, 16, { "L" } },

	{ "yuyv", REF_YUV, REF_BYTE, 8,  { "YUYV" }, .output = true },
	{ "yvyu", REF_YUV, REF_BYTE, 8,  { "YVYU" } },
	{ "uyvy", REF_YUV, REF_BYTE, 8,  { "UYVY" }, .output = true },
	{ "vyuy", REF_YUV, REF_BYTE, 8,  { "VYUY" } },
	{ "nv12", REF_YUV, REF_BYTE, 8,  { "Y", "UV" }, .half_height = true, .output = true },
	{ "nv21", REF_YUV, REF_BYTE, 8,  { "Y", "VU" }, .half_height = true },
	{ "nv16", REF_YUV, REF_BYTE, 8,  { "Y", "UV" } },
	{ "nv61", REF_YUV, REF_BYTE, 8,  { "Y", "VU" } },
	{ "i420", REF_YUV, REF_BYTE, 8,  { "Y", "U", "V" }, .half_height = true, .output = true },
	{ "yv12", REF_YUV, REF_BYTE, 8,  { "Y", "V", "U" }, .half_height = true, .output = true },
	{ "i422", REF_YUV, REF_BYTE, 8,  { "Y", "U", "V" } },
	{ "p010", REF_YUV, REF_WORD, 10, { "Y", "UV" }, .half_height = true, .shift = 6 },
	{ "p016", REF_YUV, REF_WORD, 16, { "Y", "UV" }, .half_height = true },

	BAYER("8",   REF_BYTE, 8,  true),
	BAYER("10",  REF_WORD, 10, true),
	BAYER("12",  REF_WORD, 12, true),
	BAYER("14",  REF_WORD, 14, true),
	BAYER("16",  REF_WORD, 16, true),
	BAYER("10p", REF_CSI2, 10, false),
	BAYER("12p", REF_CSI2, 12, false),
	BAYER("14p", REF_CSI2, 14, false),
};
/* clang-format on */

const size_t ref_format_count = sizeof(ref_formats) / sizeof(ref_formats[0]);

const struct ref_format *ref_format_find(const char *name)
{
	for (size_t i = 0; i < ref_format_count; i++)
		if (strcmp(ref_formats[i].name, name) == 0)
			return &ref_formats[i];
	return NULL;
}

struct ref_format ref_format_as_chw(const struct ref_format *format)
{
	static const char letters[][2] = { "R", "G", "B", "A", "L" };
	struct ref_format chw = *format;

	for (int plane = 0; format->planes[0][plane]; plane++)
		for (size_t i = 0; i < sizeof(letters) / sizeof(letters[0]); i++)
			if (letters[i][0] == format->planes[0][plane])
				chw.planes[plane] = letters[i];
	return chw;
}

bool ref_is_float(const struct ref_format *format)
{
	return format->coding == REF_HALF || format->coding == REF_FLOAT;
}

int ref_planes(const struct ref_format *format)
{
	int count = 0;

	while (count < 4 && format->planes[count])
		count++;
	return count;
}

int ref_rows(const struct ref_format *format, int plane, int height)
{
	return plane > 0 && format->half_height ? (height + 1) / 2 : height;
}

int ref_repeat_pixels(const struct ref_format *format, int plane)
{
	return strpbrk(format->planes[plane], "UV") ? 2 : 1;
}

int ref_row_samples(const struct ref_format *format, int plane, int width)
{
	int pixels = ref_repeat_pixels(format, plane);

	return (width + pixels - 1) / pixels * (int)strlen(format->planes[plane]);
}

static int csi2_group_samples(const struct ref_format *format)
{
	return format->bits == 12 ? 2 : 4;
}

size_t ref_row_bytes(const struct ref_format *format, int plane, int width)
{
	size_t samples = ref_row_samples(format, plane, width), group = csi2_group_samples(format);

	switch (format->coding) {
	case REF_BYTE:
		return samples;
	case REF_FLOAT:
		return 4 * samples;
	case REF_565:
		return 2 * (size_t)width;
	case REF_CSI2:
		return (samples + group - 1) / group * group * format->bits / 8;
	default:
		return 2 * samples;
	}
}

static unsigned word_get(const uint8_t *row, size_t index)
{
	return row[2 * index] | row[2 * index + 1] << 8;
}

/* A group holds the top byte of each sample, then their low bits as one little-endian number. */
static unsigned csi2_get(const struct ref_format *format, const uint8_t *row, int index)
{
	int samples = csi2_group_samples(format), bytes = samples * format->bits / 8;
	int low_bits = format->bits - 8, place = index % samples;
	const uint8_t *group = row + (size_t)(index / samples) * bytes;
	unsigned low = 0;

	for (int i = samples; i < bytes; i++)
		low |= (unsigned)group[i] << 8 * (i - samples);
	return group[place] << low_bits | (low >> low_bits * place & ((1u << low_bits) - 1));
}

static double half_value(unsigned half)
{
	int exponent = (int)(half >> 10 & 31), fraction = (int)(half & 1023);
	double size = exponent == 31 ? (fraction ? NAN : INFINITY)
		      : exponent     ? (1024 + fraction) * 0x1p-25 * (1 << exponent)
				     : fraction * 0x1p-24;

	return half >> 15 ? -size : size;
}

static unsigned half_bits(double value)
{
	double size = fabs(value);
	int exponent = size < 0x1p-14 ? -14 : ilogb(size);

	return (value < 0 ? 0x8000 : 0) + (exponent + 14) * 1024 +
	       (unsigned)lrint(ldexp(size, 10 - exponent));
}

double ref_sample_get(const struct ref_format *format, const uint8_t *row, int index)
{
	static const int shift_565[] = { 11, 5, 0 }, mask_565[] = { 31, 63, 31 };
	float single;

	switch (format->coding) {
	case REF_BYTE:
		return row[index];
	case REF_WORD:
		return word_get(row, index);
	case REF_HALF:
		return half_value(word_get(row, index));
	case REF_CSI2:
		return csi2_get(format, row, index);
	case REF_565:
		return word_get(row, index / 3) >> shift_565[index % 3] & mask_565[index % 3];
	default:
		memcpy(&single, row + sizeof(single) * index, sizeof(single));
		return single;
	}
}

void ref_sample_put(const struct ref_format *format, uint8_t *row, int index, double value)
{
	if (format->coding == REF_FLOAT) {
		float single = (float)value;

		memcpy(row + sizeof(single) * index, &single, sizeof(single));
	} else if (format->coding == REF_BYTE) {
		row[index] = (uint8_t)lrint(value);
	} else {
		unsigned word = format->coding == REF_HALF ? half_bits(value) : lrint(value);

		row[2 * (size_t)index] = word & 255;
		row[2 * (size_t)index + 1] = word >> 8;
	}
}
