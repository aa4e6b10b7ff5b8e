// SPDX-License-Identifier: MIT
/*
 * Prints the mean sample of ten frames of an 8-bit RGB or gray stream.
 *
 *	cc brightness.c $(pkg-config --cflags --libs camring) -o brightness
 *	./brightness front
 */
#include <camring.h>
#include <inttypes.h>
#include <stdio.h>

/* 0 for a frame that this example cannot read. */
static unsigned samples_per_pixel(const struct camring_frame *frame)
{
	const struct camring_picture *picture = &frame->picture;

	if (!frame->data)
		return 0;
	if (picture->format == CAMRING_FORMAT_GRAY8)
		return 1;
	if (picture->format == CAMRING_FORMAT_RGB8 || picture->format == CAMRING_FORMAT_BGR8)
		return picture->layout == CAMRING_LAYOUT_HWC ? 3 : 0;
	return 0;
}

static double mean_sample(const struct camring_frame *frame, size_t row_samples)
{
	const uint8_t *row = frame->data;
	uint64_t sum = 0;

	/* Rows may be padded, so step by the stride. */
	for (uint32_t y = 0; y < frame->height; y++, row += frame->stride)
		for (size_t i = 0; i < row_samples; i++)
			sum += row[i];
	return (double)sum / (double)(row_samples * frame->height);
}

/* Returns what went wrong, or NULL. */
static const char *print_frame(struct camring *ring)
{
	const struct camring_frame *frame;

	if (camring_acquire(ring, 10000, &frame) < 0)
		return camring_last_error();

	size_t row_samples = (size_t)frame->width * samples_per_pixel(frame);

	if (row_samples)
		printf("frame %" PRIu64 ": mean %.1f\n", frame->sequence,
		       mean_sample(frame, row_samples));
	camring_release(ring, frame);
	return row_samples ? NULL : "this example reads rgb8, bgr8 and gray8 in host memory";
}

int main(int argc, char **argv)
{
	struct camring *ring = NULL;
	const char *problem = NULL;

	if (camring_open(argc > 1 ? argv[1] : "front", NULL, &ring) < 0)
		problem = camring_last_error();
	for (int i = 0; i < 10 && !problem; i++)
		problem = print_frame(ring);
	if (problem)
		fprintf(stderr, "%s\n", problem);
	camring_close(ring);
	return problem ? 1 : 0;
}
