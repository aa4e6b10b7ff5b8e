// SPDX-License-Identifier: MIT
/* The path that a source reports is the one that its frames take to the GPU. */
#include "tests/capture/harness.h"
#include "tests/fake-cuda/fake-cuda.h"

#define SMALL "mode = YUYV 128x48 200\n"
#define SEPARATE_PLANES "mode = NM12 128x48 200\nmultiplanar = yes\ndata_offset = 128\n"

static const struct {
	const char *description, *keys;
	int refused;
	const char *path;
	unsigned copies;
} paths[] = {
	{ SMALL, "", 0, "USERPTR into CUDA-mapped memory", 0 },
	{ SEPARATE_PLANES, "", 0, "USERPTR into CUDA-mapped memory", 0 },
	{ SMALL "refuse_userptr = third_qbuf", "", 0, "MMAP registered with CUDA", 0 },
	{ SEPARATE_PLANES "refuse_userptr = streamon", "", 0, "MMAP registered with CUDA", 0 },
	{ SMALL "refuse_userptr = reqbufs", "", FAKE_CUDA_OTHER, "MMAP and one copy", 1 },
	{ SEPARATE_PLANES "refuse_userptr = qbuf", "", FAKE_CUDA_OTHER, "MMAP and one copy", 1 },
	{ "", "device=pattern:bars size=128x48 fps=200", 0, "drawn into CUDA-mapped memory", 0 },
};

START_TEST(frames_take_the_reported_path)
{
	struct fake_cuda *cuda = fake_cuda_load();

	cuda->refused_registrations = paths[_i].refused;
	ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CUDA, 1, &chosen_engine, NULL), 0);

	struct source *source = start_camera(paths[_i].description, paths[_i].keys);

	assert_contains(source_info(source)->path, paths[_i].path);
	ck_assert_uint_eq(source_info(source)->copies, paths[_i].copies);
	for (int i = 0; i < 6; i++)
		assert_shows_bars(source);
	ck_assert_int_eq(cuda->mapped_read_bytes == 0, paths[_i].copies);

	fake_camera_unplug("video0");
	source_free(source);
	camring_engine_free(CAMRING_MOVE(chosen_engine));
	fake_cuda_assert_clean(cuda);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, frames_take_the_reported_path, 0, ARRAY_SIZE(paths));
}
