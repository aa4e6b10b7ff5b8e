// SPDX-License-Identifier: MIT
/* The calls that we take over. libv4l2 makes all of its own through syscall(). */
#undef _FORTIFY_SOURCE /* which would define open() inline */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/fake-camera/fake.h"

#define MAX_DESCRIPTORS 4096

static struct fake *_Atomic fakes[MAX_DESCRIPTORS];

/* Under names of our own, since the C library's headers declare theirs otherwise. */
CAMRING_API __attribute__((nonnull)) int fake_open(const char *path, int flags,
						   ...) __asm__("open");
CAMRING_API int fake_open64(const char *path, int flags, ...) __asm__("open64")
	__attribute__((nonnull, alias("open")));
CAMRING_API long fake_syscall(long number, long a, long b, long c, long d, long e,
			      long f) __asm__("syscall");

static void fake_free(struct fake *fake)
{
	fake_release_queue(fake);
	if (fake->script)
		fclose(fake->script);
	free(fake);
}

static int describe(struct fake *fake, const char *path)
{
	struct description *is = &fake->is;

	if (!realpath(path, fake->path) || !(fake->script = fopen(fake->path, "re")))
		return errno;
	*is = (struct description){ "Fake Camera", "fakecam", .lose = -1 };
	snprintf(is->bus, sizeof(is->bus), "fake:%.20s", basename(fake->path));
	fake_read_script(fake);
	if (!is->mode_count)
		is->modes[is->mode_count++] =
			(struct fake_mode){ V4L2_PIX_FMT_YUYV, 640, 480, { 30 } };
	usleep(is->open_ms * 1000);
	return (int)is->fail_open;
}

static int open_camera(const char *path)
{
	struct fake *fake = calloc(1, sizeof(*fake));

	if (!fake)
		return -1;
	fake->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

	int err = describe(fake, path);

	if (err) {
		fake_free(fake);
		errno = err;
		return -1;
	}
	fake->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (fake->fd < 0 || fake->fd >= MAX_DESCRIPTORS)
		fake_die("out of descriptors");
	fake_log(fake, "open");
	fake_reset_controls(fake);
	fake_set_mode(fake, fake->is.modes[0], 0);
	fake->opened = true;
	fakes[fake->fd] = fake;
	return fake->fd;
}

static bool leads_into(const char *path, const char *directory)
{
	char real[PATH_MAX], inside[PATH_MAX];

	if (!realpath(path, real) || !realpath(directory, inside))
		return false;
	*strrchr(real, '/') = '\0';
	return strcmp(real, inside) == 0;
}

int fake_open(const char *path, int flags, ...)
{
	const char *directory = getenv("FAKE_CAMERA_DIR");
	char stand_in[PATH_MAX];
	mode_t mode = 0;

	if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE) {
		va_list arguments;

		va_start(arguments, flags);
		mode = va_arg(arguments, mode_t);
		va_end(arguments);
	} else if (directory) {
		snprintf(stand_in, sizeof(stand_in), "%s/%s", directory, basename(path));
		if (strncmp(path, "/dev/video", strlen("/dev/video")) == 0)
			return open_camera(stand_in);
		if (flags & O_RDWR && flags & O_NONBLOCK && leads_into(path, directory))
			return open_camera(path);
		if (strcmp(path, "/sys/firmware/devicetree/base/compatible") == 0 ||
		    strcmp(path, "/sys/devices/system/clocksource/clocksource0/offset_ns") == 0)
			path = stand_in;
	}
	return openat(AT_FDCWD, path, flags, mode);
}

static long fake_ioctl(struct fake *fake, uint32_t request, void *argument)
{
	pthread_mutex_lock(&fake->lock);
	fake_read_script(fake);

	int err = fake->gone ? ENODEV : fake_queue_ioctl(fake, request, argument);

	if (err == ENOTTY)
		err = fake_format_ioctl(fake, request, argument);
	if (err == ENOTTY)
		err = fake_control_ioctl(fake, request, argument);
	fake_update_readiness(fake);
	pthread_mutex_unlock(&fake->lock);
	errno = err;
	return err ? -1 : 0;
}

static struct fake *fake_at(long argument)
{
	unsigned fd = argument;

	return fd < MAX_DESCRIPTORS ? fakes[fd] : NULL;
}

/* Callers pass fewer arguments, and the last is then whatever lies on their stack. */
__attribute__((no_sanitize("address"))) long fake_syscall(long number, long a, long b, long c,
							  long d, long e, long f)
{
	static long (*_Atomic real)(long number, ...);

	if (!real)
		real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	if (number == SYS_ioctl && fake_at(a))
		return fake_ioctl(fake_at(a), b, (void *)c);
	if (number == SYS_mmap && fake_at(e))
		e = fake_at(e)->memory_fd;
	if (number == SYS_close && fake_at(a)) {
		struct fake *fake = atomic_exchange(&fakes[(int)a], NULL);

		fake_log(fake, "close");
		fake_free(fake);
	}
	return real(number, a, b, c, d, e, f);
}
