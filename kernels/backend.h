/* SPDX-License-Identifier: MIT */
/* What the CPU and CUDA back ends each provide, and the objects that they share. */
#pragma once

#include "engine.h"
#include "plan/follower.h"

struct camring_engine {
	const struct backend *backend;
	char description[512];
};

/* RGBA words in the back end's own memory. */
struct layer {
	struct rectangle place; /* empty while it shows nothing */
	void *pixels;
	size_t room; /* bytes */
};

struct camring_pipeline {
	struct camring_engine *engine;
	struct camring_picture input, output;
	bool native; /* copy the rows, and ignore the plan */
	struct plan plan;
	struct camring_geometry geometry;
	struct follower follower;
	struct layer layers[MAX_SPRITES], palette;
	struct masker *masker; /* NULL unless it has masks to apply */
	struct decor *decor;   /* NULL until it draws */
	void *prepared;	       /* the back end's */
};

/* An engine is the first member of the back end's own struct. */
struct backend {
	enum camring_backend id;
	void (*destroy)(struct camring_engine *engine);

	int (*alloc)(struct camring_engine *engine, enum camring_memory kind, size_t size,
		     void **memory, struct camring_error *error);
	void (*free)(struct camring_engine *engine, enum camring_memory kind, void *memory);

	/* Queues a copy between any two kinds of memory. Ordinary memory is read at once. */
	int (*copy_rows)(struct camring_engine *engine, void *to, size_t to_stride,
			 const void *from, size_t from_stride, size_t bytes, size_t rows,
			 struct camring_error *error);

	int (*prepare)(struct camring_pipeline *pipeline, struct camring_error *error);
	void (*discard)(struct camring_pipeline *pipeline); /* also after a failed prepare */
	int (*run)(struct camring_engine *engine, const struct camring_image *input,
		   const struct camring_job *jobs, size_t count, struct camring_error *error);

	/* The rest are NULL where all memory is the host's. */
	int (*attach)(struct camring_engine *engine, void *memory, size_t size,
		      struct camring_error *error);
	void (*detach)(struct camring_engine *engine, void *memory);
	bool (*reaches)(struct camring_engine *engine, const void *memory, size_t size);
	bool (*uploads)(const struct camring_pipeline *pipeline);
	void (*use_stream)(struct camring_engine *engine, void *stream);
	/* Makes @rows readable by the CPU. Unless @fresh, they may be an earlier frame's. */
	int (*fetch_rows)(struct camring_pipeline *pipeline, bool fresh, struct survey_rows *rows,
			  struct camring_error *error);
};

int engine_new_cuda(struct camring_engine **engine, struct camring_error *error);

/* Gives the plan its palette, if it has one. */
int layers_load_palette(struct camring_pipeline *pipeline, const struct colormap *colormap,
			struct camring_error *error);
void layers_release(struct camring_pipeline *pipeline);
