// SPDX-License-Identifier: MIT
/*
 * Unpacking and packing. A thread holds a patch of 8x2 pixels in registers, and the 16 threads of
 * half a warp cover two rows of the tile, so they can trade bytes with no block-wide barrier.
 */
#pragma once

#include "cuda/device/transfer.cuh"

#define RUN 8
#define ROW_THREADS (TILE_WIDTH / RUN)

struct patch {
	int left, top; /* of the tile */
	int x, y;
	float at[2][RUN][4];
};

/* storage_bytes() where C++ wants a constant. */
template <arrangement ORDER, sample_type TYPE>
struct run_bytes {
	static constexpr int samples =
		ORDER == ARRANGE_QUAD							 ? 4
		: ORDER == ARRANGE_TRIPLE						 ? 3
		: ORDER == ARRANGE_YUYV || ORDER == ARRANGE_UYVY || ORDER == ARRANGE_DUO ? 2
											 : 1;
	static constexpr int at_most = RUN * samples *
				       (TYPE == SAMPLE_U8    ? 1
					: TYPE == SAMPLE_F32 ? 4
							     : 2);
	/* Shared memory for one row of a tile at any alignment. */
	static constexpr int row_vectors = at_most * ROW_THREADS / 16 + 2;
};

DEVICE int row_lane()
{
	return threadIdx.x % ROW_THREADS;
}

DEVICE int row_team()
{
	return threadIdx.x / ROW_THREADS;
}

DEVICE patch patch_of_thread(int left, int top)
{
	return { left, top, left + row_lane() * RUN, top + row_team() * 2 };
}

/* A run of this size, aligned, is one access that neighbours coalesce. */
DEVICE bool moves_directly(const device_image &image, int bytes)
{
	return image.aligned && (bytes == 4 || bytes == 8 || bytes == 16);
}

DEVICE void load_directly(const uint8_t *from, int bytes, uint32_t *word)
{
	uint4 all = {};

	if (bytes == 16)
		all = load_input<uint4>(from);
	else if (bytes == 8)
		*(uint2 *)&all = load_input<uint2>(from);
	else
		all.x = load_input<uint32_t>(from);
	word[0] = all.x, word[1] = all.y;
	if (bytes == 16)
		word[2] = all.z, word[3] = all.w;
}

/* To global or shared memory, as aligned as @bytes allows. */
DEVICE void store_directly(uint8_t *to, int bytes, const uint32_t *word)
{
	UNROLLED
	for (int i = 0; i < bytes / 4; i += bytes % 16 == 0 ? 4 : bytes % 8 == 0 ? 2 : 1) {
		if (bytes % 16 == 0)
			*(uint4 *)(to + 4 * i) =
				make_uint4(word[i], word[i + 1], word[i + 2], word[i + 3]);
		else if (bytes % 8 == 0)
			*(uint2 *)(to + 4 * i) = make_uint2(word[i], word[i + 1]);
		else
			*(uint32_t *)(to + 4 * i) = word[i];
	}
}

/* Both rows of the patch, or the first if they share it. Below the picture the last repeats. */
template <arrangement ORDER, sample_type TYPE, int WORDS>
DEVICE void load_runs(const launch &job, int plane, const patch &pixels, uint4 *staging,
		      uint32_t (&word)[2][WORDS])
{
	constexpr int rounds = DIV_ROUND_UP(4 * WORDS + 1, ROW_THREADS);
	const plan_side &in = job.plan.in;
	const int bytes = storage_bytes(ORDER, TYPE, plane, RUN),
		  y[2] = { side_row(&in, plane, min(pixels.y, in.height - 1)),
			   side_row(&in, plane, min(pixels.y + 1, in.height - 1)) };
	const bool shared_row = plane && in.chroma_row_shift;

	if (moves_directly(job.input, bytes)) {
		unsigned offset = (unsigned)min(pixels.x, in.width - RUN) / RUN * bytes;

		load_directly(row_of(job.input, plane, y[0]) + offset, bytes, word[0]);
		if (!shared_row)
			load_directly(row_of(job.input, plane, y[1]) + offset, bytes, word[1]);
	} else {
		int first = (unsigned)pixels.left / RUN * bytes, skew[2];
		int row_bytes = storage_bytes(ORDER, TYPE, plane, in.width),
		    rows = side_row(&in, plane, in.height - 1) + 1;
		uint4 loaded[2][rounds];

		/* All loads start before the first is needed. */
		UNROLLED
		for (int i = 0; i < 2 * rounds; i++) {
			int row = i / rounds, at = 16 * (i % rounds * ROW_THREADS + row_lane());
			const uint8_t *start = row_of(job.input, plane, y[row]);

			skew[row] = misalignment(start + first);
			if (i % rounds * ROW_THREADS <= bytes &&
			    at < skew[row] + ROW_THREADS * bytes && !(row && shared_row))
				loaded[row][i % rounds] = load_row_vector(
					start, row_bytes, y[row], rows, first - skew[row] + at);
		}
		UNROLLED
		for (int row = 0; row < 2; row++) {
			UNROLLED
			for (int i = 0; i < rounds; i++)
				if (i * ROW_THREADS + row_lane() <= bytes)
					staging[i * ROW_THREADS + row_lane()] = loaded[row][i];
			__syncwarp();
			read_words<WORDS>(staging, skew[row] + row_lane() * bytes, word[row]);
			__syncwarp();
		}
	}
}

/* Pixels outside the picture get some value. */
template <arrangement ORDER, sample_type TYPE>
DEVICE void unpack_patch(const launch &job, uint4 *staging, patch &pixels)
{
	constexpr int words = run_bytes<ORDER, TYPE>::at_most / 4;
	uint32_t word[3][2][words] = {};

	UNROLLED
	for (int plane = 0; plane < arrangement_planes(ORDER); plane++)
		if (!plane || !job.plan.first_plane_only)
			load_runs<ORDER, TYPE>(job, plane, pixels, staging, word[plane]);
	/* Only now, or each plane's loads would wait for the last one's. */
	UNROLLED
	for (int i = words; i < words * arrangement_planes(ORDER); i++) {
		uint32_t (&rows)[2][words] = word[i / words];

		rows[1][i % words] =
			job.plan.in.chroma_row_shift ? rows[0][i % words] : rows[1][i % words];
	}
	UNROLLED
	for (int i = 0; i < 2 * RUN; i++) {
		int row = i / RUN, x = i % RUN;

		UNROLLED
		for (int channel = 0; channel < 4; channel++)
			pixels.at[row][x][channel] =
				channel < arrangement_channels(ORDER)
					? word_value(job.plan, ORDER, TYPE, channel,
						     word[channel_plane(ORDER, channel)][row],
						     channel_index(ORDER, channel, x))
					: 0;
	}
}

template <arrangement ORDER, sample_type TYPE>
DEVICE void store_run(const launch &job, int plane, const patch &pixels, int y, bool wanted,
		      uint4 *staging, const uint32_t *word)
{
	const int bytes = storage_bytes(ORDER, TYPE, plane, RUN), width = job.plan.out.width;
	uint8_t *row = row_of(job.output, plane, y);
	int left = pixels.left, x = pixels.x;

	if (moves_directly(job.output, bytes)) {
		if (wanted && x < width)
			store_directly(row + (unsigned)x / RUN * bytes, bytes, word);
		return;
	}
	store_directly((uint8_t *)staging + row_lane() * bytes, bytes, word);
	__syncwarp();
	row += (unsigned)left / RUN * bytes;
	if (wanted && job.output.aligned && left + TILE_WIDTH <= width) {
		UNROLLED
		for (int i = 0; i < bytes; i += ROW_THREADS)
			if (i + row_lane() < bytes)
				((uint4 *)row)[i + row_lane()] = staging[i + row_lane()];
	} else if (wanted) {
		store_row(row, staging,
			  storage_bytes(ORDER, TYPE, plane, min(width - left, TILE_WIDTH)),
			  row_lane(), ROW_THREADS);
	}
	__syncwarp();
}

/* Leaves each pair's mean chroma in its even pixels. Past an odd edge, the last pixel repeats. */
template <arrangement ORDER>
DEVICE void share_chroma(const plan_side &out, patch &pixels)
{
	bool last_row = pixels.y + 1 >= out.height;

	UNROLLED
	for (int i = 0; i < 3 * RUN / 2; i++) {
		int x = i / 3 * 2, channel = i % 3;
		float mean[2];

		UNROLLED
		for (int row = 0; row < 2; row++) {
			float &odd = pixels.at[row][x + 1][channel];

			odd = pixels.x + x + 1 < out.width ? odd : pixels.at[row][x][channel];
			mean[row] = 0.5f * (pixels.at[row][x][channel] + odd);
		}
		if (output_rows_per_chroma(ORDER) == 2 && !last_row)
			mean[0] = 0.5f * (mean[0] + mean[1]);
		if (channel)
			pixels.at[0][x][channel] = mean[0], pixels.at[1][x][channel] = mean[1];
	}
}

/* With IN_RANGE, the channels already lie from 0 to 1. */
template <arrangement ORDER, sample_type TYPE, bool IN_RANGE>
DEVICE void pack_patch(const launch &job, uint4 *staging, patch &pixels)
{
	using run = run_bytes<ORDER, TYPE>;
	const plan &plan = job.plan;

	if (arrangement_is_subsampled(ORDER))
		share_chroma<ORDER>(plan.out, pixels);
	UNROLLED
	for (int i = 0; i < 2 * arrangement_planes(ORDER); i++) {
		int plane = i / 2, row = i % 2, y = pixels.y + row;
		bool halved = plane && output_rows_per_chroma(ORDER) == 2;
		uint32_t sample[RUN * run::samples] = {}, word[run::at_most / 4];

		if ((halved && row) || (plane == 3 && plan.out.planes < 4))
			continue;
		UNROLLED
		for (int j = 4 * RUN - 1; j >= 0; j--) {
			int x = j / 4, channel = j % 4;
			float value = pixels.at[row][x][channel];

			if (channel < arrangement_channels(ORDER) &&
			    channel_plane(ORDER, channel) == plane)
				sample[channel_index(ORDER, channel, x)] = stored_bits(
					plan, TYPE, channel, IN_RANGE ? value : __saturatef(value));
		}
		UNROLLED
		for (int j = 0; j < run::at_most / 4; j++)
			word[j] = join_samples(TYPE, sample, j);
		store_run<ORDER, TYPE>(job, plane, pixels, y >> halved, y < plan.out.height,
				       staging, word);
	}
}
