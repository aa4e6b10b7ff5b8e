// SPDX-License-Identifier: MIT
#include "cpu/band.h"

void band_init(struct band *band, const struct sampler_tables *tables, const struct plan *plan,
	       struct scratch *scratch)
{
	composer_init(&band->composer, tables, plan, scratch);
	for (int i = 0; i < 2; i++)
		band->row[i] = scratch_row(scratch, plan->out.width);
}

/* With @composed its channels are finished; without, packing still applies the colour map. */
static void make_piece(struct band *band, const struct cpu_frame *frame, bool composed, int x,
		       int y, int count, const struct real_row *piece)
{
	const struct plan *plan = frame->plan;
	struct row_sampler *sampler = &band->composer.sampler;

	if (composed && plan_only_converts(plan))
		composer_make_piece(&band->composer, frame, x, y, count, piece);
	else if (composed)
		composer_make_row(&band->composer, frame, y, piece);
	else if (plan_only_converts(plan))
		row_source_read(&sampler->source, frame, x, y, count, piece);
	else
		row_sampler_read(sampler, frame, y - plan->sampler.picture.y, piece);
	if (!composed && plan->tone.enabled)
		frame->stages->tone(plan, piece, count);
	/* The last pixel of an odd row shares its chroma with itself. */
	for (int channel = 0; count % 2 && channel < 3; channel++)
		piece->channel[channel][count] = piece->channel[channel][count - 1];
}

/* One row, or a 4:2:0 pair; the pair of an odd last row is that row twice. */
static void write_piece(struct band *band, const struct cpu_frame *frame, bool composed, int x,
			int y, int rows, int count)
{
	const struct plan *plan = frame->plan;
	int step = frame->stages->step, whole = count & -step;
	struct real_row in[2] = { band->row[0], band->row[rows - 1] };
	struct stored_row out[2] = { row_at(&plan->out, frame->output, x, y),
				     row_at(&plan->out, frame->output, x, y + rows - 1) };

	frame->stages->pack(plan, !composed, in, out, whole);
	if (whole == count)
		return;
	for (int i = 0; i < 2; i++) {
		in[i] = real_row_from(&in[i], whole);
		out[i] = spare_row(&plan->out, &band->spare[i]);
	}
	frame->stages->pack(plan, !composed, in, out, step);
	for (int i = 0; i < rows; i++)
		row_end_write(frame, x + whole, y + i, &out[i]);
}

static void convert_piece(struct band *band, const struct cpu_frame *frame, bool composed, int x,
			  int y, int count)
{
	const struct plan_side *out = &frame->plan->out;
	int rows = MIN(output_rows_per_chroma(out->arrangement), out->height - y);

	count = MIN(count, out->width - x);
	for (int i = 0; i < rows; i++)
		make_piece(band, frame, composed, x, y + i, count, &band->row[i]);
	write_piece(band, frame, composed, x, y, rows, count);
}

/* Rows that are all picture, and only sampled, can leave the colour map to packing. */
static bool needs_composing(const struct plan *plan, int y, int rows)
{
	struct rectangle picture = plan->sampler.picture;

	return plan->effects.sprites || plan_reshades(plan) || picture.width < plan->out.width ||
	       y < picture.y || y + rows > picture.y + picture.height;
}

/* Whether rows @y - 1 and @y are both a letterbox's bar, and nothing else. */
static bool repeats_bar(const struct plan *plan, int y)
{
	struct rectangle picture = plan->sampler.picture;

	return (y < picture.y || y > picture.y + picture.height) && !plan->effects.sprites &&
	       !plan->out.chroma_row_shift;
}

void band_convert(struct band *band, const struct cpu_frame *frame, int top, int bottom)
{
	const struct plan *plan = frame->plan;
	int width = plan->out.width, together = output_rows_per_chroma(plan->out.arrangement);

	composer_forget(&band->composer);
	for (int y = top; y < bottom; y += together) {
		if (plan_only_converts(plan))
			for (int x = 0; x < width; x += PIECE)
				convert_piece(band, frame, false, x, y, PIECE);
		else if (y > top && repeats_bar(plan, y))
			write_piece(band, frame, true, 0, y, 1, width);
		else
			convert_piece(band, frame,
				      needs_composing(plan, y, MIN(together, bottom - y)), 0, y,
				      width);
	}
}

void band_add_sprites(struct band *band, const struct cpu_frame *frame, int top, int bottom)
{
	const struct plan_effects *effects = &frame->plan->effects;
	int together = output_rows_per_chroma(frame->plan->out.arrangement),
	    step = frame->stages->step;

	composer_forget(&band->composer);
	for (int y = top; y < bottom; y += together) {
		for (int i = 0; i < effects->sprites; i++) {
			struct rectangle place = effects->sprite[i].place;
			int left = place.x & -step;

			if (y + together > place.y && y < place.y + place.height)
				convert_piece(band, frame, true, left, y,
					      ROUND_UP(place.x + place.width, step) - left);
		}
	}
}
