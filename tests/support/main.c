// SPDX-License-Identifier: MIT
#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/support.h"

#define EXIT_SKIPPED 77
#define TEST_TIMEOUT_S 120

static char *scratch;

void skip_program(const char *reason, ...)
{
	va_list arguments;

	va_start(arguments, reason);
	printf("SKIP: ");
	vprintf(reason, arguments);
	printf("\n");
	va_end(arguments);
	exit(EXIT_SKIPPED);
}

void report_skip(const char *test, const char *reason)
{
	printf("SKIP %s: %s\n", test, reason);
	fflush(stdout);
}

char *temp_dir(void)
{
	char *path = text_printf("%s/XXXXXX", scratch);

	ck_assert_msg(mkdtemp(path), "cannot make %s", path);
	return path;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
			[[maybe_unused]] int kind, [[maybe_unused]] struct FTW *walk)
{
	return remove(path);
}

static void seed_test(void)
{
	const char *seed = getenv("CAMRING_TEST_SEED");

	random_seed(seed ? strtoull(seed, NULL, 0) : 1);
}

int main(void)
{
	static SRunner *runner;
	static Suite *suite;
	static TCase *tests;

	suite = suite_create(program_invocation_short_name);
	tests = tcase_create("tests");
	suite_add_tcase(suite, tests);
	runner = srunner_create(suite);
	tcase_set_timeout(tests, TEST_TIMEOUT_S);
	tcase_add_checked_fixture(tests, seed_test, NULL);
	check_set_max_msg_size(1 << 16);
	add_tests(tests);

	/* Not under $TMPDIR, which can be too long for a socket's address. */
	scratch = text_printf("/tmp/camring-test-XXXXXX");
	if (!mkdtemp(scratch)) {
		perror(scratch);
		return EXIT_FAILURE;
	}
	srunner_run_all(runner, CK_ENV);
	nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;

	srunner_free(runner);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
