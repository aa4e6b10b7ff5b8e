// SPDX-License-Identifier: MIT
#include "cuda/memory.h"

#include <errno.h>

#define MAPPED_FOR_ALL (CU_MEMHOST_PORTABLE | CU_MEMHOST_DEVICEMAP)

int cuda_alloc(struct camring_engine *engine, enum camring_memory kind, size_t size, void **out,
	       struct camring_error *error)
{
	const struct cuda_engine *cuda = cuda_engine_of(engine);
	CUdeviceptr address = 0;
	void *memory = NULL;
	int err;

	CUDA_ENTER(cuda, err, error);
	if (err < 0)
		return err;
	/* CUDA packs small blocks together, but whole pages start on a page. */
	if (kind == CAMRING_MEMORY_MAPPED)
		err = CUDA_CALL(cuda, error, cuMemHostAlloc, &memory,
				ROUND_UP(size, (size_t)sysconf(_SC_PAGESIZE)), MAPPED_FOR_ALL);
	else
		err = CUDA_CALL(cuda, error, cuMemAlloc, &address, size);
	if (err == 0)
		*out = memory ?: (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
	return err;
}

void cuda_free(struct camring_engine *engine, enum camring_memory kind, void *memory)
{
	const struct cuda_engine *cuda = cuda_engine_of(engine);
	int err;

	CUDA_ENTER(cuda, err, NULL);
	if (kind == CAMRING_MEMORY_MAPPED)
		cuda->driver->cuMemFreeHost(memory);
	else
		cuda->driver->cuMemFree((uintptr_t)memory);
}

int cuda_attach(struct camring_engine *engine, void *memory, size_t size,
		struct camring_error *error)
{
	const struct cuda_engine *cuda = cuda_engine_of(engine);
	int err;

	CUDA_ENTER(cuda, err, error);
	return err ?: CUDA_CALL(cuda, error, cuMemHostRegister, memory, size, MAPPED_FOR_ALL);
}

void cuda_detach(struct camring_engine *engine, void *memory)
{
	const struct cuda_engine *cuda = cuda_engine_of(engine);
	int err;

	CUDA_ENTER(cuda, err, NULL);
	cuda->driver->cuMemHostUnregister(memory);
}

static enum place byte_locate(const struct cuda_engine *cuda, const void *byte, uint8_t **address)
{
	int attributes[] = { CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
			     CU_POINTER_ATTRIBUTE_DEVICE_POINTER };
	unsigned type = 0;
	void *values[] = { &type, address };

	*address = NULL;
	if (cuda->driver->cuPointerGetAttributes(ARRAY_SIZE(attributes), attributes, values,
						 (uintptr_t)byte) != CUDA_SUCCESS ||
	    !type || !*address)
		return PLACE_UNREACHABLE;
	return type == CU_MEMORYTYPE_HOST ? PLACE_MAPPED : PLACE_DEVICE;
}

enum place memory_locate(const struct cuda_engine *cuda, const void *memory, size_t size,
			 uint8_t **address)
{
	enum place place = byte_locate(cuda, memory, address);
	uint8_t *last;

	/* A registration can end halfway through a frame. */
	if (place == PLACE_MAPPED &&
	    (byte_locate(cuda, (const uint8_t *)memory + size - 1, &last) != place ||
	     last != *address + size - 1))
		return PLACE_UNREACHABLE;
	return place;
}

bool cuda_reaches(struct camring_engine *engine, const void *memory, size_t size)
{
	const struct cuda_engine *cuda = cuda_engine_of(engine);
	uint8_t *address;
	int err;

	CUDA_ENTER(cuda, err, NULL);
	return err == 0 && memory_locate(cuda, memory, size, &address) != PLACE_UNREACHABLE;
}

static size_t plane_rows(const struct plan_side *side, int plane)
{
	return side_row(side, plane, side->height - 1) + 1;
}

enum place image_locate(const struct cuda_engine *cuda, const struct plan_side *side,
			const struct camring_image *image, struct device_image *located)
{
	enum place farthest = PLACE_DEVICE;

	*located = (struct device_image){ .aligned = side->width % 8 == 0 };
	for (int plane = 0; plane < side->planes; plane++) {
		size_t stride = located->stride[plane] = (uint32_t)image->stride[plane];
		size_t size = (plane_rows(side, plane) - 1) * stride +
			      side_bytes(side, plane, side->width);
		enum place place =
			memory_locate(cuda, image->data[plane], size, &located->data[plane]);

		farthest = MIN(farthest, place);
		located->aligned &= ((uintptr_t)located->data[plane] | stride) % 16 == 0;
	}
	return farthest;
}

/* CUDA tells from the address what kind of memory it is. */
static struct cuda_copy_side copy_side(const void *memory, size_t stride)
{
	return (struct cuda_copy_side){ .memory_type = CU_MEMORYTYPE_UNIFIED,
					.device = (uintptr_t)memory,
					.pitch = stride };
}

int rows_copy(const struct cuda_engine *cuda, CUstream stream, void *to, size_t to_stride,
	      const void *from, size_t from_stride, size_t bytes, size_t rows,
	      struct camring_error *error)
{
	CUDA_MEMCPY2D copy = { copy_side(from, from_stride), copy_side(to, to_stride), bytes,
			       rows };

	return CUDA_CALL(cuda, error, cuMemcpy2DAsync, &copy, stream);
}

int cuda_copy_rows(struct camring_engine *engine, void *to, size_t to_stride, const void *from,
		   size_t from_stride, size_t bytes, size_t rows, struct camring_error *error)
{
	struct cuda_engine *cuda = cuda_engine_of(engine);
	int err;

	CUDA_ENTER(cuda, err, error);
	return err
		       ?: rows_copy(cuda, cuda->stream, to, to_stride, from, from_stride, bytes,
				    rows, error);
}

int image_copy(const struct cuda_engine *cuda, CUstream stream, const struct plan_side *side,
	       const struct camring_image *to, const struct camring_image *from, int top,
	       int bottom, struct camring_error *error)
{
	int err = 0;

	for (int plane = 0; err == 0 && plane < side->planes; plane++) {
		size_t first = side_row(side, plane, top),
		       end = side_row(side, plane, bottom - 1) + 1;

		err = rows_copy(cuda, stream,
				(uint8_t *)to->data[plane] + first * to->stride[plane],
				to->stride[plane],
				(uint8_t *)from->data[plane] + first * from->stride[plane],
				from->stride[plane], side_bytes(side, plane, side->width),
				end - first, error);
	}
	return err;
}

int image_reserve(struct cuda_engine *cuda, const struct plan_side *side,
		  struct camring_image *image, struct camring_error *error)
{
	size_t offset[CAMRING_MAX_PLANES + 1] = {};
	void *memory = NULL;

	if (image->data[0])
		return 0;
	/* Without padding, so that a tight frame moves as one block. */
	for (int plane = 0; plane < side->planes; plane++) {
		image->stride[plane] = side_bytes(side, plane, side->width);
		offset[plane + 1] = ROUND_UP(
			offset[plane] + image->stride[plane] * plane_rows(side, plane), 256);
	}

	int err = cuda_alloc(&cuda->engine, CAMRING_MEMORY_DEVICE, offset[side->planes], &memory,
			     error);

	for (int plane = 0; err == 0 && plane < side->planes; plane++)
		image->data[plane] = (uint8_t *)memory + offset[plane];
	return err;
}
