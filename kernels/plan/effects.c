// SPDX-License-Identifier: MIT
#include "plan/effects.h"

#include "plan/colour.h"

enum meaning effects_meaning(const struct camring_settings *settings)
{
	const struct output_settings *output = &settings->output;

	if (output->as.native)
		return MEANS_COLOUR;
	if (output->as.format && output->as.format->model == MODEL_POINTS)
		return MEANS_DEPTH;
	if (settings->input.format->model == MODEL_FLOW)
		return MEANS_FLOW;
	return output->colormap.kind == COLORMAP_PALETTE ? MEANS_PALETTE : MEANS_COLOUR;
}

bool effects_range_is_automatic(const struct camring_settings *settings)
{
	const struct automatic *range = &settings->output.colormap_range;
	enum meaning meaning = effects_meaning(settings);

	return (meaning == MEANS_PALETTE || meaning == MEANS_FLOW) &&
	       (range->asked || (!range->fixed.count && settings->input.format->bits > 8));
}

void effects_set_range(struct plan *plan, double low, double high)
{
	if (plan->effects.meaning == MEANS_FLOW)
		plan->colour =
			(struct affine){ { { (float)(1 / high) }, { 0, (float)(1 / high) } } };
	else
		plan->colour = (struct affine){ { { (float)(1 / (high - low)), 0, 0,
						    (float)(-low / (high - low)) } } };
}

static void plan_colormap(struct plan *plan, const struct camring_settings *settings,
			  const struct camring_picture *in)
{
	const struct numbers *fixed = &settings->output.colormap_range.fixed;
	struct levels whole = colour_input_levels(&settings->input, in, 0);

	effects_set_range(plan, number_or(fixed, 0, whole.zero),
			  number_or(fixed, 1, whole.zero + whole.span));
	plan->effects.has_holes = in->format == CAMRING_FORMAT_Z16;
}

static void plan_points(struct plan *plan, const struct input_settings *input,
			const struct camring_lens *lens)
{
	double metres = number_or(&input->depth_unit, 0,
				  sample_is_float(input->format->sample) ? 1 : 0.001);

	plan->colour = (struct affine){ { { (float)metres } } };
	plan->effects.has_holes = true;
	plan->effects.ray[0] = (struct linear){ 1 / lens->fx, -lens->cx / lens->fx };
	plan->effects.ray[1] = (struct linear){ 1 / lens->fy, -lens->cy / lens->fy };
	for (int channel = 0; channel < 3; channel++)
		plan->effects.pad[channel] = NAN;
}

/* Multiplies the polynomial of @length terms by (@first + x). */
static void convolve(float *taps, int length, float first)
{
	for (int i = length; i >= 0; i--)
		taps[i] = (i < length ? first * taps[i] : 0) + (i ? taps[i - 1] : 0);
}

static struct plan_filter plan_filter(const struct output_settings *output)
{
	struct plan_filter filter = {
		.radius = output->filter ? (int)MAX(output->filter_radius, 1) : 0,
		.gradient = output->filter == FILTER_SOBEL,
		.smooth = { 1 },
		.slope = { 1 },
		.scale = (float)number_or(&output->filter_scale, 0, 1),
		.thresholds = output->threshold.count,
		/* A sample equal to the threshold stays below it, however floats round. */
		.threshold = (float)number_or(&output->threshold, 0, 0) + 4e-6f,
	};
	int taps = 2 * filter.radius + 1;

	/* Sobel's kernels are binomial, with one factor a difference in the slope. */
	for (int length = 1; filter.gradient && length < taps; length++) {
		convolve(filter.smooth, length, 1);
		convolve(filter.slope, length, length == 1 ? -1 : 1);
	}
	for (int i = 0; !filter.gradient && i < taps; i++)
		filter.smooth[i] = 1.0f / (float)taps;
	return filter;
}

void effects_plan(struct plan *plan, const struct camring_settings *settings,
		  const struct camring_picture *in, const struct camring_lens *lens)
{
	struct plan_effects *effects = &plan->effects;

	effects->meaning = effects_meaning(settings);
	effects->filter = plan_filter(&settings->output);
	effects->pad[3] = 1;
	for (int i = 0; i < 3; i++) {
		effects->pad[i] = effects->encode.row[i][3];
		for (unsigned j = 0; j < 3; j++)
			effects->pad[i] += effects->encode.row[i][j] *
					   (float)number_or(&settings->output.pad, j, 0);
	}
	if (effects->meaning == MEANS_DEPTH)
		plan_points(plan, &settings->input, lens);
	else if (effects->meaning != MEANS_COLOUR)
		plan_colormap(plan, settings, in);
}
