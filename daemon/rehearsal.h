/* SPDX-License-Identifier: MIT */
/* Trying a configuration beside the running one, so that refusing it costs no stream a frame. */
#pragma once

#include "daemon/fleet.h"

/* Changes nothing. It misses what only a reopened camera or a ring's allocation can show. */
int rehearse(const struct fleet *fleet, const struct config *config, struct camring_error *error);
