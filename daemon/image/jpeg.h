/* SPDX-License-Identifier: MIT */
/* The frames of MJPEG, through libjpeg-turbo. They may leave out the standard Huffman tables. */
#pragma once

#include <stdio.h>

#include "camring-kernels.h"

/* The decoder writes whole blocks, so planar YUV needs a luma stride that is a multiple of this. */
#define JPEG_STRIDE_MULTIPLE 32

/* The size, and whichever of i420, i422, gray8 and rgb8 loses nothing of it. -EBADMSG. */
int jpeg_frame_describe(const void *data, size_t size, struct camring_picture *picture);

/*
 * Decodes to @pixels, laid out as @picture in one of those four formats, whatever the frame's own
 * sampling. -EBADMSG: it is damaged or has another size, and @pixels are then undefined.
 */
int jpeg_frame_decode(const void *data, size_t size, const struct camring_picture *picture,
		      void *pixels, struct camring_error *error);

/* The damage that shows without decoding: a bad header, another size, or no end. -EBADMSG. */
int jpeg_frame_check(const void *data, size_t size, const struct camring_picture *picture,
		     struct camring_error *error);

struct jpeg_bytes {
	uint8_t *data; /* the caller frees it */
	size_t size, capacity;
};

/* Cuts the next frame, sound or not, from frames that follow each other. -ENODATA, -ENOMEM. */
int jpeg_stream_read(FILE *file, struct jpeg_bytes *frame);
