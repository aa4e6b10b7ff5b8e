// SPDX-License-Identifier: MIT
/*
 * usage: write-routes STREAM
 *
 * Checks the promise that a reader of another user cannot change the ring: takes a frame, then
 * tries each way to write that its mapping and descriptor offer. Exits 1 if any is allowed.
 */
#include <error.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "camring.h"

static int ring_fd = -1;
static int allowed;

ssize_t __real_ring_receive(int socket, void *message, size_t size, int *fd);
ssize_t __wrap_ring_receive(int socket, void *message, size_t size, int *fd);

/* The library closes the ring's descriptor once it is mapped; another client need not. */
ssize_t __wrap_ring_receive(int socket, void *message, size_t size, int *fd)
{
	ssize_t received = __real_ring_receive(socket, message, size, fd);

	if (received > 0 && fd && *fd >= 0)
		ring_fd = dup(*fd);
	return received;
}

static void route(const char *name, bool worked)
{
	printf("%s: %s\n", name, worked ? "ALLOWED" : "refused");
	allowed += worked;
}

static bool any_opens_for_writing(const char *pattern)
{
	bool opened = false;
	glob_t paths;

	if (glob(pattern, 0, NULL, &paths) != 0)
		return false;
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		struct stat file, ring;
		int fd = open(paths.gl_pathv[i], O_RDWR | O_NONBLOCK);

		if (fd < 0)
			continue;
		opened |= fstat(fd, &file) == 0 && fstat(ring_fd, &ring) == 0 &&
			  file.st_dev == ring.st_dev && file.st_ino == ring.st_ino;
		close(fd);
	}
	globfree(&paths);
	return opened;
}

static void try_descriptor(size_t page)
{
	route("write", pwrite(ring_fd, "", 1, 0) == 1);
	route("truncate", ftruncate(ring_fd, 0) == 0);
	route("punch a hole",
	      fallocate(ring_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)page) == 0);
	route("map for writing",
	      mmap(NULL, page, PROT_WRITE, MAP_SHARED, ring_fd, 0) != MAP_FAILED);
	route("change the access mode", fcntl(ring_fd, F_SETFL, O_RDWR) == 0 &&
						(fcntl(ring_fd, F_GETFL) & O_ACCMODE) != O_RDONLY);
	route("chmod", fchmod(ring_fd, 0666) == 0);
	route("chown", fchown(ring_fd, getuid(), getgid()) == 0);
	route("remove the ACL", fremovexattr(ring_fd, "system.posix_acl_access") == 0);
	route("reopen the descriptor", any_opens_for_writing("/proc/self/fd/*"));
	route("reopen the mapping", any_opens_for_writing("/proc/self/map_files/*"));
	route("open by name", any_opens_for_writing("/dev/shm/*"));
}

static void try_mapping(void *pixels, size_t page)
{
	struct iovec from = { "", 1 }, to = { pixels, 1 };
	int memory = open("/proc/self/mem", O_RDWR);

	route("mprotect", mprotect(pixels, page, PROT_READ | PROT_WRITE) == 0);
	route("discard pages", madvise(pixels, page, MADV_REMOVE) == 0);
	route("process_vm_writev", process_vm_writev(getpid(), &from, 1, &to, 1, 0) == 1);
	route("/proc/self/mem", pwrite(memory, "", 1, (off_t)(uintptr_t)pixels) == 1);
}

int main(int argc, char **argv)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	const struct camring_frame *frame;
	struct camring *ring;

	if (argc != 2)
		error(2, 0, "usage: write-routes STREAM");
	if (camring_open(argv[1], NULL, &ring) < 0 || camring_acquire(ring, 60000, &frame) < 0)
		error(2, 0, "%s", camring_last_error());
	if (ring_fd < 0)
		error(2, 0, "the ring's descriptor was not seen");
	try_descriptor(page);
	try_mapping((void *)frame->data, page);
	return allowed > 0;
}
