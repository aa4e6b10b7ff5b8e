/* SPDX-License-Identifier: MIT */
/* A way to hand a number from one writer to several readers. Whatever fails, fails the run. */
#pragma once

#include <stdint.h>

#define MOST_READERS 64
#define BACKLOG 64 /* messages that a reader may fall behind */

struct transport {
	const char *name;
	void (*open)(int readers);
	void (*publish)(int64_t message);
	int64_t (*take)(int reader); /* sleeps until there is one, and releases it */
};

/* Needs iox-roudi to be running. */
extern const struct transport iceoryx_transport;
