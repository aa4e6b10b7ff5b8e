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

/*
 * Points @frame, a copy of the @held one, at pixels that the CPU can read. Those of a stream on the
 * GPU are fetched into *@buffer, which the caller frees. It says why if it fails.
 */
int fetch_pixels(struct camring *ring, const struct camring_frame *held,
		 struct camring_frame *frame, void **buffer);

/* Says that no frames come from @name, in which state, and what the daemon knows of the cause. */
void complain_of_silence(const char *name, enum camring_state state, const char *consequence);
