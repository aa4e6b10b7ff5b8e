// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>

#include "backend.h"

const char *backend_names(unsigned index)
{
	static const char *const names[] = { "auto", "cuda", "cpu" };

	return index < ARRAY_SIZE(names) ? names[index] : NULL;
}

int camring_engine_new(enum camring_backend backend, unsigned threads,
		       struct camring_engine **engine, struct camring_error *error)
{
	struct camring_error why_not_cuda;

	if (!backend_names(backend))
		return error_set(error, -EINVAL, "%d is not a back end", (int)backend);
	if (backend != CAMRING_BACKEND_CPU && engine_new_cuda(engine, &why_not_cuda) == 0)
		return 0;
	if (backend == CAMRING_BACKEND_CUDA)
		return error_set(error, -ENODEV,
				 "CUDA cannot be used (%s); set the back end to auto or cpu to run "
				 "without it",
				 why_not_cuda.text);

	int err = engine_new_cpu(NULL, threads, engine);

	if (err < 0)
		return error_set(error, err, "cannot start the CPU back end: %s", strerror(-err));
	if (backend == CAMRING_BACKEND_AUTO) {
		char *text = (*engine)->description;

		snprintf(text + strlen(text), sizeof((*engine)->description) - strlen(text),
			 ", because %.400s", why_not_cuda.text);
	}
	return 0;
}

void camring_engine_free(struct camring_engine *engine)
{
	if (engine)
		engine->backend->destroy(engine);
}

enum camring_backend camring_engine_backend(const struct camring_engine *engine)
{
	return engine->backend->id;
}

const char *camring_engine_describe(const struct camring_engine *engine)
{
	return engine->description;
}

int camring_engine_use_stream(struct camring_engine *engine, void *stream)
{
	if (!engine->backend->use_stream)
		return -ENOTSUP;
	engine->backend->use_stream(engine, stream);
	return 0;
}

int camring_memory_alloc(struct camring_engine *engine, enum camring_memory kind, size_t size,
			 void **memory, struct camring_error *error)
{
	if (size > PTRDIFF_MAX)
		return error_set(error, -ENOMEM, "cannot allocate %zu bytes", size);
	return engine->backend->alloc(engine, kind, MAX(size, 1), memory, error);
}

void camring_memory_free(struct camring_engine *engine, enum camring_memory kind, void *memory)
{
	if (memory)
		engine->backend->free(engine, kind, memory);
}

int camring_memory_register(struct camring_engine *engine, void *memory, size_t size,
			    struct camring_error *error)
{
	return engine->backend->attach ? engine->backend->attach(engine, memory, size, error) : 0;
}

void camring_memory_unregister(struct camring_engine *engine, void *memory)
{
	if (memory && engine->backend->detach)
		engine->backend->detach(engine, memory);
}

bool engine_reaches(struct camring_engine *engine, const void *memory, size_t size)
{
	return !engine->backend->reaches || engine->backend->reaches(engine, memory, size);
}
