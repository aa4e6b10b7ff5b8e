/* SPDX-License-Identifier: MIT */
#pragma once

#include "camring-kernels.h"

/* Reads a point of an xyz32f frame in host memory. False where it has no depth. */
bool cloud_point(const struct camring_picture *picture, const struct camring_image *cloud, size_t x,
		 size_t y, float xyz[3]);
