// SPDX-License-Identifier: MIT
/* What the fake's frames show. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/cleanup.h"
#include "daemon/capture/bars.h"
#include "daemon/image/jpeg.h"
#include "tests/fake-camera/fake.h"

static struct camring_picture packed(const struct fake *fake)
{
	struct camring_picture picture;

	picture_init(&picture, format_from_fourcc(fake_fourcc(fake, fake->mode.fourcc)),
		     CAMRING_LAYOUT_HWC, fake->mode.width, fake->mode.height, 0);
	return picture;
}

static void allocate(struct fake *fake, size_t size)
{
	fake->content_size = size;
	fake->content = malloc(size);
	if (!fake->content)
		fake_die("out of memory");
}

static void load_file(struct fake *fake, size_t frame_size)
{
	CAMRING_AUTO_FCLOSE FILE *file = fopen(fake->is.frames, "re");

	if (!file || fseek(file, 0, SEEK_END) < 0 || ftell(file) <= 0 || ftell(file) % frame_size)
		fake_die("%s is not frames of %zu bytes", fake->is.frames, frame_size);
	allocate(fake, ftell(file));
	rewind(file);
	if (fread(fake->content, fake->content_size, 1, file) != 1)
		fake_die("cannot read %s", fake->is.frames);
}

void fake_load_content(struct fake *fake)
{
	struct camring_picture picture = packed(fake);
	struct input_settings input = { format_get(picture.format),
					.shift = { fake->is.shift > 0, { fake->is.shift } } };

	if (picture.format == CAMRING_FORMAT_MJPEG) {
		fake->jpeg_file = fopen(fake->is.frames, "re");
		if (!fake->jpeg_file)
			fake_die("MJPEG needs frames = PATH");
	} else if (*fake->is.frames) {
		load_file(fake, picture.size);
	} else {
		allocate(fake, picture.size);
		bars_draw(&picture, &input, fake->content);
	}
}

void fake_free_content(struct fake *fake)
{
	file_cleanup(&fake->jpeg_file);
	fake->jpeg_file = NULL;
	free(CAMRING_MOVE(fake->content));
}

static void fill_jpeg(struct fake *fake, struct fake_buffer *buffer)
{
	struct jpeg_bytes frame = {};

	if (jpeg_stream_read(fake->jpeg_file, &frame) < 0) {
		rewind(fake->jpeg_file);
		if (jpeg_stream_read(fake->jpeg_file, &frame) < 0)
			fake_die("%s has no JPEG frame", fake->is.frames);
	}
	buffer->bytes[0] = MIN(fake->is.data_offset + frame.size, fake->size[0]);
	memcpy(buffer->data[0] + fake->is.data_offset, frame.data,
	       buffer->bytes[0] - fake->is.data_offset);
	free(frame.data);
}

static void paint_scene(struct fake *fake)
{
	const struct format *format = format_get(fake->picture.format);
	double level = fmin(fake->is.scene * fake_brightness(fake), 1);
	unsigned sample = (unsigned)lround(level * ((1 << format->bits) - 1)) << fake->is.shift;

	for (size_t i = 0; i < fake->content_size; i++)
		fake->content[i] = format->sample == SAMPLE_U16 && i % 2 ? sample >> 8 : sample;
}

void fake_fill(struct fake *fake, struct fake_buffer *buffer)
{
	struct camring_picture picture = packed(fake);

	memcpy(buffer->bytes, fake->size, sizeof(buffer->bytes));
	if (fake->jpeg_file) {
		fill_jpeg(fake, buffer);
		return;
	}
	if (fake->is.scene > 0)
		paint_scene(fake);
	if (strcmp(fake->is.fill, "counter") == 0)
		memset(fake->content, (uint8_t)fake->frame, fake->content_size);

	const uint8_t *from = fake->content + fake->frame * picture.size % fake->content_size;

	for (unsigned plane = 0; plane < picture.planes; plane++) {
		uint8_t *to = fake->planes > 1 ? buffer->data[plane]
					       : buffer->data[0] + fake->picture.offset[plane];

		for (size_t y = 0; y < picture_rows(&picture, plane); y++) {
			memcpy(to + fake->is.data_offset + y * fake->stride[plane], from,
			       picture.stride[plane]);
			from += picture.stride[plane];
		}
	}
}
