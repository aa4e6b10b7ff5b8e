// SPDX-License-Identifier: MIT
/* The calls on a held frame that may involve the GPU. */
#include <errno.h>
#include <string.h>

#include "reader/failure.h"
#include "reader/handle.h"

/* NULL, with the failure set, unless @frame is held. */
static struct device *find(struct camring *ring, const struct camring_frame *frame,
			   struct device_frame *held)
{
	uint32_t hold;
	struct link *link = handle_find_link(ring, frame, &hold);

	if (!link) {
		fail_static(-EINVAL, "this handle does not hold that frame");
		return NULL;
	}
	*held = (struct device_frame){ frame, hold, ring->holds[hold].slot };
	return &link->device;
}

int camring_frame_cuda(struct camring *ring, const struct camring_frame *frame,
		       struct camring_cuda *cuda)
{
	struct device_frame held;
	struct device *device = find(ring, frame, &held);

	return device ? device_locate(device, held, cuda) : -EINVAL;
}

int camring_frame_copy(struct camring *ring, const struct camring_frame *frame, void *buffer)
{
	struct device_frame held;
	struct device *device = find(ring, frame, &held);

	if (!device)
		return -EINVAL;
	if (!frame->data)
		return device_download(device, held, buffer);
	memcpy(buffer, frame->data, frame->size);
	return 0;
}

int camring_release_after(struct camring *ring, const struct camring_frame *frame, void *stream)
{
	struct device_frame held;
	struct device *device = find(ring, frame, &held);
	int err = device ? device_set_fence(device, held.hold, stream) : -EINVAL;

	if (err == 0)
		atomic_fetch_or(&ring->fenced, UINT32_C(1) << held.hold);
	return err;
}
