// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "daemon/log.h"
#include "tests/support/support.h"

START_TEST(text_cannot_forge_a_line)
{
	const char *path = temp_file("log", "");

	ck_assert(freopen(path, "w", stderr));
	log_camera(LOG_WARNING, "a\nb", "%s", "one\ntwo\r\033[2J\xc2\x9b caf\u00e9");
	fflush(stderr);
	assert_contains(read_file(path, NULL), ": warning: camera a b: one two??[2J?? caf\u00e9\n");
	ck_assert_uint_eq(count_occurrences(read_file(path, NULL), "\n"), 1);
}
END_TEST

START_TEST(ten_minutes_of_trouble_log_eight_lines)
{
	struct log_limit limit = {};
	unsigned lines = 0;

	for (int64_t now_ns = 0; now_ns < 600 * NS_PER_S; now_ns += 10 * NS_PER_MS)
		lines += log_limit_pass(&limit, now_ns);
	ck_assert_uint_eq(lines, 8);
	ck_assert(log_limit_pass(&limit, 5000 * NS_PER_S));
	ck_assert(log_limit_pass(&limit, 5001 * NS_PER_S));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, text_cannot_forge_a_line);
	tcase_add_test(tests, ten_minutes_of_trouble_log_eight_lines);
}
