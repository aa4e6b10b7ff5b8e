// SPDX-License-Identifier: MIT
#include "python/native/frame.h"

#include <structmember.h>

#include "common/macros.h"

PyObject *frames_new(PyObject *subclass, size_t count)
{
	PyTypeObject *type = (PyTypeObject *)subclass;

	if (!PyType_Check(subclass) || !PyType_IsSubtype(type, &frame_type))
		return PyErr_Format(PyExc_TypeError, "%R is not a frame class", subclass);

	PyObject *frames = PyTuple_New(count);

	for (size_t i = 0; frames && i < count; i++) {
		PyObject *frame = type->tp_alloc(type, 0);

		PyTuple_SET_ITEM(frames, i, frame);
		if (!frame)
			Py_CLEAR(frames);
	}
	return frames;
}

bool frame_fill(struct frame *self, struct member *member, const struct camring_frame *held,
		bool copy)
{
	self->info = *held;
	self->copied = copy;
	self->pixels = pixels_new(member, held, copy);
	return self->pixels;
}

static PyObject *frame_release(struct frame *self, [[maybe_unused]] PyObject *none)
{
	Py_CLEAR(self->pixels);
	Py_RETURN_NONE;
}

static void frame_dealloc(PyObject *object)
{
	Py_XDECREF(((struct frame *)object)->pixels);
	Py_TYPE(object)->tp_free(object);
}

static PyObject *get_pixels(struct frame *self, [[maybe_unused]] void *closure)
{
	if (!self->pixels)
		return PyErr_Format(PyExc_ValueError,
				    "the frame is released; take its array before that");
	Py_INCREF(self->pixels);
	return (PyObject *)self->pixels;
}

static PyObject *get_picture(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyBytes_FromStringAndSize((char *)&self->info.picture, sizeof(self->info.picture));
}

static PyObject *get_format(struct frame *self, [[maybe_unused]] void *closure)
{
	return Py_BuildValue("s", camring_format_name(self->info.picture.format));
}

static PyObject *get_layout(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyUnicode_FromString(self->info.picture.layout == CAMRING_LAYOUT_CHW ? "chw"
										    : "hwc");
}

static PyObject *get_matrix(struct frame *self, [[maybe_unused]] void *closure)
{
	uint32_t matrix = self->info.picture.matrix;

	return PyUnicode_FromString(matrix == CAMRING_MATRIX_BT2020  ? "bt2020"
				    : matrix == CAMRING_MATRIX_BT709 ? "bt709"
								     : "bt601");
}

static PyObject *get_range(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyUnicode_FromString(self->info.picture.range == CAMRING_RANGE_LIMITED ? "limited"
										      : "full");
}

static PyObject *get_fields(struct frame *self, [[maybe_unused]] void *closure)
{
	static const char *const names[] = { "progressive", "top-first", "bottom-first" };

	return PyUnicode_FromString(names[self->info.picture.fields]);
}

static PyObject *get_missed(struct frame *self, [[maybe_unused]] void *closure)
{
	if (self->info.missed == CAMRING_MISSED_UNKNOWN)
		Py_RETURN_NONE;
	return PyLong_FromLongLong(self->info.missed);
}

static PyObject *get_time_trusted(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyBool_FromLong(self->info.flags & CAMRING_FRAME_TIME_TRUSTED);
}

static PyObject *get_after_outage(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyBool_FromLong(self->info.flags & CAMRING_FRAME_AFTER_OUTAGE);
}

static PyObject *get_memory(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyUnicode_FromString(self->info.data ? "host" : "gpu");
}

static PyObject *get_lens(struct frame *self, [[maybe_unused]] void *closure)
{
	const struct camring_lens *lens = &self->info.geometry.lens;

	return Py_BuildValue("(ffff)y#", lens->fx, lens->fy, lens->cx, lens->cy, lens->distortion,
			     (Py_ssize_t)sizeof(lens->distortion));
}

static PyObject *get_fisheye(struct frame *self, [[maybe_unused]] void *closure)
{
	return PyBool_FromLong(self->info.geometry.lens.fisheye);
}

static PyObject *frame_map_to_sensor(struct frame *self, PyObject *array)
{
	Py_buffer points;

	if (PyObject_GetBuffer(array, &points, PyBUF_CONTIG) < 0)
		return NULL;
	camring_map_to_sensor(&self->info, points.buf, points.len / (2 * sizeof(float)),
			      points.buf);
	PyBuffer_Release(&points);
	Py_RETURN_NONE;
}

/* clang-format off */
#define FIELD(name, type) { #name, type, offsetof(struct frame, info.name), READONLY }
/* clang-format on */

static PyMemberDef fields[] = {
	FIELD(width, T_UINT),
	FIELD(height, T_UINT),
	FIELD(size, T_PYSSIZET),
	FIELD(sequence, T_ULONGLONG),
	FIELD(unpaired, T_ULONGLONG),
	FIELD(dropped, T_ULONGLONG),
	FIELD(capture_ns, T_LONGLONG),
	FIELD(dequeue_ns, T_LONGLONG),
	FIELD(publish_ns, T_LONGLONG),
	FIELD(driver_stamp_ns, T_LONGLONG),
	FIELD(driver_sequence, T_ULONGLONG),
	FIELD(fps, T_DOUBLE),
	{ "bits", T_UINT, offsetof(struct frame, info.picture.bits), READONLY },
	{ "shift", T_UINT, offsetof(struct frame, info.picture.shift), READONLY },
	{ "copied", T_BOOL, offsetof(struct frame, copied), READONLY },
	{},
};

static PyGetSetDef properties[] = {
	{ "_pixels", (getter)get_pixels },
	{ "_picture", (getter)get_picture },
	{ "_lens", (getter)get_lens },
	{ "after_outage", (getter)get_after_outage },
	{ "fisheye", (getter)get_fisheye },
	{ "memory", (getter)get_memory },
	{ "format", (getter)get_format },
	{ "layout", (getter)get_layout },
	{ "matrix", (getter)get_matrix },
	{ "range", (getter)get_range },
	{ "fields", (getter)get_fields },
	{ "missed", (getter)get_missed },
	{ "time_trusted", (getter)get_time_trusted },
	{},
};

static PyMethodDef methods[] = {
	{ "_map_to_sensor", METHOD(frame_map_to_sensor), METH_O },
	{ "release", METHOD(frame_release), METH_NOARGS,
	  "Lets go of the pixels. Arrays and tensors made from them stay valid." },
	{},
};

PyTypeObject frame_type = {
	TYPE_HEAD,
	.tp_name = "camring._native.Frame",
	.tp_basicsize = sizeof(struct frame),
	.tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
	.tp_dealloc = frame_dealloc,
	.tp_members = fields,
	.tp_getset = properties,
	.tp_methods = methods,
};
