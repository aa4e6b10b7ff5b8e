/* SPDX-License-Identifier: MIT */
/* The command line of `camring convert`. */
#pragma once

#include "daemon/config/keys.h"

struct convert_options {
	struct camring_settings settings;
	struct daemon_settings engine;
	const char *input_path, *output_path;
	uint32_t frames; /* 0: all */
	bool skip_damaged;
};

/* Exits for --help and for bad options. */
void convert_options_parse(int argc, char **argv, struct convert_options *options);
