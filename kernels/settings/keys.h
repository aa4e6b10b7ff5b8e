/* SPDX-License-Identifier: MIT */
/*
 * The keys of a pipeline. All zero means "nothing set", and the structs own no memory, so they
 * can be copied, and compared with memcmp() up to the overlays' borrowed pixels.
 */
#pragma once

#include "bounds.h"
#include "common/format.h"
#include "draw/keys.h"
#include "maths/taps.h"
#include "settings/values.h"

enum lens_model { LENS_PINHOLE, LENS_FISHEYE };

/* What the bytes are. A source fills in what the user left unset. */
struct input_settings {
	const struct format *format;
	struct size size;
	uint32_t stride_bytes;
	enum camring_matrix matrix;
	enum camring_range range;
	struct numbers shift;
	struct numbers pixel_range;
	struct numbers intrinsics; /* fx, fy, cx, cy */
	struct numbers distortion;
	enum lens_model lens;
	struct numbers depth_unit;
	struct masks masks;
	enum camring_fields fields; /* no key */
	bool blanked;		    /* no key: frames come with the masks applied */
};

struct output_format {
	const struct format *format;
	bool native; /* the input's bytes as they are */
};

/* A setting that follows the scene unless it is given as numbers. */
struct automatic {
	bool asked; /* "auto" was written out */
	struct numbers fixed;
};

static inline bool automatic_is_set(const struct automatic *setting)
{
	return setting->asked || setting->fixed.count;
}

enum develop { DEVELOP_AUTO, DEVELOP_OFF };
enum demosaic { DEMOSAIC_UNSET, DEMOSAIC_QUALITY, DEMOSAIC_BILINEAR };

struct gamma {
	bool srgb;
	double power; /* 1 is linear; 0 is unset */
};

enum fit { FIT_STRETCH, FIT_LETTERBOX, FIT_CROP };
enum flip { FLIP_HORIZONTAL = 1, FLIP_VERTICAL = 2 }; /* bits */
enum filter { FILTER_NONE, FILTER_SOBEL, FILTER_BOX };

enum colormap_kind { COLORMAP_NONE, COLORMAP_PALETTE, COLORMAP_FLOW };

struct colormap {
	enum colormap_kind kind;
	char file[512]; /* kernels read no files: see camring_settings_set_palette() */
	bool loaded;
	uint8_t rgb[PALETTE_SIZE][3];
};

/* What to make of them. */
struct output_settings {
	struct output_format as;
	enum camring_layout layout;
	struct numbers pixel_range, mean, std;
	struct numbers hue, saturation, brightness, contrast;

	enum develop develop;
	enum demosaic demosaic;
	struct automatic black_level, white_balance, gain;
	struct numbers color_matrix;
	struct gamma gamma;

	bool undistort;
	struct numbers affine, perspective;
	struct rectangle crop;
	enum flip flip;
	uint32_t quarter_turns;
	struct size size;
	enum fit fit;
	struct numbers pad;
	enum interpolation interpolation;

	struct colormap colormap;
	struct automatic colormap_range;

	enum filter filter;
	uint32_t filter_radius;
	struct numbers filter_scale, threshold;

	struct decor_settings decor; /* last, as it ends in borrowed pixels */
};

struct camring_settings {
	struct input_settings input;
	struct output_settings output;
};

/* Offsets count from struct input_settings and struct output_settings. */
extern const struct setting input_keys[];
extern const struct setting output_keys[];
