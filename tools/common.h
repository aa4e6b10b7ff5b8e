/* SPDX-License-Identifier: MIT */
/* What the commands that talk to a daemon share. */
#pragma once

#include <argp.h>

#include "camring.h"
#include "common/macros.h"

/* Passes on a new allocation, or exits if there is none. */
void *or_exit(void *allocated);

/* An option's number from @least to @most, or a usage error. */
double option_number(struct argp_state *state, const char *option, const char *text, double least,
		     double most);
uint32_t option_count(struct argp_state *state, const char *option, const char *text);

/* Says that no frames come from @name, in which state, and what the daemon knows of the cause. */
void complain_of_silence(const char *name, enum camring_state state, const char *consequence);
