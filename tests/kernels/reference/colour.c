// SPDX-License-Identifier: MIT
#include "colour.h"

#include <math.h>
#include <string.h>

static void ycbcr_to_rgb(const struct conversion *with, double pixel[3])
{
	double luma = pixel[0];
	double red = luma + 2 * (1 - with->kr) * pixel[2],
	       blue = luma + 2 * (1 - with->kb) * pixel[1];

	pixel[0] = red;
	pixel[1] = (luma - with->kr * red - with->kb * blue) / (1 - with->kr - with->kb);
	pixel[2] = blue;
}

static void rgb_to_ycbcr(const struct conversion *with, double pixel[3])
{
	double red = pixel[0], blue = pixel[2];
	double luma = with->kr * red + (1 - with->kr - with->kb) * pixel[1] + with->kb * blue;

	pixel[0] = luma;
	pixel[1] = (blue - luma) / (2 * (1 - with->kb));
	pixel[2] = (red - luma) / (2 * (1 - with->kr));
}

/* IEC 61966-2-1. */
static double srgb_encode(double light)
{
	return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static void develop(const struct ref_source *source, double pixel[3])
{
	const struct conversion *raw = source->conversion;
	double sensor[3];

	for (int i = 0; i < 3; i++)
		sensor[i] = raw->in.format.model == REF_BAYER
				    ? pixel[i]
				    : ref_source_level(source, pixel[i], 1);
	for (size_t i = 0; i < 3; i++) {
		const double *row = &raw->color_matrix[3 * i];
		double light =
			ref_clamp(row[0] * sensor[0] + row[1] * sensor[1] + row[2] * sensor[2], 1);

		pixel[i] = raw->srgb ? srgb_encode(light) : pow(light, 1 / raw->gamma);
	}
}

/* Red lies at about 105 degrees from the Cb axis towards Cr, and yellow at 173. */
static void turn_and_saturate(const struct conversion *by, double pixel[3])
{
	double angle = by->hue_degrees * M_PI / 180;

	rgb_to_ycbcr(by, pixel);

	double cb = by->saturation * pixel[1], cr = by->saturation * pixel[2];

	pixel[1] = cb * cos(angle) - cr * sin(angle);
	pixel[2] = cb * sin(angle) + cr * cos(angle);
	ycbcr_to_rgb(by, pixel);
}

/* With no range, from black to white. */
static bool look_up(const struct ref_source *source, double pixel[3])
{
	const struct effects *map = &source->conversion->effects;
	double stored = pixel[0] * source->channels[0].span + source->channels[0].zero;
	double share = map->range[0] < map->range[1]
			       ? (stored - map->range[0]) / (map->range[1] - map->range[0])
			       : pixel[0];
	double place = 255 * ref_clamp(share, 1);
	int below = MIN((int)place, 254);

	for (int i = 0; i < 3; i++)
		pixel[i] = (map->palette[below][i] * (below + 1 - place) +
			    map->palette[below + 1][i] * (place - below)) /
			   255;
	return stored != 0 || strcmp(source->conversion->in.format.name, "z16") != 0;
}

bool ref_colour(const struct ref_source *source, double pixel[3])
{
	const struct conversion *conversion = source->conversion;

	if (conversion->effects.has_palette)
		return look_up(source, pixel);
	if (conversion->in.format.model == REF_YUV)
		ycbcr_to_rgb(conversion, pixel);
	if (conversion->developed)
		develop(source, pixel);
	for (int i = 0; i < 3; i++)
		pixel[i] = (pixel[i] - 0.5) * conversion->contrast + 0.5 + conversion->brightness;
	if (conversion->hue_degrees != 0 || conversion->saturation != 1)
		turn_and_saturate(conversion, pixel);
	return true;
}

void ref_encode(const struct conversion *conversion, double pixel[3])
{
	const struct conversion_side *out = &conversion->out;

	if (out->format.model == REF_RGB)
		return;
	rgb_to_ycbcr(conversion, pixel);
	if (out->format.model == REF_YUV && out->limited)
		pixel[0] = (16 + 219 * pixel[0]) / 255;
	for (int i = 1; i < 3; i++)
		pixel[i] = (128 + (out->limited ? 224 : 255) * pixel[i]) / 255;
}
