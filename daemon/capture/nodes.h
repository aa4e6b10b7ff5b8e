/* SPDX-License-Identifier: MIT */
/* Finding the machine's cameras. */
#pragma once

#include <stddef.h>

#define MAX_VIDEO_NODES 256 /* the kernel's limit */

struct camera_node {
	unsigned number;       /* the N of /dev/videoN */
	char path[24];	       /* /dev/videoN */
	char stable_path[256]; /* a link in /dev/v4l that survives a replug, or else the same */
	char card[32], driver[16], bus[32];
	int open_error; /* 0, or the negative errno that kept us from asking what it is */
};

/*
 * Lists the nodes that capture pictures by themselves, so no codec, ISP or metadata node, and those
 * that cannot be opened. Returns how many of @nodes it filled.
 */
size_t camera_nodes_list(struct camera_node *nodes, size_t capacity);
