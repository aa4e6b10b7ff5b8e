/* SPDX-License-Identifier: MIT */
/* One step of any storage of up to 16 bits, to and from 16-bit lanes. */
#pragma once

#include "cpu/simd/interleave.h"

#define CACHE_LINE_BYTES 64

/* By pixel parity and channel. A subsampled pair has the same chroma twice. */
struct pairs {
	words at[2][4];
};

/* Eight samples for each 16 bytes of the vector, in their natural order. */
INLINE words load_packed(enum sample_type type, const uint8_t *from)
{
	unsigned_words high_index, low_index, low_lift;
	int low_bits = sample_bits(type) - 8;
	bytes stored = load_groups(from, sample_bits(type));

	UNROLLED
	for (int i = 0; i < WORD_LANES; i++) {
		struct packed_place place = packed_locate(type, i % 8);

		high_index[i] = place.high_byte * 0x101;
		low_index[i] = place.low_byte | place.low_end_byte << 8;
		low_lift[i] = 1 << (16 - low_bits - place.low_shift);
	}

	unsigned_words high = (unsigned_words)shuffle_groups(stored, (bytes)high_index) >> 8;
	unsigned_words low = (unsigned_words)shuffle_groups(stored, (bytes)low_index) * low_lift;

	return (words)(high << low_bits | low >> (16 - low_bits));
}

INLINE words low_bytes(words value)
{
	return value & 255;
}

INLINE words high_bytes(words value)
{
	return (words)((unsigned_words)value >> 8);
}

/* The low or @high bytes, less 128, as the top halves of their lanes. */
INLINE words centred_bytes(words value, bool high)
{
	unsigned_words flipped = (unsigned_words)value ^ 0x8080;

	return (words)(high ? flipped & 0xff00 : flipped << 8);
}

/* The @count samples that each pair of pixels has in one plane. Bytes may be @centred. */
INLINE void load_samples(enum sample_type type, bool centred, const uint8_t *from, int count,
			 words *sample)
{
	words word[4];

	if (sample_is_packed(type)) {
		word[0] = load_packed(type, from);
		word[1] = load_packed(type, from + WORD_LANES * sample_bits(type) / 8);
		sample[0] = unzip2_words(word[0], word[1], 0);
		sample[1] = unzip2_words(word[0], word[1], 1);
	} else if (type != SAMPLE_U8) {
		load_words(from, count, sample);
	} else if (count == 1) {
		sample[0] = centred ? centred_bytes(widen_bytes(from), false) : widen_bytes(from);
	} else {
		load_words(from, count / 2, word);
		UNROLLED
		for (int i = 0; i < count; i++)
			sample[i] = centred ? centred_bytes(word[i / 2], i % 2)
				    : i % 2 ? high_bytes(word[i / 2])
					    : low_bytes(word[i / 2]);
	}
}

/* Bytes are clamped; wider samples are stored as they are. */
INLINE void store_samples(enum sample_type type, uint8_t *to, int count, const words *sample)
{
	words word[4];

	if (type != SAMPLE_U8) {
		/* The even and odd pixels first, since fewer streams interleave more quickly. */
		UNROLLED
		for (int half = 0; half < 2; half++) {
			UNROLLED
			for (int i = 0; i < count / 2; i++)
				word[i] = zip2_words(sample[i], sample[i + count / 2], half);
			store_words(to + (size_t)half * count / 2 * VECTOR_BYTES, count / 2, word);
		}
	} else if (count == 1) {
		STORE(to, __builtin_convertvector(join_bytes(sample[0], (words){}), half_bytes));
	} else if (!store_bytes_natively(to, count, sample)) {
		UNROLLED
		for (int i = 0; i < count; i += 2)
			word[i / 2] = join_bytes(sample[i], sample[i + 1]);
		store_words(to, count / 2, word);
	}
}

INLINE uint8_t *step_address(enum arrangement arrangement, enum sample_type type,
			     const struct stored_row *row, int plane, ptrdiff_t step)
{
	return row->plane[plane] +
	       step * (ptrdiff_t)storage_bytes(arrangement, type, plane, (size_t)STEP);
}

/* A number, since it may lie past the picture's end, where this does no harm. */
INLINE void prefetch(uintptr_t address)
{
	__builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

/* The hardware's own prefetching stops at every page. */
INLINE void prefetch_ahead(const struct stored_row *row, const uint8_t *step, size_t step_bytes)
{
	UNROLLED
	for (size_t at = 0; at < step_bytes; at += CACHE_LINE_BYTES)
		prefetch((uintptr_t)step + at + row->ahead);
}

/* The whole numbers that stored samples hold for @channel. */
INLINE words channel_words(enum arrangement arrangement, enum sample_type type,
			   const struct plan *plan, int channel, words stored)
{
	unsigned_words bits = (unsigned_words)stored;

	if (arrangement == ARRANGE_RGB565)
		return (words)(bits >> rgb565_shift(channel) & (uint16_t)rgb565_max(channel));
	return type == SAMPLE_U16 ? (words)(bits >> (int)plan->shift & (uint16_t)plan->mask)
				  : stored;
}

INLINE struct pairs load_pairs(enum arrangement arrangement, enum sample_type type, bool centred,
			       const struct plan *plan, const struct stored_row *row,
			       ptrdiff_t step)
{
	struct pairs pairs = {};
	words sample[3][8];

	UNROLLED
	for (int plane = 0; plane < arrangement_planes(arrangement); plane++) {
		const uint8_t *from = step_address(arrangement, type, row, plane, step);

		prefetch_ahead(row, from, storage_bytes(arrangement, type, plane, (size_t)STEP));
		load_samples(type, centred, from, (int)arrangement_samples(arrangement, plane, 2),
			     sample[plane]);
	}
	UNROLLED
	for (int i = 0; i < 2 * arrangement_channels(arrangement); i++) {
		int parity = i % 2, channel = i / 2;

		pairs.at[parity][channel] =
			channel_words(arrangement, type, plan, channel,
				      sample[channel_plane(arrangement, channel)]
					    [channel_index(arrangement, channel, parity)]);
	}
	return pairs;
}

/* Stores the first @planes planes. A subsampled pair takes its even pixel's chroma. */
INLINE void store_pairs(enum arrangement arrangement, enum sample_type type,
			const struct pairs *pairs, const struct stored_row *row, int planes,
			ptrdiff_t step)
{
	words sample[4][8];

	UNROLLED
	for (int i = 2 * arrangement_channels(arrangement) - 1; i >= 0; i--)
		sample[channel_plane(arrangement, i / 2)]
		      [channel_index(arrangement, i / 2, i % 2)] = pairs->at[i % 2][i / 2];
	UNROLLED
	for (int plane = 0; plane < arrangement_planes(arrangement); plane++) {
		if (plane >= planes)
			continue;

		uint8_t *to = step_address(arrangement, type, row, plane, step);

		prefetch_ahead(row, to, storage_bytes(arrangement, type, plane, (size_t)STEP));
		store_samples(type, to, (int)arrangement_samples(arrangement, plane, 2),
			      sample[plane]);
	}
}

/* Pixel @i of a step. Three bytes move quickest as four, of which the next pixel overwrites one. */
INLINE void store_single_pixel(uint8_t *step, size_t i, size_t pixel_bytes, uint32_t pixel)
{
	memcpy(step + i * pixel_bytes, &pixel, i < STEP - 1 ? sizeof(pixel) : pixel_bytes);
}

/* A step of one channel, from samples of at most 255. */
INLINE void store_gray_bytes(uint8_t *to, const whole sample[STEP_VECTORS][4])
{
	real dealt = (real)narrow_words(narrow_groups(sample[0][0], sample[1][0]),
					narrow_groups(sample[2][0], sample[3][0]));

	STORE(to, PICK(dealt, dealt, REAL_INDEX % GROUPS * 4 + REAL_INDEX / GROUPS));
}

#if SHUFFLES_BYTES
/* Each group's four pixels, from its start. Narrowing turns negative samples to 0. */
INLINE bytes join_channels(int channels, const whole sample[4])
{
	bytes planar = narrow_words(narrow_groups(sample[0], sample[1]),
				    narrow_groups(sample[2], sample[channels - 1]));
	ints order = {};

	UNROLLED
	for (int i = 0; i < 4; i++) {
		ints byte = REAL_INDEX % 4 * 4 + i;

		order |= (byte % channels * 4 + byte / channels) << 8 * i;
	}
	return shuffle_groups(planar, order);
}

/* Leaves out the last four bytes of each group. Only wide vectors gain by closing up first. */
INLINE void store_three_quarters(uint8_t *to, const ints vector[STEP_VECTORS])
{
	typedef int32_t group __attribute__((vector_size(16)));
	constexpr size_t groups = (size_t)STEP_VECTORS * GROUPS;

	UNROLLED
	for (int i = 0; GROUPS > 2 && i < 3; i++)
		STORE(to + (size_t)i * VECTOR_BYTES,
		      PICK((real)vector[i], (real)vector[i + 1],
			   (REAL_INDEX + i * REAL_LANES) * 4 / 3 - i * REAL_LANES));
	UNROLLED
	for (size_t i = 0; GROUPS <= 2 && i < groups; i++) {
		ints own = vector[i / GROUPS];
		group part = i % GROUPS ? __builtin_shufflevector(own, own, LANES_4(REAL_LANES - 4))
					: __builtin_shufflevector(own, own, LANES_4(0));

		if (i < groups - 1) {
			STORE(to + 12 * i, part);
		} else {
			STORE(to + 12 * i, __builtin_shufflevector(part, part, 0, 1));
			STORE(to + 12 * i + 8, (int32_t)part[2]);
		}
	}
}

/* A step of pixels of three or four bytes, from samples of at most 255. */
INLINE void store_colour_bytes(uint8_t *to, int channels, const whole sample[STEP_VECTORS][4])
{
	ints joined[STEP_VECTORS];

	UNROLLED
	for (size_t i = 0; i < STEP_VECTORS; i++) {
		joined[i] = (ints)join_channels(channels, sample[i]);
		if (channels == 4)
			STORE(to + i * VECTOR_BYTES, (ints)joined[i]);
	}
	if (channels == 3)
		store_three_quarters(to, joined);
}
#else
INLINE void store_colour_bytes(uint8_t *to, int channels, const whole sample[STEP_VECTORS][4])
{
	unsigned_ints pixels[STEP_VECTORS] = {};

	UNROLLED
	for (int i = 0; i < STEP_VECTORS * channels; i++) {
		whole value = sample[i / channels][i % channels];

		pixels[i / channels] |= (unsigned_ints)(value & (value > 0)) << i % channels * 8;
	}
	UNROLLED
	for (size_t i = 0; i < STEP; i++)
		store_single_pixel(to, i, channels, pixels[i / REAL_LANES][i % REAL_LANES]);
}
#endif
