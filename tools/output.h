/* SPDX-License-Identifier: MIT */
/* A file that appears whole or not at all. Pipes and devices are written directly. */
#pragma once

#include "common/cleanup.h"
#include "errors.h"

struct output;

/* "-" is standard output. Refuses the file that @input_path names, if any. One at a time. */
int output_new(const char *path, const char *input_path, struct output **output,
	       struct camring_error *error);

/* Without output_commit(), the path stays as it was. */
void output_free(struct output *output);
CAMRING_DEFINE_AUTO(output)

int output_write(struct output *output, const void *bytes, size_t size,
		 struct camring_error *error);
/* One frame as PNG, PLY or PCD. */
int output_write_still(struct output *output, const struct camring_picture *picture,
		       const void *data, struct camring_error *error);
int output_commit(struct output *output, struct camring_error *error);
