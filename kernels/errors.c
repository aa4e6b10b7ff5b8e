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
	error->use = 0;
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
	error->use = 0;
	va_start(arguments, format);
	write_text(error, 0, format, arguments);
	va_end(arguments);
	return -EINVAL;
}

int error_at_use(struct camring_error *error, int code, unsigned use)
{
	if (error)
		error->use = use;
	return code;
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
