/* SPDX-License-Identifier: MIT */
/* What the writer and the readers of a ring need of CUDA. The driver is loaded on first use. */
#pragma once

#include "common/cuda-driver.h"

/* A reference to one device's primary context, which is the one that CUDA's runtime uses. */
struct ring_gpu {
	const struct cuda_driver *driver;
	CUcontext context;
	CUdevice device;
	int ordinal;
	char failure[256]; /* of the last call that failed */
};

/*
 * By @uuid unless that is NULL, since each process may number the devices its own way.
 * -ENODEV: there is no driver, or no such device.
 */
int ring_gpu_open(struct ring_gpu *gpu, int ordinal, const CUuuid *uuid);

/* Accepts one that is all zero, or that failed to open. */
void ring_gpu_close(struct ring_gpu *gpu);

/* 0, or -ENOMEM or -EIO with gpu->failure set. */
int ring_gpu_check(struct ring_gpu *gpu, const char *call, CUresult result);
#define RING_GPU_CALL(gpu, call, ...) ring_gpu_check(gpu, #call, (gpu)->driver->call(__VA_ARGS__))

/* Makes the context current for the rest of the scope, and declares @err as the outcome. */
#define RING_GPU_ENTER(gpu, err)                                                     \
	int err = RING_GPU_CALL(gpu, cuCtxPushCurrent, (gpu)->context);              \
	__attribute__((cleanup(ring_gpu_leave), unused)) struct ring_gpu *entered_ = \
		(err) < 0 ? NULL : (gpu)
void ring_gpu_leave(struct ring_gpu **entered);

/* In the entered context, between any two kinds of memory. It waits for @stream. */
int ring_gpu_copy(struct ring_gpu *gpu, CUdeviceptr to, CUdeviceptr from, size_t size,
		  CUstream stream);

/* Shareable device memory in this process. All zero is none. */
struct ring_gpu_mapping {
	CUdeviceptr address;
	size_t size;
};

/* Takes @handle, even if it fails; the mapping keeps the memory. */
int ring_gpu_map(struct ring_gpu *gpu, CUmemGenericAllocationHandle handle, size_t size,
		 bool writable, struct ring_gpu_mapping *mapping);
void ring_gpu_unmap(const struct ring_gpu *gpu, const struct ring_gpu_mapping *mapping);

static inline void *device_pointer(CUdeviceptr address)
{
	return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}
