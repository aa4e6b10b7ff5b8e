// SPDX-License-Identifier: MIT
#include "tools/recoder.h"

#include <errno.h>
#include <string.h>

#include "common/picture.h"
#include "daemon/image/jpeg.h"
#include "tools/common.h"

#define MAX_STEPS 3

struct step {
	int (*run)(const struct step *step, const void *data, size_t size,
		   struct camring_error *error);
	struct camring_picture from, to;
	struct camring_pipeline *pipelines[CAMRING_MAX_PLANES];
	void *scratch;
	void *pixels;
};

struct recoder {
	struct camring_engine *engine;
	struct camring_picture picture; /* after the steps so far */
	unsigned count;
	struct step steps[MAX_STEPS];
};

bool format_is_deep(const struct format *format)
{
	return format->bits > 8 && format->model != MODEL_BAYER &&
	       format->arrangement != ARRANGE_RGB565;
}

const struct format *format_to_keep(const struct format *format, bool gray)
{
	bool deep = format_is_deep(format);

	if (gray)
		return format_get(deep ? CAMRING_FORMAT_GRAY16 : CAMRING_FORMAT_GRAY8);
	if (format->alpha)
		return format_get(deep ? CAMRING_FORMAT_RGBA16 : CAMRING_FORMAT_RGBA8);
	return format_get(deep ? CAMRING_FORMAT_RGB16 : CAMRING_FORMAT_RGB8);
}

static struct step *add_step(struct recoder *recoder, const struct camring_picture *to)
{
	struct step *step = &recoder->steps[recoder->count++];

	step->from = recoder->picture;
	step->to = recoder->picture = *to;
	step->pixels = or_exit(malloc(to->size));
	return step;
}

static struct step *add_plain_step(struct recoder *recoder, enum camring_format format)
{
	struct camring_picture to;

	picture_init(&to, format_get(format), CAMRING_LAYOUT_HWC, recoder->picture.width,
		     recoder->picture.height, 0);
	return add_step(recoder, &to);
}

static struct camring_settings settings_for(const struct camring_picture *from,
					    enum camring_format to)
{
	const struct format *format = format_get(from->format);

	return (struct camring_settings){
		.input = { format,
			   { from->width, from->height },
			   .matrix =
				   format->model == MODEL_YUV ? from->matrix : CAMRING_MATRIX_BT601,
			   .range = from->range,
			   .shift = { 1, { from->shift } } },
		.output.as.format = format_get(to),
	};
}

static int run_decoder(const struct step *step, const void *data, size_t size,
		       struct camring_error *error)
{
	return jpeg_frame_decode(data, size, &step->to, step->pixels, error);
}

static int run_pipeline(const struct step *step, const void *data, [[maybe_unused]] size_t size,
			struct camring_error *error)
{
	struct camring_image input = camring_image_at(&step->from, data);
	struct camring_image output = camring_image_at(&step->to, step->pixels);

	return camring_pipeline_run(step->pipelines[0], &input, &output, error);
}

static int add_pipeline(struct recoder *recoder, enum camring_format to,
			struct camring_error *error)
{
	struct camring_settings settings = settings_for(&recoder->picture, to);
	struct camring_pipeline *pipeline;
	int err = camring_pipeline_new(recoder->engine, &settings, &pipeline, error);

	if (err < 0)
		return err;

	struct step *step = add_step(recoder, camring_pipeline_picture(pipeline, CAMRING_OUTPUT));

	step->pipelines[0] = pipeline;
	step->run = run_pipeline;
	return 0;
}

static size_t sample_bytes(const struct camring_picture *picture)
{
	return sample_bits(format_get(picture->format)->sample) / 8;
}

static void extract_channel(const struct camring_picture *picture, const char *data,
			    unsigned channel, char *out)
{
	bool planar = picture->layout == CAMRING_LAYOUT_CHW;
	unsigned plane = planar ? channel : 0;
	size_t size = sample_bytes(picture);
	size_t step = planar ? size : size * format_channels(format_get(picture->format));

	data += picture->offset[plane] + (planar ? 0 : channel * size);
	for (uint32_t y = 0; y < picture->height; y++, data += picture->stride[plane])
		for (uint32_t x = 0; x < picture->width; x++, out += size)
			memcpy(out, data + x * step, size);
}

static int run_channels(const struct step *step, const void *data, [[maybe_unused]] size_t size,
			struct camring_error *error)
{
	const struct camring_picture *from = &step->from;
	unsigned channels = format_channels(format_get(from->format));
	size_t count = (size_t)from->width * from->height;
	uint16_t *levelled = (uint16_t *)((float *)step->scratch + count), *pixels = step->pixels;
	struct camring_image input = { { step->scratch }, { from->width * sample_bytes(from) } };
	struct camring_image output = { { levelled }, { from->width * sizeof(*levelled) } };

	for (unsigned channel = 0; channel < channels; channel++) {
		extract_channel(from, data, channel, step->scratch);

		int err = camring_pipeline_run(step->pipelines[channel], &input, &output, error);

		if (err < 0)
			return err;
		for (size_t i = 0; i < count; i++)
			pixels[i * channels + channel] = levelled[i];
	}
	return 0;
}

static struct numbers levels_of(const struct camring_picture *picture, unsigned channel)
{
	if (channel < ARRAY_SIZE(picture->black))
		return (struct numbers){ 2, { picture->black[channel], picture->white[channel] } };
	return (struct numbers){ 2, { 0, 1 } };
}

/* A tensor's channels lie apart, or each has its own black and white: each goes as gray. */
static int add_channels(struct recoder *recoder, struct camring_error *error)
{
	const struct format *format = format_get(recoder->picture.format);
	struct step *step =
		add_plain_step(recoder, format_id(format_sibling(format, SAMPLE_U16, 16)));
	struct camring_settings settings = settings_for(&step->from, CAMRING_FORMAT_GRAY16);
	int err = 0;

	step->run = run_channels;
	step->scratch = or_exit(
		calloc((size_t)step->to.width * step->to.height, sizeof(float) + sizeof(uint16_t)));
	settings.input.format =
		format_sibling(format_get(CAMRING_FORMAT_GRAY8), format->sample, format->bits);
	for (unsigned channel = 0; err == 0 && channel < format_channels(format); channel++) {
		if (sample_is_float(format->sample))
			settings.input.pixel_range = levels_of(&step->from, channel);
		err = camring_pipeline_new(recoder->engine, &settings, &step->pipelines[channel],
					   error);
	}
	return err;
}

static bool is_finished(const struct camring_picture *picture, enum camring_format to)
{
	struct camring_picture packed;

	picture_init(&packed, format_get(to), CAMRING_LAYOUT_HWC, picture->width, picture->height,
		     0);
	return picture->format == to && picture->size == packed.size &&
	       (format_get(to)->model == MODEL_YUV || picture->range == CAMRING_RANGE_FULL);
}

/* libjpeg's own RGB takes JFIF's colours for granted. */
static void add_decoder(struct recoder *recoder)
{
	struct camring_picture from = recoder->picture, to;
	bool jfif = from.matrix == CAMRING_MATRIX_BT601 && from.range == CAMRING_RANGE_FULL;

	picture_init(&to, format_get(jfif ? CAMRING_FORMAT_RGB8 : CAMRING_FORMAT_I422),
		     CAMRING_LAYOUT_HWC, from.width, from.height,
		     jfif ? 0 : ROUND_UP(from.width, JPEG_STRIDE_MULTIPLE));
	to.matrix = from.matrix;
	to.range = from.range;
	add_step(recoder, &to)->run = run_decoder;
}

static int plan(struct recoder *recoder, enum camring_format to, struct camring_error *error)
{
	if (recoder->picture.format == CAMRING_FORMAT_MJPEG)
		add_decoder(recoder);

	const struct format *from = format_get(recoder->picture.format);
	int err = 0;

	if (!format_is_picture(from))
		return error_set(error, -EINVAL,
				 "%s holds no picture; read it as it is with `camring cat --raw`, "
				 "or use a stream of format rgb8",
				 from->name);
	if (sample_is_float(from->sample) || recoder->picture.layout == CAMRING_LAYOUT_CHW)
		err = add_channels(recoder, error);
	else if (from->model == MODEL_YUV && format_get(to)->model == MODEL_YUV &&
		 recoder->picture.matrix != CAMRING_MATRIX_BT601)
		err = add_pipeline(recoder, CAMRING_FORMAT_RGB8, error);
	if (err < 0 || is_finished(&recoder->picture, to))
		return err;
	return add_pipeline(recoder, to, error);
}

int recoder_new(const struct camring_picture *from, enum camring_format to, struct recoder **out,
		struct camring_error *error)
{
	CAMRING_AUTO(recoder) *recoder = or_exit(calloc(1, sizeof(*recoder)));
	int err = camring_engine_new(CAMRING_BACKEND_CPU, 0, &recoder->engine, error);

	recoder->picture = *from;
	if (err == 0)
		err = plan(recoder, to, error);
	if (err == 0)
		*out = CAMRING_MOVE(recoder);
	return err;
}

void recoder_free(struct recoder *recoder)
{
	if (!recoder)
		return;
	for (struct step *step = recoder->steps; step < recoder->steps + recoder->count; step++) {
		for (size_t i = 0; i < ARRAY_SIZE(step->pipelines); i++)
			camring_pipeline_free(step->pipelines[i]);
		free(step->scratch);
		free(step->pixels);
	}
	camring_engine_free(recoder->engine);
	free(recoder);
}

const struct camring_picture *recoder_picture(const struct recoder *recoder)
{
	return &recoder->picture;
}

int recoder_run(struct recoder *recoder, const struct camring_frame *frame, const void **pixels,
		struct camring_error *error)
{
	const void *data = frame->data;

	for (struct step *step = recoder->steps; step < recoder->steps + recoder->count; step++) {
		int err = step->run(step, data, frame->size, error);

		if (err < 0)
			return err;
		data = step->pixels;
	}
	*pixels = data;
	return 0;
}
