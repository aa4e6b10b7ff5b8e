// SPDX-License-Identifier: MIT
#include "common/cuda-driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static struct cuda_driver driver;
static char failure[256];

static void *find(void *library, const char *symbol)
{
	void *address = dlsym(library, symbol);

	if (!address)
		snprintf(failure, sizeof(failure), "the CUDA driver is too old: it lacks %s",
			 symbol);
	return address;
}

static void load(void)
{
	void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);

	if (!library) {
		snprintf(failure, sizeof(failure), "there is no CUDA driver: %s", dlerror());
		return;
	}
#define X(name, suffix, parameters) driver.name = find(library, #name #suffix);
	CUDA_DRIVER_CALLS(X)
#undef X
}

const struct cuda_driver *cuda_driver_load(const char **why)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	*why = failure;
	return failure[0] ? NULL : &driver;
}
