/* SPDX-License-Identifier: MIT */
/* Settings that cannot go together. A key that would have no effect is a mistake too. */
#pragma once

#include "engine.h"

/* @to is the output's format. -EINVAL, blaming a key. */
int conflicts_check(const struct camring_settings *settings, const struct format *to,
		    struct camring_error *error);
