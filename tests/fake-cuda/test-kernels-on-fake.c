// SPDX-License-Identifier: MIT
/*
 * The kernels' and drawing's own tests on the fake driver. They take every format through the host
 * code, and since the fake defers all work, they show a copy that is read too early or too late.
 */
#include "fake-cuda.h"
#include "tests/support/program.h"

#define EVERYWHERE "CAMRING_TEST_BACKEND=cuda"
#define IN_DEVICE_MEMORY "CAMRING_TEST_BACKEND=cuda in device"

static const struct {
	const char *path, *backends;
} programs[] = {
	{ "tests/kernels/test-matrix", EVERYWHERE },
	{ "tests/kernels/test-geometry", EVERYWHERE },
	{ "tests/kernels/test-effects", EVERYWHERE },
	{ "tests/kernels/test-automatic", EVERYWHERE },
	{ "tests/kernels/test-engine", EVERYWHERE },
	{ "tests/kernels/test-gpu", EVERYWHERE },
	{ "tests/kernels/test-whole-tiles", IN_DEVICE_MEMORY },
	{ "tests/kernels/test-demosaic", IN_DEVICE_MEMORY },
	{ "tests/kernels/test-raw", IN_DEVICE_MEMORY },
	{ "tests/draw/test-images", IN_DEVICE_MEMORY },
	{ "tests/draw/test-masks", IN_DEVICE_MEMORY },
	{ "tests/draw/test-shapes", IN_DEVICE_MEMORY },
	{ "tests/draw/test-text", IN_DEVICE_MEMORY },
};

START_TEST(the_tests_pass)
{
	const struct fake_cuda *fake = fake_cuda_new();
	/* The emulator is the only test of the kernels that needs no GPU. */
	const char *thinning =
		getenv("FAKE_CUDA_EMULATOR") ? "CAMRING_TEST_THIN=3" : "CAMRING_TEST_THIN=10";
	struct outcome outcome =
		program_run(WORDS(built_path(programs[_i].path)),
			    WORDS(fake_cuda_environment(), "CAMRING_TEST_NEED=cuda",
				  programs[_i].backends, thinning),
			    NULL);

	if (outcome.status == 77)
		SKIP_TEST(text_printf("%s%s", outcome.out, outcome.err));
	ck_assert_msg(outcome.status == 0, "%s: %.1500s%.1500s", programs[_i].path, outcome.err,
		      outcome.out);
	ck_assert_uint_gt(fake->launches, 0);
	ck_assert_str_eq(fake->misuse, "");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_tests_pass, 0, ARRAY_SIZE(programs));
}
