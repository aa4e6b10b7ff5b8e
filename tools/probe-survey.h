/* SPDX-License-Identifier: MIT */
#pragma once

#include <jansson.h>

/* The back end and every camera, as docs/cameras.md lists them. It disturbs no camera. */
json_t *probe_survey(void);
