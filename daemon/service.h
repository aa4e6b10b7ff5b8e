/* SPDX-License-Identifier: MIT */
/* The running daemon: start-up, reloads, hot-plug, and what systemd is told. */
#pragma once

#include "daemon/directory.h"

struct service_options {
	const char *config_path; /* absolute */
	bool config_optional;
	struct directory directory;
	int stop_fd; /* readable when the daemon should stop */
};

/* Runs until it is stopped or fails, and returns the exit status. SIGHUP must be blocked. */
int service_run(const struct service_options *options);
