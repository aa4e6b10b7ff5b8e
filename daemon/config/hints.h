/* SPDX-License-Identifier: MIT */
/* Keys that people bring from other programs. No spelling distance finds ours from them. */
#pragma once

#include "errors.h"

/* -EINVAL, naming the key to use instead, if @key is such a one; else 0. */
int hint_refuse_foreign_key(const char *key, struct camring_error *error);

/* For a refused camera key that V4L2 has as a control, appends how to set that. */
void hint_append_control(const char *key, struct camring_error *error);
