/* SPDX-License-Identifier: MIT */
/* Setting camring_last_error(). Both return @code. */
#pragma once

#include "common/macros.h"

PRINTF_LIKE(2, 3) int fail(int code, const char *format, ...);

/* For failures that a busy loop meets: it only keeps the pointer. */
int fail_static(int code, const char *text);

/* With errno as the code, and its meaning after "cannot @action". */
int fail_errno(const char *action);
