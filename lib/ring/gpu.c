// SPDX-License-Identifier: MIT
#include "ring/gpu.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int ring_gpu_check(struct ring_gpu *gpu, const char *call, CUresult result)
{
	const char *name = NULL;

	if (result == CUDA_SUCCESS)
		return 0;
	gpu->driver->cuGetErrorName(result, &name);
	snprintf(gpu->failure, sizeof(gpu->failure), "%s failed with %s (%d)", call,
		 name ? name : "an unknown error", result);
	return result == CUDA_ERROR_OUT_OF_MEMORY ? -ENOMEM : -EIO;
}

static int find_device(struct ring_gpu *gpu, const CUuuid *wanted)
{
	CUuuid uuid;

	for (gpu->ordinal = 0; RING_GPU_CALL(gpu, cuDeviceGet, &gpu->device, gpu->ordinal) == 0;
	     gpu->ordinal++) {
		int err = RING_GPU_CALL(gpu, cuDeviceGetUuid, &uuid, gpu->device);

		if (err < 0 || memcmp(&uuid, wanted, sizeof(uuid)) == 0)
			return err;
	}
	snprintf(gpu->failure, sizeof(gpu->failure),
		 "this process cannot see the daemon's GPU; check CUDA_VISIBLE_DEVICES");
	return -ENODEV;
}

int ring_gpu_open(struct ring_gpu *gpu, int ordinal, const CUuuid *uuid)
{
	const char *why;
	CUcontext context;

	*gpu = (struct ring_gpu){ cuda_driver_load(&why), .ordinal = ordinal };
	if (!gpu->driver) {
		snprintf(gpu->failure, sizeof(gpu->failure), "%s", why);
		return -ENODEV;
	}
	if (RING_GPU_CALL(gpu, cuInit, 0) < 0 ||
	    (uuid ? find_device(gpu, uuid)
		  : RING_GPU_CALL(gpu, cuDeviceGet, &gpu->device, ordinal)) < 0)
		return -ENODEV;

	int err = RING_GPU_CALL(gpu, cuDevicePrimaryCtxRetain, &context, gpu->device);

	if (err == 0)
		gpu->context = context;
	return err;
}

void ring_gpu_close(struct ring_gpu *gpu)
{
	if (gpu->context)
		gpu->driver->cuDevicePrimaryCtxRelease(gpu->device);
	gpu->context = NULL;
}

void ring_gpu_leave(struct ring_gpu **entered)
{
	CUcontext context;

	if (*entered)
		(*entered)->driver->cuCtxPopCurrent(&context);
}

int ring_gpu_copy(struct ring_gpu *gpu, CUdeviceptr to, CUdeviceptr from, size_t size,
		  CUstream stream)
{
	const CUDA_MEMCPY2D one_row = {
		{ .memory_type = CU_MEMORYTYPE_UNIFIED, .device = from, .pitch = size },
		{ .memory_type = CU_MEMORYTYPE_UNIFIED, .device = to, .pitch = size },
		size,
		1,
	};
	int err = RING_GPU_CALL(gpu, cuMemcpy2DAsync, &one_row, stream);

	return err < 0 ? err : RING_GPU_CALL(gpu, cuStreamSynchronize, stream);
}

static int grant(struct ring_gpu *gpu, const struct ring_gpu_mapping *mapping, int access)
{
	const CUmemAccessDesc description = { { CU_MEM_LOCATION_TYPE_DEVICE, gpu->ordinal },
					      access };

	return RING_GPU_CALL(gpu, cuMemSetAccess, mapping->address, mapping->size, &description, 1);
}

static int place(struct ring_gpu *gpu, CUmemGenericAllocationHandle handle,
		 struct ring_gpu_mapping *mapping)
{
	int err =
		RING_GPU_CALL(gpu, cuMemAddressReserve, &mapping->address, mapping->size, 0, 0, 0);

	if (err < 0)
		return err;
	err = RING_GPU_CALL(gpu, cuMemMap, mapping->address, mapping->size, 0, handle, 0);
	if (err < 0)
		gpu->driver->cuMemAddressFree(mapping->address, mapping->size);
	return err;
}

int ring_gpu_map(struct ring_gpu *gpu, CUmemGenericAllocationHandle handle, size_t size,
		 bool writable, struct ring_gpu_mapping *out)
{
	struct ring_gpu_mapping mapping = { .size = size };
	int err = place(gpu, handle, &mapping);

	gpu->driver->cuMemRelease(handle);
	if (err < 0)
		return err;
	/* Not every device has read-only mappings. */
	if (writable || grant(gpu, &mapping, CU_MEM_ACCESS_FLAGS_PROT_READ) < 0)
		err = grant(gpu, &mapping, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
	if (err < 0)
		ring_gpu_unmap(gpu, &mapping);
	else
		*out = mapping;
	return err;
}

void ring_gpu_unmap(const struct ring_gpu *gpu, const struct ring_gpu_mapping *mapping)
{
	if (!mapping->address)
		return;
	gpu->driver->cuMemUnmap(mapping->address, mapping->size);
	gpu->driver->cuMemAddressFree(mapping->address, mapping->size);
}
