// SPDX-License-Identifier: MIT
#include "tests/draw/sketch.h"

#include <string.h>

#define SKETCH_INPUT WORDS("format=rgb8", text_printf("size=%dx%d", SKETCH_WIDTH, SKETCH_HEIGHT))

static int set_keys(struct camring_settings *settings, enum camring_side side,
		    const char *const *keys, struct camring_error *error)
{
	int err = 0;

	for (; *keys && err == 0; keys++) {
		int length = (int)strcspn(*keys, "=");

		err = camring_settings_set(settings, side, text_printf("%.*s", length, *keys),
					   *keys + length + 1, error);
	}
	return err;
}

int pipeline_try(struct camring_engine *engine, const char *const *in, const char *const *out,
		 struct camring_pipeline **pipeline, struct camring_error *error)
{
	struct camring_settings *settings;

	ck_assert_int_eq(camring_settings_new(&settings), 0);

	int err = camring_settings_set_camera_name(settings, "porch");

	err = err ?: set_keys(settings, CAMRING_INPUT, in, error);
	err = err ?: set_keys(settings, CAMRING_OUTPUT, out, error);
	err = err ?: camring_pipeline_new(engine, settings, pipeline, error);
	camring_settings_free(settings);
	return err;
}

struct camring_pipeline *pipeline_of(const struct backend *backend, const char *const *in,
				     const char *const *out)
{
	struct camring_pipeline *pipeline = NULL;
	struct camring_error error;

	if (pipeline_try(backend->engine, in, out, &pipeline, &error) < 0)
		ck_abort_msg("%s: %s", backend->name, error.text);
	return pipeline;
}

static struct frame *lasting_frame(const struct ref_format *format, int width, int height)
{
	struct frame *frame = keep(frame_new(format, width, height, (struct frame_shape){}));

	memset(frame->block, 0, frame->size);
	return frame;
}

struct frame *blank_frame(const char *format, int width, int height)
{
	return lasting_frame(ref_format_find(format), width, height);
}

struct frame *pipeline_output(struct backend *backend, struct camring_pipeline *pipeline,
			      const struct frame *input)
{
	const struct camring_picture *picture = camring_pipeline_picture(pipeline, CAMRING_OUTPUT);
	struct ref_format format = *ref_format_find(format_get(picture->format)->name);

	if (picture->layout == CAMRING_LAYOUT_CHW)
		format = ref_format_as_chw(&format);

	struct frame *output = lasting_frame(&format, (int)picture->width, (int)picture->height);

	backend_run(backend, pipeline, input, output);
	return output;
}

struct camring_pipeline *sketch_new(const struct backend *backend, const char *const *keys)
{
	return pipeline_of(backend, SKETCH_INPUT, keys);
}

struct frame *sketch_run(struct backend *backend, struct camring_pipeline *sketch, uint8_t gray)
{
	struct frame *input = blank_frame("rgb8", SKETCH_WIDTH, SKETCH_HEIGHT);

	memset(input->block, gray, input->size);
	return pipeline_output(backend, sketch, input);
}

struct frame *sketch_once(struct backend *backend, const char *const *keys, uint8_t gray)
{
	CAMRING_AUTO(camring_pipeline) *sketch = sketch_new(backend, keys);

	return sketch_run(backend, sketch, gray);
}

struct frame *sketch_of_drawing(struct backend *backend, const struct camring_drawing *drawing,
				uint8_t gray)
{
	CAMRING_AUTO(camring_pipeline) *sketch = sketch_new(backend, NO_KEYS);

	ck_assert_int_eq(camring_pipeline_draw(sketch, drawing, NULL), 0);
	return sketch_run(backend, sketch, gray);
}

struct camring_error sketch_refusal(const char *const *keys)
{
	struct camring_pipeline *pipeline;
	struct camring_error error;

	ck_assert_msg(pipeline_try(backend_get(0)->engine, SKETCH_INPUT, keys, &pipeline, &error) ==
			      -EINVAL,
		      "%s was not refused", keys[0]);
	return error;
}

struct camring_drawing *drawing_new(void)
{
	struct camring_drawing *drawing;

	ck_assert_int_eq(camring_drawing_new(&drawing), 0);
	return drawing;
}

uint32_t pixel_at(const struct frame *frame, int x, int y)
{
	const uint8_t *rgb = frame_row(frame, 0, y) + 3 * x;

	return rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

unsigned count_pixels(const struct frame *frame, uint32_t rgb)
{
	unsigned count = 0;

	for (int y = 0; y < frame->height; y++)
		for (int x = 0; x < frame->width; x++)
			count += pixel_at(frame, x, y) == rgb;
	return count;
}

struct rectangle drawn_area(const struct frame *frame, uint8_t gray)
{
	struct rectangle area = {};

	for (int y = 0; y < frame->height; y++)
		for (int x = 0; x < frame->width; x++)
			if (pixel_at(frame, x, y) != gray * 0x010101u)
				area = area_around(area, (struct rectangle){ x, y, 1, 1 });
	return area;
}

int largest_difference(const struct frame *one, const struct frame *other)
{
	int largest = 0;

	for (int plane = 0; plane < ref_planes(&one->format); plane++)
		for (int y = 0; y < ref_rows(&one->format, plane, one->height); y++)
			for (size_t i = 0; i < ref_row_bytes(&one->format, plane, one->width); i++)
				largest = MAX(largest, abs(frame_row(one, plane, y)[i] -
							   frame_row(other, plane, y)[i]));
	return largest;
}
