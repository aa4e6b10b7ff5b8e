// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/mman.h>

#include "common/cleanup.h"
#include "fake-cuda.h"
#include "tests/support/support.h"

#define LIBRARY "tests/fake-cuda/.libs/libcuda.so.1"

struct fake_cuda *fake_cuda_new(void)
{
	const char *path = temp_file("cuda", "");
	CAMRING_AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);

	ck_assert_int_eq(ftruncate(fd, sizeof(struct fake_cuda)), 0);
	ck_assert_int_eq(setenv("FAKE_CUDA_STATE", path, true), 0);

	void *state =
		mmap(NULL, sizeof(struct fake_cuda), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	ck_assert(state != MAP_FAILED);
	return state;
}

char *fake_cuda_environment(void)
{
	const char *others = getenv("LD_LIBRARY_PATH");

	return text_printf("LD_LIBRARY_PATH=%s%s%s", dirname(built_path(LIBRARY)),
			   others ? ":" : "", others ?: "");
}

/* dlopen() takes a library that is already loaded under the name it wants. */
struct fake_cuda *fake_cuda_load(void)
{
	struct fake_cuda *fake = fake_cuda_new();

	if (!dlopen(built_path(LIBRARY), RTLD_NOW))
		ck_abort_msg("%s", dlerror());
	return fake;
}

void fake_cuda_assert_clean(const struct fake_cuda *fake)
{
	ck_assert_msg(!fake->misuse[0] && !fake->contexts && !fake->objects,
		      "%d contexts and %d objects are left; misuse: '%s'; made to fail: '%s'",
		      fake->contexts, fake->objects, fake->misuse, fake->failed);
}
