/* SPDX-License-Identifier: MIT */
/* Running programs as a user would. They are killed if the test ends first. */
#pragma once

#include <sys/types.h>

#include "tests/support/support.h"

/* A list of strings that ends in NULL. */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct program {
	pid_t pid;
	const char *out_path, *err_path; /* they grow while it runs */
};

struct outcome {
	int status; /* the exit status, or 128 + the signal */
	char *out, *err;
	size_t out_size;
};

/*
 * @argv[0] is a path, or is looked up in $PATH. @environment holds "NAME=VALUE" to add and "NAME"
 * to remove, or is NULL. Standard input is @input_path, or empty for NULL.
 */
struct program program_start(const char *const *argv, const char *const *environment,
			     const char *input_path);
bool program_has_ended(const struct program *program);
struct outcome program_wait(const struct program *program);
struct outcome program_run(const char *const *argv, const char *const *environment,
			   const char *input_path);

/* RUN_BUILT("camring", "list", "--json") */
#define RUN_BUILT(name, ...) program_run(WORDS(built_path(name), ##__VA_ARGS__), NULL, NULL)

/* "LD_PRELOAD=..." for a built library, behind the sanitizer's runtime if this program has one. */
char *preload_setting(const char *built_name);
