// SPDX-License-Identifier: MIT
#include "daemon/ring/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <systemd/sd-id128.h>

#define MIB (UINT64_C(1) << 20)

#define SHM_TOO_SMALL "/dev/shm is too small: the ring needs "
#define SHM_REMEDY "; enlarge it (in Docker, --shm-size), or lower slots"

/* Anything more, and a reader could reopen its descriptor writable through /proc. */
#define RING_FILE_MODE 0400

static uint32_t slots_for(uint32_t history, uint32_t holds)
{
	return history + holds + 1;
}

static uint64_t mib_for(const struct ring_geometry *geometry, uint32_t slots)
{
	return DIV_ROUND_UP(slots * geometry->slot_bytes, MIB);
}

void *ring_memory_slot(const struct ring_memory *memory, uint32_t slot)
{
	if (memory->geometry.gpu_bytes)
		return device_pointer(memory->on_gpu.mapping.address +
				      slot * memory->geometry.slot_bytes);
	return (char *)memory->header + ring_slot_offset(&memory->geometry, slot);
}

static int plan(struct ring_geometry *geometry, const struct ring_settings *settings,
		const struct camring_picture *picture, struct camring_error *error)
{
	uint32_t least = slots_for(settings->history, CAMRING_DEFAULT_HOLDS);
	uint64_t most = slots_for(settings->history, RING_DEFAULT_READERS * CAMRING_DEFAULT_HOLDS);

	*geometry = ring_geometry_plan(picture, settings->history);
	if (geometry->slot_bytes) {
		if (settings->max_memory_bytes)
			most = MIN(settings->max_memory_bytes / geometry->slot_bytes,
				   RING_MAX_SLOTS);
		if (most < least)
			return error_blame(
				error, CAMRING_OUTPUT, "max_memory",
				"max_memory is too small: %u frames of history and one reader "
				"need %" PRIu64 " MiB; raise it, or lower slots",
				settings->history, mib_for(geometry, least));
		ring_geometry_set_slots(geometry, most);
	}
	if (!ring_geometry_is_sound(geometry))
		return error_set(error, -EINVAL, "a ring cannot hold this picture and history");
	return 0;
}

int ring_memory_check(const struct ring_settings *settings, const struct camring_picture *picture,
		      struct camring_error *error)
{
	struct ring_geometry geometry;
	struct statvfs space = {};
	int err = plan(&geometry, settings, picture, error);

	if (err < 0 || settings->on_gpu)
		return err;
	statvfs("/dev/shm", &space);

	uint64_t all_bytes = (uint64_t)space.f_blocks * space.f_frsize;
	uint64_t bytes =
		ring_slot_offset(&geometry, slots_for(settings->history, CAMRING_DEFAULT_HOLDS));

	if (all_bytes && bytes > all_bytes)
		return error_set(error, -ENOSPC,
				 SHM_TOO_SMALL "%" PRIu64 " bytes, and it has %" PRIu64
					       " in all" SHM_REMEDY,
				 bytes, all_bytes);
	return 0;
}

/* The name lives only until both descriptors are open. */
static int create_file(struct ring_memory *memory, struct camring_error *error)
{
	char name[64];
	sd_id128_t id;
	int err = sd_id128_randomize(&id);

	if (err < 0)
		return error_set(error, err, "cannot name the ring: %s", strerror(-err));
	snprintf(name, sizeof(name), "/camring-" SD_ID128_FORMAT_STR, SD_ID128_FORMAT_VAL(id));

	memory->fd = shm_open(name, O_RDWR | O_CREAT | O_EXCL, RING_FILE_MODE);
	if (memory->fd >= 0 && fchmod(memory->fd, RING_FILE_MODE) == 0)
		memory->readers_fd = shm_open(name, O_RDONLY, 0);
	err = memory->readers_fd < 0 ? -errno : 0;
	if (memory->fd >= 0)
		shm_unlink(name);
	if (err < 0)
		return error_set(error, err, "cannot create the ring in /dev/shm: %s",
				 strerror(-err));
	return 0;
}

/* Never by ftruncate(): touching a hole on a full tmpfs raises SIGBUS. */
static int allocate(const struct ring_memory *memory, uint64_t from, uint64_t to,
		    struct camring_error *error)
{
	struct statvfs space = {};
	int err = ENOSPC;

	/* Asked first, because a doomed fallocate() fills the file system before it gives up. */
	fstatvfs(memory->fd, &space);

	uint64_t free_bytes = (uint64_t)space.f_bavail * space.f_frsize;

	if (!space.f_blocks || to - from <= free_bytes)
		do
			err = posix_fallocate(memory->fd, (off_t)from, (off_t)(to - from));
		while (err == EINTR);
	if (err == ENOSPC)
		return error_set(error, -err,
				 SHM_TOO_SMALL "%" PRIu64 " %sbytes, and %" PRIu64
					       " are free" SHM_REMEDY,
				 to - from, from ? "more " : "", free_bytes);
	if (err)
		return error_set(error, -err, "cannot take %" PRIu64 " bytes in /dev/shm: %s",
				 to - from, strerror(err));
	return 0;
}

/* So that the camera thread meets no page fault. */
static void prepare_slots(struct ring_memory *memory, uint32_t first, uint32_t end)
{
	const struct ring_hooks *hooks = memory->hooks;
	void *start = ring_memory_slot(memory, first);
	size_t size = (end - first) * memory->geometry.slot_bytes;

	memset(start, 0, size);
	memory->registered[first] =
		hooks->register_memory && hooks->register_memory(hooks->context, start, size);
	atomic_store(&memory->slots, end);
}

static int map(struct ring_memory *memory, struct camring_error *error)
{
	const struct ring_geometry *geometry = &memory->geometry;
	size_t size = ring_slot_offset(geometry, geometry->max_slots);
	void *header = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->fd, 0);

	if (header == MAP_FAILED)
		return error_set(error, -ENOMEM, "cannot map %zu bytes: %m; lower max_memory",
				 size);
	/* Pictures have no place in a core file. */
	madvise(header, size, MADV_DONTDUMP);
	memory->header = memset(header, 0, geometry->slots_offset);
	memory->header->geometry = *geometry;
	ring_set_state(memory->header, CAMRING_OFFLINE);
	return 0;
}

int ring_memory_new(const struct ring_settings *settings, const struct camring_picture *picture,
		    const struct ring_hooks *hooks, struct ring_memory **out,
		    struct camring_error *error)
{
	CAMRING_AUTO(ring_memory) *memory = calloc(1, sizeof(*memory));
	uint32_t slots = picture ? slots_for(settings->history, CAMRING_DEFAULT_HOLDS) : 0;

	if (!memory)
		return error_set(error, -ENOMEM, "out of memory");
	memory->hooks = hooks;
	memory->fd = memory->readers_fd = memory->on_gpu.fd = -1;

	int err = plan(&memory->geometry, settings, picture, error);

	if (err == 0 && picture && settings->on_gpu)
		err = gpu_slots_init(&memory->on_gpu, &memory->geometry, error);
	if (err == 0)
		err = create_file(memory, error);
	if (err == 0)
		err = allocate(memory, 0, ring_slot_offset(&memory->geometry, slots), error);
	if (err == 0)
		err = map(memory, error);
	if (err < 0)
		return err;
	if (memory->geometry.gpu_bytes)
		atomic_store(&memory->slots, memory->geometry.max_slots);
	else if (slots)
		prepare_slots(memory, 0, slots);
	*out = CAMRING_MOVE(memory);
	return 0;
}

static void unregister_slots(struct ring_memory *memory)
{
	const struct ring_hooks *hooks = memory->hooks;

	for (uint32_t slot = 0; slot < memory->geometry.max_slots; slot++)
		if (CAMRING_TAKE(memory->registered[slot], false) && hooks->unregister_memory)
			hooks->unregister_memory(hooks->context, ring_memory_slot(memory, slot));
}

void ring_memory_keep_only(struct ring_memory *memory, const struct ring_pinned *pinned)
{
	const struct ring_geometry *geometry = &memory->geometry;
	uint32_t slots = geometry->gpu_bytes ? 0 : atomic_load(&memory->slots);

	unregister_slots(memory);
	for (uint32_t slot = 0; slot < slots; slot++)
		if (!ring_is_pinned(pinned, slot))
			fallocate(memory->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				  (off_t)ring_slot_offset(geometry, slot),
				  (off_t)geometry->slot_bytes);
}

void ring_memory_free(struct ring_memory *memory)
{
	if (!memory)
		return;

	const struct ring_geometry *geometry = &memory->geometry;

	unregister_slots(memory);
	if (memory->header)
		munmap(memory->header, ring_slot_offset(geometry, geometry->max_slots));
	gpu_slots_finish(&memory->on_gpu);
	descriptor_cleanup(&memory->fd);
	descriptor_cleanup(&memory->readers_fd);
	free(memory);
}

int ring_memory_reserve(struct ring_memory *memory, uint32_t holds, struct camring_error *error)
{
	const struct ring_geometry *geometry = &memory->geometry;
	uint32_t have = atomic_load(&memory->slots);
	uint32_t need = slots_for(geometry->history, holds);

	if (!geometry->max_slots || need <= have)
		return 0;
	if (need > RING_MAX_SLOTS)
		return error_set(error, -ENOSPC, "a stream has %d slots at most; hold fewer frames",
				 RING_MAX_SLOTS);
	if (need > geometry->max_slots)
		return error_set(
			error, -ENOSPC,
			"readers could then hold %u frames, and there is room for %u; hold "
			"fewer, or raise the stream's max_memory to %" PRIu64 " MiB",
			holds, geometry->max_slots - slots_for(geometry->history, 0),
			mib_for(geometry, need));

	int err = allocate(memory, ring_slot_offset(geometry, have),
			   ring_slot_offset(geometry, need), error);

	if (err == 0)
		prepare_slots(memory, have, need);
	return err;
}
