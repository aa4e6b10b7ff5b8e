// SPDX-License-Identifier: MIT
/* Device memory that processes share. An allocation is a memfd, kept in its object's flags. */
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver.h"

#define GRANULE (2 << 20)

static struct object *allocation_of(CUmemGenericAllocationHandle handle)
{
	return object_find(ALLOCATION, (void *)(uintptr_t)handle);
}

static CUresult allocation_new(int fd, CUmemGenericAllocationHandle *handle)
{
	if (fd < 0)
		return FAKE_INVALID_VALUE;

	struct object *allocation = object_new(ALLOCATION);

	allocation->flags = fd;
	*handle = (uintptr_t)allocation;
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, [[maybe_unused]] CUdevice device)
{
	CALL(CALL_PLAIN);
	memset(uuid, 1 + fake->uuid, sizeof(*uuid));
	return result;
}

CUresult cuMemGetAllocationGranularity(size_t *granule,
				       [[maybe_unused]] const CUmemAllocationProp *kind,
				       [[maybe_unused]] int option)
{
	CALL(CALL_PLAIN);
	*granule = GRANULE;
	return result;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
		     const CUmemAllocationProp *kind, [[maybe_unused]] unsigned long long flags)
{
	CALL(CALL_PLAIN);
	if (size % GRANULE || kind->handle_types != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
		return misuse(FAKE_INVALID_VALUE, "an allocation is not shareable whole granules");

	int fd = memfd_create("fake-device-memory", MFD_CLOEXEC);

	return ftruncate(fd, (off_t)size) < 0 ? CUDA_ERROR_OUT_OF_MEMORY
					      : allocation_new(fd, handle);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
	CALL(CALL_RELEASE);

	struct object *allocation = allocation_of(handle);

	if (allocation)
		close((int)allocation->flags);
	object_free(allocation);
	return result;
}

CUresult cuMemExportToShareableHandle(void *fd, CUmemGenericAllocationHandle handle,
				      [[maybe_unused]] int type,
				      [[maybe_unused]] unsigned long long flags)
{
	CALL(CALL_PLAIN);

	const struct object *allocation = allocation_of(handle);

	if (!allocation)
		return FAKE_INVALID_VALUE;
	*(int *)fd = dup((int)allocation->flags);
	return result;
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *fd,
					[[maybe_unused]] int type)
{
	CALL(CALL_PLAIN);
	return allocation_new(dup((int)(uintptr_t)fd), handle);
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, [[maybe_unused]] size_t alignment,
			     [[maybe_unused]] CUdeviceptr hint,
			     [[maybe_unused]] unsigned long long flags)
{
	CALL(CALL_PLAIN);

	struct object *reservation = object_new(RESERVATION);

	reservation->device_address =
		mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*address = (uintptr_t)reservation->device_address;
	return result;
}

static struct object *find_at(enum object_kind kind, CUdeviceptr address)
{
	for (struct object *object = objects; object; object = object->next)
		if (object->kind == kind && (uintptr_t)object->device_address == address)
			return object;
	misuse(FAKE_INVALID_VALUE, "nothing of its kind starts at %#llx", address);
	return NULL;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
	CALL(CALL_RELEASE);

	struct object *reservation = find_at(RESERVATION, address);

	if (reservation)
		munmap(reservation->device_address, size);
	object_free(reservation);
	return result;
}

/* Until cuMemSetAccess(), the mapping has no size, and so holds no address. */
CUresult cuMemMap(CUdeviceptr address, size_t size, [[maybe_unused]] size_t offset,
		  CUmemGenericAllocationHandle handle, [[maybe_unused]] unsigned long long flags)
{
	CALL(CALL_PLAIN);

	const struct object *allocation = allocation_of(handle);
	const struct object *reservation = find_at(RESERVATION, address);
	struct stat file;

	if (!allocation || !reservation || fstat((int)allocation->flags, &file) < 0 ||
	    (size_t)file.st_size != size)
		return misuse(FAKE_INVALID_VALUE, "a mapping is not of one whole allocation");

	struct object *memory = object_new(DEVICE_MEMORY);

	memory->device_address = reservation->device_address;
	memory->bytes = mmap(NULL, size, PROT_NONE, MAP_SHARED, (int)allocation->flags, 0);
	return result;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *access,
			[[maybe_unused]] size_t count)
{
	CALL(CALL_PLAIN);

	struct object *memory = find_at(DEVICE_MEMORY, address);
	bool writable = access->flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;

	if (!memory || mprotect(memory->bytes, size, PROT_READ | (writable ? PROT_WRITE : 0)) < 0)
		return FAKE_INVALID_VALUE;
	memory->size = size;
	return result;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
	CALL(CALL_RELEASE);
	work_finish_all();

	struct object *memory = find_at(DEVICE_MEMORY, address);

	if (memory)
		munmap(memory->bytes, size);
	object_free(memory);
	return result;
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t size)
{
	CALL(CALL_IN_CONTEXT);

	uint8_t *start = (uint8_t *)(uintptr_t)address;
	const struct object *memory = memory_on_device(start, size);

	if (!memory)
		return misuse(FAKE_ILLEGAL_ADDRESS, "%p is set, but is not device memory", start);
	memset(memory->bytes + (start - memory->device_address), value, size);
	return result;
}
