// SPDX-License-Identifier: MIT
/* The tile kernel: unpack or demosaic, colour, pack. */
#pragma once

#include "cuda/device/quality.cuh"

constexpr int ANY = -1;

/* What a kernel knows when it is compiled. It asks the plan for whatever is ANY. */
template <int SOURCE, int TONED, int IN, int OUT>
struct path {
	static constexpr bool general = IN == ANY;
	static constexpr int known_source = SOURCE, known_in = IN, known_out = OUT;
	static constexpr bool keeps_colours = OUT != ANY && HOT_PATH_KEEPS_COLOURS(SOURCE, OUT);

	DEVICE int source(const plan &plan)
	{
		return SOURCE == ANY ? plan.source : SOURCE;
	}
	DEVICE bool toned(const plan &plan)
	{
		return TONED == ANY ? plan.tone.enabled : TONED;
	}
	DEVICE int in(const plan &plan)
	{
		return IN == ANY ? side_class(&plan.in) : IN;
	}
	DEVICE int out(const plan &plan)
	{
		return OUT == ANY ? side_class(&plan.out) : OUT;
	}
	DEVICE bool keeps_alpha(const plan &plan)
	{
		return IN == ANY && plan.keeps_alpha;
	}
};

/* The shared memory that a path needs at most. */
template <class PATH>
struct tile_memory {
	template <int CLASS>
	using run = run_bytes<CLASS == ANY ? ARRANGE_QUAD : arrangement(CLASS / 8),
			      CLASS == ANY ? SAMPLE_F32 : sample_type(CLASS % 8)>;
	static constexpr int team_vectors =
		MAX(run<PATH::known_in>::row_vectors, run<PATH::known_out>::row_vectors);
	static constexpr int staging_vectors = team_vectors * TILE_HEIGHT / 2;
	static constexpr int mosaic_vectors = PATH::known_source == SOURCE_PIXELS ? 0
					      : PATH::known_source == SOURCE_BILINEAR
						      ? sizeof(stored_tile<SAMPLE_U16, 1>) / 16
						      : sizeof(quality_tile) / 16;
	/* Where both fit side by side, threads can pack while others still demosaic. */
	static constexpr bool overlaid =
		(staging_vectors + mosaic_vectors) * 16 > MOST_STATIC_SHARED_BYTES;
	static constexpr int staging_start = overlaid ? 0 : mosaic_vectors;
	static constexpr int vectors = MAX(staging_start + staging_vectors, mosaic_vectors);
};

template <class PATH>
DEVICE void demosaic_patch(const launch &job, uint4 *shared, patch &pixels)
{
	bool quality = PATH::source(job.plan) == SOURCE_QUALITY;
	framed_patch samples;

	switch (PATH::in(job.plan)) {
#define X(order, type)                                                                          \
	case STORAGE_NAMED(order, type):                                                        \
		if (quality)                                                                    \
			balance_tile<SAMPLE_##type>(job, pixels.left, pixels.top,               \
						    *(quality_tile *)shared);                   \
		else                                                                            \
			bilinear_samples(job, *(stored_tile<SAMPLE_##type, 1> *)shared, pixels, \
					 samples);                                              \
		break;
		MOSAIC_STORAGES(X)
#undef X
	default:
		return;
	}
	if (quality)
		quality_patch(job.plan, *(quality_tile *)shared, pixels);
	else
		bilinear_patch(job.plan, samples, pixels);
	if (tile_memory<PATH>::overlaid)
		__syncthreads();
}

template <class PATH>
DEVICE void colour_patch(const plan &plan, patch &pixels)
{
	/* A hot path's tone stage always has a curve. */
	if (PATH::toned(plan) && (plan.tone.curved || !PATH::general)) {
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
		float *pixel = pixels.at[i / RUN][i % RUN], first = pixel[0];

		if (!PATH::keeps_colours)
			affine_apply(&plan.colour, pixel);
		else if (plan.colour.row[0][0] == 0)
			pixel[0] = pixel[2], pixel[2] = first;
		pixel[3] = PATH::keeps_alpha(plan) ? linear_apply(plan.alpha, pixel[3]) : 1;
	}
}

template <class PATH>
DEVICE void convert_tile(const launch &job, uint4 *shared, int left, int top)
{
	using memory = tile_memory<PATH>;
	uint4 *staging = shared + memory::staging_start + row_team() * memory::team_vectors;
	patch pixels = patch_of_thread(left, top);

	if (PATH::source(job.plan) != SOURCE_PIXELS) {
		demosaic_patch<PATH>(job, shared, pixels);
	} else {
		switch (PATH::in(job.plan)) {
#define X(order, type)                                                              \
	case STORAGE_NAMED(order, type):                                            \
		unpack_patch<ARRANGE_##order, SAMPLE_##type>(job, staging, pixels); \
		break;
			INPUT_STORAGES(X)
#undef X
		default:
			return;
		}
	}
	colour_patch<PATH>(job.plan, pixels);
	switch (PATH::out(job.plan)) {
#define X(order, type)                                                                        \
	case STORAGE_NAMED(order, type):                                                      \
		pack_patch<ARRANGE_##order, SAMPLE_##type, PATH::keeps_colours>(job, staging, \
										pixels);      \
		break;
		OUTPUT_STORAGES(X)
#undef X
	}
}

template <class PATH>
DEVICE void convert_tiles(const launch &job)
{
	__shared__ uint4 shared[tile_memory<PATH>::vectors];
	int top = job.top + blockIdx.y * TILE_HEIGHT;

	do {
		convert_tile<PATH>(job, shared, blockIdx.x * TILE_WIDTH, top);
		top += gridDim.y * TILE_HEIGHT;
	} while (!PATH::general && HOT_PATH_LOOPS(PATH::known_source) && top < job.bottom);
}
