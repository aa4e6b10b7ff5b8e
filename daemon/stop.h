/* SPDX-License-Identifier: MIT */
/* Stopping within a second, even if a driver or the GPU holds one of our threads. */
#pragma once

/*
 * Call it before any thread starts. It blocks the daemon's signals, and returns a descriptor that
 * SIGTERM or SIGINT makes readable, or a negative errno. Either also calls stop_soon(0).
 */
int stop_watch(void);

/* Ends the process with @status unless it has ended by itself shortly. The first call counts. */
void stop_soon(int status);
