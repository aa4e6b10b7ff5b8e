/* SPDX-License-Identifier: MIT */
/* The built camringd, in a directory of its own, with this process standing in for systemd. */
#pragma once

#include "tests/support/program.h"

struct camringd {
	struct program program;
	const char *directory;	 /* of its sockets */
	const char *config_path; /* NULL runs it with no configuration */
	const char **environment;
	int notify_fd;
	char status[1024]; /* the last STATUS= that camringd_await() passed */
};

/*
 * Writes @ini (which may be NULL), and points this process's $CAMRING_DIR at a new directory.
 * @environment is as for program_start().
 */
struct camringd *camringd_new(const char *ini, const char *const *environment);

/* Starts it, or starts it again. Whether it became ready; if not, it has ended. */
bool camringd_launch(struct camringd *daemon);

/* The same, but it must become ready. */
void camringd_run(struct camringd *daemon);

/* camringd_new() and camringd_run(). */
struct camringd *camringd_start(const char *ini, const char *const *environment);

/* Reads its notifications until one holds @part. False if it ends, or after @timeout_ms. */
bool camringd_await(struct camringd *daemon, const char *part, int timeout_ms);

/* Rewrites the file, sends SIGHUP, and waits until the daemon has taken or refused it. */
void camringd_reload(struct camringd *daemon, const char *ini);

char *camringd_log(const struct camringd *daemon);
void camringd_await_log(const struct camringd *daemon, const char *part);

struct camringd_activity {
	long sleeps; /* how often its present threads have gone to sleep */
	bool busy;   /* a thread runs, waits for a core, or is ending */
};

struct camringd_activity camringd_activity(const struct camringd *daemon);

/* Whether all of its threads are asleep, and stay so for that long. */
bool camringd_sleeps_through(const struct camringd *daemon, unsigned duration_ms);

/* Sends SIGTERM. It must exit with 0. */
void camringd_stop(struct camringd *daemon);
void camringd_kill(struct camringd *daemon);
