// SPDX-License-Identifier: MIT
/* The fake driver's memory. A device address that is not also the host's faults when touched. */
#include <string.h>
#include <sys/mman.h>

#include "common/cleanup.h"
#include "driver.h"

static uint8_t *map(size_t size, int protection)
{
	void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

static bool holds(const struct object *memory, const void *start, const void *address, size_t size)
{
	size_t offset = (uintptr_t)address - (uintptr_t)start;

	return offset < memory->size && size <= memory->size - offset;
}

struct object *memory_on_device(const void *address, size_t size)
{
	struct object *memory = objects;

	while (memory && !holds(memory, memory->device_address, address, size))
		memory = memory->next;
	return memory;
}

struct object *memory_on_host(const void *address, size_t size)
{
	struct object *memory = objects;

	while (memory &&
	       (memory->kind == DEVICE_MEMORY || !holds(memory, memory->bytes, address, size)))
		memory = memory->next;
	return memory;
}

static size_t page_offset(const void *address)
{
	return (uintptr_t)address % sysconf(_SC_PAGESIZE);
}

/* NULL if @bytes is. */
static struct object *memory_new(enum object_kind kind, uint8_t *bytes, size_t size)
{
	struct object *memory = bytes ? object_new(kind) : NULL;

	if (memory) {
		memory->size = size;
		memory->bytes = memory->device_address = bytes;
		if (kind != MAPPED_MEMORY)
			memory->device_address =
				map(page_offset(bytes) + size, PROT_NONE) + page_offset(bytes);
	}
	return memory;
}

/* Like the real calls, this waits for the work that may use the memory. */
static CUresult memory_free(enum object_kind kind, const void *address)
{
	work_finish_all();

	struct object *memory =
		kind == DEVICE_MEMORY ? memory_on_device(address, 1) : memory_on_host(address, 1);

	if (!memory || memory->kind != kind ||
	    address != (kind == DEVICE_MEMORY ? memory->device_address : memory->bytes))
		return misuse(FAKE_INVALID_VALUE, "%p is freed, but no such memory starts there",
			      address);

	size_t offset = page_offset(memory->bytes);

	if (msync(memory->bytes - offset, offset + memory->size, MS_ASYNC) < 0)
		misuse(CUDA_SUCCESS, "%p was unmapped while CUDA still had it", address);
	munmap(memory->device_address - offset, offset + memory->size);
	if (kind == DEVICE_MEMORY)
		munmap(memory->bytes, memory->size);
	object_free(memory);
	return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
	CALL(CALL_IN_CONTEXT);

	const struct object *memory =
		memory_new(DEVICE_MEMORY, map(size, PROT_READ | PROT_WRITE), size);

	if (!memory)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*address = (uintptr_t)memory->device_address;
	return result;
}

CUresult cuMemFree(CUdeviceptr address)
{
	CALL(CALL_RELEASE);
	return memory_free(DEVICE_MEMORY, (void *)(uintptr_t)address) ?: result;
}

CUresult cuMemHostAlloc(void **address, size_t size, [[maybe_unused]] unsigned flags)
{
	CALL(CALL_IN_CONTEXT);

	const struct object *memory =
		memory_new(MAPPED_MEMORY, map(size, PROT_READ | PROT_WRITE), size);

	if (!memory)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*address = memory->bytes;
	return result;
}

CUresult cuMemFreeHost(void *memory)
{
	CALL(CALL_RELEASE);
	return memory_free(MAPPED_MEMORY, memory) ?: result;
}

/* The real driver refuses pages that are not writable, unless it is told that they are not. */
static bool may_register(const void *address, unsigned flags)
{
	CAMRING_AUTO_FCLOSE FILE *maps = fopen("/proc/self/maps", "re");
	char line[1024], access[5];
	void *start, *end;

	while (maps && fgets(line, sizeof(line), maps))
		if (sscanf(line, "%p-%p %4s", &start, &end, access) == 3 && start <= address &&
		    address < end)
			return (access[1] == 'w' || flags & CU_MEMHOSTREGISTER_READ_ONLY) &&
			       !(fake->refused_registrations &
				 (strstr(line, " /dev/shm/") ? FAKE_CUDA_SHM : FAKE_CUDA_OTHER));
	return false;
}

CUresult cuMemHostRegister(void *memory, size_t size, unsigned flags)
{
	CALL(CALL_IN_CONTEXT);
	for (const struct object *other = objects; other; other = other->next)
		if (other->size && other->bytes < (uint8_t *)memory + size &&
		    (uint8_t *)memory < other->bytes + other->size)
			return FAKE_ALREADY_REGISTERED;
	if (!size || !may_register(memory, flags))
		return FAKE_INVALID_VALUE;
	memory_new(REGISTRATION, memory, size);
	return result;
}

CUresult cuMemHostUnregister(void *memory)
{
	CALL(CALL_RELEASE);
	return memory_free(REGISTRATION, memory) ?: result;
}

/* Memory that CUDA does not know is no error: its attributes are zero. */
CUresult cuPointerGetAttributes(unsigned count, int *attributes, void **values, CUdeviceptr address)
{
	CALL(CALL_IN_CONTEXT);

	uint8_t *byte = (uint8_t *)(uintptr_t)address;
	const struct object *memory = memory_on_host(byte, 1);

	if (memory)
		byte = memory->device_address + (byte - memory->bytes);
	memory = memory_on_device(byte, 1);
	for (unsigned i = 0; i < count; i++) {
		if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
			*(unsigned *)values[i] = !memory ? 0
						 : memory->kind == DEVICE_MEMORY
							 ? CU_MEMORYTYPE_DEVICE
							 : CU_MEMORYTYPE_HOST;
		else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
			*(uint8_t **)values[i] = memory ? byte : NULL;
		else
			return misuse(FAKE_INVALID_VALUE, "the fake lacks pointer attribute %d",
				      attributes[i]);
	}
	return result;
}
