/* SPDX-License-Identifier: MIT */
/* One libcamring handle, or several paired by time, made safe for Python's threads and forks. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <sys/queue.h>

#include "camring.h"

#define NO_GPU (-1)

/* One stream of a reader. */
struct member {
	struct reader *reader;
	struct camring *ring; /* NULL until attached, and again after a fork */
	unsigned held;	      /* the retired included */

	/* Frames that Python has done with, but that kernels may still be reading. */
	struct retired {
		unsigned count;
		const struct camring_frame *frames[CAMRING_MAX_HOLDS];
		int devices[CAMRING_MAX_HOLDS];
	} retired;
};

/* The GIL guards the fields. The turn (reader.c) guards the use of the handles. */
struct reader {
	PyObject ob_base;
	PyObject *names; /* a tuple of bytes */
	size_t count;
	struct camring_options options;
	int64_t tolerance_ns;

	struct member members[CAMRING_MAX_SET];
	bool closed;

	PyThread_type_lock turn, queue;
	unsigned callers; /* that have the turn or wait for it */
	LIST_ENTRY(reader) entry;
};

extern PyTypeObject reader_type;

/* If the frame was given to the GPU @device, its release is put off until the hold is needed. */
void member_release(struct member *member, const struct camring_frame *held, int device);

/* In a forked child: drops the parent's attachments, so that the next use makes new ones. */
void readers_after_fork(void);

/* Raises the exception that suits a negative errno, and returns NULL. */
PyObject *raise_errno(int err, const char *message);

/* For a PyMethodDef, whatever the function's own parameter types. */
#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

#define TYPE_HEAD .ob_base = { PyObject_HEAD_INIT(NULL) 0 }
