// SPDX-License-Identifier: MIT
/*
 * usage: compare STREAM REFERENCE [gray]
 *
 * Checks a few frames of an rgb8 or gray8 stream against a file of packed RGB, wherever that is
 * flat: edges depend on chroma siting and the demosaic. With "gray" the camera itself was gray,
 * which vivid makes with BT.709's weights.
 */
#include <error.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "camring.h"
#include "common/cleanup.h"
#include "common/macros.h"

#define FRAMES 3
#define TOLERANCE 4
#define FLAT_RADIUS 4
#define PATIENCE_MS 60000

struct reference {
	uint8_t (*pixels)[3];
	int width, height;
};

static struct reference read_reference(const char *path, const struct camring_frame *frame)
{
	size_t count = (size_t)frame->width * frame->height;
	struct reference reference = { malloc(count * 3), (int)frame->width, (int)frame->height };
	CAMRING_AUTO_FCLOSE FILE *file = fopen(path, "rb");

	if (!file || !reference.pixels || fread(reference.pixels, 3, count, file) != count ||
	    fgetc(file) != EOF)
		error(1, 0, "%s is not one RGB frame of %ux%u", path, frame->width, frame->height);
	return reference;
}

static bool is_flat(const struct reference *reference, int x, int y)
{
	uint8_t (*centre)[3] = &reference->pixels[y * reference->width + x];

	for (int dy = -FLAT_RADIUS; dy <= FLAT_RADIUS; dy += FLAT_RADIUS)
		for (int dx = -FLAT_RADIUS; dx <= FLAT_RADIUS; dx += FLAT_RADIUS)
			if (memcmp(centre, centre + dy * reference->width + dx, 3) != 0)
				return false;
	return true;
}

static int luma(const uint8_t *rgb, uint32_t matrix)
{
	static const int red_and_blue[][2] = {
		[CAMRING_MATRIX_BT601] = { 2990, 1140 },
		[CAMRING_MATRIX_BT709] = { 2126, 722 },
		[CAMRING_MATRIX_BT2020] = { 2627, 593 },
	};
	int red = red_and_blue[matrix][0], blue = red_and_blue[matrix][1];

	return (red * rgb[0] + (10000 - red - blue) * rgb[1] + blue * rgb[2] + 5000) / 10000;
}

static int check_pixel(const struct camring_frame *frame, int x, int y, const uint8_t *rgb,
		       bool gray_camera)
{
	int channels = frame->picture.format == CAMRING_FORMAT_GRAY8 ? 1 : 3, worst = 0;
	const uint8_t *got = (const uint8_t *)frame->data + y * frame->stride + x * channels;

	for (int c = 0; c < channels; c++) {
		int expected = gray_camera     ? luma(rgb, CAMRING_MATRIX_BT709)
			       : channels == 1 ? luma(rgb, frame->picture.matrix)
					       : rgb[c];
		int difference = abs(got[c] - expected);

		if (difference > TOLERANCE)
			error(1, 0, "channel %d at %d,%d is %d, not %d (RGB %d,%d,%d)", c, x, y,
			      got[c], expected, rgb[0], rgb[1], rgb[2]);
		worst = MAX(worst, difference);
	}
	return worst;
}

/* Steps of 3 meet every Bayer and chroma phase, in a ninth of the emulated time. */
static int check_frame(const struct camring_frame *frame, const char *path, bool gray_camera)
{
	struct reference reference = read_reference(path, frame);
	int worst = 0, flat = 0, all = 0;

	for (int y = FLAT_RADIUS; y < reference.height - FLAT_RADIUS; y += 3) {
		for (int x = FLAT_RADIUS; x < reference.width - FLAT_RADIUS; x += 3, all++) {
			if (!is_flat(&reference, x, y))
				continue;

			const uint8_t *rgb = reference.pixels[y * reference.width + x];
			int difference = check_pixel(frame, x, y, rgb, gray_camera);

			worst = MAX(worst, difference);
			flat++;
		}
	}
	if (flat <= all / 2)
		error(1, 0, "only %d of %d places in %s are flat", flat, all, path);
	free(reference.pixels);
	return worst;
}

int main(int argc, char **argv)
{
	const struct camring_options options = { .wait_ms = PATIENCE_MS };
	struct camring *ring;
	int worst = 0;

	if (argc < 3)
		error(2, 0, "usage: compare STREAM REFERENCE [gray]");
	if (camring_open(argv[1], &options, &ring) < 0)
		error(1, 0, "%s", camring_last_error());
	for (int i = 0; i < FRAMES; i++) {
		const struct camring_frame *frame;

		if (camring_acquire(ring, PATIENCE_MS, &frame) < 0)
			error(1, 0, "%s", camring_last_error());

		int difference = check_frame(frame, argv[2], argc > 3);

		worst = MAX(worst, difference);
		camring_release(ring, frame);
	}
	camring_close(ring);
	printf("%s is within %d\n", argv[1], worst);
	return 0;
}
