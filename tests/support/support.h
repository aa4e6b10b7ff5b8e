/* SPDX-License-Identifier: MIT */
/*
 * What every test program shares, main() included. A helper that cannot do its job fails the
 * test. Returned strings and bytes last until the process ends, and are not for freeing.
 */
#pragma once

#include <check.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/clock.h"
#include "common/macros.h"
#include "tests/support/proc.h"

/* Each program defines this, and adds its tests to @tests. They get a generous time-out. */
void add_tests(TCase *tests);

/* From add_tests(): skips the whole program. */
[[noreturn]] PRINTF_LIKE(1, 2) void skip_program(const char *reason, ...);

/* Inside a test: says why, and leaves it. */
#define SKIP_TEST(reason)                      \
	do {                                   \
		report_skip(__func__, reason); \
		return;                        \
	} while (0)
void report_skip(const char *test, const char *reason);

/* How long to wait for something that should be instant, on a loaded machine. */
#define PATIENCE_MS 20000

/* Polls until @condition holds. */
#define WAIT_UNTIL(condition)                                                 \
	for (int64_t started_ns_ = monotonic_ns(); !(condition); sleep_ms(2)) \
	ck_assert_msg(monotonic_ns() - started_ns_ < PATIENCE_MS * NS_PER_MS, \
		      "timed out waiting for %s", #condition)

#define assert_contains(text, part) assert_contains_at(__FILE__, __LINE__, text, part)
void assert_contains_at(const char *file, int line, const char *text, const char *part);

unsigned count_occurrences(const char *text, const char *part);
PRINTF_LIKE(1, 2) char *text_printf(const char *format, ...);
void sleep_ms(unsigned duration_ms);

/* Makes memory from malloc() last until the process ends, without counting as a leak. */
void *keep(void *memory);

/* A new, empty directory, which main() removes. */
char *temp_dir(void);

/* @name in a new directory, holding @text. */
char *temp_file(const char *name, const char *text);

void write_file(const char *path, const void *bytes, size_t size);

/* The bytes, and a NUL after them. @size may be NULL. */
char *read_file(const char *path, size_t *size);

/* The same, or NULL if it cannot be opened. */
char *read_file_if_there(const char *path, size_t *size);

int64_t processor_time_ns(pid_t pid);

/* A built file, such as "camringd": under $CAMRING_BUILD_DIR, else above this executable. */
char *built_path(const char *name);

/* A file of the source tree, such as "conf": under $srcdir, else above this executable. */
char *source_path(const char *name);

/* Every test starts from the same seed, $CAMRING_TEST_SEED or 1. Each thread has its own state. */
void random_seed(uint64_t seed);
uint64_t random_next(void);
uint32_t random_below(uint32_t bound);
void random_fill(void *bytes, size_t size);
