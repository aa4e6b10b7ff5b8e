// SPDX-License-Identifier: MIT
#include "cuda/context.h"

#include <errno.h>

#include "common/clock.h"

/* Sleeping costs about 0.15 ms, but spinning through a small GPU's long kernels costs a core. */
#define LONGEST_SPIN_NS NS_PER_MS

int cuda_check(const struct cuda_engine *cuda, const char *call, CUresult result,
	       struct camring_error *error)
{
	const char *name = NULL;

	if (result == CUDA_SUCCESS)
		return 0;
	cuda->driver->cuGetErrorName(result, &name);
	return error_set(error, result == CUDA_ERROR_OUT_OF_MEMORY ? -ENOMEM : -EIO,
			 "%s failed: %s (%d)", call, name ?: "unknown error", result);
}

void cuda_leave(const struct cuda_engine **entered)
{
	CUcontext left;

	if (*entered)
		(*entered)->driver->cuCtxPopCurrent(&left);
}

int cuda_wait(struct cuda_engine *cuda, struct camring_error *error)
{
	int64_t spin_end_ns = monotonic_ns() + LONGEST_SPIN_NS;
	CUresult state = CUDA_ERROR_NOT_READY;

	while (!cuda->slow_runs && state == CUDA_ERROR_NOT_READY && monotonic_ns() < spin_end_ns)
		state = cuda->driver->cuStreamQuery(cuda->stream);
	if (state != CUDA_ERROR_NOT_READY)
		return cuda_check(cuda, "cuStreamQuery", state, error);

	int err = CUDA_CALL(cuda, error, cuEventRecord, cuda->finished, cuda->stream);

	err = err ?: CUDA_CALL(cuda, error, cuEventSynchronize, cuda->finished);
	cuda->slow_runs = monotonic_ns() > spin_end_ns;
	return err;
}
