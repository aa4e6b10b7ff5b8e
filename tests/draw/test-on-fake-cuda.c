// SPDX-License-Identifier: MIT
/* The fake driver defers all work, so it shows a copy that is read too early or too late. */
#include "tests/fake-cuda/fake-cuda.h"
#include "tests/support/program.h"

static const char *const programs[] = { "images", "masks", "shapes", "text" };

START_TEST(the_drawing_tests_pass)
{
	const struct fake_cuda *fake = fake_cuda_new();
	struct outcome outcome =
		program_run(WORDS(built_path(text_printf("tests/draw/test-%s", programs[_i]))),
			    WORDS(fake_cuda_environment(), "CAMRING_TEST_NEED=cuda",
				  "CAMRING_TEST_BACKEND=cuda in device"),
			    NULL);

	if (outcome.status == 77)
		SKIP_TEST(text_printf("%s%s", outcome.out, outcome.err));
	ck_assert_msg(outcome.status == 0, "%s%s", outcome.out, outcome.err);
	ck_assert_uint_gt(fake->launches, 0);
	ck_assert_str_eq(fake->misuse, "");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, the_drawing_tests_pass, 0, ARRAY_SIZE(programs));
}
