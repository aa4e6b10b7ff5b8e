// SPDX-License-Identifier: MIT
#include "cpu/composer.h"

void composer_init(struct composer *composer, const struct sampler_tables *tables,
		   const struct plan *plan, struct scratch *scratch)
{
	int width = plan->sampler.picture.width, radius = plan->effects.filter.radius;

	row_sampler_init(&composer->sampler, tables, plan, scratch);
	if (!is_filtered(plan))
		return;
	for (int i = 0; i <= 2 * radius; i++)
		composer->shaded[i] = scratch_row(scratch, width);
	composer->between[0] = scratch_floats(scratch, width);
	composer->between[1] = scratch_floats(scratch, width);
	composer->running = scratch_row(scratch, width);
}

void composer_forget(struct composer *composer)
{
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
	frame->stages->shade_row(plan, y, row_sampler_coverage(&composer->sampler, y), out,
				 plan->sampler.picture.width);
}

static const struct real_row *shaded_row(struct composer *composer, const struct cpu_frame *frame,
					 int y)
{
	int slot = y % (2 * frame->plan->effects.filter.radius + 1);

	if (composer->shaded_y[slot] != y)
		shade_into(composer, frame, y, &composer->shaded[slot]);
	composer->shaded_y[slot] = y;
	return &composer->shaded[slot];
}

/* A threshold alone is a box with no radius. */
static void filter_into(struct composer *composer, const struct cpu_frame *frame, int y,
			const struct real_row *out)
{
	const struct plan *plan = frame->plan;
	struct rectangle picture = plan->sampler.picture;
	const struct plan_filter *filter = &plan->effects.filter;
	int radius = filter->radius;
	const float *rows[4][KEPT_SHADED_ROWS];

	for (int i = 0; i <= 2 * radius; i++) {
		const struct real_row *row =
			shaded_row(composer, frame, mirror(y + i - radius, picture.height));

		for (int channel = 0; channel < 4; channel++)
			rows[channel][i] = row->channel[channel];
	}
	for (int channel = 0; channel < colour_channels(plan); channel++) {
		float *running = composer->running.channel[channel];

		if (filter->gradient) {
			frame->stages->sobel_row(filter, rows[channel], composer->between,
						 out->channel[channel], picture.width);
			continue;
		}
		if (composer->running_y != y)
			frame->stages->box_start(rows[channel], radius, running, picture.width);
		frame->stages->box_row(filter, rows[channel], running, composer->between,
				       out->channel[channel], picture.width);
	}
	composer->running_y = y + 1;
	if (shaded_channels(plan) == 4)
		memcpy(out->channel[3], shaded_row(composer, frame, y)->channel[3],
		       picture.width * sizeof(float));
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
