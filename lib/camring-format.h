/* SPDX-License-Identifier: MIT */
/* How camring describes pixels. Both camring.h and camring-kernels.h include this. */
#ifndef CAMRING_FORMAT_H
#define CAMRING_FORMAT_H

#include <stdint.h>

#define CAMRING_API __attribute__((visibility("default")))

#define CAMRING_MAX_PLANES 4
#define CAMRING_MAX_SIDE 16384

/*
 * Names give the order of samples in memory; wider samples are little-endian. F is floating
 * point, P is CSI-2 packing. The numbers are part of the ABI: new formats go at the end.
 */
enum camring_format {
	CAMRING_FORMAT_RGB8 = 1,
	CAMRING_FORMAT_BGR8,
	CAMRING_FORMAT_RGBA8,
	CAMRING_FORMAT_BGRA8,
	CAMRING_FORMAT_GRAY8,
	CAMRING_FORMAT_RGB16,
	CAMRING_FORMAT_BGR16,
	CAMRING_FORMAT_RGBA16,
	CAMRING_FORMAT_BGRA16,
	CAMRING_FORMAT_GRAY16,
	CAMRING_FORMAT_RGB16F,
	CAMRING_FORMAT_BGR16F,
	CAMRING_FORMAT_RGBA16F,
	CAMRING_FORMAT_BGRA16F,
	CAMRING_FORMAT_GRAY16F,
	CAMRING_FORMAT_RGB32F,
	CAMRING_FORMAT_BGR32F,
	CAMRING_FORMAT_RGBA32F,
	CAMRING_FORMAT_BGRA32F,
	CAMRING_FORMAT_GRAY32F,

	CAMRING_FORMAT_RGBX8,
	CAMRING_FORMAT_BGRX8,
	CAMRING_FORMAT_RGB565,
	CAMRING_FORMAT_GRAY10,
	CAMRING_FORMAT_GRAY10P,
	CAMRING_FORMAT_GRAY12,
	CAMRING_FORMAT_GRAY14,
	CAMRING_FORMAT_Z16,

	CAMRING_FORMAT_YUYV,
	CAMRING_FORMAT_YVYU,
	CAMRING_FORMAT_UYVY,
	CAMRING_FORMAT_VYUY,
	CAMRING_FORMAT_NV12,
	CAMRING_FORMAT_NV21,
	CAMRING_FORMAT_NV16,
	CAMRING_FORMAT_NV61,
	CAMRING_FORMAT_I420,
	CAMRING_FORMAT_YV12,
	CAMRING_FORMAT_I422,
	CAMRING_FORMAT_P010,
	CAMRING_FORMAT_P016,

	CAMRING_FORMAT_BAYER_RGGB8,
	CAMRING_FORMAT_BAYER_GRBG8,
	CAMRING_FORMAT_BAYER_GBRG8,
	CAMRING_FORMAT_BAYER_BGGR8,
	CAMRING_FORMAT_BAYER_RGGB10,
	CAMRING_FORMAT_BAYER_GRBG10,
	CAMRING_FORMAT_BAYER_GBRG10,
	CAMRING_FORMAT_BAYER_BGGR10,
	CAMRING_FORMAT_BAYER_RGGB12,
	CAMRING_FORMAT_BAYER_GRBG12,
	CAMRING_FORMAT_BAYER_GBRG12,
	CAMRING_FORMAT_BAYER_BGGR12,
	CAMRING_FORMAT_BAYER_RGGB14,
	CAMRING_FORMAT_BAYER_GRBG14,
	CAMRING_FORMAT_BAYER_GBRG14,
	CAMRING_FORMAT_BAYER_BGGR14,
	CAMRING_FORMAT_BAYER_RGGB16,
	CAMRING_FORMAT_BAYER_GRBG16,
	CAMRING_FORMAT_BAYER_GBRG16,
	CAMRING_FORMAT_BAYER_BGGR16,
	CAMRING_FORMAT_BAYER_RGGB10P,
	CAMRING_FORMAT_BAYER_GRBG10P,
	CAMRING_FORMAT_BAYER_GBRG10P,
	CAMRING_FORMAT_BAYER_BGGR10P,
	CAMRING_FORMAT_BAYER_RGGB12P,
	CAMRING_FORMAT_BAYER_GRBG12P,
	CAMRING_FORMAT_BAYER_GBRG12P,
	CAMRING_FORMAT_BAYER_BGGR12P,
	CAMRING_FORMAT_BAYER_RGGB14P,
	CAMRING_FORMAT_BAYER_GRBG14P,
	CAMRING_FORMAT_BAYER_GBRG14P,
	CAMRING_FORMAT_BAYER_BGGR14P,

	CAMRING_FORMAT_MJPEG,
	CAMRING_FORMAT_XYZ32F,	/* metres right, down and ahead; NaN where there is no depth */
	CAMRING_FORMAT_FLOW32F, /* pixels moved right and down */
};

/* Channels interleaved in one plane, or one plane for each. */
enum camring_layout { CAMRING_LAYOUT_HWC, CAMRING_LAYOUT_CHW };

/* The luma weights behind YUV and gray samples. */
enum camring_matrix { CAMRING_MATRIX_BT601 = 1, CAMRING_MATRIX_BT709, CAMRING_MATRIX_BT2020 };

/* Limited range puts 8-bit black at 16 and white at 235. */
enum camring_range { CAMRING_RANGE_LIMITED = 1, CAMRING_RANGE_FULL };

/* Interlaced video has two fields woven into a frame. The top one has the even rows. */
enum camring_fields { CAMRING_PROGRESSIVE, CAMRING_TOP_FIRST, CAMRING_BOTTOM_FIRST };

/* What the bytes of one frame mean. Offsets, strides and the size are in bytes. */
struct camring_picture {
	uint32_t format; /* enum camring_format */
	uint32_t layout; /* enum camring_layout */
	uint32_t matrix; /* enum camring_matrix */
	uint32_t range;	 /* enum camring_range */
	uint32_t width;
	uint32_t height;
	uint32_t bits; /* used in each sample */
	uint32_t planes;
	uint32_t stride[CAMRING_MAX_PLANES];
	uint64_t offset[CAMRING_MAX_PLANES];
	uint64_t size;
	/* In a floating-point format, the values of each colour channel that mean 0 and 1. */
	float black[3], white[3];
	uint32_t shift; /* from bit 0 up to a sample: 6 in P010, and a raw sensor's own if native */
	uint32_t fields; /* enum camring_fields */
	uint32_t reserved[6];
};

/* A calibration as OpenCV defines it: whole coordinates are the centres of pixels. */
struct camring_lens {
	float fx, fy, cx, cy; /* fx is 0 where there is no calibration */
	float distortion[12]; /* k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4, or a fisheye's k1 k2 k3 k4 */
	uint32_t fisheye;
};

/* How a stream's pixels relate to its camera's. */
struct camring_geometry {
	struct camring_lens
		lens;	    /* the stream's own; unknown after an affine or perspective warp */
	float to_camera[9]; /* a homography, row by row, to the camera's undistorted pixels */
	struct camring_lens undone; /* the lens whose distortion the stream has removed, if any */
	float undone_limit; /* past this squared radius in focal lengths, its distortion is held */
};

#endif
