// SPDX-License-Identifier: MIT
#include "daemon/capture/clip.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/capture/y4m.h"
#include "daemon/image/png.h"
#include "engine.h"

#define PNG_MAGIC "\x89PNG\r\n\x1a\n"
#define JPEG_MAGIC "\xff\xd8\xff"
#define SALVAGE "`camring convert --skip-damaged` keeps its whole frames"

static bool starts_with(FILE *file, const char *magic)
{
	unsigned char start[16];
	size_t length = fread(start, 1, strlen(magic), file);
	bool found = length == strlen(magic) && memcmp(start, magic, length) == 0;

	/* A pipe cannot seek, but glibc takes back any number of bytes. */
	while (length)
		ungetc(start[--length], file);
	return found;
}

static int read_failure(const struct clip *clip, struct camring_error *error)
{
	return error_set(error, -EIO, "cannot read %s: %m", clip->name);
}

/* Depths, mosaics and samples of fewer bits are all saved as gray, which cannot say so. */
static bool can_hold(const struct format *found, const struct format *given)
{
	return given == found ||
	       (found->model == MODEL_GRAY && given->arrangement == ARRANGE_MONO &&
		given->sample == found->sample);
}

/* A file that describes itself may be described by keys too, but not contradicted. */
static int adopt(struct clip *clip, const struct input_settings *found, struct camring_error *error)
{
	struct input_settings *input = &clip->input;
	const char *key = NULL;

	if (input->format && !can_hold(found->format, input->format))
		key = "format";
	else if (input->size.width && memcmp(&input->size, &found->size, sizeof(found->size)) != 0)
		key = "size";
	else if (input->stride_bytes)
		key = "stride";
	if (key)
		return error_blame(error, CAMRING_INPUT, key,
				   "%s says itself that it holds %s of %ux%u; remove the key %s",
				   clip->name, found->format->name, found->size.width,
				   found->size.height, key);
	input->format = input->format ?: found->format;
	input->size = found->size;
	input->fields = found->fields;
	input->range = input->range ? input->range : found->range;
	return 0;
}

static int blame_file(int err, struct camring_error *error)
{
	if (error && err == -EINVAL)
		error->key = "device";
	return err;
}

static int open_y4m(struct clip *clip, struct camring_error *error)
{
	struct input_settings found = {};
	int err = y4m_read_header(clip->file, clip->name, &found, &clip->fps, error);

	clip->kind = CLIP_Y4M;
	clip->first_frame = ftello(clip->file);
	return err < 0 ? err : adopt(clip, &found, error);
}

static int open_png(struct clip *clip, struct camring_error *error)
{
	struct camring_picture picture;
	int err = png_file_read(clip->file, clip->name, &picture, &clip->still, error);

	if (err < 0)
		return blame_file(err, error);
	if (starts_with(clip->file, PNG_MAGIC))
		return error_blame(
			error, CAMRING_INPUT, "device",
			"%s holds more than one PNG; let ffmpeg make Y4M or bare frames of them",
			clip->name);

	struct input_settings found = { format_get(picture.format),
					{ picture.width, picture.height } };

	clip->kind = CLIP_PNG;
	clip->frames = 1;
	return adopt(clip, &found, error);
}

/* The first frame with a sound header is read now for its size, and kept for clip_read(). */
static int open_jpeg(struct clip *clip, struct camring_error *error)
{
	struct input_settings found = { format_get(CAMRING_FORMAT_MJPEG) };
	struct camring_picture picture;
	int err;

	clip->kind = CLIP_JPEG;
	while ((err = jpeg_stream_read(clip->file, &clip->jpeg)) == 0 &&
	       (err = jpeg_frame_describe(clip->jpeg.data, clip->jpeg.size, &picture)) < 0 &&
	       clip->forgiving)
		clip->jpeg_held++;
	if (err == -ENOMEM)
		return error_set(error, err, "out of memory");
	if (err < 0)
		return error_blame(error, CAMRING_INPUT, "device",
				   "%s %s gray or RGB JPEG frame of 8 bits and up to %dx%d%s",
				   clip->name,
				   clip->forgiving ? "has no sound" : "does not start with a sound",
				   CAMRING_MAX_SIDE, CAMRING_MAX_SIDE,
				   clip->forgiving ? "" : "; if it is damaged, " SALVAGE);
	found.size = (struct size){ picture.width, picture.height };
	err = adopt(clip, &found, error);
	clip->input.format = format_get(picture.format);
	return err;
}

static int open_raw(struct clip *clip, struct camring_error *error)
{
	if (!clip->input.format || !clip->input.size.width) {
		const char *key = clip->input.format ? "size" : "format";

		return error_blame(error, CAMRING_INPUT, key,
				   "%s is not Y4M, JPEG or PNG, so it needs the key %s; if it is "
				   "compressed, let ffmpeg make Y4M or PNG of it",
				   clip->name, key);
	}
	return 0;
}

static int open_kind(struct clip *clip, struct camring_error *error)
{
	const char *ending = strrchr(clip->name, '.');
	const struct format *format = clip->input.format;

	if (starts_with(clip->file, Y4M_MAGIC))
		return open_y4m(clip, error);
	if (starts_with(clip->file, PNG_MAGIC))
		return open_png(clip, error);
	if (!format && ending)
		format = clip->input.format = format_from_name(ending + 1);
	/* Three bytes are no proof, so a raw format wins over them. */
	if (format ? format->arrangement == ARRANGE_COMPRESSED
		   : starts_with(clip->file, JPEG_MAGIC))
		return open_jpeg(clip, error);
	return open_raw(clip, error);
}

static int wrong_length(const struct clip *clip, uint64_t length, struct camring_error *error)
{
	const struct camring_picture *picture = &clip->picture;
	uint64_t fewer = MAX(length / picture->size, 1);

	return error_blame(error, CAMRING_INPUT, "size",
			   "%s has %" PRIu64 " bytes, which is no whole number of %s frames of "
			   "%ux%u: %" PRIu64 " would take %" PRIu64 " bytes, and %" PRIu64
			   " would take %" PRIu64
			   "; check format, size and stride. If it was cut short, " SALVAGE,
			   clip->name, length, clip->input.format->name, picture->width,
			   picture->height, fewer, fewer * picture->size, fewer + 1,
			   (fewer + 1) * picture->size);
}

static int cut_y4m(const struct clip *clip, uint64_t index, struct camring_error *error)
{
	return error_blame(error, CAMRING_INPUT, "device",
			   "%s is cut short or damaged at frame %" PRIu64 ", which should be a "
			   "FRAME line and %" PRIu64 " bytes; " SALVAGE,
			   clip->name, index + 1, clip->picture.size);
}

static int count_y4m(struct clip *clip, off_t end, struct camring_error *error)
{
	do {
		if (!y4m_read_marker(clip->file) ||
		    fseeko(clip->file, (off_t)clip->picture.size, SEEK_CUR) < 0 ||
		    ftello(clip->file) > end)
			return cut_y4m(clip, clip->frames, error);
		clip->frames++;
	} while (ftello(clip->file) < end);
	return clip_rewind(clip, error);
}

/* Finds a wrong length before the first frame is used. A pipe shows it only at its end. */
static int count_frames(struct clip *clip, struct camring_error *error)
{
	struct stat status;

	if (clip->forgiving || fstat(fileno(clip->file), &status) < 0 || !S_ISREG(status.st_mode))
		return 0;
	if (clip->kind == CLIP_Y4M)
		return count_y4m(clip, status.st_size, error);

	uint64_t length = status.st_size - clip->first_frame;

	// NOLINTNEXTLINE(clang-analyzer-core.DivideZero): input_describe() has set the size
	clip->frames = length / clip->picture.size;
	return length % clip->picture.size ? wrong_length(clip, length, error) : 0;
}

int clip_open(struct clip *clip, FILE *file, const char *name, const struct input_settings *given,
	      bool forgiving, struct camring_error *error)
{
	*clip = (struct clip){ file, strdup(name), forgiving, .input = *given,
			       .first_frame = ftello(file) };
	if (!clip->name)
		return error_set(error, -ENOMEM, "out of memory");
	if (ungetc(getc(file), file) == EOF)
		return error_blame(error, CAMRING_INPUT, "device", "cannot read %s: %s", name,
				   ferror(file) ? strerror(errno) : "it is empty");

	int err = open_kind(clip, error);

	if (err < 0 || clip->kind == CLIP_JPEG)
		return err;
	err = input_describe(&clip->input, &clip->picture, error);
	return err < 0 || clip->kind == CLIP_PNG ? err : count_frames(clip, error);
}

void clip_close(struct clip *clip)
{
	file_cleanup(&clip->file);
	free(clip->name);
	free(clip->jpeg.data);
	free(clip->still);
}

static int read_pixels(struct clip *clip, void *pixels, struct camring_error *error)
{
	size_t size = clip->picture.size;

	if (ungetc(getc(clip->file), clip->file) == EOF)
		return -ENODATA;

	bool marked = clip->kind != CLIP_Y4M || y4m_read_marker(clip->file);
	size_t got = marked ? fread(pixels, 1, size, clip->file) : 0;

	if (got == size)
		return 0;
	if (clip->forgiving) {
		if (!marked)
			y4m_skip_to_marker(clip->file);
		return error_set(error, -EBADMSG, "it is cut short");
	}
	return clip->kind == CLIP_Y4M ? cut_y4m(clip, clip->position, error)
				      : wrong_length(clip, clip->position * size + got, error);
}

int clip_read(struct clip *clip, void *pixels, struct camring_error *error)
{
	int err = 0;

	if (clip->kind == CLIP_RAW || clip->kind == CLIP_Y4M)
		err = read_pixels(clip, pixels, error);
	else if (clip->position < clip->jpeg_held)
		err = error_set(error, -EBADMSG, "its header is damaged");
	else if (clip->position > clip->jpeg_held)
		err = clip->kind == CLIP_JPEG ? jpeg_stream_read(clip->file, &clip->jpeg)
					      : -ENODATA;
	else if (clip->kind == CLIP_PNG)
		memcpy(pixels, clip->still, clip->picture.size);

	if (ferror(clip->file))
		return read_failure(clip, error);
	if (err == -ENODATA)
		return error_set(error, err, "%s has no more frames", clip->name);
	if (err == -ENOMEM)
		return error_set(error, err, "out of memory");
	clip->position += err == 0 || err == -EBADMSG;
	return err;
}

int clip_rewind(struct clip *clip, struct camring_error *error)
{
	clip->position = 0;
	if (fseeko(clip->file, clip->first_frame, SEEK_SET) < 0)
		return read_failure(clip, error);
	if (clip->kind == CLIP_JPEG && jpeg_stream_read(clip->file, &clip->jpeg) < 0)
		return error_set(error, -EIO, "%s has lost its first frame", clip->name);
	return 0;
}
