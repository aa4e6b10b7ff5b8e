// SPDX-License-Identifier: MIT
/* camring._native; _native.pyi describes it. */
#include "python/native/bgr.h"

#include "common/picture.h"
#include "python/native/dlpack.h"
#include "python/native/frame.h"

static const char *dtype_of(const struct format *format)
{
	switch (format->sample) {
	case SAMPLE_U16:
		return "<u2";
	case SAMPLE_F16:
		return "<f2";
	case SAMPLE_F32:
		return "<f4";
	default:
		return "u1";
	}
}

/* How many samples of a plane's row belong together. */
static size_t channels_of(const struct camring_picture *picture, unsigned plane)
{
	enum arrangement arrangement = picture_arrangement(picture);

	if (plane > 0)
		return arrangement == ARRANGE_SEMIPLANAR ? 2 : 1;
	return arrangement_samples(arrangement, 0, 2) / 2;
}

static PyObject *describe_planes(const struct camring_picture *picture)
{
	bool compressed = picture_arrangement(picture) == ARRANGE_COMPRESSED;
	PyObject *planes = PyTuple_New(compressed ? 0 : picture->planes);

	for (unsigned i = 0; planes && i < PyTuple_GET_SIZE(planes); i++) {
		PyObject *plane =
			Py_BuildValue("KIInn", (unsigned long long)picture->offset[i],
				      picture->stride[i], picture_rows(picture, i),
				      picture_row_bytes(picture, i), channels_of(picture, i));

		PyTuple_SET_ITEM(planes, i, plane);
		if (!plane)
			Py_CLEAR(planes);
	}
	return planes;
}

static PyObject *describe([[maybe_unused]] PyObject *module, PyObject *bytes)
{
	struct camring_picture picture = {};

	if (PyBytes_Check(bytes) && PyBytes_GET_SIZE(bytes) == sizeof(picture))
		memcpy(&picture, PyBytes_AS_STRING(bytes), sizeof(picture));
	if (!format_get(picture.format) || picture.planes > CAMRING_MAX_PLANES)
		return PyErr_Format(PyExc_ValueError, "not a frame's picture");
	return Py_BuildValue("sNN", dtype_of(format_get(picture.format)),
			     PyBool_FromLong(picture.layout == CAMRING_LAYOUT_CHW),
			     describe_planes(&picture));
}

static PyObject *before_fork([[maybe_unused]] PyObject *module, [[maybe_unused]] PyObject *none)
{
	pixels_before_fork();
	Py_RETURN_NONE;
}

static PyObject *after_fork_in_parent([[maybe_unused]] PyObject *module,
				      [[maybe_unused]] PyObject *none)
{
	pixels_after_fork_in_parent();
	Py_RETURN_NONE;
}

static PyObject *after_fork_in_child([[maybe_unused]] PyObject *module,
				     [[maybe_unused]] PyObject *none)
{
	pixels_before_fork(); /* again: another thread may have taken a frame since */
	readers_after_fork();
	pixels_after_fork_in_child();
	Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
	{ "describe", describe, METH_O },
	{ "dlpack", dlpack_export, METH_VARARGS },
	{ "to_bgr", bgr_convert, METH_VARARGS },
	{ "before_fork", before_fork, METH_NOARGS },
	{ "after_fork_in_parent", after_fork_in_parent, METH_NOARGS },
	{ "after_fork_in_child", after_fork_in_child, METH_NOARGS },
	{},
};

static bool add_type(PyObject *module, PyTypeObject *type)
{
	const char *name = strrchr(type->tp_name, '.') + 1;

	return PyType_Ready(type) == 0 &&
	       PyObject_SetAttrString(module, name, (PyObject *)type) == 0;
}

/* Before Python 3.9, PyMODINIT_FUNC leaves the symbol hidden. */
CAMRING_API PyObject *PyInit__native(void);

PyObject *PyInit__native(void)
{
	static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "camring._native", NULL, -1,
					  functions };
	PyObject *module = PyModule_Create(&definition);

	if (module && !(add_type(module, &reader_type) && add_type(module, &frame_type) &&
			add_type(module, &pixels_type) &&
			PyModule_AddStringConstant(module, "VERSION", PACKAGE_VERSION) == 0))
		Py_CLEAR(module);
	return module;
}
