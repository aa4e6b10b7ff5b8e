/* SPDX-License-Identifier: MIT */
/* Where streams' sockets are. */
#pragma once

#include <limits.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "ring/limits.h"

#define RING_MAX_DIRECTORIES 2
#define RING_MAX_PATH (sizeof(((struct sockaddr_un *)0)->sun_path) - 1)

/* Those that readers look in, in order. */
struct ring_directories {
	unsigned count;
	char at[RING_MAX_DIRECTORIES][PATH_MAX];
};

void ring_find_directories(struct ring_directories *directories);

/* With a NULL @directory, @name is the whole path. -ENAMETOOLONG. */
int ring_address_init(struct sockaddr_un *address, const char *directory, const char *name);
