// SPDX-License-Identifier: MIT
/* VideoCapture's copy. The kernels' planner gives the colour matrix and the samples' places. */
#include "python/native/bgr.h"

#include "common/picture.h"
#include "maths/samples.h"
#include "plan/colour.h"
#include "python/native/frame.h"

#define PIECE 512 /* pixels; even, so that chroma pairs stay together */

/* x86-64's baseline has no byte shuffle. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

struct input {
	const struct camring_picture *picture;
	const struct format *format;
	enum arrangement arrangement;
	const uint8_t *data;
	struct affine to_bgr; /* from stored samples to 0..1 */
};

static const uint8_t *row_of(const struct input *input, int channel, uint32_t y)
{
	int plane = channel_plane(input->arrangement, channel);

	if (plane && input->format->half_height)
		y /= 2;
	return input->data + input->picture->offset[plane] +
	       (size_t)y * input->picture->stride[plane];
}

SHARED_INLINE void pick(const uint8_t *restrict in, uint8_t *restrict out, size_t width, int step,
			int blue, int green, int red)
{
	for (size_t x = 0; x < width; x++) {
		out[3 * x] = in[step * x + blue];
		out[3 * x + 1] = in[step * x + green];
		out[3 * x + 2] = in[step * x + red];
	}
}

/* For formats whose bytes are right already. */
static VECTORISED void reorder_row(const struct input *input, uint32_t y, uint8_t *out)
{
	const uint8_t *in = row_of(input, 0, y);
	size_t width = input->picture->width;
	bool quad = input->arrangement == ARRANGE_QUAD;

	if (input->arrangement == ARRANGE_MONO)
		pick(in, out, width, 1, 0, 0, 0);
	else if (quad && input->format->swapped)
		pick(in, out, width, 4, 0, 1, 2);
	else if (quad)
		pick(in, out, width, 4, 2, 1, 0);
	else if (input->format->swapped)
		memcpy(out, in, 3 * width);
	else
		pick(in, out, width, 3, 2, 1, 0);
}

static float value_of(const struct input *input, int channel, uint32_t bits)
{
	const struct format *format = input->format;
	union {
		uint32_t bits;
		float real;
	} word = { bits };

	if (format->sample == SAMPLE_F16) {
		word.bits = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
		return word.real * 0x1p112f; /* the difference of the exponents' biases */
	}
	if (format->sample == SAMPLE_F32)
		return word.real;
	if (format->arrangement == ARRANGE_RGB565)
		return (float)(bits >> rgb565_shift(channel) & rgb565_max(channel));
	return (float)(bits >> format->shift);
}

SHARED_INLINE void widen(const uint8_t *restrict even, const uint8_t *restrict odd, size_t step,
			 size_t pairs, float *restrict values)
{
	for (size_t pair = 0; pair < pairs; pair++) {
		values[2 * pair] = even[pair * step];
		values[2 * pair + 1] = odd[pair * step];
	}
}

/* In every arrangement, a channel's samples repeat their pattern each two pixels. */
static VECTORISED void load(const struct input *input, int channel, uint32_t y, int start,
			    int count, float *values)
{
	const uint8_t *row = row_of(input, channel, y);
	int even = channel_index(input->arrangement, channel, start);
	int odd = channel_index(input->arrangement, channel, start + 1);
	int step = channel_index(input->arrangement, channel, start + 2) - even;
	int pairs = input->format->sample == SAMPLE_U8 ? count / 2 : 0;

	/* Constant steps let the compiler use vectors. */
	if (step == 1)
		widen(row + even, row + odd, 1, pairs, values);
	else if (step == 2)
		widen(row + even, row + odd, 2, pairs, values);
	else if (step == 4)
		widen(row + even, row + odd, 4, pairs, values);
	else
		widen(row + even, row + odd, step, pairs, values);
	for (int x = 2 * pairs; x < count; x++) {
		int index = (x & 1 ? odd : even) + x / 2 * step;

		values[x] =
			value_of(input, channel, sample_load(input->format->sample, row, index));
	}
}

static VECTORISED void mix(struct affine map, float values[3][PIECE], size_t count,
			   uint8_t *restrict out)
{
	uint8_t planes[3][PIECE];

	for (int channel = 0; channel < 3; channel++) {
		const float *k = map.row[channel];

		for (size_t x = 0; x < count; x++) {
			float level = k[0] * values[0][x] + k[1] * values[1][x] +
				      k[2] * values[2][x] + k[3];

			level = level > 0 ? level : 0; /* NaN too */
			planes[channel][x] = (uint8_t)(int)(MIN(level, 1) * 255 + 0.5f);
		}
	}
	pick((const uint8_t *)planes, out, count, 1, 0, PIECE, 2 * PIECE);
}

static void convert_row(const struct input *input, uint32_t y, uint8_t *out)
{
	float values[3][PIECE] = {};
	int width = (int)input->picture->width;

	for (int x = 0; x < width; x += PIECE) {
		int count = MIN(PIECE, width - x);

		for (int channel = 0; channel < (input->arrangement == ARRANGE_MONO ? 1 : 3);
		     channel++)
			load(input, channel, y, x, count, values[channel]);
		mix(input->to_bgr, values, count, out + 3 * x);
	}
}

static void undo_normalisation(struct affine *map, const struct camring_picture *picture)
{
	for (int out = 0; out < 3; out++) {
		for (int in = 0; in < 3; in++) {
			map->row[out][in] /= picture->white[in] - picture->black[in];
			map->row[out][3] -= map->row[out][in] * picture->black[in];
		}
	}
}

static struct affine plan_colours(const struct camring_picture *picture)
{
	struct camring_settings settings = { .input.format = format_get(picture->format) };
	struct camring_picture bgr;
	struct plan plan = {};

	picture_init(&bgr, format_get(CAMRING_FORMAT_BGR8), CAMRING_LAYOUT_HWC, 1, 1, 0);
	bgr.matrix = picture->matrix;
	colour_plan(&plan, &settings, picture, &bgr, false);
	if (sample_is_float(settings.input.format->sample))
		undo_normalisation(&plan.colour, picture);
	return plan.colour;
}

static void convert(const struct camring_picture *picture, const void *data, uint8_t *out)
{
	struct input input = { picture, format_get(picture->format), picture_arrangement(picture),
			       data, plan_colours(picture) };
	bool only_order = input.format->sample == SAMPLE_U8 &&
			  picture->range == CAMRING_RANGE_FULL && input.arrangement <= ARRANGE_QUAD;

	for (uint32_t y = 0; y < picture->height; y++, out += 3 * picture->width)
		(only_order ? reorder_row : convert_row)(&input, y, out);
}

static bool check(const struct camring_picture *picture, const Py_buffer *in, const Py_buffer *out)
{
	const struct format *format = format_get(picture->format);

	if (format->model != MODEL_RGB && format->model != MODEL_GRAY && format->model != MODEL_YUV)
		return PyErr_Format(
			PyExc_ValueError,
			"VideoCapture makes BGR from RGB, gray and YUV, but this stream is %s; add "
			"a stream with 'format = bgr8' to camringd's configuration, or read this "
			"one with camring.open()",
			format->name);
	if ((uint64_t)in->len < picture->size ||
	    out->len != (Py_ssize_t)picture->width * picture->height * 3)
		return PyErr_Format(PyExc_ValueError, "a buffer has the wrong size for this frame");
	return true;
}

PyObject *bgr_convert([[maybe_unused]] PyObject *module, PyObject *arguments)
{
	struct frame *frame;
	Py_buffer in, out;

	if (!PyArg_ParseTuple(arguments, "O!y*w*", &frame_type, &frame, &in, &out))
		return NULL;

	bool sound = check(&frame->info.picture, &in, &out);

	if (sound) {
		PyThreadState *thread = PyEval_SaveThread();

		convert(&frame->info.picture, in.buf, out.buf);
		PyEval_RestoreThread(thread);
	}
	PyBuffer_Release(&in);
	PyBuffer_Release(&out);
	return sound ? Py_BuildValue("") : NULL;
}
