/* SPDX-License-Identifier: MIT */
/*
 * camring's pixel conversions, on CUDA or the CPU (pkg-config camring-kernels).
 *
 * Functions that can fail return 0 or a negative errno, write their outputs only on success, and
 * explain a failure in @error unless that is NULL. Every *_free() accepts NULL. An object belongs
 * to one thread at a time, except where a function says otherwise.
 */
#ifndef CAMRING_KERNELS_H
#define CAMRING_KERNELS_H

#include <stddef.h>

#include "camring-format.h"

#ifdef __cplusplus
extern "C" {
#endif

enum camring_side { CAMRING_INPUT, CAMRING_OUTPUT };

struct camring_error {
	const char *key;	/* the setting at fault, or NULL; a static string */
	enum camring_side side; /* of that setting */
	char text[2048];
};

/* Settings: a camera's keys describe the input, a stream's keys the output. */
struct camring_settings;

CAMRING_API int camring_settings_new(struct camring_settings **settings);
CAMRING_API void camring_settings_free(struct camring_settings *settings);

/* -ENOENT: no such key. -EINVAL: a bad value. */
CAMRING_API int camring_settings_set(struct camring_settings *settings, enum camring_side side,
				     const char *key, const char *value,
				     struct camring_error *error);

/* Sets the colour map to @count colours, 3 bytes each, spread evenly. -EINVAL: fewer than 2. */
CAMRING_API int camring_settings_set_palette(struct camring_settings *settings, const uint8_t *rgb,
					     size_t count);

/* An engine runs pipelines, on one CUDA stream or on its own CPU threads. */
struct camring_engine;

enum camring_backend { CAMRING_BACKEND_AUTO, CAMRING_BACKEND_CUDA, CAMRING_BACKEND_CPU };

/*
 * AUTO takes CUDA where it works. Heavy pipelines use up to @threads CPU threads, the caller's
 * included; 0 picks a number. -ENODEV: CUDA was asked for and cannot be had.
 */
CAMRING_API int camring_engine_new(enum camring_backend backend, unsigned threads,
				   struct camring_engine **engine, struct camring_error *error);

/* Free its pipelines and memory first. */
CAMRING_API void camring_engine_free(struct camring_engine *engine);

/* CUDA or CPU. */
CAMRING_API enum camring_backend camring_engine_backend(const struct camring_engine *engine);

/* One line: the hardware, and why AUTO chose it. It lasts as long as the engine. */
CAMRING_API const char *camring_engine_describe(const struct camring_engine *engine);

/*
 * Pipelines take any pointer. A CUDA engine works in place on mapped, registered and device
 * memory, and copies other memory. Any thread may call these four at any time.
 */
enum camring_memory {
	CAMRING_MEMORY_MAPPED, /* page-aligned, for both CPU and GPU */
	CAMRING_MEMORY_DEVICE, /* for the GPU alone; on a CPU engine, like MAPPED */
};

/* -ENOMEM, -EIO. */
CAMRING_API int camring_memory_alloc(struct camring_engine *engine, enum camring_memory kind,
				     size_t size, void **memory, struct camring_error *error);
CAMRING_API void camring_memory_free(struct camring_engine *engine, enum camring_memory kind,
				     void *memory);

/* Makes the caller's writable pages mapped memory. -ENOMEM, -EIO: CUDA refused them. */
CAMRING_API int camring_memory_register(struct camring_engine *engine, void *memory, size_t size,
					struct camring_error *error);
CAMRING_API void camring_memory_unregister(struct camring_engine *engine, void *memory);

/* The planes of one frame. Any alignment works; multiples of 16 bytes are fastest. */
struct camring_image {
	void *data[CAMRING_MAX_PLANES];
	size_t stride[CAMRING_MAX_PLANES];
};

/* The frame that starts at @data and is laid out as @picture says. */
CAMRING_API struct camring_image camring_image_at(const struct camring_picture *picture,
						  const void *data);

/* A pipeline is one planned conversion. Automatic settings make it remember earlier frames. */
struct camring_pipeline;

/* Keeps nothing of @settings. -EINVAL: settings are missing, or cannot go together. */
CAMRING_API int camring_pipeline_new(struct camring_engine *engine,
				     const struct camring_settings *settings,
				     struct camring_pipeline **pipeline,
				     struct camring_error *error);
CAMRING_API void camring_pipeline_free(struct camring_pipeline *pipeline);

/* Forgets earlier frames, so that after a pause the next one is judged by itself. */
CAMRING_API void camring_pipeline_reset(struct camring_pipeline *pipeline);

/* Lasts as long as the pipeline. The output has no padding. */
CAMRING_API const struct camring_picture *
camring_pipeline_picture(const struct camring_pipeline *pipeline, enum camring_side side);

/* Lasts as long as the pipeline. */
CAMRING_API const struct camring_geometry *
camring_pipeline_geometry(const struct camring_pipeline *pipeline);

/* Moves a point of the output to the input pixel that it shows. */
CAMRING_API void camring_pipeline_map_point(const struct camring_pipeline *pipeline, float *x,
					    float *y);

/*
 * Converts one frame, and returns when @output is complete. The images must not overlap.
 * -EINVAL: a plane is NULL, or its stride is shorter than a row. -ENOMEM.
 * -EIO: a CUDA call failed; @output is then undefined, and CUDA may need a new process.
 */
CAMRING_API int camring_pipeline_run(struct camring_pipeline *pipeline,
				     const struct camring_image *input,
				     const struct camring_image *output,
				     struct camring_error *error);

struct camring_job {
	struct camring_pipeline *pipeline;
	struct camring_image output;
};

/* The same for several of @engine's pipelines on one input, which reaches the GPU once. */
CAMRING_API int camring_engine_run(struct camring_engine *engine, const struct camring_image *input,
				   const struct camring_job *jobs, size_t count,
				   struct camring_error *error);

/*
 * From now on a CUDA engine queues its work on @stream (a CUstream or cudaStream_t of the primary
 * context), and runs return without waiting for it. -ENOTSUP on a CPU engine.
 */
CAMRING_API int camring_engine_use_stream(struct camring_engine *engine, void *stream);

#ifdef __cplusplus
}
#endif

#endif
