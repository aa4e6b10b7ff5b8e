/* SPDX-License-Identifier: MIT */
/* Counts from /proc. They need no test library, so the fuzzers use them too. */
#pragma once

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * How many entries a folder such as "fd" or "task" has. Wait for the right count: a joined thread
 * is still listed for a moment, and a writer closes some sockets on other threads.
 */
static inline unsigned count_proc_entries(pid_t pid, const char *folder)
{
	char pattern[PATH_MAX];
	glob_t entries;

	snprintf(pattern, sizeof(pattern), "/proc/%d/%s/*", pid, folder);
	if (glob(pattern, 0, NULL, &entries) != 0) {
		fprintf(stderr, "nothing matches %s\n", pattern);
		abort();
	}

	unsigned count = entries.gl_pathc;

	globfree(&entries);
	return count;
}

static inline unsigned count_descriptors(void)
{
	return count_proc_entries(getpid(), "fd");
}
