// SPDX-License-Identifier: MIT
#include "tools/packer.h"

#include <errno.h>
#include <error.h>
#include <math.h>
#include <string.h>

#include "common/picture.h"
#include "tools/common.h"
#include "tools/recoder.h"

#define FRAME_MARK "FRAME\n"
#define MAX_RATE_DENOMINATOR 1001 /* of the NTSC rates */
#define RATE_TOLERANCE 0.01	  /* a grabber measures its signal anew at each opening */

struct packer {
	struct camring_picture source;
	struct recoder *recoder; /* NULL for raw output */
	double fps;		 /* in the Y4M header, or 0 */
	const void *pixels;	 /* of the frame taken */
	size_t size;
	char prefix[160]; /* of the next frame */
};

struct sampling {
	enum camring_format format;
	const char *tag;
};

/* 4:2:0 is what players take, but a stream's own 4:2:2 or gray is kept. */
static struct sampling sampling_for(const struct format *format)
{
	if (format->model == MODEL_GRAY)
		return format_is_deep(format) ? (struct sampling){ CAMRING_FORMAT_GRAY16, "mono16" }
					      : (struct sampling){ CAMRING_FORMAT_GRAY8, "mono" };
	if (format->model == MODEL_YUV && !format->half_height)
		return (struct sampling){ CAMRING_FORMAT_YUYV, "422" };
	return (struct sampling){ CAMRING_FORMAT_I420, "420jpeg" };
}

const struct format *packer_y4m_format(const struct format *format)
{
	return format_get(sampling_for(format).format);
}

static long rate_denominator(double fps)
{
	for (long denominator = 1; denominator <= MAX_RATE_DENOMINATOR; denominator++) {
		double frames = fps * (double)denominator;

		if (fabs(frames - round(frames)) < frames * 1e-8)
			return denominator;
	}
	return fps > 0 ? 100000 : 0; /* 0:0 is Y4M's "unknown". */
}

/* Y4M cannot name a matrix, and readers assume the BT.601 that the recoder gives. */
static int start_y4m(struct packer *packer, double fps, struct camring_error *error)
{
	if (packer->source.format == CAMRING_FORMAT_XYZ32F)
		return error_set(error, -EINVAL,
				 "Y4M cannot hold the points of xyz32f; add --raw for bare floats, "
				 "or save one cloud with `camring snap STREAM FILE.ply`");

	struct sampling sampling = sampling_for(format_get(packer->source.format));
	int err = recoder_new(&packer->source, sampling.format, &packer->recoder, error);

	if (err < 0)
		return err;

	const struct camring_picture *picture = recoder_picture(packer->recoder);
	long denominator = rate_denominator(fps);

	packer->fps = fps;
	snprintf(packer->prefix, sizeof(packer->prefix),
		 "YUV4MPEG2 W%u H%u F%ld:%ld I%c A1:1 C%s XCOLORRANGE=%s\n" FRAME_MARK,
		 picture->width, picture->height, lround(fps * (double)denominator), denominator,
		 "ptb"[packer->source.fields], sampling.tag,
		 picture->range == CAMRING_RANGE_FULL ? "FULL" : "LIMITED");
	return 0;
}

int packer_new(const struct camring_frame *first, bool raw, struct packer **out,
	       struct camring_error *error)
{
	struct packer *packer = or_exit(calloc(1, sizeof(*packer)));

	packer->source = first->picture;
	if (raw)
		packer_warn_of_bare(&first->picture);

	int err = raw ? 0 : start_y4m(packer, first->fps, error);

	if (err < 0)
		packer_free(packer);
	else
		*out = packer;
	return err;
}

void packer_free(struct packer *packer)
{
	if (packer)
		recoder_free(packer->recoder);
	free(packer);
}

static size_t packed_bytes(const struct camring_picture *picture)
{
	size_t size = 0;

	for (unsigned plane = 0; plane < picture->planes; plane++)
		size += picture_row_bytes(picture, plane) * picture_rows(picture, plane);
	return size;
}

static void copy_rows(const struct camring_picture *picture, const uint8_t *data, uint8_t *out)
{
	for (unsigned plane = 0; plane < picture->planes; plane++) {
		const uint8_t *row = data + picture->offset[plane];
		size_t row_bytes = picture_row_bytes(picture, plane);

		for (uint32_t y = picture_rows(picture, plane); y > 0; y--) {
			out = mempcpy(out, row, row_bytes);
			row += picture->stride[plane];
		}
	}
}

static size_t planar_422_bytes(const struct camring_picture *picture)
{
	return (size_t)(picture->width + ROUND_UP(picture->width, 2)) * picture->height;
}

/* GCC makes vector code of this only for whole words, and rows that it knows to be apart. */
[[gnu::noinline]] static void split_row(const uint8_t *restrict yuyv, size_t width,
					uint8_t *restrict luma, uint8_t *restrict blue,
					uint8_t *restrict red)
{
	uint16_t pixel;
	uint32_t both;

	for (size_t x = 0; x < width; x++) {
		memcpy(&pixel, yuyv + 2 * x, sizeof(pixel));
		luma[x] = (uint8_t)pixel;
	}
	for (size_t pair = 0; pair < DIV_ROUND_UP(width, 2); pair++) {
		memcpy(&both, yuyv + 4 * pair, sizeof(both));
		blue[pair] = (uint8_t)(both >> 8);
		red[pair] = both >> 24;
	}
}

static void split_yuyv(const struct camring_picture *picture, const uint8_t *data, uint8_t *luma)
{
	size_t width = picture->width, pairs = DIV_ROUND_UP(width, 2);
	uint8_t *blue = luma + width * picture->height, *red = blue + pairs * picture->height;

	for (size_t y = 0; y < picture->height; y++)
		split_row(data + y * picture->stride[0], width, luma + y * width, blue + y * pairs,
			  red + y * pairs);
}

static bool needs_its_matrix(const struct format *format)
{
	return format->model == MODEL_YUV || format->arrangement == ARRANGE_COMPRESSED;
}

static int refuse_change(const struct camring_picture *was, const struct camring_picture *now,
			 struct camring_error *error)
{
	bool alike = was->format == now->format && was->width == now->width &&
		     was->height == now->height;
	const char *how = !alike ? ""
			  : was->range != now->range || was->matrix != now->matrix
				  ? " in another range or matrix"
				  : " with another layout, field order, shift or pixel range";

	return error_set(error, -ESTALE,
			 "the stream's picture changed (it was %s %ux%u, and is %s %ux%u%s), which "
			 "one file cannot hold; start another",
			 camring_format_name(was->format), was->width, was->height,
			 camring_format_name(now->format), now->width, now->height, how);
}

static const struct camring_picture *packed_picture(const struct packer *packer)
{
	return packer->recoder ? recoder_picture(packer->recoder) : &packer->source;
}

static bool splits(const struct packer *packer)
{
	return packer->recoder && packed_picture(packer)->format == CAMRING_FORMAT_YUYV;
}

int packer_take(struct packer *packer, const struct camring_frame *frame, size_t *size,
		struct camring_error *error)
{
	const struct camring_picture *picture = packed_picture(packer);
	struct camring_picture now = frame->picture;

	if (!needs_its_matrix(format_get(now.format)))
		now.matrix = packer->source.matrix;
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the same bits, or a change
	if (memcmp(&now, &packer->source, sizeof(packer->source)) != 0)
		return refuse_change(&packer->source, &now, error);
	if (packer->fps > 0 && fabs(frame->fps / packer->fps - 1) > RATE_TOLERANCE)
		return error_set(
			error, -ESTALE,
			"the stream's rate changed from %.4g to %.4g fps, which one Y4M file "
			"cannot hold; start another",
			packer->fps, frame->fps);

	packer->pixels = frame->data;
	packer->size = picture->format == CAMRING_FORMAT_MJPEG ? frame->size
		       : splits(packer)			       ? planar_422_bytes(picture)
							       : packed_bytes(picture);
	*size = strlen(packer->prefix) + packer->size;
	return packer->recoder ? recoder_run(packer->recoder, frame, &packer->pixels, error) : 0;
}

void packer_put(struct packer *packer, void *bytes)
{
	const struct camring_picture *picture = packed_picture(packer);
	uint8_t *out = mempcpy(bytes, packer->prefix, strlen(packer->prefix));

	if (picture->format == CAMRING_FORMAT_MJPEG)
		memcpy(out, packer->pixels, packer->size);
	else
		(splits(packer) ? split_yuyv : copy_rows)(picture, packer->pixels, out);
	if (packer->recoder)
		memcpy(packer->prefix, FRAME_MARK, sizeof(FRAME_MARK));
}

static bool has_one_pixel_range(const struct camring_picture *picture)
{
	for (unsigned i = 1; i < MIN(format_channels(format_get(picture->format)), 3); i++)
		if (picture->black[i] != picture->black[0] ||
		    picture->white[i] != picture->white[0])
			return false;
	return true;
}

void packer_warn_of_bare(const struct camring_picture *picture)
{
	const struct format *format = format_get(picture->format);
	struct camring_picture usual;

	picture_init(&usual, format, CAMRING_LAYOUT_HWC, picture->width, picture->height, 0);
	if (picture->planes > usual.planes)
		error(0, 0, "these frames are planar (chw), which camring does not read back");
	if (picture->range != usual.range ||
	    (needs_its_matrix(format) && picture->matrix != usual.matrix))
		error(0, 0,
		      "bare frames do not say their colours; read these with matrix=%s and "
		      "range=%s",
		      setting_find(input_keys, "matrix")->choices(picture->matrix),
		      setting_find(input_keys, "range")->choices(picture->range));
	if (picture->shift != usual.shift)
		error(0, 0,
		      "bare frames do not say where their samples sit; read these with shift=%u",
		      picture->shift);
	if (!has_one_pixel_range(picture))
		error(0, 0,
		      "these frames have a mean or std for each channel, which camring does not "
		      "undo in a file");
	else if (picture->black[0] != usual.black[0] || picture->white[0] != usual.white[0])
		error(0, 0,
		      "bare frames do not say their levels; read these with pixel_range=%g,%g",
		      picture->black[0], picture->white[0]);
}
