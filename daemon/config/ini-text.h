/* SPDX-License-Identifier: MIT */
/* The syntax of an INI file, as people type and paste it. */
#pragma once

#include "errors.h"

#define INI_MAX_FILE_BYTES (1 << 20)
#define INI_MAX_LINE_BYTES 16384 /* also of a value that runs over several lines */

/* Its strings last until the handler returns. */
struct ini_entry {
	unsigned line;
	const char *heading; /* of a section that starts here; else NULL, and the rest is set */
	const char *key;
	const char *value; /* without quotes or comment */
	bool quoted;
	/* NULL, or the value with a comment that may be part of it: "Camera #2", "#ff8000". */
	const char *uncut;
};

typedef int ini_entry_handler(void *context, const struct ini_entry *entry,
			      struct camring_error *error);

/*
 * Calls @handler for each heading and key, until it fails. Returns its failure, -ENOMEM, or -EINVAL
 * for bad syntax, with the line at fault in @line.
 */
int ini_text_parse(const char *text, size_t size, ini_entry_handler *handler, void *context,
		   unsigned *line, struct camring_error *error);
