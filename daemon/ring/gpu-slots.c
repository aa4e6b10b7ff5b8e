// SPDX-License-Identifier: MIT
#include "daemon/ring/gpu-slots.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "common/cleanup.h"

#define ENGINE_DEVICE 0 /* the one that pipelines run on */

static int create(struct gpu_slots *slots, size_t size)
{
	struct ring_gpu *gpu = &slots->gpu;
	const CUmemAllocationProp kind = { CU_MEM_ALLOCATION_TYPE_PINNED,
					   CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
					   { CU_MEM_LOCATION_TYPE_DEVICE, gpu->ordinal } };
	CUmemGenericAllocationHandle handle;
	size_t granule;
	int fd = -1, err = RING_GPU_CALL(gpu, cuMemGetAllocationGranularity, &granule, &kind, 0);

	if (err < 0)
		return err;
	size = ROUND_UP(size, granule);
	err = RING_GPU_CALL(gpu, cuMemCreate, &handle, size, &kind, 0);
	if (err < 0)
		return err;
	err = RING_GPU_CALL(gpu, cuMemExportToShareableHandle, &fd, handle,
			    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
	if (err < 0) {
		gpu->driver->cuMemRelease(handle);
		return err;
	}
	slots->fd = fd;
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return ring_gpu_map(gpu, handle, size, true, &slots->mapping);
}

/* It is cleared, because it may have held frames that these readers are not to see. */
static int allocate(struct gpu_slots *slots, struct ring_geometry *geometry)
{
	struct ring_gpu *gpu = &slots->gpu;

	RING_GPU_ENTER(gpu, err);
	if (err == 0)
		err = RING_GPU_CALL(gpu, cuDeviceGetUuid, (CUuuid *)geometry->gpu_uuid,
				    gpu->device);
	if (err == 0)
		err = create(slots, geometry->max_slots * geometry->slot_bytes);
	if (err == 0)
		err = RING_GPU_CALL(gpu, cuMemsetD8, slots->mapping.address, 0,
				    slots->mapping.size);
	if (err == 0)
		err = RING_GPU_CALL(gpu, cuStreamSynchronize, NULL);
	geometry->gpu_bytes = slots->mapping.size;
	return err;
}

int gpu_slots_init(struct gpu_slots *slots, struct ring_geometry *geometry,
		   struct camring_error *error)
{
	int err = ring_gpu_open(&slots->gpu, ENGINE_DEVICE, NULL);

	if (err == 0)
		err = allocate(slots, geometry);
	if (err == 0)
		return 0;
	error_blame(error, CAMRING_OUTPUT, "memory",
		    "cannot keep %" PRIu64 " bytes of slots on the GPU: %s; %s",
		    geometry->max_slots * geometry->slot_bytes, slots->gpu.failure,
		    err == -ENOMEM ? "lower max_memory" : "use memory = host");
	return err == -ENOMEM ? -ENOSPC : err;
}

static void unmap(struct gpu_slots *slots)
{
	RING_GPU_ENTER(&slots->gpu, err);
	ring_gpu_unmap(&slots->gpu, &slots->mapping);
}

void gpu_slots_finish(struct gpu_slots *slots)
{
	if (slots->mapping.address)
		unmap(slots);
	descriptor_cleanup(&slots->fd);
	ring_gpu_close(&slots->gpu);
}
