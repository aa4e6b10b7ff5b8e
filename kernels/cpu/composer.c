// SPDX-License-Identifier: MIT
#include "cpu/composer.h"

void composer_init(struct composer *composer, const struct sampler_tables *tables,
		   const struct plan *plan, struct scratch *scratch)
{
	int width = plan->sampler.picture.width, radius = plan->effects.filter.radius;

	row_sampler_init(&composer->sampler, tables, plan, scratch);
	if (!radius)
		return;
	for (int i = 0; i <= 2 * radius; i++)
		composer->shaded[i] = scratch_row(scratch, width);
	composer->down = scratch_floats(scratch, width);
	composer->across[0] = scratch_floats(scratch, width);
	composer->across[1] = scratch_floats(scratch, width);
}

void composer_forget(struct composer *composer)
{
	row_sampler_forget(&composer->sampler);
	memset(composer->shaded_y, -1, sizeof(composer->shaded_y));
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

static void convolve(const struct composer *composer, const struct cpu_frame *frame,
		     const struct real_row *const *rows, int channel, const float *down_taps,
		     const float *across_taps, float *out)
{
	int width = frame->plan->sampler.picture.width, radius = frame->plan->effects.filter.radius;
	struct row_sum down = { composer->down, width }, across = { out, width };

	for (int i = 0; i <= 2 * radius; i++)
		if (down_taps[i] != 0)
			row_sum_add(&down, frame->stages, rows[i]->channel[channel], down_taps[i]);
	row_sum_flush(&down, frame->stages);
	for (int i = 1; i <= radius; i++) {
		down.out[-i] = down.out[mirror(-i, width)];
		down.out[width - 1 + i] = down.out[mirror(width - 1 + i, width)];
	}
	for (int i = 0; i <= 2 * radius; i++)
		if (across_taps[i] != 0)
			row_sum_add(&across, frame->stages, down.out + i - radius, across_taps[i]);
	row_sum_flush(&across, frame->stages);
}

static int colour_channels(const struct plan *plan)
{
	return MIN(arrangement_channels(plan->out.arrangement), 3);
}

static void filter_into(struct composer *composer, const struct cpu_frame *frame, int y,
			const struct real_row *out)
{
	const struct plan_filter *filter = &frame->plan->effects.filter;
	struct rectangle picture = frame->plan->sampler.picture;
	const struct real_row *rows[KEPT_SHADED_ROWS];

	for (int i = 0; i <= 2 * filter->radius; i++)
		rows[i] =
			shaded_row(composer, frame, mirror(y + i - filter->radius, picture.height));
	for (int channel = 0; channel < colour_channels(frame->plan); channel++) {
		convolve(composer, frame, rows, channel, filter->smooth,
			 filter->gradient ? filter->slope : filter->smooth, composer->across[0]);
		if (filter->gradient)
			convolve(composer, frame, rows, channel, filter->slope, filter->smooth,
				 composer->across[1]);
		frame->stages->finish_filter(filter, composer->across[0], composer->across[1],
					     out->channel[channel], picture.width);
	}
	memcpy(out->channel[3], shaded_row(composer, frame, y)->channel[3],
	       picture.width * sizeof(float));
}

static void picture_into(struct composer *composer, const struct cpu_frame *frame, int y,
			 const struct real_row *out)
{
	const struct plan *plan = frame->plan;

	if (plan->effects.filter.radius) {
		filter_into(composer, frame, y, out);
		return;
	}
	shade_into(composer, frame, y, out);
	for (int i = 0; plan->effects.filter.thresholds && i < colour_channels(plan); i++)
		frame->stages->finish_filter(&plan->effects.filter, out->channel[i],
					     out->channel[i], out->channel[i],
					     plan->sampler.picture.width);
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
		picture_into(composer, frame, y - picture.y, &inside);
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
