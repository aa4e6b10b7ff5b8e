/* SPDX-License-Identifier: MIT */
/* Small pipelines from lists of "KEY=VALUE", and what they make. Frames last until the end. */
#pragma once

#include <errno.h>

#include "draw/drawing.h"
#include "tests/kernels/trial.h"
#include "tests/support/program.h"

#define SKETCH_WIDTH 160
#define SKETCH_HEIGHT 96
#define NO_KEYS ((const char *const[]){ NULL })

#define FOR_EACH_BACKEND(backend)                               \
	for (struct backend *backend = backend_get(0); backend; \
	     backend = backend_get(backend - backend_get(0) + 1))

/* The camera's name is "porch". */
int pipeline_try(struct camring_engine *engine, const char *const *in, const char *const *out,
		 struct camring_pipeline **pipeline, struct camring_error *error);
struct camring_pipeline *pipeline_of(const struct backend *backend, const char *const *in,
				     const char *const *out);

/* Without padding. */
struct frame *blank_frame(const char *format, int width, int height);
struct frame *pipeline_output(struct backend *backend, struct camring_pipeline *pipeline,
			      const struct frame *input);

/* A sketch is a pipeline whose input is flat gray rgb8 of the size above. */
struct camring_pipeline *sketch_new(const struct backend *backend, const char *const *keys);
struct frame *sketch_run(struct backend *backend, struct camring_pipeline *sketch, uint8_t gray);
struct frame *sketch_once(struct backend *backend, const char *const *keys, uint8_t gray);
struct frame *sketch_of_drawing(struct backend *backend, const struct camring_drawing *drawing,
				uint8_t gray);

/* Why a sketch cannot have these keys. */
struct camring_error sketch_refusal(const char *const *keys);

struct camring_drawing *drawing_new(void);

/* These three take rgb8. Pixels are 0xRRGGBB. */
uint32_t pixel_at(const struct frame *frame, int x, int y);
unsigned count_pixels(const struct frame *frame, uint32_t rgb);
struct rectangle drawn_area(const struct frame *frame, uint8_t gray);

/* Between bytes of two frames that have one format and size. */
int largest_difference(const struct frame *one, const struct frame *other);
