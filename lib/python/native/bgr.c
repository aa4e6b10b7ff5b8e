// SPDX-License-Identifier: MIT
/* VideoCapture's copy, made by the kernels' CPU code. */
#include "python/native/bgr.h"

#include "common/picture.h"
#include "cpu/band.h"
#include "cpu/plain.h"
#include "plan/colour.h"
#include "plan/sides.h"
#include "python/native/frame.h"

static void undo_normalisation(struct affine *map, const struct camring_picture *picture)
{
	for (int out = 0; out < 3; out++) {
		for (int in = 0; in < 3; in++) {
			map->row[out][in] /= picture->white[in] - picture->black[in];
			map->row[out][3] -= map->row[out][in] * picture->black[in];
		}
	}
}

static struct plan plan_for(const struct camring_picture *picture,
			    const struct camring_picture *bgr)
{
	struct camring_settings settings = { .input.format = format_get(picture->format) };
	struct plan plan;

	plan_input(&plan, picture);
	plan.out = plan_side_of(bgr);
	plan.sampler = (struct plan_sampler){ .picture = { 0, 0, plan.out.width, plan.out.height },
					      .x.step = 1,
					      .y.step = 1 };
	colour_plan(&plan, &settings, picture, bgr, false);
	if (sample_is_float(plan.in.sample))
		undo_normalisation(&plan.colour, picture);
	return plan;
}

static const struct cpu_stages *best_stages(void)
{
#ifdef __x86_64__
	if (avx2_stages.supported())
		return &avx2_stages;
#endif
	return &portable_stages;
}

/* False if memory has run out. */
static bool convert_in_floats(const struct cpu_frame *frame)
{
	static const struct sampler_tables no_tables;
	static const struct palette_table no_palette;
	struct scratch scratch = {};
	struct band band = {};

	band_init(&band, &no_tables, &no_palette, frame->plan, &scratch);

	bool has_room = !scratch.exhausted;

	if (has_room)
		band_convert(&band, frame, 0, frame->plan->out.height);
	scratch_release(&scratch);
	return has_room;
}

static bool convert(const struct camring_picture *picture, const void *data, void *out)
{
	struct camring_picture bgr;
	struct fixed_map map = {};

	picture_init(&bgr, format_get(CAMRING_FORMAT_BGR8), CAMRING_LAYOUT_HWC, picture->width,
		     picture->height, 0);
	bgr.matrix = picture->matrix;

	const struct plan plan = plan_for(picture, &bgr);
	const struct camring_image input = camring_image_at(picture, data),
				   output = { { out }, { (size_t)3 * picture->width } };
	const struct cpu_frame frame = { best_stages(), &plan, &input, &output };

	if (plan.in.arrangement == ARRANGE_CHW || !plain_plan(&plan, &map))
		return convert_in_floats(&frame);
	plain_convert(&frame, &map, NULL, 0, plan.out.height);
	return true;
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

		sound = convert(&frame->info.picture, in.buf, out.buf);
		PyEval_RestoreThread(thread);
		if (!sound)
			PyErr_NoMemory();
	}
	PyBuffer_Release(&in);
	PyBuffer_Release(&out);
	return sound ? Py_BuildValue("") : NULL;
}
