// SPDX-License-Identifier: MIT
/* Finds where one JPEG frame ends and the next starts, by the markers of ITU-T T.81 annex B. */
#include <errno.h>
#include <stdlib.h>

#include "common/macros.h"
#include "daemon/image/jpeg.h"

#define LONGEST_FRAME ((size_t)1 << 30)

enum { FIRST_SEGMENT = 0xc0, FIRST_RESTART = 0xd0, START = 0xd8, END = 0xd9, MARK = 0xff };

static int append(struct jpeg_bytes *frame, int byte)
{
	if (frame->size == frame->capacity) {
		size_t capacity = MAX(2 * frame->capacity, 65536);
		uint8_t *data = capacity <= LONGEST_FRAME ? realloc(frame->data, capacity) : NULL;

		if (!data)
			return -ENOMEM;
		frame->data = data;
		frame->capacity = capacity;
	}
	frame->data[frame->size++] = byte;
	return byte;
}

/* Returns the byte. */
static int copy_byte(FILE *file, struct jpeg_bytes *frame)
{
	int byte = getc_unlocked(file);

	return byte == EOF ? -ENODATA : append(frame, byte);
}

/* A segment may hold anything, even a thumbnail with markers of its own. */
static int copy_segment(FILE *file, struct jpeg_bytes *frame)
{
	int high = copy_byte(file, frame), low = high < 0 ? high : copy_byte(file, frame);
	int byte = low;

	for (int left = high * 256 + low - 2; byte >= 0 && left > 0; left--)
		byte = copy_byte(file, frame);
	return MIN(byte, 0);
}

static bool skip_to_start(FILE *file)
{
	for (int last = 0, byte; (byte = getc_unlocked(file)) != EOF; last = byte)
		if (last == MARK && byte == START)
			return true;
	return false;
}

int jpeg_stream_read(FILE *file, struct jpeg_bytes *frame)
{
	int byte = 0;

	frame->size = 0;
	if (!skip_to_start(file))
		return -ENODATA;
	if (append(frame, MARK) < 0 || append(frame, START) < 0)
		return -ENOMEM;
	while (byte >= 0) {
		bool marked = byte == MARK;

		byte = copy_byte(file, frame);
		if (!marked || byte < FIRST_SEGMENT || byte == MARK)
			continue;
		if (byte == END)
			break;
		if (byte == START) { /* This frame was cut short, and here is the next. */
			ungetc(START, file);
			ungetc(MARK, file);
			frame->size -= 2;
			break;
		}
		if (byte < FIRST_RESTART || byte > END)
			byte = copy_segment(file, frame);
	}
	return byte == -ENOMEM ? byte : 0;
}
