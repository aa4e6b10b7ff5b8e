/* SPDX-License-Identifier: MIT */
/* The base of camring.Frame: a frame's description, which outlasts its pixels. */
#pragma once

#include "python/native/pixels.h"

struct frame {
	PyObject ob_base;
	struct camring_frame info;
	struct pixels *pixels; /* NULL once released */
	char copied;
};

extern PyTypeObject frame_type;

/* A tuple of @count empty objects of a subclass of frame_type. */
PyObject *frames_new(PyObject *subclass, size_t count);

/* As pixels_new(). */
bool frame_fill(struct frame *frame, struct member *member, const struct camring_frame *held,
		bool copy);
