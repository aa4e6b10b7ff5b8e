// SPDX-License-Identifier: MIT
#include "cpu/composer.h"

void composer_init(struct composer *composer, const struct sampler_tables *tables,
		   const struct plan *plan, struct scratch *scratch)
{
	int width = plan->sampler.picture.width, radius = plan->effects.filter.radius;

	row_sampler_init(&composer->sampler, tables, plan, scratch);
	if (!is_filtered(plan))
		return;
	for (int i = 0; i < KEPT_SHADED_ROWS(radius); i++)
		composer->shaded[i] = scratch_row(scratch, width);
	composer->between[0] = scratch_floats(scratch, width);
	composer->between[1] = scratch_floats(scratch, width);
	composer->running = scratch_row(scratch, width);
}

/* White in the samples, if shading would only divide by it, which a filter can do instead. */
static float unshaded_white(const struct plan *plan)
{
	float white = plan->in.sample == SAMPLE_U8 ? UINT8_MAX : (float)plan->mask;

	if (!plan->effects.filter.radius || plan->effects.meaning != MEANS_COLOUR ||
	    plan->tone.enabled || plan->sampler.sampling != SAMPLING_NONE ||
	    sample_is_float(plan->in.sample) || shaded_channels(plan) == 4)
		return 0;
	for (int i = 0; i < 4 * colour_channels(plan); i++)
		if (fabsf(plan->colour.row[i / 4][i % 4] * white - (float)(i / 4 == i % 4)) > 1e-6f)
			return 0;
	return white;
}

void composer_forget(struct composer *composer, const struct plan *plan)
{
	float white = unshaded_white(plan);

	composer->shades = white == 0;
	composer->white = white ?: 1;
	composer->filter = plan->effects.filter;
	composer->filter.scale /= composer->white;
	row_sampler_forget(&composer->sampler);
	memset(composer->shaded_y, -1, sizeof(composer->shaded_y));
	composer->running_y = -1;
}

/* @y counts from the top of the picture, here and below. */
static void shade_into(struct composer *composer, const struct cpu_frame *frame, int y,
		       const struct real_row *out)
{
	const struct plan *plan = frame->plan;

	row_sampler_read(&composer->sampler, frame, y, out);
	if (plan->tone.enabled)
		frame->stages->tone(plan, out, plan->sampler.picture.width);
	if (composer->shades)
		frame->stages->shade_row(plan, y, row_sampler_coverage(&composer->sampler, y), out,
					 plan->sampler.picture.width);
}

/* Rows past the picture's edges are mirrored. */
static const struct real_row *shaded_row(struct composer *composer, const struct cpu_frame *frame,
					 int y)
{
	y = mirror(y, frame->plan->sampler.picture.height);

	int slot = y % KEPT_SHADED_ROWS(frame->plan->effects.filter.radius);

	if (composer->shaded_y[slot] != y)
		shade_into(composer, frame, y, &composer->shaded[slot]);
	composer->shaded_y[slot] = y;
	return &composer->shaded[slot];
}

static void sobel_into(struct composer *composer, const struct cpu_frame *frame, int y,
		       const struct real_row *out)
{
	const struct plan *plan = frame->plan;
	const struct plan_filter *filter = &composer->filter;
	const float *rows[2 * MAX_FILTER_RADIUS + 1];

	for (int channel = 0; channel < colour_channels(plan); channel++) {
		for (int i = 0; i <= 2 * filter->radius; i++)
			rows[i] = shaded_row(composer, frame, y + i - filter->radius)
					  ->channel[channel];
		frame->stages->sobel_row(filter, rows, composer->between, out->channel[channel],
					 plan->sampler.picture.width);
	}
}

/* The first row of a pass starts from nothing, with a blank row leaving for each that enters. */
static void box_into(struct composer *composer, const struct cpu_frame *frame, int y,
		     const struct real_row *out)
{
	const struct plan *plan = frame->plan;
	int radius = plan->effects.filter.radius, width = plan->sampler.picture.width;
	bool starts = composer->running_y != y;

	for (int channel = 0; channel < colour_channels(plan); channel++) {
		float *columns = composer->running.channel[channel];
		const float *leaving =
			starts ? memset(composer->between[0], 0, width * sizeof(float))
			       : shaded_row(composer, frame, y - radius - 1)->channel[channel];

		if (starts)
			memset(columns, 0, width * sizeof(float));
		for (int row = starts ? y - radius : y + radius; row <= y + radius; row++)
			frame->stages->box_move(radius, (unsigned)composer->white,
						shaded_row(composer, frame, row)->channel[channel],
						leaving, columns, width);
		frame->stages->box_row(&composer->filter, columns, composer->between[1],
				       out->channel[channel], width);
	}
	composer->running_y = y + 1;
}

/* A threshold alone is a box with no radius. */
static void filter_into(struct composer *composer, const struct cpu_frame *frame, int y,
			const struct real_row *out)
{
	const struct plan *plan = frame->plan;

	if (plan->effects.filter.gradient)
		sobel_into(composer, frame, y, out);
	else
		box_into(composer, frame, y, out);
	if (shaded_channels(plan) == 4)
		memcpy(out->channel[3], shaded_row(composer, frame, y)->channel[3],
		       plan->sampler.picture.width * sizeof(float));
}

/* Onto @count pixels of row @y from @x. */
static void blend_sprites(const struct cpu_frame *frame, int x, int y, int count,
			  const struct real_row *piece)
{
	const struct plan_effects *effects = &frame->plan->effects;

	for (int i = 0; i < effects->sprites; i++) {
		struct rectangle place = effects->sprite[i].place;
		int left = MAX(place.x, x), right = MIN(place.x + place.width, x + count);

		if (left >= right || !rectangle_holds(place, left, y))
			continue;

		struct real_row under = real_row_from(piece, left - x);

		frame->stages->blend(&effects->encode,
				     effects->sprite[i].pixels +
					     (size_t)(y - place.y) * place.width + (left - place.x),
				     &under, right - left);
	}
}

void composer_make_row(struct composer *composer, const struct cpu_frame *frame, int y,
		       const struct real_row *out)
{
	const struct plan_effects *effects = &frame->plan->effects;
	struct rectangle picture = frame->plan->sampler.picture;
	int right = 0;

	if (rectangle_holds(picture, picture.x, y)) {
		struct real_row inside = real_row_from(out, picture.x);

		frame->stages->fill(effects->pad, out, picture.x);
		if (is_filtered(frame->plan))
			filter_into(composer, frame, y - picture.y, &inside);
		else
			shade_into(composer, frame, y - picture.y, &inside);
		right = picture.x + picture.width;
	}

	struct real_row rest = real_row_from(out, right);

	frame->stages->fill(effects->pad, &rest, frame->plan->out.width - right);
	blend_sprites(frame, 0, y, frame->plan->out.width, out);
}

void composer_make_piece(struct composer *composer, const struct cpu_frame *frame, int x, int y,
			 int count, const struct real_row *out)
{
	row_source_read(&composer->sampler.source, frame, x, y, count, out);
	if (frame->plan->tone.enabled)
		frame->stages->tone(frame->plan, out, count);
	frame->stages->shade_row(frame->plan, y, NULL, out, count);
	blend_sprites(frame, x, y, count, out);
}
