// SPDX-License-Identifier: MIT
/* The tile kernel: unpack or demosaic, colour, pack. */
#pragma once

#include "cuda/device/finish.cuh"
#include "cuda/device/quality.cuh"

/* What a kernel knows when it is compiled. It asks the plan for whatever is ANY. */
template <int SOURCE, int SHADING, int IN, int OUT>
struct path {
	static constexpr bool general = IN == ANY;
	static constexpr int known_source = SOURCE, known_shading = SHADING, known_in = IN,
			     known_out = OUT;
	static constexpr bool keeps_colours = OUT != ANY && HOT_PATH_KEEPS_COLOURS(SOURCE, OUT);
	static constexpr bool paints = SHADING == SHADING_PALETTE || SHADING == SHADING_FLOW;
	static constexpr bool looks_up =
		SHADING == SHADING_PALETTE && IN == STORAGE_NAMED(MONO, U8);
	static constexpr bool framed = SOURCE == SOURCE_BILINEAR || SHADING == SHADING_SOBEL;

	DEVICE int source(const plan &plan)
	{
		return SOURCE == ANY ? plan.source : SOURCE;
	}
	DEVICE bool toned(const plan &plan)
	{
		return SHADING == ANY ? plan.tone.enabled : SHADING == SHADING_TONE;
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

/* The colours of all 8-bit samples, by channel. */
typedef float byte_colours[3][BLOCK_THREADS];

/* The shared memory that a path needs at most. */
template <class PATH>
struct tile_memory {
	template <int CLASS>
	using run = run_bytes<CLASS == ANY ? ARRANGE_QUAD : arrangement(CLASS / 8),
			      CLASS == ANY ? SAMPLE_F32 : sample_type(CLASS % 8)>;
	static constexpr int team_vectors =
		MAX(run<PATH::known_in>::row_vectors, run<PATH::known_out>::row_vectors);
	static constexpr int staging_vectors = team_vectors * TILE_HEIGHT / 2;
	static constexpr int source_vectors =
		PATH::looks_up			      ? sizeof(byte_colours) / 16
		: PATH::framed			      ? sizeof(stored_tile<SAMPLE_U16, 1>) / 16
		: PATH::known_source == SOURCE_PIXELS ? 0
						      : sizeof(quality_tile) / 16;
	/* Where both fit side by side, threads can pack while others still demosaic. */
	static constexpr bool overlaid =
		(staging_vectors + source_vectors) * 16 > MOST_STATIC_SHARED_BYTES;
	static constexpr int staging_start = overlaid ? 0 : source_vectors;
	static constexpr int vectors = MAX(staging_start + staging_vectors, source_vectors);
};

template <class PATH>
DEVICE void demosaic_patch(const launch &job, uint4 *shared, patch &pixels)
{
	bool quality = PATH::source(job.plan) == SOURCE_QUALITY;
	framed_patch samples;

	switch (PATH::in(job.plan)) {
#define X(order, type)                                                                             \
	case STORAGE_NAMED(order, type):                                                           \
		if (quality)                                                                       \
			balance_tile<SAMPLE_##type>(job, pixels.left, pixels.top,                  \
						    *(quality_tile *)shared);                      \
		else                                                                               \
			frame_patch<!PATH::general>(job, *(stored_tile<SAMPLE_##type, 1> *)shared, \
						    pixels, samples);                              \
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
}

/* Of radius 1, on gray. The host has put the colour map in the mosaic's levels. */
template <sample_type TYPE>
DEVICE void sobel_patch(const launch &job, uint4 *shared, patch &pixels)
{
	plan_filter filter = job.plan.effects.filter;
	framed_patch value;

	filter.gradient = true;
	frame_patch<true>(job, *(stored_tile<TYPE, 1> *)shared, pixels, value);
	UNROLLED
	for (int row = 0; row < 2; row++) {
		float smooth[RUN + 2], slope[RUN + 2];

		UNROLLED
		for (int x = 0; x < RUN + 2; x++) {
			smooth[x] = value[row][x] + value[row + 2][x] + 2 * value[row + 1][x];
			slope[x] = value[row + 2][x] - value[row][x];
		}
		UNROLLED
		for (int x = 0; x < RUN; x++)
			pixels.at[row][x][0] =
				filter_result(&filter, smooth[x + 2] - smooth[x],
					      slope[x] + slope[x + 2] + 2 * slope[x + 1]);
	}
}

DEVICE void colour_all_bytes(const plan &plan, byte_colours &colours)
{
	float pixel[4] = { (float)threadIdx.x };

	static_assert(BLOCK_THREADS == 256, "each thread takes one");
	shade(&plan, MEANS_PALETTE, 0, 0, 1, pixel);
	UNROLLED
	for (int channel = 0; channel < 3; channel++)
		colours[channel][threadIdx.x] = pixel[channel];
	__syncthreads();
}

template <class PATH>
DEVICE void colour_patch(const plan &plan, const byte_colours &colours, patch &pixels)
{
	/* With the test in the loop's condition, nvcc 11 keeps the pixels in local memory. */
	if (PATH::toned(plan)) {
		UNROLLED
		for (int row = 0; row < 2; row++)
			tone_pixels<RUN>(plan.tone, plan.tone.curved || !PATH::general,
					 pixels.at[row]);
	}
	UNROLLED
	for (int i = 0; i < 2 * RUN; i++) {
		float *pixel = pixels.at[i / RUN][i % RUN];
		int byte = PATH::looks_up ? real_to_whole(pixel[0]) : 0;

		if (PATH::looks_up)
			pixel[0] = colours[0][byte], pixel[1] = colours[1][byte],
			pixel[2] = colours[2][byte];
		else if (PATH::paints)
			shade(&plan,
			      PATH::known_shading == SHADING_FLOW ? MEANS_FLOW : MEANS_PALETTE, 0,
			      0, 1, pixel);
		else if (!PATH::keeps_colours)
			affine_apply(&plan.colour, pixel);
		pixel[3] = PATH::keeps_alpha(plan) ? linear_apply(plan.alpha, pixel[3]) : 1;
	}
}

DEVICE void draw_on_patch(const plan_effects &effects, patch &pixels)
{
	unsigned sprites =
		sprites_on(effects, { pixels.left, pixels.top, TILE_WIDTH, TILE_HEIGHT });

#pragma unroll 1
	for (; sprites; sprites &= sprites - 1) {
		UNROLLED
		for (int i = 0; i < 2 * RUN; i++)
			blend_sprite(effects, effects.sprite[__ffs(sprites) - 1],
				     pixels.x + i % RUN, pixels.y + i / RUN,
				     pixels.at[i / RUN][i % RUN]);
	}
}

template <class PATH>
DEVICE void read_patch(const launch &job, uint4 *shared, uint4 *staging, patch &pixels)
{
	if (PATH::source(job.plan) != SOURCE_PIXELS) {
		demosaic_patch<PATH>(job, shared, pixels);
		if (tile_memory<PATH>::overlaid)
			__syncthreads();
		return;
	}
	switch (PATH::in(job.plan)) {
#define X(order, type)                                                              \
	case STORAGE_NAMED(order, type):                                            \
		unpack_patch<ARRANGE_##order, SAMPLE_##type>(job, staging, pixels); \
		break;
		INPUT_STORAGES(X)
#undef X
	}
}

template <class PATH>
DEVICE void write_patch(const launch &job, uint4 *staging, patch &pixels)
{
	constexpr bool in_range =
		PATH::keeps_colours || PATH::paints || PATH::known_shading == SHADING_SOBEL;

	switch (PATH::out(job.plan)) {
#define X(order, type)                                                                      \
	case STORAGE_NAMED(order, type):                                                    \
		pack_patch<ARRANGE_##order, SAMPLE_##type, in_range>(job, staging, pixels); \
		break;
		OUTPUT_STORAGES(X)
#undef X
	}
}

DEVICE patch reversed_colours(patch pixels)
{
	UNROLLED
	for (int i = 0; i < 2 * RUN; i++) {
		float *pixel = pixels.at[i / RUN][i % RUN], first = pixel[0];

		pixel[0] = pixel[2], pixel[2] = first;
	}
	return pixels;
}

template <class PATH>
DEVICE void convert_tile(const launch &job, uint4 *shared, int left, int top)
{
	using memory = tile_memory<PATH>;
	uint4 *staging = shared + memory::staging_start + row_team() * memory::team_vectors;
	patch pixels = patch_of_thread(left, top);

	if constexpr (PATH::known_shading == SHADING_SOBEL) {
		sobel_patch<sample_type(PATH::known_in % 8)>(job, shared, pixels);
	} else {
		read_patch<PATH>(job, shared, staging, pixels);
		colour_patch<PATH>(job.plan, *(byte_colours *)shared, pixels);
	}
	if (PATH::general)
		draw_on_patch(job.plan.effects, pixels);
	/* Packing is there twice, since choosing between registers would cost more. */
	if (PATH::keeps_colours && job.plan.colour.row[0][0] == 0) {
		pixels = reversed_colours(pixels);
		write_patch<PATH>(job, staging, pixels);
	} else {
		write_patch<PATH>(job, staging, pixels);
	}
}

template <class PATH>
DEVICE void convert_tiles(const launch &job)
{
	__shared__ uint4 shared[tile_memory<PATH>::vectors];
	int top = job.area.y + blockIdx.y * TILE_HEIGHT;

	if (PATH::looks_up)
		colour_all_bytes(job.plan, *(byte_colours *)shared);
	do {
		convert_tile<PATH>(job, shared, blockIdx.x * TILE_WIDTH, top);
		top += gridDim.y * TILE_HEIGHT;
	} while (!PATH::general && HOT_PATH_LOOPS(PATH::known_source, PATH::known_shading) &&
		 top < job.area.y + job.area.height);
}
