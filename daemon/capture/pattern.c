// SPDX-License-Identifier: MIT
/* pattern:bars. The bars stand still but for a band at the bottom, so a frame costs little. */
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "common/picture.h"
#include "daemon/capture/backend.h"
#include "daemon/capture/bars.h"

#define BAND_SHARE 8  /* of the height */
#define STEP_PIXELS 4 /* a whole number of bytes in every format, and of Bayer tiles */

struct pattern {
	struct source source;
	struct camring_picture rows; /* two rows of bars, which the band is a rotation of */
	uint8_t *row_data;
};

static void move_band(struct pattern *pattern, uint32_t sequence)
{
	const struct camring_picture *picture = &pattern->source.picture;
	const struct format *format = format_get(picture->format);
	uint32_t steps = picture->width / STEP_PIXELS;
	size_t moved = steps ? sequence % steps * STEP_PIXELS : 0;
	uint32_t top = (picture->height - picture->height / BAND_SHARE) & ~1u;

	for (unsigned plane = 0; plane < picture->planes; plane++) {
		size_t cut = storage_bytes(format->arrangement, format->sample, (int)plane, moved);
		size_t whole = storage_bytes(format->arrangement, format->sample, (int)plane,
					     (size_t)steps * STEP_PIXELS);
		size_t y = plane && format->half_height ? top / 2 : top;

		for (; y < picture_rows(picture, plane); y++) {
			const uint8_t *from = pattern->row_data + pattern->rows.offset[plane] +
					      (plane ? 0 : y % 2 * pattern->rows.stride[0]);
			uint8_t *to = (uint8_t *)pattern->source.pixels + picture->offset[plane] +
				      y * picture->stride[plane];

			memcpy(to, from + cut, whole - cut);
			memcpy(to + whole - cut, from, cut);
		}
	}
}

static int pattern_start(struct source *source, struct camring_error *error)
{
	struct pattern *pattern = (struct pattern *)source;
	const struct input_settings *input = &source->info.input;
	int err = source_allocate(source, source->picture.size, "drawn", error);

	if (err < 0)
		return err;
	picture_init(&pattern->rows, input->format, CAMRING_LAYOUT_HWC, input->size.width, 2, 0);
	pattern->rows.matrix = input->matrix;
	pattern->rows.range = input->range;
	pattern->row_data = malloc(pattern->rows.size);
	if (!pattern->row_data)
		return error_set(error, -ENOMEM, "out of memory");
	memset(source->pixels, 0, source->picture.size);
	bars_draw(&source->picture, input, source->pixels);
	bars_draw(&pattern->rows, input, pattern->row_data);
	return pace_start(&source->pace, &source->fd, error);
}

static int pattern_dequeue(struct source *source, struct source_frame *frame,
			   [[maybe_unused]] struct camring_error *error)
{
	struct pattern *pattern = (struct pattern *)source;
	int err = pace_take(&source->pace, source->fd, frame);

	if (err < 0)
		return err;
	move_band(pattern, frame->driver_sequence);
	frame->image = camring_image_at(&source->picture, source->pixels);
	frame->bytes = source->picture.size;
	return 0;
}

static void pattern_free(struct source *source)
{
	descriptor_cleanup(&source->fd);
	free(((struct pattern *)source)->row_data);
}

int pattern_source_open(const struct camera_settings *settings, const char *name,
			struct source **out, struct camring_error *error)
{
	static const struct source_ops ops = { pattern_start, pattern_dequeue, NULL, pattern_free };

	if (*name && strcasecmp(name, "bars") != 0)
		return error_blame(error, CAMRING_INPUT, "device",
				   "there is no pattern '%s'; device takes pattern:bars", name);
	if (settings->input.format && !format_is_picture(settings->input.format))
		return error_blame(
			error, CAMRING_INPUT, "format",
			"a pattern cannot be %s; it takes any RGB, gray, YUV or Bayer format",
			settings->input.format->name);

	CAMRING_AUTO(source) *source = source_new(sizeof(struct pattern), &ops);

	if (!source)
		return error_set(error, -ENOMEM, "out of memory");

	struct source_info *info = &source->info;

	*info = (struct source_info){ settings->input, .name = "colour bars" };
	if (!info->input.format)
		info->input.format = format_get(CAMRING_FORMAT_YUYV);
	if (!info->input.size.width)
		info->input.size = (struct size){ 1920, 1080 };
	info->fps = settings->fps > 0 ? settings->fps : DEFAULT_FPS;
	pace_init(&source->pace, info->fps, settings->buffers);

	int err = source_describe(source, error);

	if (err == 0)
		*out = CAMRING_MOVE(source);
	return err;
}
