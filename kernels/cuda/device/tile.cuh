// SPDX-License-Identifier: MIT
/* The tile kernel: unpack or demosaic, colour, pack. */
#pragma once

#include "cuda/device/mosaic.cuh"
#include "cuda/device/path.cuh"

/* The shared memory that a path needs at most. */
template <class PATH>
struct tile_memory {
	static constexpr int SOURCE = PATH::known_source, IN = PATH::known_in,
			     OUT = PATH::known_out;
	template <int CLASS>
	using run = run_bytes<CLASS == ANY ? ARRANGE_QUAD : arrangement(CLASS / 8),
			      CLASS == ANY ? SAMPLE_F32 : sample_type(CLASS % 8)>;
	static constexpr int team_vectors = MAX(run<IN>::row_vectors, run<OUT>::row_vectors);
	static constexpr size_t mosaic_bytes = SOURCE == SOURCE_PIXELS ? 0
					       : SOURCE == SOURCE_BILINEAR
						       ? sizeof(stored_tile<SAMPLE_U16, 1>)
						       : sizeof(quality_tile);
	static constexpr int shared_vectors =
		MAX(team_vectors * TILE_HEIGHT / 2, (int)mosaic_bytes / 16);
};

template <class PATH>
DEVICE void demosaic_patch(const launch &job, uint4 *shared, patch &pixels)
{
	bool quality = PATH::source(job.plan) == SOURCE_QUALITY;

	__syncthreads(); /* the last tile may still be on its way out of shared memory */
	switch (PATH::in(job.plan)) {
#define X(order, type)                                                                         \
	case STORAGE_NAMED(order, type):                                                       \
		if (quality)                                                                   \
			balance_tile<SAMPLE_##type>(job, pixels.x - row_lane() * RUN,          \
						    pixels.y - row_team() * 2,                 \
						    *(quality_tile *)shared);                  \
		else                                                                           \
			bilinear_patch(job, *(stored_tile<SAMPLE_##type, 1> *)shared, pixels); \
		break;
		MOSAIC_STORAGES(X)
#undef X
	}
	if (quality)
		quality_patch(job.plan, *(quality_tile *)shared, pixels);
	__syncthreads();
}

template <class PATH>
DEVICE void colour_patch(const plan &plan, patch &pixels)
{
	if (PATH::toned(plan) && plan.tone.curved) {
		UNROLLED
		for (int i = 0; i < 2 * RUN; i++)
			tone_apply(&plan.tone, true, pixels.at[i / RUN][i % RUN]);
	} else if (PATH::toned(plan)) {
		UNROLLED
		for (int i = 0; i < 2 * RUN; i++)
			tone_apply(&plan.tone, false, pixels.at[i / RUN][i % RUN]);
	}
	UNROLLED
	for (int i = 0; i < 2 * RUN; i++) {
		float *pixel = pixels.at[i / RUN][i % RUN];

		affine_apply(&plan.colour, pixel);
		pixel[3] = PATH::keeps_alpha(plan) ? linear_apply(plan.alpha, pixel[3]) : 1;
	}
}

template <class PATH>
DEVICE void convert_tiles(const launch &job)
{
	__shared__ uint4 shared[tile_memory<PATH>::shared_vectors];
	uint4 *staging = shared + row_team() * tile_memory<PATH>::team_vectors;
	const plan &plan = job.plan;

	for (int top = blockIdx.y * TILE_HEIGHT; top < plan.out.height;
	     top += gridDim.y * TILE_HEIGHT) {
		patch pixels;

		pixels.x = blockIdx.x * TILE_WIDTH + row_lane() * RUN;
		pixels.y = top + row_team() * 2;
		if (PATH::source(plan) != SOURCE_PIXELS) {
			demosaic_patch<PATH>(job, shared, pixels);
		} else {
			switch (PATH::in(plan)) {
#define X(order, type)                                                              \
	case STORAGE_NAMED(order, type):                                            \
		unpack_patch<ARRANGE_##order, SAMPLE_##type>(job, staging, pixels); \
		break;
				INPUT_STORAGES(X)
#undef X
			}
		}
		colour_patch<PATH>(plan, pixels);
		switch (PATH::out(plan)) {
#define X(order, type)                                                            \
	case STORAGE_NAMED(order, type):                                          \
		pack_patch<ARRANGE_##order, SAMPLE_##type>(job, staging, pixels); \
		break;
			OUTPUT_STORAGES(X)
#undef X
		}
	}
}
