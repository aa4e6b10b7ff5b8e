// SPDX-License-Identifier: MIT
#include "daemon/image/palette.h"

#include <errno.h>
#include <string.h>

#include "common/cleanup.h"
#include "daemon/image/png.h"
#include "settings/palettes.h"

#define MAX_COLORS 65536
#define MAX_LINE_BYTES 1024
#define LINE_WIDTH "1024" /* the same, for scanf() */
#define MAX_LINES (4 * MAX_COLORS)
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BOM "\ufeff"

struct palette {
	size_t count;
	float largest;
	float rgb[MAX_COLORS][3];
	uint8_t bytes[MAX_COLORS][3];
};

/* Along the middle of the strip, from the left or from the top. */
static int read_strip(const char *path, struct palette *palette, struct camring_error *error)
{
	CAMRING_AUTO_FREE void *pixels = NULL;
	struct camring_picture picture;
	int err = png_file_read_rgba8(path, &picture, &pixels, error);

	if (err < 0)
		return err;

	bool upright = picture.height > picture.width;

	for (size_t i = 0; i < MAX(picture.width, picture.height); i++) {
		size_t x = upright ? picture.width / 2 : i, y = upright ? i : picture.height / 2;
		const uint8_t *pixel = (uint8_t *)pixels + y * picture.stride[0] + 4 * x;

		if (pixel[3]) /* or it is the margin of a plot */
			memcpy(palette->bytes[palette->count++], pixel, 3);
	}
	return 0;
}

/* "#f00" is a colour that we do not read, and "#N/A" or "#VALUE!" a spreadsheet's broken one. */
static bool only_looks_like_comment(const char *line)
{
	size_t length = strcspn(line, " \t,;");

	return *line == '#' && length > 3 &&
	       (strspn(line + 1, HEX_DIGITS) == length - 1 || strchr("!?", line[length - 1]) ||
		strncmp(line, "#N/A", length) == 0);
}

/* Leaves @rgb empty for a line that has no colour. */
static bool read_line(char *line, struct numbers *rgb)
{
	static const struct setting byte = { .max = 255 };
	unsigned hex[3];
	char after = ' ';

	if (strncmp(line, BOM, strlen(BOM)) == 0)
		line += strlen(BOM);
	for (char *quote = line; (quote = strchr(quote, '"'));)
		*quote = ' ';
	line += strspn(line, " \t");
	if (*line == '#' && strspn(line + 1, HEX_DIGITS) == 6 &&
	    sscanf(line, "#%2x%2x%2x%c", &hex[0], &hex[1], &hex[2], &after) >= 3 &&
	    strchr(" \t,", after)) {
		*rgb = (struct numbers){ 3, { hex[0], hex[1], hex[2] } };
		/* A name may follow, but not a second colour. */
		line = strchr(line + 1, '#');
		return !line || !only_looks_like_comment(line);
	}
	if (only_looks_like_comment(line))
		return false;
	line[strcspn(line, "#")] = '\0';
	return !*line || *line == ';' || parse_list(&byte, line, LIST_OF(3), rgb);
}

/* Takes the rest of a line's ending, of any kind. False if the line goes on. */
static bool end_line(FILE *file)
{
	int ending = getc(file);

	if (ending == '\r') {
		int next = getc(file);

		if (next != '\n')
			ungetc(next, file);
	}
	return ending == '\r' || ending == '\n' || ending == EOF;
}

static int read_lines(FILE *file, const char *path, struct palette *palette,
		      struct camring_error *error)
{
	for (unsigned number = 1; ungetc(getc(file), file) != EOF; number++) {
		char line[MAX_LINE_BYTES + 1] = "";
		struct numbers rgb = {};
		int length = 0;

		/* It matches nothing on an empty line. A NUL makes the text shorter than @length.
		 */
		if (fscanf(file, "%" LINE_WIDTH "[^\r\n]%n", line, &length) == EOF)
			break;
		if (!end_line(file) || strlen(line) != (size_t)length || !read_line(line, &rgb))
			return error_set(
				error, -EINVAL,
				"%s:%u: this is no colour; a palette is a PNG, or UTF-8 text whose "
				"lines hold R G B (from 0 to 255, or all from 0 to 1) or #RRGGBB",
				path, number);
		if (number > MAX_LINES || (rgb.count && palette->count == MAX_COLORS))
			return error_set(error, -EINVAL,
					 "%s:%u: a palette takes at most %d colours and %d lines",
					 path, number, MAX_COLORS, MAX_LINES);
		for (unsigned i = 0; i < rgb.count; i++) {
			palette->rgb[palette->count][i] = (float)rgb.at[i];
			palette->largest = MAX(palette->largest, (float)rgb.at[i]);
		}
		palette->count += rgb.count > 0;
	}
	for (size_t i = 0; i < 3 * palette->count; i++)
		palette->bytes[i / 3][i % 3] = lroundf(palette->rgb[i / 3][i % 3] *
						       (palette->largest <= 1 ? 255.0f : 1.0f));
	return ferror(file) ? error_set(error, -EIO, "cannot read %s: %m", path) : 0;
}

int palette_file_read(const char *path, struct colormap *colormap, struct camring_error *error)
{
	CAMRING_AUTO_FREE struct palette *palette = calloc(1, sizeof(*palette));
	CAMRING_AUTO_FCLOSE FILE *file = palette ? fopen(path, "re") : NULL;

	if (!file)
		return error_set(error, -errno, "cannot read %s: %m", path);

	/* No UTF-8 text starts with this byte, and every PNG does. */
	int err = ungetc(getc(file), file) == 0x89 ? read_strip(path, palette, error)
						   : read_lines(file, path, palette, error);

	if (err < 0)
		return err;
	if (palette->count < 2)
		return error_set(error, -EINVAL,
				 "a palette needs at least 2 colours, and %s has %zu", path,
				 palette->count);
	colormap_load(colormap, (const uint8_t *)palette->bytes, palette->count);
	return 0;
}
