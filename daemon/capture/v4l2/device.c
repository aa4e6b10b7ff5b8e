// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/device.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <libv4l2.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#define CAPTURES (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)
#define OUTPUTS (V4L2_CAP_VIDEO_OUTPUT | V4L2_CAP_VIDEO_OUTPUT_MPLANE)
#define CONVERTS (V4L2_CAP_VIDEO_M2M | V4L2_CAP_VIDEO_M2M_MPLANE)

/* libv4l2 guards only part of its table of devices. */
static pthread_mutex_t libv4l2_lock = PTHREAD_MUTEX_INITIALIZER;

void device_text(char *text, const void *from, size_t size)
{
	const unsigned char *bytes = from;
	size_t length = strnlen(from, size - 1);

	/* USB names are cut to fit, even within a character, so only ASCII is safe. */
	for (size_t i = 0; i < length; i++)
		text[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
	text[length] = '\0';
}

int device_ioctl(const struct device *device, unsigned long request, void *argument)
{
	while (v4l2_ioctl(device->fd, request, argument) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

int device_fail(const struct device *device, int err, const char *action,
		struct camring_error *error)
{
	const char *path = device->path;

	switch (-err) {
	case ENODEV:
	case ENXIO:
	case ESHUTDOWN:
		return error_set(error, -ENODEV, "%s was unplugged", path);
	case EBUSY:
		return error_set(
			error, err,
			"%s is busy: another program is using it; 'sudo fuser -v %s' names "
			"that program and its user",
			path, path);
	case ENOSPC:
		return error_set(
			error, err,
			"%s cannot %s: there is not enough USB bandwidth; lower size or fps, "
			"use format = mjpeg, or move it to another USB controller",
			path, action);
	default:
		/* A driver's errno must not pass for one of the results that a source defines. */
		return error_set(error, err == -ENOMEM ? err : -EIO, "%s cannot %s: %s", path,
				 action, strerror(-err));
	}
}

static int explain_denial(const char *path, struct camring_error *error)
{
	struct stat status;
	struct group entry, *group = NULL;
	char room[4096];

	if (stat(path, &status) == 0 && status.st_gid != 0)
		getgrgid_r(status.st_gid, &entry, room, sizeof(room), &group);
	return error_set(
		error, -EACCES,
		"no permission to open %s; add this user to the group '%s' and log in again", path,
		group ? group->gr_name : "video");
}

static int not_v4l2(const char *path, struct camring_error *error)
{
	return error_blame(error, CAMRING_INPUT, "device",
			   "%s is not a V4L2 device; 'camring probe' lists the cameras, and a file "
			   "of frames is written file:%s",
			   path, path);
}

static int explain_open(const struct device *device, int err, struct camring_error *error)
{
	const char *path = device->path;

	switch (-err) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return error_set(error, -ENODEV,
				 "%s is not there; 'camring probe' lists the cameras that are",
				 path);
	case EACCES:
		return explain_denial(path, error);
	case EPERM:
		return error_set(error, -EACCES,
				 "no permission to open %s; a service needs "
				 "DeviceAllow=char-video4linux rw, and a container --device",
				 path);
	case EISDIR:
	case ENOTDIR:
		return not_v4l2(path, error);
	default:
		return device_fail(device, err, "be opened", error);
	}
}

int device_open(struct device *device, const char *path, struct camring_error *error)
{
	struct v4l2_capability about = {};

	*device = (struct device){ open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY), path };
	if (device->fd < 0)
		return explain_open(device, -errno, error);

	int err = device_ioctl(device, VIDIOC_QUERYCAP, &about);

	if (err < 0) {
		device_close(device);
		return err == -ENOTTY || err == -EINVAL
			       ? not_v4l2(path, error)
			       : device_fail(device, err, "say what it is", error);
	}
	device_text(device->card, about.card, sizeof(device->card));
	device_text(device->driver, about.driver, sizeof(device->driver));
	device_text(device->bus, about.bus_info, sizeof(device->bus));
	device->capabilities =
		about.capabilities & V4L2_CAP_DEVICE_CAPS ? about.device_caps : about.capabilities;
	device->buffer_type = device->capabilities & V4L2_CAP_VIDEO_CAPTURE
				      ? V4L2_BUF_TYPE_VIDEO_CAPTURE
				      : V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
	return 0;
}

const char *device_other_purpose(const struct device *device)
{
	uint32_t can = device->capabilities;

	if (can & CONVERTS)
		return "a codec or converter";
	if (!(can & CAPTURES))
		return can & V4L2_CAP_META_CAPTURE ? "a metadata node"
		       : can & OUTPUTS		   ? "a video output"
						   : "not a video capture node";
	if (can & V4L2_CAP_TOUCH)
		return "a touch sensor";
	return can & V4L2_CAP_STREAMING ? NULL : "a device without streaming I/O";
}

void device_register(const struct device *device)
{
	/* libv4l2's plugin would disguise these as single-planar, and drop their data offsets. */
	if (device_is_multiplanar(device))
		return;
	/* Past its 16 devices this fails, and libv4l2 then hands our calls straight to the kernel.
	 */
	pthread_mutex_lock(&libv4l2_lock);
	v4l2_fd_open(device->fd, V4L2_DISABLE_CONVERSION);
	pthread_mutex_unlock(&libv4l2_lock);
}

void device_close(struct device *device)
{
	if (device->fd < 0)
		return;
	pthread_mutex_lock(&libv4l2_lock);
	v4l2_close(device->fd);
	pthread_mutex_unlock(&libv4l2_lock);
	device->fd = -1;
}
