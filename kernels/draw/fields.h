/* SPDX-License-Identifier: MIT */
/* The fields of the text key, such as {time}. All else in a text stands for itself. */
#pragma once

#include "errors.h"

/* Every character that a changing field can give. */
#define FIELD_CHARACTERS "0123456789+-:TZ"

struct stamp {
	uint64_t frame;
	int64_t unix_ns;
};

/* -EINVAL: an unknown field, or {camera} with an empty name. */
int fields_check(const char *text, const char *camera, struct camring_error *error);

/* Returns whether another stamp could give another result. It allocates nothing. */
bool fields_fill(const char *text, const char *camera, struct stamp stamp,
		 char filled[CAMRING_MAX_TEXT + 1]);
