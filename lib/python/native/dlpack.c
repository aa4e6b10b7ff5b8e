// SPDX-License-Identifier: MIT
/* The structures are DLPack's ABI, in its versions 0.x and 1.0. */
#include "python/native/dlpack.h"

#include "common/macros.h"

#define MAX_DIMENSIONS 3
#define PLAIN_NAME "dltensor"
#define VERSIONED_NAME "dltensor_versioned"

enum { CODE_UNSIGNED = 1, CODE_FLOAT = 2 };

struct tensor {
	void *data;
	int32_t device_type, device_number;
	int32_t dimensions;
	uint8_t code, bits;
	uint16_t lanes;
	int64_t *shape, *strides; /* in elements */
	uint64_t byte_offset;
};

struct export {
	union {
		struct {
			struct tensor tensor;
			void *context;
			void (*deleter)(void *export);
		} plain;
		struct {
			uint32_t major, minor;
			void *context;
			void (*deleter)(void *export);
			uint64_t flags;
			struct tensor tensor;
		} versioned;
	};
	PyObject *owner;
	int64_t shape[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
};

/* The consumer calls this from any thread, perhaps after the interpreter has ended. */
static void export_free(void *memory)
{
	struct export *export = memory;

	if (Py_IsInitialized()) {
		PyGILState_STATE state = PyGILState_Ensure();

		Py_DECREF(export->owner);
		PyGILState_Release(state);
	}
	free(export);
}

/* A consumer renames the capsule when it takes the tensor over. */
static void free_if_unused(PyObject *capsule)
{
	if (PyCapsule_IsValid(capsule, PLAIN_NAME) || PyCapsule_IsValid(capsule, VERSIONED_NAME))
		export_free(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static bool parse_extents(PyObject *tuple, int64_t unit, int64_t *extents)
{
	long long at[MAX_DIMENSIONS] = {};

	if (!PyArg_ParseTuple(tuple, "L|LL", &at[0], &at[1], &at[2]))
		return false;
	for (int i = 0; i < MAX_DIMENSIONS; i++) {
		if (at[i] % unit)
			return PyErr_Format(PyExc_BufferError,
					    "the rows are not a whole number of samples apart");
		extents[i] = at[i] / unit;
	}
	return true;
}

static PyObject *encapsulate(struct export *export, struct tensor tensor, bool versioned,
			     uint64_t flags)
{
	tensor.shape = export->shape;
	tensor.strides = export->strides;
	if (versioned) {
		export->versioned.major = 1;
		export->versioned.deleter = export_free;
		export->versioned.flags = flags;
		export->versioned.tensor = tensor;
	} else {
		export->plain.deleter = export_free;
		export->plain.tensor = tensor;
	}
	return PyCapsule_New(export, versioned ? VERSIONED_NAME : PLAIN_NAME, free_if_unused);
}

PyObject *dlpack_export([[maybe_unused]] PyObject *module, PyObject *arguments)
{
	PyObject *owner, *shape, *strides, *capsule = NULL;
	struct tensor tensor = { .lanes = 1 };
	unsigned long long address, flags;
	int kind, itemsize, versioned;

	if (!PyArg_ParseTuple(arguments, "OK(ii)CiO!O!pK", &owner, &address, &tensor.device_type,
			      &tensor.device_number, &kind, &itemsize, &PyTuple_Type, &shape,
			      &PyTuple_Type, &strides, &versioned, &flags))
		return NULL;

	struct export *export = calloc(1, sizeof(*export));

	if (!export)
		return PyErr_NoMemory();
	tensor.data = (void *)(uintptr_t)address;
	tensor.dimensions = PyTuple_GET_SIZE(shape);
	tensor.code = kind == 'f' ? CODE_FLOAT : CODE_UNSIGNED;
	tensor.bits = 8 * itemsize;
	if (parse_extents(shape, 1, export->shape) &&
	    parse_extents(strides, itemsize, export->strides))
		capsule = encapsulate(export, tensor, versioned, flags);
	if (!capsule) {
		free(export);
		return NULL;
	}
	Py_INCREF(owner);
	export->owner = owner;
	return capsule;
}
