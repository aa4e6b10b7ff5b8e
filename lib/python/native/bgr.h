/* SPDX-License-Identifier: MIT */
#pragma once

#include "python/native/reader.h"

/* to_bgr(frame, out): fills a writable, contiguous buffer with the frame as bgr8. */
PyObject *bgr_convert(PyObject *module, PyObject *arguments);
