// SPDX-License-Identifier: MIT
#include "daemon/image/png.h"

#include <errno.h>
#include <png.h>
#include <string.h>

#include "common/cleanup.h"
#include "common/picture.h"
#include "errors.h"

/* Camera noise hardly compresses, so more effort only makes the user wait. */
#define COMPRESSION_LEVEL 1
#define FILTER PNG_FILTER_SUB

struct failure {
	int system_error;
	char text[200];
};

static void fail(png_structp png, png_const_charp message)
{
	struct failure *failure = png_get_error_ptr(png);

	failure->system_error = errno;
	snprintf(failure->text, sizeof(failure->text), "%s", message);
	png_longjmp(png, 1);
}

static void ignore_warning([[maybe_unused]] png_structp png,
			   [[maybe_unused]] png_const_charp message)
{
}

bool png_file_takes(const struct camring_picture *picture)
{
	const struct format *format = format_get(picture->format);
	bool whole = (format->sample == SAMPLE_U8 && picture->bits == 8) ||
		     (format->sample == SAMPLE_U16 && picture->bits == 16);
	bool colour = format->model == MODEL_RGB && format->output;

	return whole && picture->planes == 1 && (colour || format->model == MODEL_GRAY);
}

static bool encode(png_structp png, png_infop info, FILE *file,
		   const struct camring_picture *picture, const uint8_t *data)
{
	const struct format *format = format_get(picture->format);

	if (setjmp(png_jmpbuf(png)))
		return false;
	png_init_io(png, file);
	png_set_compression_level(png, COMPRESSION_LEVEL);
	png_set_filter(png, PNG_FILTER_TYPE_BASE, FILTER);
	png_set_IHDR(png, info, picture->width, picture->height, (int)picture->bits,
		     (format->model == MODEL_RGB ? PNG_COLOR_MASK_COLOR : 0) |
			     (format->alpha ? PNG_COLOR_MASK_ALPHA : 0),
		     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
	png_write_info(png, info);
	png_set_swap(png);
	if (format->swapped)
		png_set_bgr(png);
	for (size_t y = 0; y < picture->height; y++)
		png_write_row(png, data + picture->offset[0] + y * picture->stride[0]);
	png_write_end(png, NULL);
	return true;
}

int png_file_put(FILE *file, const char *name, const struct camring_picture *picture,
		 const void *data, struct camring_error *error)
{
	if (!png_file_takes(picture))
		return error_set(error, -EINVAL,
				 "a PNG cannot hold %s%s; it takes interleaved gray, RGB, BGR, "
				 "RGBA or BGRA in 8 or 16 bits",
				 picture->layout == CAMRING_LAYOUT_CHW ? "planar " : "",
				 format_get(picture->format)->name);
	if (picture->range == CAMRING_RANGE_LIMITED)
		return error_set(error, -EINVAL,
				 "a PNG cannot hold limited range; ask for format %s, not native",
				 format_get(picture->format)->name);

	struct failure failure = { ENOMEM };
	png_structp png =
		png_create_write_struct(PNG_LIBPNG_VER_STRING, &failure, fail, ignore_warning);
	png_infop info = png_create_info_struct(png);
	int cause = 0;

	if (!info || !encode(png, info, file, picture, data))
		cause = failure.system_error ? failure.system_error : EIO;
	png_destroy_write_struct(&png, &info);
	if (fflush(file) != 0 && !cause)
		cause = errno;
	return cause ? error_set(error, -cause, "cannot write %s: %s", name, strerror(cause)) : 0;
}

static const struct format *choose_format(png_structp png, png_infop info, bool rgba8)
{
	static const enum camring_format by_channels[2][5] = {
		{ [1] = CAMRING_FORMAT_GRAY8, [3] = CAMRING_FORMAT_RGB8, CAMRING_FORMAT_RGBA8 },
		{ [1] = CAMRING_FORMAT_GRAY16, [3] = CAMRING_FORMAT_RGB16, CAMRING_FORMAT_RGBA16 },
	};

	png_set_expand(png);
	if (rgba8 || png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA ||
	    png_get_valid(png, info, PNG_INFO_tRNS))
		png_set_gray_to_rgb(png);
	if (rgba8) {
		png_set_scale_16(png);
		png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
	}
	png_set_swap(png);
	png_read_update_info(png, info);
	return format_get(
		by_channels[png_get_bit_depth(png, info) == 16][png_get_channels(png, info)]);
}

static void decode_rows(png_structp png, png_infop info, bool rgba8,
			struct camring_picture *picture, uint8_t **pixels)
{
	png_read_info(png, info);

	int passes = png_set_interlace_handling(png);

	if (picture_init(picture, choose_format(png, info, rgba8), CAMRING_LAYOUT_HWC,
			 png_get_image_width(png, info), png_get_image_height(png, info), 0) < 0)
		png_error(png, "a side is longer than 16384 pixels");
	*pixels = malloc(picture->size);
	if (!*pixels)
		png_error(png, "out of memory");
	while (passes--)
		for (size_t y = 0; y < picture->height; y++)
			png_read_row(png, *pixels + y * picture->stride[0], NULL);
	png_read_end(png, NULL);
}

static bool decode(png_structp png, png_infop info, bool rgba8, struct camring_picture *picture,
		   uint8_t **pixels)
{
	if (setjmp(png_jmpbuf(png)))
		return false;
	decode_rows(png, info, rgba8, picture, pixels);
	return true;
}

static int read_file(FILE *file, const char *name, bool rgba8, struct camring_picture *picture,
		     void **pixels, struct camring_error *error)
{
	struct failure failure = { ENOMEM, "out of memory" };
	png_structp png =
		png_create_read_struct(PNG_LIBPNG_VER_STRING, &failure, fail, ignore_warning);
	png_infop info = png_create_info_struct(png);
	CAMRING_AUTO_FREE uint8_t *decoded = NULL;
	struct camring_picture found;

	errno = 0;
	png_init_io(png, file);

	bool done = info && decode(png, info, rgba8, &found, &decoded);

	png_destroy_read_struct(&png, &info, NULL);
	if (!done)
		return error_set(error, failure.system_error == ENOMEM ? -ENOMEM : -EINVAL,
				 "cannot read %s as a PNG: %s", name,
				 feof(file) ? "it ends too soon" : failure.text);
	*picture = found;
	*pixels = CAMRING_MOVE(decoded);
	return 0;
}

int png_file_read(FILE *file, const char *name, struct camring_picture *picture, void **pixels,
		  struct camring_error *error)
{
	return read_file(file, name, false, picture, pixels, error);
}

int png_file_read_rgba8(const char *path, struct camring_picture *picture, void **pixels,
			struct camring_error *error)
{
	CAMRING_AUTO_FCLOSE FILE *file = fopen(path, "re");

	if (!file)
		return error_set(error, -errno, "cannot read %s: %m", path);
	return read_file(file, path, true, picture, pixels, error);
}
