/* SPDX-License-Identifier: MIT */
/* A CUDA engine's state, and the way to call the driver. */
#pragma once

#include "backend.h"
#include "common/cuda-driver.h"

struct cuda_engine {
	struct camring_engine engine;
	const struct cuda_driver *driver;
	CUdevice device;
	CUcontext context;
	CUmodule module;
	CUstream own_stream, stream;
	CUstream upload_stream;
	CUstream side_stream; /* takes every other band of a frame */
	CUevent handover, finished;
	bool callers_stream;	/* runs do not wait */
	bool slow_runs;		/* the last wait outlasted a spin */
	int block_shared_bytes; /* the most that one block can have */
	bool integrated; /* the GPU shares the CPU's memory, so mapped memory is as fast as any */
};

/* 0, or -ENOMEM or -EIO with the call and CUDA's name for the fault. */
int cuda_check(const struct cuda_engine *cuda, const char *call, CUresult result,
	       struct camring_error *error);

#define CUDA_CALL(cuda, error, call, ...) \
	cuda_check(cuda, #call, (cuda)->driver->call(__VA_ARGS__), error)

/* Makes the engine's context current until the scope ends, and sets @err. */
#define CUDA_ENTER(cuda, err, error)                                                              \
	__attribute__((cleanup(cuda_leave), unused)) const struct cuda_engine *entered_ =         \
		((err) = CUDA_CALL(cuda, error, cuCtxPushCurrent, (cuda)->context)) == 0 ? (cuda) \
											 : NULL

void cuda_leave(const struct cuda_engine **entered);

/* Until all work queued so far has finished. */
int cuda_wait(struct cuda_engine *cuda, struct camring_error *error);

static inline struct cuda_engine *cuda_engine_of(struct camring_engine *engine)
{
	return (struct cuda_engine *)engine;
}
