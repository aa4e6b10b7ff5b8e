// SPDX-License-Identifier: MIT
#include "source.h"

#include <math.h>
#include <string.h>

static void channel_scale(struct ref_channel *channel, const struct conversion_side *in,
			  char letter)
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

static struct ref_channel channel_find(const struct conversion_side *in, char letter)
{
	struct ref_channel channel = { .paired = letter == 'U' || letter == 'V' };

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

double ref_source_sample(const struct ref_source *source, int index, int x, int y)
{
	const struct ref_channel *channel = &source->channels[index];
	const struct ref_format *format = &source->conversion->in.format;
	double sample = frame_get(source->frame, channel->plane,
				  channel->plane && format->half_height ? y / 2 : y,
				  channel->first + channel->step * (channel->paired ? x / 2 : x));

	if (channel->max)
		sample = (unsigned)sample >> format->shift & channel->max;
	return (sample - channel->zero) / channel->span;
}

struct ref_source ref_source_of(const struct conversion *conversion, const struct frame *input)
{
	static const char *const letters[] = {
		[REF_RGB] = "RGBA", [REF_GRAY] = "LLLA", [REF_YUV] = "YUVA", [REF_BAYER] = "MMMA"
	};
	struct ref_source source = { conversion, input };

	for (int i = 0; i < 4; i++)
		source.channels[i] =
			channel_find(&conversion->in, letters[conversion->in.format.model][i]);
	return source;
}

double ref_source_level(const struct ref_source *source, double sample, double balance)
{
	const struct conversion *raw = source->conversion;
	double black = raw->black_level / source->channels[0].max;

	return ref_clamp((sample - black) / (1 - black) * balance * raw->gain, 1);
}

static double balanced_site(const struct ref_source *source, int x, int y)
{
	const struct conversion *raw = source->conversion;
	double sample = ref_source_sample(source, 0, ref_mirror(x, raw->in.width),
					  ref_mirror(y, raw->in.height));

	return ref_source_level(source, sample,
				raw->white_balance[ref_site_colour(&raw->in.format, x, y)]);
}

/* A missing colour is the mean of its sites among the eight neighbours. */
static void demosaic_bilinear(const struct ref_source *source, int x, int y, double rgb[3])
{
	const struct ref_format *format = &source->conversion->in.format;
	int own = ref_site_colour(format, x, y), count[3] = {};
	double sum[3] = {};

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

void ref_source_pixel(const struct ref_source *source, int x, int y, double samples[4])
{
	samples[3] = source->channels[3].present ? ref_source_sample(source, 3, x, y) : 1;
	if (source->conversion->in.format.model == REF_BAYER)
		demosaic_bilinear(source, x, y, samples);
	else
		for (int i = 0; i < 3; i++)
			samples[i] = ref_source_sample(source, i, x, y);
}
