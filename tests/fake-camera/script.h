/* SPDX-License-Identifier: MIT */
/* A test's hold on fake cameras. @node is a name such as "video0". README.md lists the keys. */
#pragma once

#include <stdint.h>

/* Made on first use, and put into $FAKE_CAMERA_DIR for this process and those that it starts. */
const char *fake_camera_directory(void);

/* "LD_PRELOAD=...", for the environment of a program. */
char *fake_camera_preload(void);

/* Makes /dev/@node appear. Returns the description's path, which links may point to. */
char *fake_camera_plug(const char *node, const char *description);
void fake_camera_unplug(const char *node);

/* Appends one or more lines to the description. */
void fake_camera_tell(const char *node, const char *lines);

/* What its clients have done, through every replug. */
char *fake_camera_log(const char *node);

/* The value that a control was last given. */
int64_t fake_camera_control(const char *node, const char *name);
