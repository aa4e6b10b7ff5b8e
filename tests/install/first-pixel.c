// SPDX-License-Identifier: MIT
/*
 * usage: first-pixel STREAM
 *
 * Prints a frame's format, its size, and the first pixel of its middle row. It is built as a
 * user's program would be, as C and as C++, from the installed files alone.
 */
#include <camring.h>
#include <stdio.h>
#include <string.h>

#define PATIENCE_MS 60000

int main(int argc, char **argv)
{
	const struct camring_frame *frame;
	struct camring_options options;
	struct camring *ring;

	memset(&options, 0, sizeof(options));
	options.wait_ms = PATIENCE_MS;
	if (argc != 2 || camring_open(argv[1], &options, &ring) < 0 ||
	    camring_acquire(ring, PATIENCE_MS, &frame) < 0) {
		fprintf(stderr, "first-pixel: %s\n", camring_last_error());
		return 1;
	}

	const uint8_t *pixel = (const uint8_t *)frame->data + frame->height / 2 * frame->stride;

	printf("%s %ux%u %d,%d,%d\n", camring_format_name(frame->picture.format), frame->width,
	       frame->height, pixel[0], pixel[1], pixel[2]);
	camring_close(ring);
	return 0;
}
