// SPDX-License-Identifier: MIT
#include "cpu/band.h"

/* Pixels at a time: two rows of them, in floats, leave room in a 32 KiB L1 cache. */
#define PIECE 512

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
		row_sampler_read(sampler, frame, y, piece);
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

void band_convert(struct band *band, const struct cpu_frame *frame, int top, int bottom)
{
	const struct plan_side *out = &frame->plan->out;
	bool whole_rows = !plan_only_converts(frame->plan);
	bool composed =
		whole_rows && (plan_has_effects(frame->plan) || frame->plan->effects.sprites);
	int piece = whole_rows ? out->width : PIECE;

	composer_forget(&band->composer);
	for (int y = top; y < bottom; y += output_rows_per_chroma(out->arrangement))
		for (int x = 0; x < out->width; x += piece)
			convert_piece(band, frame, composed, x, y, piece);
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
