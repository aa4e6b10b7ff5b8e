// SPDX-License-Identifier: MIT
#include "draw/mask.h"

#include <errno.h>
#include <string.h>

#include "backend.h"
#include "common/picture.h"
#include "draw/area.h"

/* A whole number of pixels in every format whose black is not all zero. */
#define PATTERN_BYTES 48
#define HALF_FLOAT_ONE 0x3c00

int masks_check(const struct input_settings *input, struct camring_error *error)
{
	for (unsigned i = 0; i < input->masks.count; i++) {
		struct rectangle mask = input->masks.at[i];

		if (mask.x + mask.width <= (int)input->size.width &&
		    mask.y + mask.height <= (int)input->size.height)
			continue;
		error_blame(error, CAMRING_INPUT, "mask",
			    "mask %d,%d,%dx%d reaches past the %ux%u frame; keep it inside, or set "
			    "the size that it is meant for",
			    mask.x, mask.y, mask.width, mask.height, input->size.width,
			    input->size.height);
		return error_at_use(error, -EINVAL, i);
	}
	return 0;
}

int masks_check_compressed(const struct input_settings *input, struct camring_error *error)
{
	if (!input->masks.count)
		return 0;
	return error_blame(error, CAMRING_OUTPUT, "format",
			   "format native would pass mjpeg on without its mask; use a decoded "
			   "format such as i420, or an uncompressed camera format");
}

static struct rectangle mask_extent(const struct input_settings *input, unsigned index)
{
	const struct format *format = input->format;
	struct rectangle mask = input->masks.at[index];
	bool tiled = format->model == MODEL_BAYER;
	int across = MAX(sample_group(format->sample), tiled || format->model == MODEL_YUV ? 2 : 1);
	int down = tiled || format->half_height ? 2 : 1;

	return area_between(mask.x / across * across, mask.y / down * down,
			    MIN(ROUND_UP(mask.x + mask.width, across), (int)input->size.width),
			    MIN(ROUND_UP(mask.y + mask.height, down), (int)input->size.height));
}

struct masks masks_extents(const struct input_settings *input)
{
	struct masks extents = { input->masks.count };

	for (unsigned i = 0; i < extents.count; i++)
		extents.at[i] = mask_extent(input, i);
	return extents;
}

/* In bytes and rows of a plane. */
static struct rectangle plane_extent(const struct input_settings *input, unsigned index, int plane)
{
	const struct format *format = input->format;
	struct rectangle extent = mask_extent(input, index);
	int rows = plane && format->half_height ? 2 : 1;

	return area_between(
		(int)storage_bytes(format->arrangement, format->sample, plane, extent.x),
		extent.y / rows,
		(int)storage_bytes(format->arrangement, format->sample, plane,
				   extent.x + extent.width),
		DIV_ROUND_UP(extent.y + extent.height, rows));
}

static uint8_t *first_byte(const struct camring_image *image, int plane, struct rectangle bytes)
{
	return (uint8_t *)image->data[plane] + bytes.y * image->stride[plane] + bytes.x;
}

static bool is_chroma(enum arrangement arrangement, int plane, unsigned index)
{
	return plane > 0 || (arrangement == ARRANGE_YUYV && index % 2) ||
	       (arrangement == ARRANGE_UYVY && index % 2 == 0);
}

/* Sample @index of a row that is black and opaque. Mosaics get zero. */
static double black_sample(const struct input_settings *input, int plane, unsigned index)
{
	const struct format *format = input->format;
	bool alpha = format->arrangement == ARRANGE_QUAD && index % 4 == 3;
	int shift = (int)number_or(&input->shift, 0, format->shift);

	if (format->model == MODEL_FLOW || format->model == MODEL_POINTS)
		return NAN;
	/* Gray may be depth, where anything above zero is a surface. */
	if (sample_is_float(format->sample))
		return fmin(number_or(&input->pixel_range, alpha, alpha),
			    format->model == MODEL_GRAY ? 0 : INFINITY);
	if (format->model != MODEL_YUV)
		return alpha ? (1 << format->bits) - 1 : 0;
	if (is_chroma(format->arrangement, plane, index))
		return 1 << (format->bits - 1 + shift);
	return input->range == CAMRING_RANGE_FULL ? 0 : 16 << (format->bits - 8 + shift);
}

/* To 11 bits, and with tiny values as zero: enough for black and white. */
static uint16_t half_float(double value)
{
	int exponent;
	double fraction = frexp(MIN(fabs(value), 65504), &exponent);

	if (fraction == 0 || exponent < -13)
		return 0;
	return (value < 0) << 15 |
	       (HALF_FLOAT_ONE + (exponent - 2) * 1024 + lround(fraction * 2048));
}

static void make_pattern(const struct input_settings *input, int plane,
			 uint8_t pattern[PATTERN_BYTES])
{
	enum sample_type type = input->format->sample;
	unsigned bytes = sample_is_packed(type) ? 1 : sample_bits(type) / 8;

	for (unsigned i = 0; i < PATTERN_BYTES / bytes; i++) {
		double value = black_sample(input, plane, i);
		float real = (float)value;
		uint16_t word = type == SAMPLE_F16   ? half_float(value)
				: type == SAMPLE_F32 ? 0
						     : (uint16_t)value;

		memcpy(pattern + i * bytes, type == SAMPLE_F32 ? (void *)&real : (void *)&word,
		       bytes);
	}
}

/* It only writes, since reading a capture buffer can be very slow. */
static void fill_rows(uint8_t *row, size_t stride, struct rectangle bytes, const uint8_t *pattern)
{
	for (int y = 0; y < bytes.height; y++, row += stride) {
		int done = 0;

		for (; done + PATTERN_BYTES <= bytes.width; done += PATTERN_BYTES)
			memcpy(row + done, pattern, PATTERN_BYTES);
		memcpy(row + done, pattern, bytes.width - done);
	}
}

void masks_blank(const struct input_settings *input, const struct camring_image *image)
{
	uint8_t pattern[PATTERN_BYTES];

	for (int plane = 0;
	     input->masks.count && plane < arrangement_planes(input->format->arrangement);
	     plane++) {
		make_pattern(input, plane, pattern);
		for (unsigned i = 0; i < input->masks.count; i++) {
			struct rectangle bytes = plane_extent(input, i, plane);

			fill_rows(first_byte(image, plane, bytes), image->stride[plane], bytes,
				  pattern);
		}
	}
}

struct masker {
	struct camring_engine *engine;
	struct input_settings input;
	struct camring_picture picture;
	struct camring_image copy;
	struct camring_image black; /* under the masks; only where the back end does the copying */
};

CAMRING_DEFINE_AUTO(masker)

static int masker_alloc(struct masker *masker, struct camring_image *image,
			struct camring_error *error)
{
	void *memory;
	int err = camring_memory_alloc(masker->engine, CAMRING_MEMORY_DEVICE, masker->picture.size,
				       &memory, error);

	if (err == 0)
		*image = camring_image_at(&masker->picture, memory);
	return err;
}

static int masker_copy(struct masker *masker, const struct camring_image *to,
		       const struct camring_image *from, int plane, struct rectangle bytes,
		       struct camring_error *error)
{
	struct camring_engine *engine = masker->engine;

	return engine->backend->copy_rows(engine, first_byte(to, plane, bytes), to->stride[plane],
					  first_byte(from, plane, bytes), from->stride[plane],
					  bytes.width, bytes.height, error);
}

static int masker_copy_masks(struct masker *masker, const struct camring_image *to,
			     const struct camring_image *from, struct camring_error *error)
{
	int err = 0;

	for (int plane = 0; plane < (int)masker->picture.planes; plane++)
		for (unsigned i = 0; err == 0 && i < masker->input.masks.count; i++)
			err = masker_copy(masker, to, from, plane,
					  plane_extent(&masker->input, i, plane), error);
	return err;
}

static int masker_load_black(struct masker *masker, struct camring_error *error)
{
	CAMRING_AUTO_FREE void *memory = malloc(masker->picture.size);

	if (!memory)
		return error_set(error, -ENOMEM, "out of memory");

	struct camring_image black = camring_image_at(&masker->picture, memory);

	masks_blank(&masker->input, &black);
	return masker_alloc(masker, &masker->black, error)
		       ?: masker_copy_masks(masker, &masker->black, &black, error);
}

int masker_new(struct camring_engine *engine, const struct input_settings *input,
	       struct masker **out, struct camring_error *error)
{
	if (!input->masks.count || input->blanked)
		return 0;

	CAMRING_AUTO(masker) *masker = malloc(sizeof(*masker));

	if (!masker)
		return error_set(error, -ENOMEM, "out of memory");
	*masker = (struct masker){ engine, *input };
	picture_init(&masker->picture, input->format, CAMRING_LAYOUT_HWC, input->size.width,
		     input->size.height, 0);

	int err = masker_alloc(masker, &masker->copy, error);

	if (err == 0 && camring_engine_backend(engine) == CAMRING_BACKEND_CUDA)
		err = masker_load_black(masker, error);
	if (err < 0)
		return err;
	*out = CAMRING_MOVE(masker);
	return 0;
}

void masker_free(struct masker *masker)
{
	if (!masker)
		return;
	camring_memory_free(masker->engine, CAMRING_MEMORY_DEVICE, masker->copy.data[0]);
	camring_memory_free(masker->engine, CAMRING_MEMORY_DEVICE, masker->black.data[0]);
	free(masker);
}

bool maskers_agree(const struct masker *one, const struct masker *other)
{
	return one && other
		       ? memcmp(&one->input.masks, &other->input.masks, sizeof(struct masks)) == 0
		       : one == other;
}

int masker_apply(struct masker *masker, const struct camring_image **image,
		 struct camring_error *error)
{
	if (!masker)
		return 0;

	const struct camring_picture *picture = &masker->picture;
	int err = 0;

	for (int plane = 0; plane < (int)picture->planes && err == 0; plane++)
		err = masker_copy(masker, &masker->copy, *image, plane,
				  area_between(0, 0, (int)picture_row_bytes(picture, plane),
					       (int)picture_rows(picture, plane)),
				  error);
	if (masker->black.data[0])
		err = err ?: masker_copy_masks(masker, &masker->copy, &masker->black, error);
	else
		masks_blank(&masker->input, &masker->copy);
	*image = &masker->copy;
	return err;
}
