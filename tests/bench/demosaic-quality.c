// SPDX-License-Identifier: MIT
/* Mosaics each photograph as RGGB, restores it by each method, and prints the CPSNR. */
#include <error.h>
#include <string.h>

#include "daemon/image/png.h"
#include "engine.h"
#include "tests/kernels/reference/mosaic.h"

enum { QUALITY, BILINEAR, HAMILTON_ADAMS, METHODS };

static struct frame *read_photograph(const char *path)
{
	struct camring_picture picture;
	struct camring_error failure;
	CAMRING_AUTO_FREE void *rgba = NULL;

	if (png_file_read_rgba8(path, &picture, &rgba, &failure) < 0)
		error(EXIT_FAILURE, 0, "%s", failure.text);
	if (MIN(picture.width, picture.height) <= 2 * BORDER_PIXELS)
		error(EXIT_FAILURE, 0, "%s is too small to have a middle", path);

	struct frame *rgb = frame_new(ref_format_find("rgb8"), picture.width, picture.height,
				      (struct frame_shape){});

	for (size_t i = 0; i < (size_t)picture.width * picture.height; i++)
		memcpy(frame_row(rgb, 0, 0) + 3 * i, (uint8_t *)rgba + 4 * i, 3);
	return rgb;
}

static struct frame *demosaic(const struct frame *mosaic, const char *method)
{
	struct frame *rgb = frame_new(ref_format_find("rgb8"), mosaic->width, mosaic->height,
				      (struct frame_shape){});
	struct camring_image from = frame_image(mosaic, mosaic->block),
			     to = frame_image(rgb, rgb->block);
	CAMRING_AUTO(camring_engine) *engine = NULL;
	CAMRING_AUTO(camring_pipeline) *pipeline = NULL;
	struct camring_error failure;
	struct recipe recipe = {};

	recipe_add(&recipe, CAMRING_INPUT, "format=%s size=%dx%d", mosaic->format.name,
		   mosaic->width, mosaic->height);
	recipe_add(&recipe, CAMRING_OUTPUT, "develop=off demosaic=%s", method);
	if (camring_engine_new(CAMRING_BACKEND_AUTO, 0, &engine, &failure) < 0 ||
	    recipe_plan(&recipe, engine, &pipeline, &failure) < 0 ||
	    camring_pipeline_run(pipeline, &from, &to, &failure) < 0)
		error(EXIT_FAILURE, 0, "%s", failure.text);
	return rgb;
}

static void print_scores(const char *name, const struct cpsnr *scores, int divisor)
{
	printf("%-24s", name);
	for (int method = 0; method < METHODS; method++)
		printf("   %5.2f (%5.2f)", scores[method].middle / divisor,
		       scores[method].border / divisor);
	printf("\n");
}

static void score(const char *path, struct cpsnr *sums)
{
	CAMRING_AUTO(frame) *photograph = read_photograph(path);
	CAMRING_AUTO(frame) *mosaic = mosaic_of(photograph, "bayer-rggb8");
	struct cpsnr scores[METHODS];

	for (int method = 0; method < METHODS; method++) {
		CAMRING_AUTO(frame) *restored =
			method == HAMILTON_ADAMS
				? hamilton_adams(mosaic)
				: demosaic(mosaic, method == QUALITY ? "quality" : "bilinear");

		scores[method] = cpsnr_between(photograph, restored);
		sums[method].middle += scores[method].middle;
		sums[method].border += scores[method].border;
	}
	print_scores(basename(path), scores, 1);
}

int main(int argc, char **argv)
{
	struct cpsnr sums[METHODS] = {};

	if (argc < 2 || argv[1][0] == '-')
		error(2, 0, "usage: %s PHOTOGRAPH.png...", argv[0]);
	printf("CPSNR in dB of the middle (and of the %d-pixel border)\n", BORDER_PIXELS);
	printf("%-24s%16s%16s%16s\n", "", "quality", "bilinear", "Hamilton-Adams");
	for (int i = 1; i < argc; i++)
		score(argv[i], sums);
	print_scores("mean", sums, argc - 1);
	return EXIT_SUCCESS;
}
