/* SPDX-License-Identifier: MIT */
/*
 * camring's samplers, for your own CUDA kernels or C code. They need only libm.
 *
 * Pixel i covers the coordinates from i to i + 1, so its centre is i + 0.5, as in CUDA's textures.
 * Outside the image, the edge pixels repeat.
 */
#ifndef CAMRING_SAMPLE_H
#define CAMRING_SAMPLE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define CAMRING_INLINE static __host__ __device__ __forceinline__
#else
#define CAMRING_INLINE static inline
#endif

/* The pixels along one axis that a window touches. */
struct camring_taps {
	int first, count;
	float low, high;
};

/* A @span of 1 gives linear interpolation; a wider one averages an area. */
CAMRING_INLINE struct camring_taps camring_taps_around(float centre, float span)
{
	struct camring_taps taps;

	taps.low = centre - 0.5f * span;
	taps.high = taps.low + span;
	taps.first = (int)floorf(taps.low);
	taps.count = (int)ceilf(taps.high) - taps.first;
	return taps;
}

CAMRING_INLINE float camring_clamp_share(float share)
{
	share = share > 0 ? share : 0;
	return share < 1 ? share : 1;
}

/* How much of @pixel lies in the window. Divide by the span for a weight. */
CAMRING_INLINE float camring_taps_overlap(struct camring_taps taps, int pixel)
{
	return camring_clamp_share(taps.high - (float)pixel) -
	       camring_clamp_share(taps.low - (float)pixel);
}

CAMRING_INLINE int camring_clamp_index(int index, int first, int last)
{
	index = index < last ? index : last;
	return index > first ? index : first;
}

/* One plane of interleaved uint8_t, uint16_t or float samples. */
struct camring_texture {
	const void *data;
	size_t stride; /* bytes */
	int width, height, channels;
	int sample_bytes; /* 1, 2 or 4 */
};

CAMRING_INLINE float camring_texel(const struct camring_texture *texture, int x, int y, int channel)
{
	const void *row = (const char *)texture->data +
			  camring_clamp_index(y, 0, texture->height - 1) * texture->stride;
	int index = camring_clamp_index(x, 0, texture->width - 1) * texture->channels + channel;

	if (texture->sample_bytes == 4)
		return ((const float *)row)[index];
	return (float)(texture->sample_bytes == 2 ? ((const uint16_t *)row)[index]
						  : ((const uint8_t *)row)[index]);
}

/* Changes no result, and keeps a wild coordinate, or NaN, within an int. */
CAMRING_INLINE float camring_clamp_coordinate(float at, int side)
{
	return at > (float)side ? (float)side : at > 0 ? at : 0;
}

CAMRING_INLINE float camring_sample_point(const struct camring_texture *texture, float x, float y,
					  int channel)
{
	return camring_texel(texture, (int)camring_clamp_coordinate(x, texture->width),
			     (int)camring_clamp_coordinate(y, texture->height), channel);
}

CAMRING_INLINE float camring_sample_bilinear(const struct camring_texture *texture, float x,
					     float y, int channel)
{
	struct camring_taps across =
		camring_taps_around(camring_clamp_coordinate(x, texture->width), 1);
	struct camring_taps down =
		camring_taps_around(camring_clamp_coordinate(y, texture->height), 1);
	float sum = 0;

	for (int row = down.first; row < down.first + down.count; row++)
		for (int column = across.first; column < across.first + across.count; column++)
			sum += camring_taps_overlap(down, row) *
			       camring_taps_overlap(across, column) *
			       camring_texel(texture, column, row, channel);
	return sum;
}

#endif
