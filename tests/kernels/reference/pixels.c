// SPDX-License-Identifier: MIT
#include "pixels.h"

#include <math.h>
#include <string.h>

/* Where one channel of the input lies, and how its samples map to 0..1. */
struct channel {
	bool present;
	int plane, first, step;
	bool paired; /* two neighbours share a sample */
	unsigned max;
	double zero, span;
};

struct source {
	const struct conversion *conversion;
	const struct frame *frame;
	struct channel channels[4];
};

static void channel_scale(struct channel *channel, const struct conversion_side *in, char letter)
{
	int bits = in->format.coding == REF_565 && letter == 'G' ? 6 : in->format.bits;
	double eighth_bit = ldexp(1, bits - 8);

	if (ref_is_float(&in->format)) {
		channel->zero = in->pixel_range[0];
		channel->span = in->pixel_range[1] - in->pixel_range[0];
		return;
	}
	channel->max = (1u << bits) - 1;
	channel->span = channel->max;
	if (channel->paired)
		channel->zero = 128 * eighth_bit;
	if (in->limited && letter != 'A') {
		channel->zero = (channel->paired ? 128 : 16) * eighth_bit;
		channel->span = (channel->paired ? 224 : 219) * eighth_bit;
	}
}

static struct channel channel_find(const struct conversion_side *in, char letter)
{
	struct channel channel = { .paired = letter == 'U' || letter == 'V' };

	for (int plane = 0; plane < ref_planes(&in->format); plane++) {
		const char *samples = in->format.planes[plane], *at = strchr(samples, letter);

		if (!at)
			continue;
		channel.present = true;
		channel.plane = plane;
		channel.first = (int)(at - samples);
		channel.step = (int)strlen(samples) / (strchr(at + 1, letter) ? 2 : 1);
	}
	channel_scale(&channel, in, letter);
	return channel;
}

static double source_sample(const struct source *source, int index, int x, int y)
{
	const struct channel *channel = &source->channels[index];
	const struct ref_format *format = &source->conversion->in.format;
	double sample = frame_get(source->frame, channel->plane,
				  channel->plane && format->half_height ? y / 2 : y,
				  channel->first + channel->step * (channel->paired ? x / 2 : x));

	if (channel->max)
		sample = (unsigned)sample >> format->shift & channel->max;
	return (sample - channel->zero) / channel->span;
}

static void ycbcr_to_rgb(const struct conversion *with, struct ref_pixel *pixel)
{
	double red = pixel->y + 2 * (1 - with->kr) * pixel->cr;
	double blue = pixel->y + 2 * (1 - with->kb) * pixel->cb;

	pixel->rgb[0] = red;
	pixel->rgb[1] = (pixel->y - with->kr * red - with->kb * blue) / (1 - with->kr - with->kb);
	pixel->rgb[2] = blue;
}

static void rgb_to_ycbcr(const struct conversion *with, struct ref_pixel *pixel)
{
	const double *rgb = pixel->rgb;

	pixel->y = with->kr * rgb[0] + (1 - with->kr - with->kb) * rgb[1] + with->kb * rgb[2];
	pixel->cb = (rgb[2] - pixel->y) / (2 * (1 - with->kb));
	pixel->cr = (rgb[0] - pixel->y) / (2 * (1 - with->kr));
}

static double levelled(const struct source *source, int x, int y, double balance)
{
	const struct conversion *raw = source->conversion;
	double black = raw->black_level / source->channels[0].max;

	return ref_clamp(
		(source_sample(source, 0, x, y) - black) / (1 - black) * balance * raw->gain, 1);
}

static double balanced_site(const struct source *source, int x, int y)
{
	const struct conversion *raw = source->conversion;

	return levelled(source, ref_mirror(x, raw->in.width), ref_mirror(y, raw->in.height),
			raw->white_balance[ref_site_colour(&raw->in.format, x, y)]);
}

/* A missing colour is the mean of its sites among the eight neighbours. */
static void demosaic_bilinear(const struct source *source, int x, int y, double rgb[3])
{
	const struct ref_format *format = &source->conversion->in.format;
	int own = ref_site_colour(format, x, y), count[3] = { 0 };
	double sum[3] = { 0 };

	for (int dy = -1; dy <= 1; dy++) {
		for (int dx = -1; dx <= 1; dx++) {
			int colour = ref_site_colour(format, x + dx, y + dy);

			if (colour == own && (dx || dy))
				continue;
			sum[colour] += balanced_site(source, x + dx, y + dy);
			count[colour]++;
		}
	}
	for (int colour = 0; colour < 3; colour++)
		rgb[colour] = sum[colour] / count[colour];
}

/* IEC 61966-2-1. */
static double srgb_encode(double light)
{
	return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static void develop(const struct source *source, int x, int y, double rgb[3])
{
	const struct conversion *raw = source->conversion;
	double sensor[3];

	if (raw->in.format.model == REF_BAYER)
		demosaic_bilinear(source, x, y, sensor);
	else
		sensor[0] = sensor[1] = sensor[2] = levelled(source, x, y, 1);
	for (size_t i = 0; i < 3; i++) {
		const double *row = &raw->color_matrix[3 * i];
		double light =
			ref_clamp(row[0] * sensor[0] + row[1] * sensor[1] + row[2] * sensor[2], 1);

		rgb[i] = raw->srgb ? srgb_encode(light) : pow(light, 1 / raw->gamma);
	}
}

static void source_pixel(const struct source *source, int x, int y, struct ref_pixel *pixel)
{
	enum ref_model model = source->conversion->in.format.model;

	pixel->alpha = source->channels[3].present ? source_sample(source, 3, x, y) : 1;
	if (model == REF_YUV) {
		pixel->y = source_sample(source, 0, x, y);
		pixel->cb = source_sample(source, 1, x, y);
		pixel->cr = source_sample(source, 2, x, y);
		ycbcr_to_rgb(source->conversion, pixel);
	} else if (source->conversion->developed) {
		develop(source, x, y, pixel->rgb);
	} else {
		for (int i = 0; i < 3; i++)
			pixel->rgb[i] = source_sample(source, i, x, y);
	}
}

/* Red lies at about 105 degrees from the Cb axis towards Cr, and yellow at 173. */
static void adjust_row(const struct conversion *by, struct ref_pixel *row)
{
	double along = by->saturation * cos(by->hue_degrees * M_PI / 180);
	double across = by->saturation * sin(by->hue_degrees * M_PI / 180);

	for (struct ref_pixel *pixel = row; pixel < row + by->out.width; pixel++) {
		for (int i = 0; i < 3; i++)
			pixel->rgb[i] = (pixel->rgb[i] - 0.5) * by->contrast + 0.5 + by->brightness;
		rgb_to_ycbcr(by, pixel);

		double cb = pixel->cb, cr = pixel->cr;

		pixel->cb = cb * along - cr * across;
		pixel->cr = cb * across + cr * along;
		ycbcr_to_rgb(by, pixel);
	}
}

void ref_pixel_row(const struct conversion *conversion, const struct frame *input, int y,
		   struct ref_pixel *row)
{
	static const char *const letters[] = {
		[REF_RGB] = "RGBA", [REF_GRAY] = "LLLA", [REF_YUV] = "YUVA", [REF_BAYER] = "MMMA"
	};
	struct source source = { conversion, input };

	for (int i = 0; i < 4; i++)
		source.channels[i] =
			channel_find(&conversion->in, letters[conversion->in.format.model][i]);
	if (conversion->out.format.model == REF_BAYER) {
		for (int x = 0; x < conversion->out.width; x++)
			row[x].mosaic = source_sample(&source, 0, x, y);
		return;
	}
	for (int x = 0; x < conversion->out.width; x++)
		source_pixel(&source, x, y, &row[x]);
	adjust_row(conversion, row);
}
