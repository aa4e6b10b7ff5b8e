// SPDX-License-Identifier: MIT
#include "errors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(3, 0)
static void write_text(struct camring_error *error, size_t at, const char *format,
		       va_list arguments)
{
	vsnprintf(error->text + at, sizeof(error->text) - at, format, arguments);
}

int error_set(struct camring_error *error, int code, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return code;
	error->key = NULL;
	error->side = CAMRING_INPUT;
	va_start(arguments, format);
	write_text(error, 0, format, arguments);
	va_end(arguments);
	return code;
}

int error_blame(struct camring_error *error, enum camring_side side, const char *key,
		const char *format, ...)
{
	va_list arguments;

	if (!error)
		return -EINVAL;
	error->key = key;
	error->side = side;
	va_start(arguments, format);
	write_text(error, 0, format, arguments);
	va_end(arguments);
	return -EINVAL;
}

void error_append(struct camring_error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return;
	va_start(arguments, format);
	write_text(error, strlen(error->text), format, arguments);
	va_end(arguments);
}
