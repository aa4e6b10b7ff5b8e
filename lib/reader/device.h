/* SPDX-License-Identifier: MIT */
/*
 * One ring as this process's GPU sees it, set up at first use. Any thread may call these, each for
 * a hold that is in use. Failures set camring_last_error().
 */
#pragma once

#include <pthread.h>

#include "ring/gpu.h"
#include "ring/layout.h"

struct device_hold {
	CUdeviceptr upload;
	uint64_t uploaded; /* the sequence that it holds */
	CUevent fence;
};

struct device {
	const struct ring_geometry *geometry;
	int ordinal; /* asked for */
	int fd;	     /* of slots that are in device memory, or -1 */

	pthread_mutex_t lock; /* over the rest */
	pid_t owner;	      /* CUDA does not work in a forked child */
	struct ring_gpu gpu;
	CUstream stream;
	struct ring_gpu_mapping imported;
	const void **registered; /* each slot's address on the host, once CUDA has it */
	bool unregistrable;
	struct device_hold holds[CAMRING_MAX_HOLDS];
};

/* A held frame. */
struct device_frame {
	const struct camring_frame *frame;
	uint32_t hold, slot;
};

void device_init(struct device *device, const struct ring_geometry *geometry, int ordinal);
void device_finish(struct device *device);

int device_locate(struct device *device, struct device_frame held, struct camring_cuda *cuda);

/* For a frame in device memory. */
int device_download(struct device *device, struct device_frame held, void *buffer);

/* Marks the end of the work that is now queued on @stream. */
int device_set_fence(struct device *device, uint32_t hold, CUstream stream);

/* Whether that work is over, or has failed. */
bool device_fence_is_passed(struct device *device, uint32_t hold, bool wait);
