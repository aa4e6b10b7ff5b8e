// SPDX-License-Identifier: MIT
/* Starting and stopping the CUDA back end. */
#include <errno.h>

#include "cuda/memory.h"
#include "cuda/run.h"

extern const uint8_t camring_fatbin[]; /* in fatbin.S */

static void release_objects(const struct cuda_engine *cuda)
{
	int err;

	CUDA_ENTER(cuda, err, NULL);
	if (cuda->finished)
		cuda->driver->cuEventDestroy(cuda->finished);
	if (cuda->handover)
		cuda->driver->cuEventDestroy(cuda->handover);
	if (cuda->upload_stream)
		cuda->driver->cuStreamDestroy(cuda->upload_stream);
	if (cuda->side_stream)
		cuda->driver->cuStreamDestroy(cuda->side_stream);
	if (cuda->own_stream)
		cuda->driver->cuStreamDestroy(cuda->own_stream);
	if (cuda->module)
		cuda->driver->cuModuleUnload(cuda->module);
}

static void cuda_destroy(struct camring_engine *engine)
{
	struct cuda_engine *cuda = cuda_engine_of(engine);

	if (cuda->context) {
		release_objects(cuda);
		cuda->driver->cuDevicePrimaryCtxRelease(cuda->device);
	}
	free(cuda);
}

static void cuda_use_stream(struct camring_engine *engine, void *stream)
{
	struct cuda_engine *cuda = cuda_engine_of(engine);
	int err;

	CUDA_ENTER(cuda, err, NULL);
	/* A new pipeline's palette and drawings may still be on their way. */
	if (err == 0 && !cuda->callers_stream)
		cuda->driver->cuStreamSynchronize(cuda->own_stream);
	cuda->stream = stream;
	cuda->callers_stream = true;
}

static const struct backend cuda_backend = {
	.id = CAMRING_BACKEND_CUDA,
	.destroy = cuda_destroy,
	.alloc = cuda_alloc,
	.free = cuda_free,
	.prepare = cuda_prepare,
	.discard = cuda_discard,
	.run = cuda_run,
	.attach = cuda_attach,
	.detach = cuda_detach,
	.reaches = cuda_reaches,
	.uploads = cuda_uploads,
	.use_stream = cuda_use_stream,
	.copy_rows = cuda_copy_rows,
	.fetch_rows = cuda_fetch_rows,
};

static int read_attributes(struct cuda_engine *cuda, int *architecture, struct camring_error *error)
{
	int major = 0, minor = 0, integrated = 0, err = 0;
	const struct {
		int *value, attribute;
	} wanted[] = {
		{ &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR },
		{ &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR },
		{ &integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED },
		{ &cuda->block_shared_bytes,
		  CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN },
	};

	for (size_t i = 0; err == 0 && i < ARRAY_SIZE(wanted); i++)
		err = CUDA_CALL(cuda, error, cuDeviceGetAttribute, wanted[i].value,
				wanted[i].attribute, cuda->device);
	cuda->integrated = integrated;
	*architecture = 10 * major + minor;
	return err;
}

static int open_device(struct cuda_engine *cuda, int *architecture, struct camring_error *error)
{
	char name[256];
	int err = CUDA_CALL(cuda, error, cuInit, 0);

	err = err ?: CUDA_CALL(cuda, error, cuDeviceGet, &cuda->device, 0);
	err = err ?: CUDA_CALL(cuda, error, cuDeviceGetName, name, sizeof(name), cuda->device);
	err = err ?: read_attributes(cuda, architecture, error);
	err = err ?: CUDA_CALL(cuda, error, cuDevicePrimaryCtxRetain, &cuda->context, cuda->device);
	if (err == 0)
		snprintf(cuda->engine.description, sizeof(cuda->engine.description),
			 "cuda (%s, SM %d)", name, *architecture);
	return err;
}

static int create_streams(struct cuda_engine *cuda, struct camring_error *error)
{
	const unsigned apart = CU_STREAM_NON_BLOCKING, untimed = CU_EVENT_DISABLE_TIMING;
	const unsigned sleeps = untimed | CU_EVENT_BLOCKING_SYNC;
	int err = CUDA_CALL(cuda, error, cuStreamCreate, &cuda->own_stream, apart);

	cuda->stream = cuda->own_stream;
	err = err ?: CUDA_CALL(cuda, error, cuStreamCreate, &cuda->upload_stream, apart);
	err = err ?: CUDA_CALL(cuda, error, cuStreamCreate, &cuda->side_stream, apart);
	err = err ?: CUDA_CALL(cuda, error, cuEventCreate, &cuda->handover, untimed);
	return err ?: CUDA_CALL(cuda, error, cuEventCreate, &cuda->finished, sleeps);
}

static int load_kernels(struct cuda_engine *cuda, int architecture, struct camring_error *error)
{
	int err;

	CUDA_ENTER(cuda, err, error);
	if (err < 0)
		return err;
	err = CUDA_CALL(cuda, error, cuModuleLoadData, &cuda->module, camring_fatbin);
	if (err < 0) {
#ifndef HAVE_CUDA_KERNELS
		error_set(error, err, "camring was built without nvcc");
#endif
		error_append(error,
			     "; build it with this machine's CUDA toolkit and --with-cuda-archs=%d",
			     architecture);
		return err;
	}
	return create_streams(cuda, error);
}

int engine_new_cuda(struct camring_engine **out, struct camring_error *error)
{
	const char *why;
	const struct cuda_driver *driver = cuda_driver_load(&why);

	if (!driver)
		return error_set(error, -ENODEV, "%s", why);

	struct cuda_engine *cuda = calloc(1, sizeof(*cuda));
	int architecture = 0;

	if (!cuda)
		return error_set(error, -ENOMEM, "out of memory");
	cuda->engine.backend = &cuda_backend;
	cuda->driver = driver;

	int err =
		open_device(cuda, &architecture, error) ?: load_kernels(cuda, architecture, error);

	if (err < 0) {
		cuda_destroy(&cuda->engine);
		return err;
	}
	*out = &cuda->engine;
	return 0;
}
