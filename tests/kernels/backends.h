/* SPDX-License-Identifier: MIT */
/*
 * Every way in which this machine can run a pipeline: each instruction set, by its name and on one
 * thread, and CUDA in each kind of memory.
 *
 * CAMRING_TEST_BACKEND=WORD keeps only those with WORD in their names.
 * CAMRING_TEST_NEED=WORD, such as cuda or neon, fails the tests if there is none such.
 */
#pragma once

#include "engine.h"
#include "reference/frame.h"

#define MAX_BACKENDS 8
#define ARENA_BYTES (32 << 20)

enum place { PLACE_PAGEABLE, PLACE_MAPPED, PLACE_REGISTERED, PLACE_DEVICE };

struct backend {
	const char *name;
	struct camring_engine *engine;
	enum place place;
	/* By side. Pageable and registered arenas lie between two forbidden pages. */
	uint8_t *arena[2];
};

/* Started at the first call, which must be inside a test: CUDA does not survive a fork. */
size_t backend_count(void);
struct backend *backend_get(size_t index);

/* Runs @pipeline on copies of both frames in the back end's memory, and copies @output back. */
void backend_run(struct backend *backend, struct camring_pipeline *pipeline,
		 const struct frame *input, struct frame *output);

/* Whether CAMRING_TEST_NEED names @word. */
bool backend_is_needed(const char *word);

/* Between any two kinds of memory. It waits for the default stream, and for the copy. */
void gpu_copy(void *to, const void *from, size_t size);
