// SPDX-License-Identifier: MIT
#include "ring/message.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "common/cleanup.h"
#include "ring/geometry.h"

#define MAX_ERRNO 4095
#define END_STRING(array) ((array)[sizeof(array) - 1] = '\0')

union one_descriptor {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

int ring_send(int socket, const void *message, size_t size, int fd)
{
	union one_descriptor control = { .space = {} };
	struct iovec part = { (void *)message, size };
	struct msghdr whole = { .msg_iov = &part, .msg_iovlen = 1 };

	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		whole.msg_control = &control;
		whole.msg_controllen = sizeof(control);
	}
	if (sendmsg(socket, &whole, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		return errno == EPIPE ? -ECONNRESET : -errno;
	return 0;
}

static int descriptor_of(const struct msghdr *message)
{
	const struct cmsghdr *control = CMSG_FIRSTHDR(message);
	int fd = -1;

	if (control && control->cmsg_level == SOL_SOCKET && control->cmsg_type == SCM_RIGHTS &&
	    control->cmsg_len == CMSG_LEN(sizeof(fd)))
		memcpy(&fd, CMSG_DATA(control), sizeof(fd));
	return fd;
}

/* Also sets @fd, to -1 if none came, and the flags that recvmsg() gave. */
static ssize_t receive(int socket, void *message, size_t capacity, int *flags, int *fd)
{
	union one_descriptor control;
	struct iovec part = { message, capacity };
	/* Not CMSG_SPACE: its padding has room for a second descriptor, which would leak. */
	struct msghdr whole = { .msg_iov = &part,
				.msg_iovlen = 1,
				.msg_control = &control,
				.msg_controllen = CMSG_LEN(sizeof(int)) };
	ssize_t size = recvmsg(socket, &whole, *flags | MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	if (size < 0)
		return -errno;
	*fd = descriptor_of(&whole);
	*flags = whole.msg_flags;
	return size;
}

int ring_peek_descriptor(int socket, int *fd)
{
	int flags = MSG_PEEK;
	ssize_t size = receive(socket, NULL, 0, &flags, fd);

	if (size < 0)
		return (int)size;
	return !(flags & MSG_CTRUNC) ? 0 : *fd < 0 ? -EMFILE : -EPROTO;
}

ssize_t ring_receive(int socket, void *message, size_t capacity, int *fd)
{
	CAMRING_AUTO_CLOSE int received = -1;
	int flags = 0;
	ssize_t size = receive(socket, message, capacity, &flags, &received);
	const struct ring_preamble ours = RING_PREAMBLE;

	if (size <= 0)
		return size ?: -ECONNRESET;
	if (flags & MSG_CTRUNC && received < 0)
		return -EMFILE;
	if (flags & (MSG_TRUNC | MSG_CTRUNC) || (size_t)size < sizeof(ours) ||
	    memcmp(message, &ours, sizeof(ours)) != 0)
		return -EPROTO;
	*fd = CAMRING_MOVE_FD(received);
	return size;
}

bool ring_hello_check(struct ring_hello *hello, size_t size)
{
	if (size != sizeof(*hello))
		return false;
	END_STRING(hello->program);
	return hello->purpose == RING_QUERY ||
	       (hello->purpose == RING_ATTACH && hello->mode <= CAMRING_EVERY &&
		hello->holds >= 1 && hello->holds <= CAMRING_MAX_HOLDS);
}

bool ring_welcome_check(struct ring_welcome *welcome, size_t size)
{
	END_STRING(welcome->reason);
	return size == sizeof(*welcome) && welcome->refusal >= 0 && welcome->refusal <= MAX_ERRNO;
}

bool ring_status_check(struct ring_status *status, size_t size)
{
	if (size < ring_status_bytes(0) || status->reader_count > CAMRING_MAX_READERS ||
	    size != ring_status_bytes(status->reader_count))
		return false;
	END_STRING(status->notes.camera);
	END_STRING(status->notes.backend);
	END_STRING(status->notes.path);
	END_STRING(status->notes.problem);
	for (uint64_t i = 0; i < status->reader_count; i++)
		END_STRING(status->readers[i].program);
	return status->state <= CAMRING_STREAMING && ring_geometry_is_sound(&status->geometry);
}
