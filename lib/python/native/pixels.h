/* SPDX-License-Identifier: MIT */
/*
 * The bytes of one frame, as a Python buffer. Every array and tensor refers to one of these, so
 * a slot is released only when the last of them has gone.
 */
#pragma once

#include "python/native/reader.h"

/* Of the host's bytes. */
enum place {
	PLACE_HEAP,
	PLACE_SLOT,
	PLACE_DRAFT, /* a copy-on-write mapping of another's slot */
	PLACE_PAGES, /* a forked child's copy of either */
};

/* They start on the host or the GPU, and reach the other side when they are asked for there. */
struct pixels {
	PyObject ob_base;
	size_t size;

	void *data;
	enum place place;
	bool writable;

	struct camring_cuda cuda;
	bool owns_cuda;

	struct member *member; /* with a reference to its reader, unless it is NULL */
	const struct camring_frame *held;
	struct pixels *original; /* of a draft */
	void *snapshot;		 /* for the child, during a fork */
	LIST_ENTRY(pixels) entry;
};

extern PyTypeObject pixels_type;

/* Takes @held over, also on failure. With @copy it is released at once. */
struct pixels *pixels_new(struct member *member, const struct camring_frame *held, bool copy);

/* A slot is pinned by the parent alone, so a child gets copies at the same addresses. */
void pixels_before_fork(void);
void pixels_after_fork_in_parent(void);
void pixels_after_fork_in_child(void);
