// SPDX-License-Identifier: MIT
/* A preloaded library that makes trouble while a file in $MISCHIEF_DIR exists. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "camring-format.h"

#define NEXT(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))

static void path_of(const char *name, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", getenv("MISCHIEF_DIR"), name);
}

static bool is_asked(const char *name)
{
	char path[PATH_MAX];

	path_of(name, path);
	return access(path, F_OK) == 0;
}

static bool is_camera_thread(void)
{
	char thread[16];

	return prctl(PR_GET_NAME, thread) == 0 && strcmp(thread, "camera") == 0;
}

/* "hang": a pattern's thread sticks in mid-frame, as in a driver, and removes the file. */
CAMRING_API int timerfd_settime(int fd, int flags, const struct itimerspec *value,
				struct itimerspec *old)
{
	char path[PATH_MAX];

	path_of("hang", path);
	if (is_camera_thread() && unlink(path) == 0)
		for (;;)
			pause();
	return NEXT(timerfd_settime)(fd, flags, value, old);
}

/* Not through dlsym(), which frees, because AddressSanitizer's allocator reads the clock. */
int libc_clock_gettime(clockid_t clock, struct timespec *time) __asm__("__clock_gettime");

/* "step": the wall clock is an hour ahead. */
CAMRING_API int clock_gettime(clockid_t clock, struct timespec *time)
{
	int result = libc_clock_gettime(clock, time);

	if (clock == CLOCK_REALTIME && is_asked("step"))
		time->tv_sec += 3600;
	return result;
}

/* "full": /dev/shm has room for a ring's header, and none for its slots. */
CAMRING_API int posix_fallocate(int fd, off_t offset, off_t length)
{
	if (length > sysconf(_SC_PAGESIZE) && is_asked("full"))
		return ENOSPC;
	return NEXT(posix_fallocate)(fd, offset, length);
}

/* "allocations": the file grows by a byte whenever a camera's thread allocates. */
static void note_allocation(void)
{
	char path[PATH_MAX];
	int saved_errno = errno;

	if (!is_camera_thread())
		return;
	path_of("allocations", path);

	int fd = openat(AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd >= 0 && (write(fd, "", 1) != 1 || close(fd) < 0))
		abort();
	errno = saved_errno;
}

/* By glibc's other names, since dlsym() allocates. */
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

CAMRING_API void *malloc(size_t size)
{
	note_allocation();
	return libc_malloc(size);
}

CAMRING_API void *calloc(size_t count, size_t size)
{
	note_allocation();
	return libc_calloc(count, size);
}

CAMRING_API void *realloc(void *memory, size_t size)
{
	note_allocation();
	return libc_realloc(memory, size);
}

CAMRING_API void *aligned_alloc(size_t alignment, size_t size)
{
	note_allocation();
	return libc_memalign(alignment, size);
}
