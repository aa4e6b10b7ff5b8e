/* SPDX-License-Identifier: MIT */
/* How samples lie in memory, apart from what they mean. nvcc reads this too. */
#pragma once

#include <stddef.h>

#include "common/macros.h"

enum sample_type {
	SAMPLE_U8,
	SAMPLE_U16,
	SAMPLE_F16,
	SAMPLE_F32,
	/* CSI-2: the top bytes of four samples (two at 12 bits), then all their low bits. */
	SAMPLE_PACKED10,
	SAMPLE_PACKED12,
	SAMPLE_PACKED14,
};

enum arrangement {
	ARRANGE_MONO,	    /* A A A A */
	ARRANGE_TRIPLE,	    /* ABC ABC */
	ARRANGE_QUAD,	    /* ABCD ABCD */
	ARRANGE_YUYV,	    /* AB AC */
	ARRANGE_UYVY,	    /* BA CA */
	ARRANGE_SEMIPLANAR, /* A A, and a plane of BC */
	ARRANGE_PLANAR,	    /* A A, a plane of B and a plane of C */
	ARRANGE_RGB565,	    /* one word: A in the top 5 bits, B in 6, C in 5 */
	ARRANGE_DUO,	    /* AB AB */
	ARRANGE_CHW,	    /* a full plane for each channel */
	ARRANGE_COMPRESSED,
};

SHARED_INLINE int sample_bits(enum sample_type type)
{
	switch (type) {
	case SAMPLE_U8:
		return 8;
	case SAMPLE_PACKED10:
		return 10;
	case SAMPLE_PACKED12:
		return 12;
	case SAMPLE_PACKED14:
		return 14;
	case SAMPLE_F32:
		return 32;
	default:
		return 16;
	}
}

SHARED_INLINE int sample_is_float(enum sample_type type)
{
	return type == SAMPLE_F16 || type == SAMPLE_F32;
}

SHARED_INLINE int sample_is_packed(enum sample_type type)
{
	return type >= SAMPLE_PACKED10;
}

/* How many samples fill a whole number of bytes. */
SHARED_INLINE int sample_group(enum sample_type type)
{
	return type == SAMPLE_PACKED12 ? 2 : sample_is_packed(type) ? 4 : 1;
}

/* Whether two neighbours in a row share their B and C. */
SHARED_INLINE int arrangement_is_subsampled(enum arrangement arrangement)
{
	return arrangement >= ARRANGE_YUYV && arrangement <= ARRANGE_PLANAR;
}

SHARED_INLINE int arrangement_channels(enum arrangement arrangement)
{
	if (arrangement == ARRANGE_MONO || arrangement == ARRANGE_DUO)
		return arrangement == ARRANGE_MONO ? 1 : 2;
	return arrangement == ARRANGE_QUAD || arrangement == ARRANGE_CHW ? 4 : 3;
}

/* ARRANGE_CHW has one plane for each of the format's channels, three or four. */
SHARED_INLINE int arrangement_planes(enum arrangement arrangement)
{
	return arrangement == ARRANGE_CHW	   ? 4
	       : arrangement == ARRANGE_PLANAR	   ? 3
	       : arrangement == ARRANGE_SEMIPLANAR ? 2
						   : 1;
}

/* The samples that @pixels neighbours take in one row of a plane. */
SHARED_INLINE size_t arrangement_samples(enum arrangement arrangement, int plane, size_t pixels)
{
	size_t pairs = (pixels + 1) / 2;

	switch (arrangement) {
	case ARRANGE_DUO:
		return 2 * pixels;
	case ARRANGE_TRIPLE:
		return 3 * pixels;
	case ARRANGE_QUAD:
		return 4 * pixels;
	case ARRANGE_YUYV:
	case ARRANGE_UYVY:
		return 4 * pairs;
	case ARRANGE_SEMIPLANAR:
		return plane ? 2 * pairs : pixels;
	case ARRANGE_PLANAR:
		return plane ? pairs : pixels;
	default:
		return pixels;
	}
}

SHARED_INLINE size_t storage_bytes(enum arrangement arrangement, enum sample_type type, int plane,
				   size_t pixels)
{
	size_t group = sample_group(type),
	       samples = arrangement_samples(arrangement, plane, pixels);

	/* A group is a power of two, which spares a division where the type is not a constant. */
	return ((samples + group - 1) & -group) * sample_bits(type) / 8;
}
