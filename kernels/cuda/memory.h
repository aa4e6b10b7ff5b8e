/* SPDX-License-Identifier: MIT */
/* Memory that the GPU can reach, and copies to and from the rest. */
#pragma once

#include "cuda/context.h"
#include "cuda/launch.h"

/* From farthest to nearest. */
enum place { PLACE_UNREACHABLE, PLACE_MAPPED, PLACE_DEVICE };

/* Members of struct backend. */
int cuda_alloc(struct camring_engine *engine, enum camring_memory kind, size_t size, void **memory,
	       struct camring_error *error);
void cuda_free(struct camring_engine *engine, enum camring_memory kind, void *memory);
int cuda_copy_rows(struct camring_engine *engine, void *to, size_t to_stride, const void *from,
		   size_t from_stride, size_t bytes, size_t rows, struct camring_error *error);
int cuda_attach(struct camring_engine *engine, void *memory, size_t size,
		struct camring_error *error);
void cuda_detach(struct camring_engine *engine, void *memory);
bool cuda_reaches(struct camring_engine *engine, const void *memory, size_t size);

/* The rest need the context to be current. */

/* Where @size bytes lie, and their address for kernels. */
enum place memory_locate(const struct cuda_engine *cuda, const void *memory, size_t size,
			 uint8_t **address);

/* The farthest place of any plane. */
enum place image_locate(const struct cuda_engine *cuda, const struct plan_side *side,
			const struct camring_image *image, struct device_image *located);

/* Queues a copy between any two kinds of memory. */
int rows_copy(const struct cuda_engine *cuda, CUstream stream, void *to, size_t to_stride,
	      const void *from, size_t from_stride, size_t bytes, size_t rows,
	      struct camring_error *error);

/* The same for rows @top, which is even, up to @bottom of every plane. */
int image_copy(const struct cuda_engine *cuda, CUstream stream, const struct plan_side *side,
	       const struct camring_image *to, const struct camring_image *from, int top,
	       int bottom, struct camring_error *error);

/* Gives @image device memory, unless it has some. Free its first plane with cuda_free(). */
int image_reserve(struct cuda_engine *cuda, const struct plan_side *side,
		  struct camring_image *image, struct camring_error *error);
