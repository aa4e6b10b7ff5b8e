/* SPDX-License-Identifier: MIT */
#pragma once

#include "python/native/reader.h"

/*
 * dlpack(owner, address, (device type, device number), kind, itemsize, shape, strides, versioned,
 * flags): a capsule whose tensor keeps @owner alive. @kind and @strides are as NumPy has them.
 */
PyObject *dlpack_export(PyObject *module, PyObject *arguments);
