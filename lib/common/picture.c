// SPDX-License-Identifier: MIT
#include "common/picture.h"

#include <errno.h>

/* Noise at the highest JPEG quality takes about 2.7 bytes a pixel in 4:2:2. */
#define COMPRESSED_BYTES_PER_PIXEL 3
#define COMPRESSED_HEADER_BYTES 65536

enum arrangement picture_arrangement(const struct camring_picture *picture)
{
	return picture->layout == CAMRING_LAYOUT_CHW && picture->planes > 1
		       ? ARRANGE_CHW
		       : format_get(picture->format)->arrangement;
}

size_t picture_row_bytes(const struct camring_picture *picture, unsigned plane)
{
	return storage_bytes(picture_arrangement(picture), format_get(picture->format)->sample,
			     (int)plane, picture->width);
}

uint32_t picture_rows(const struct camring_picture *picture, unsigned plane)
{
	bool halved = plane > 0 && format_get(picture->format)->half_height;

	return halved ? (picture->height + 1) / 2 : picture->height;
}

int picture_init(struct camring_picture *picture, const struct format *format,
		 enum camring_layout layout, uint32_t width, uint32_t height, uint32_t stride_bytes)
{
	struct camring_picture laid = {
		.format = format_id(format),
		.layout = layout,
		.matrix = CAMRING_MATRIX_BT601,
		.range = format->model == MODEL_YUV ? CAMRING_RANGE_LIMITED : CAMRING_RANGE_FULL,
		.width = width,
		.height = height,
		.bits = format->bits,
		.shift = format->shift,
		.white = { 1, 1, 1 },
		.planes = layout == CAMRING_LAYOUT_CHW
				  ? format_channels(format)
				  : (unsigned)arrangement_planes(format->arrangement),
	};

	if (!width || !height || width > CAMRING_MAX_SIDE || height > CAMRING_MAX_SIDE)
		return -EINVAL;
	if (format->arrangement == ARRANGE_COMPRESSED) {
		laid.size = (uint64_t)width * height * COMPRESSED_BYTES_PER_PIXEL +
			    COMPRESSED_HEADER_BYTES;
		*picture = laid;
		return 0;
	}
	if (stride_bytes && stride_bytes < picture_row_bytes(&laid, 0))
		return -EINVAL;

	for (unsigned plane = 0; plane < laid.planes; plane++) {
		bool halved = plane > 0 && format->arrangement == ARRANGE_PLANAR;

		laid.stride[plane] = MAX(halved ? stride_bytes / 2 : stride_bytes,
					 picture_row_bytes(&laid, plane));
		laid.offset[plane] = laid.size;
		laid.size += (uint64_t)laid.stride[plane] * picture_rows(&laid, plane);
	}
	*picture = laid;
	return 0;
}
