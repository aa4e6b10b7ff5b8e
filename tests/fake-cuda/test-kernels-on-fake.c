// SPDX-License-Identifier: MIT
/* The kernels' own tests on the fake driver, which takes every format through the host code. */
#include "fake-cuda.h"
#include "tests/support/program.h"

static const char *const programs[] = { "matrix",    "geometry", "effects",
					"automatic", "engine",	 "gpu" };

START_TEST(the_kernel_tests_pass)
{
	const struct fake_cuda *fake = fake_cuda_new();
	struct outcome outcome =
		program_run(WORDS(built_path(text_printf("tests/kernels/test-%s", programs[_i]))),
			    WORDS(fake_cuda_environment(), "CAMRING_TEST_NEED=cuda",
				  "CAMRING_TEST_BACKEND=cuda", "CAMRING_TEST_THIN=10"),
			    NULL);

	ck_assert_msg(outcome.status == 0, "%s%s", outcome.out, outcome.err);
	ck_assert_uint_gt(fake->launches, 0);
	ck_assert_str_eq(fake->misuse, "");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_kernel_tests_pass, 0, ARRAY_SIZE(programs));
}
