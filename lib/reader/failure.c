// SPDX-License-Identifier: MIT
#include "reader/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "camring.h"

static thread_local char formatted[512];
static thread_local const char *last;

int fail(int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(formatted, sizeof(formatted), format, arguments);
	va_end(arguments);
	return fail_static(code, formatted);
}

int fail_static(int code, const char *text)
{
	last = text;
	return code;
}

int fail_errno(const char *action)
{
	int code = errno;

	return fail(-code, "cannot %s: %s", action, strerror(code));
}

const char *camring_last_error(void)
{
	return last ? last : "no error";
}
