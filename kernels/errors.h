/* SPDX-License-Identifier: MIT */
/* Filling in a struct camring_error, which may be NULL. */
#pragma once

#include "camring-kernels.h"
#include "common/macros.h"

/* Returns @code. */
PRINTF_LIKE(3, 4) int error_set(struct camring_error *error, int code, const char *format, ...);

/* Blames a setting. Returns -EINVAL. */
PRINTF_LIKE(4, 5)
int error_blame(struct camring_error *error, enum camring_side side, const char *key,
		const char *format, ...);

/* Narrows the blame to one value of a repeating setting. Returns @code. */
int error_at_use(struct camring_error *error, int code, unsigned use);

PRINTF_LIKE(2, 3) void error_append(struct camring_error *error, const char *format, ...);
