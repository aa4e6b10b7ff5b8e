/* SPDX-License-Identifier: MIT */
/* Finding one sample of one pixel, for both back ends. */
#pragma once

#include "plan/plan.h"

/* Outputs with chroma planes are all 4:2:0. */
SHARED_INLINE int output_rows_per_chroma(enum arrangement arrangement)
{
	return arrangement == ARRANGE_SEMIPLANAR || arrangement == ARRANGE_PLANAR ? 2 : 1;
}

SHARED_INLINE int channel_plane(enum arrangement arrangement, int channel)
{
	return MIN(channel, arrangement_planes(arrangement) - 1);
}

/* Which sample of its plane's row holds @channel of pixel @x. */
SHARED_INLINE int channel_index(enum arrangement arrangement, int channel, int x)
{
	switch (arrangement) {
	case ARRANGE_DUO:
		return 2 * x + channel;
	case ARRANGE_TRIPLE:
		return 3 * x + channel;
	case ARRANGE_QUAD:
		return 4 * x + channel;
	case ARRANGE_YUYV:
		return channel ? 2 * (x & ~1) + 2 * channel - 1 : 2 * x;
	case ARRANGE_UYVY:
		return channel ? 2 * (x & ~1) + 2 * channel - 2 : 2 * x + 1;
	case ARRANGE_SEMIPLANAR:
		return channel ? (x & ~1) + channel - 1 : x;
	case ARRANGE_PLANAR:
		return channel ? x >> 1 : x;
	default:
		return x;
	}
}

SHARED_INLINE int rgb565_shift(int channel)
{
	return channel == 0 ? 11 : channel == 1 ? 5 : 0;
}

SHARED_INLINE int rgb565_max(int channel)
{
	return channel == 1 ? 63 : 31;
}

/* The low bits start at @low_shift in the 16 bits of @low_byte and @low_end_byte. */
struct packed_place {
	int high_byte, low_byte, low_end_byte, low_shift, low_bits;
};

SHARED_INLINE struct packed_place packed_locate(enum sample_type type, unsigned index)
{
	unsigned group = sample_group(type), low_bits = sample_bits(type) - 8;
	unsigned start = index / group * (group * sample_bits(type) / 8);
	unsigned low_bit = (start + group) * 8 + index % group * low_bits;
	struct packed_place place = { (int)(start + index % group), (int)(low_bit / 8),
				      (int)((low_bit + low_bits - 1) / 8), (int)(low_bit % 8),
				      (int)low_bits };

	return place;
}

SHARED_INLINE uint32_t packed_join(struct packed_place place, uint32_t high, uint32_t low,
				   uint32_t low_end)
{
	return high << place.low_bits |
	       ((low | low_end << 8) >> place.low_shift & ((1u << place.low_bits) - 1));
}

/* The stored bits of a sample, from a row of any alignment. */
SHARED_INLINE uint32_t sample_load(enum sample_type type, const uint8_t *row, int index)
{
	uint32_t bits = 0;

	if (sample_is_packed(type)) {
		struct packed_place place = packed_locate(type, index);

		return packed_join(place, row[place.high_byte], row[place.low_byte],
				   row[place.low_end_byte]);
	}
	for (int byte = 0; byte < sample_bits(type) / 8; byte++)
		bits |= (uint32_t)row[index * (sample_bits(type) / 8) + byte] << 8 * byte;
	return bits;
}

/* Undoes a 16-bit word's shift, and drops whatever lies above the sample. */
SHARED_INLINE uint32_t sample_isolate(const struct plan *plan, enum sample_type type, uint32_t bits)
{
	return type == SAMPLE_U16 ? bits >> plan->shift & plan->mask : bits;
}

/* Reflects about the edge sample, which keeps a Bayer tile's phase. */
SHARED_INLINE int mirror(int index, int count)
{
	while ((unsigned)index >= (unsigned)count)
		index = count == 1 ? 0 : index < 0 ? -index : 2 * (count - 1) - index;
	return index;
}
