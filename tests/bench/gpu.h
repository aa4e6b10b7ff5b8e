/* SPDX-License-Identifier: MIT */
#pragma once

#include <cuda_runtime_api.h>

#include "bench.h"

/* npp.c: the peer. All images are in device memory. */
struct npp_call;

/* Names NPP's version. Calls go to @stream. */
void npp_start(cudaStream_t stream, const struct cudaDeviceProp *device);

/* NULL if NPP has nothing for the race. Makes room for what lies between its calls. */
const struct npp_call *npp_prepare(const struct race *race);
bool npp_is_unchecked(const struct npp_call *call);
bool npp_run(struct race *race, const struct npp_call *call, const struct camring_image *input,
	     const struct camring_image *output);

/* move-bytes.cu: a kernel that only reads and writes, which no conversion can beat by much. */
cudaError_t move_bytes(void *to, size_t written, const void *from, size_t read,
		       cudaStream_t stream);
