/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include "tests/fake-camera/script.h"
#include "tests/support/support.h"

struct jpeg_frame {
	unsigned char *bytes;
	unsigned long size;
};

/* A flat picture, which JPEG keeps exactly. */
static inline struct jpeg_frame jpeg_of_gray(unsigned width, unsigned height, uint8_t level)
{
	struct jpeg_error_mgr errors;
	struct jpeg_compress_struct jpeg = { jpeg_std_error(&errors) };
	JSAMPROW row = memset(keep(malloc(3 * width)), level, 3 * width);
	struct jpeg_frame frame = {};

	jpeg_create_compress(&jpeg);
	jpeg_mem_dest(&jpeg, &frame.bytes, &frame.size);
	jpeg.image_width = width;
	jpeg.image_height = height;
	jpeg.input_components = 3;
	jpeg.in_color_space = JCS_RGB;
	jpeg_set_defaults(&jpeg);
	jpeg_set_quality(&jpeg, 100, TRUE);
	jpeg_start_compress(&jpeg, TRUE);
	while (jpeg.next_scanline < height)
		jpeg_write_scanlines(&jpeg, &row, 1);
	jpeg_finish_compress(&jpeg);
	jpeg_destroy_compress(&jpeg);
	keep(frame.bytes);
	return frame;
}

/* Makes video0 an MJPEG camera of 64x48 that sends @frames in a loop. */
static inline void plug_jpeg_camera(struct jpeg_frame frames, const char *more_lines)
{
	const char *path = temp_file("frames", "");

	write_file(path, frames.bytes, frames.size);
	fake_camera_plug("video0",
			 text_printf("mode = MJPG 64x48 100\nframes = %s\n%s", path, more_lines));
}
