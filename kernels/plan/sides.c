// SPDX-License-Identifier: MIT
#include "plan/sides.h"

#include "common/picture.h"

struct camring_image camring_image_at(const struct camring_picture *picture, const void *data)
{
	struct camring_image image = {};

	for (unsigned plane = 0; plane < picture->planes; plane++) {
		image.data[plane] = (uint8_t *)data + picture->offset[plane];
		image.stride[plane] = picture->stride[plane];
	}
	return image;
}

struct plan_side plan_side_of(const struct camring_picture *picture)
{
	const struct format *format = format_get(picture->format);

	return (struct plan_side){
		.arrangement = picture_arrangement(picture),
		.sample = format->sample,
		.width = (int)picture->width,
		.height = (int)picture->height,
		.planes = (int)picture->planes,
		.chroma_row_shift = format->half_height,
	};
}

void plan_input(struct plan *plan, const struct camring_picture *picture)
{
	*plan = (struct plan){
		.in = plan_side_of(picture),
		.shift = picture->shift,
		.mask = (1u << MIN(picture->bits, 16)) - 1,
	};
}
