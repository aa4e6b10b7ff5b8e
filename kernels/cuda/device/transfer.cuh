// SPDX-License-Identifier: MIT
/*
 * Moving bytes between global and shared memory. Mapped memory is not cached, so neighbouring
 * threads move neighbouring aligned vectors, whatever the rows' own alignment.
 */
#pragma once

#include "cuda/device/real.cuh"

DEVICE int misalignment(const void *address)
{
	return (uintptr_t)address & 15;
}

/* This becomes one instruction. Any plainer form is taken apart into three. */
DEVICE uint8_t *rows_below(uint8_t *place, unsigned rows, uint32_t stride)
{
#ifdef __CUDACC__
	asm("{ .reg .u32 low, high;"
	    "mov.b64 { low, high }, %0;"
	    "mad.lo.cc.u32 low, %1, %2, low;"
	    "madc.hi.u32 high, %1, %2, high;"
	    "mov.b64 %0, { low, high }; }"
	    : "+l"(place)
	    : "r"(rows), "r"(stride));
	__builtin_assume(__isGlobal(place));
	return place;
#else
	return place + (size_t)rows * stride;
#endif
}

DEVICE uint8_t *row_of(const device_image &image, int plane, int y)
{
	return rows_below(image.data[plane], y, image.stride[plane]);
}

/* The input does not change while a kernel runs. */
template <class T>
DEVICE T load_input(const void *from)
{
	return __ldg((const T *)from);
}

/*
 * The aligned vector whose first byte is byte @start of row @y of @rows. Bytes outside the row are
 * rubbish; before the first row and after the last they may not even be ours to read.
 */
DEVICE uint4 load_row_vector(const uint8_t *row, int row_bytes, int y, int rows, int start)
{
	uint4 vector = {};

	if (start > -16 && start < row_bytes) {
		if ((start >= 0 && start + 16 <= row_bytes) ||
		    (y > 0 && y + 1 < rows && row_bytes >= 16))
			return load_input<uint4>(row + start);
#pragma unroll 1
		for (int at = start; at < start + 16; at++) {
			uint32_t byte =
				at >= 0 && at < row_bytes ? load_input<uint8_t>(row + at) : 0;

			vector = make_uint4(__funnelshift_r(vector.x, vector.y, 8),
					    __funnelshift_r(vector.y, vector.z, 8),
					    __funnelshift_r(vector.z, vector.w, 8),
					    __funnelshift_r(vector.w, byte, 8));
		}
	}
	return vector;
}

/* COUNT words from any byte of shared memory; one more word must be readable. */
template <int COUNT>
DEVICE void read_words(const uint4 *shared, int offset, uint32_t *word)
{
	const uint32_t *from = (const uint32_t *)shared + (offset >> 2);

	UNROLLED
	for (int i = 0; i < COUNT; i++)
		word[i] = __funnelshift_r(from[i], from[i + 1], offset * 8);
}

/* @lanes threads, this one being @lane, copy @bytes. */
DEVICE void store_row(uint8_t *to, const uint4 *shared, int bytes, int lane, int lanes)
{
	int head = min(-misalignment(to) & 15, bytes), tail = head + ((bytes - head) & ~15);

#pragma unroll 1
	for (int at = head + 16 * lane; at < tail; at += 16 * lanes) {
		uint32_t word[4];

		if (head)
			read_words<4>(shared, at, word);
		*(uint4 *)(to + at) =
			head ? make_uint4(word[0], word[1], word[2], word[3]) : shared[at >> 4];
	}
	if (lane < head)
		to[lane] = ((const uint8_t *)shared)[lane];
	if (tail + lane < bytes)
		to[tail + lane] = ((const uint8_t *)shared)[tail + lane];
}

DEVICE uint32_t byte_of(uint32_t word, int index)
{
	return __byte_perm(word, 0, 0x4440 + index);
}

DEVICE uint32_t word_byte(const uint32_t *word, int index)
{
	return byte_of(word[index / 4], index % 4);
}

/* sample_load() for bytes in registers, with a constant @index. */
DEVICE uint32_t word_sample(sample_type type, const uint32_t *word, int index)
{
	if (sample_is_packed(type)) {
		packed_place place = packed_locate(type, index);

		return packed_join(place, word_byte(word, place.high_byte),
				   word_byte(word, place.low_byte),
				   word_byte(word, place.low_end_byte));
	}
	if (type == SAMPLE_U8)
		return word_byte(word, index);
	return type == SAMPLE_F32 ? word[index]
				  : __byte_perm(word[index / 2], 0, index % 2 ? 0x4432 : 0x4410);
}

/* A byte becomes a float's bits in one instruction. */
DEVICE float word_value(const plan &plan, arrangement order, sample_type type, int channel,
			const uint32_t *word, int index)
{
	if (type == SAMPLE_U8)
		return __uint_as_float(__byte_perm(word[index / 4], WHOLE_NUMBER_BASE_BITS,
						   0x7440 + index % 4)) -
		       WHOLE_NUMBER_BASE;

	uint32_t bits = word_sample(type, word, index);

	return sample_is_float(type) ? float_value(type, bits)
				     : whole_value(channel_bits(plan, order, type, channel, bits));
}

/* A float of this size has its units in its second byte. */
#define BYTE_BIAS 32768.0f

DEVICE float biased_byte(const uint32_t *word, int index)
{
	return __uint_as_float(
		__byte_perm(word[index / 4], __float_as_uint(BYTE_BIAS), 0x7404 + index % 4 * 16));
}

/* Word @index of a run of samples. */
DEVICE uint32_t join_samples(sample_type type, const uint32_t *sample, int index)
{
	if (type == SAMPLE_F32)
		return sample[index];
	if (type != SAMPLE_U8)
		return __byte_perm(sample[2 * index], sample[2 * index + 1], 0x5410);
	sample += 4 * index;
	return __byte_perm(__byte_perm(sample[0], sample[1], 0x40),
			   __byte_perm(sample[2], sample[3], 0x40), 0x5410);
}
