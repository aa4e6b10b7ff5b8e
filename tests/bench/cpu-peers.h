/* SPDX-License-Identifier: MIT */
/* Each peer enters a race if it has the conversion, and runs on one thread. */
#pragma once

#include "bench.h"

void libyuv_enter(struct race *race);
void opencv_enter(struct race *race);
void swscale_enter(struct race *race);

int libyuv_version(void);
const char *opencv_version(void);
const char *swscale_release(void);
