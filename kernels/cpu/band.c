// SPDX-License-Identifier: MIT
#include "cpu/band.h"

void band_init(struct band *band, const struct sampler_tables *tables,
	       const struct palette_table *palette, const struct plan *plan,
	       struct scratch *scratch)
{
	band->palette = palette;
	composer_init(&band->composer, tables, plan, scratch);
	for (int i = 0; i < 2; i++)
		band->row[i] = scratch_row(scratch, plan->out.width);
}

/* A plan can change between frames. */
static void band_start(struct band *band, const struct plan *plan)
{
	composer_forget(&band->composer, plan);
	band->packing[false] = packing_for(plan, band->palette, false);
	band->packing[true] = packing_for(plan, band->palette, true);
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
	if (!composed && plan->effects.meaning == MEANS_FLOW)
		frame->stages->paint_flow(plan, piece, count);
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

	if (band->prefetched)
		out[0].ahead = 0;
	frame->stages->pack(&band->packing[composed], in, out, whole);
	if (whole == count)
		return;
	for (int i = 0; i < 2; i++) {
		in[i] = real_row_from(&in[i], whole);
		out[i] = spare_row(&plan->out, &band->spare[i]);
	}
	frame->stages->pack(&band->packing[composed], in, out, step);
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

static bool has_sprites(const struct plan *plan, int y, int rows)
{
	for (int i = 0; i < plan->effects.sprites; i++) {
		struct rectangle place = plan->effects.sprite[i].place;

		if (y + rows > place.y && y < place.y + place.height)
			return true;
	}
	return false;
}

/* Bars can share their chroma with the picture, so rows that have any are composed. */
static void convert_subsampled(struct band *band, const struct cpu_frame *frame, int y, int rows)
{
	const struct plan *plan = frame->plan;
	struct rectangle picture = plan->sampler.picture;

	convert_piece(band, frame,
		      has_sprites(plan, y, rows) || plan_reshades(plan) ||
			      picture.width < plan->out.width || y < picture.y ||
			      y + rows > picture.y + picture.height,
		      0, y, plan->out.width);
}

static void pack_padding(struct band *band, const struct cpu_frame *frame)
{
	const struct plan_side *side = &frame->plan->out;
	struct stored_row out[2] = { spare_row(side, &band->spare[0]) };

	frame->stages->fill(frame->plan->effects.pad, &band->row[0], frame->stages->step);
	frame->stages->pack(&band->packing[true], band->row, out, frame->stages->step);
	for (int plane = 0; plane < side->planes; plane++)
		for (size_t at = 0, size = side_bytes(side, plane, 1); at < PATTERN_BYTES;
		     at += size)
			memcpy(band->padding[plane] + at, out->plane[plane], size);
}

static void pad(const struct band *band, const struct cpu_frame *frame, int x, int y, int count)
{
	const struct plan_side *side = &frame->plan->out;
	struct stored_row row = row_at(side, frame->output, x, y);
	size_t size = side_bytes(side, 0, count);

	for (int plane = 0; plane < side->planes; plane++)
		frame->stages->repeat(band->padding[plane], row.plane[plane], size);
}

/* Whether row @y of the picture needs more than packing does to its samples. */
static bool reshades(const struct band *band, const struct plan *plan, int y)
{
	enum meaning meaning = plan->effects.meaning;

	return meaning == MEANS_DEPTH || (meaning == MEANS_PALETTE && !band->palette->pixels) ||
	       is_filtered(plan) ||
	       row_sampler_coverage(&band->composer.sampler, y - plan->sampler.picture.y);
}

static void convert_row(struct band *band, const struct cpu_frame *frame, int y)
{
	const struct plan *plan = frame->plan;
	struct rectangle picture = plan->sampler.picture;
	bool bar = !rectangle_holds(picture, picture.x, y);
	int width = plan->out.width, right = picture.x + picture.width;

	if (has_sprites(plan, y, 1) || (!bar && reshades(band, plan, y))) {
		convert_piece(band, frame, true, 0, y, width);
	} else if (bar) {
		pad(band, frame, 0, y, width);
	} else {
		convert_piece(band, frame, false, picture.x, y, picture.width);
		if (picture.width < width) {
			pad(band, frame, 0, y, picture.x);
			pad(band, frame, right, y, width - right);
		}
	}
}

/* Each row makes three streams: its planes, or its thirds. */
static void look_ahead(struct lookahead *written, const struct cpu_frame *frame, const int y[2])
{
	const struct camring_image *output = frame->output;
	bool planar = frame->plan->out.planes >= 3;

	for (int i = 0; i < WRITTEN_STREAMS; i++) {
		int plane = planar ? i % 3 : 0;

		written->stream[i] = (uintptr_t)output->data[plane] +
				     y[i / 3] * output->stride[plane] +
				     (i % 3 - plane) * written->bytes;
	}
}

/* Row @y, counted without the picture's @rows from @first. */
static int bar_row(int y, int first, int rows)
{
	return y < first ? y : y + rows;
}

/* Bars only wait for memory, so their rows are dealt out among the picture's, which hide that. */
static void convert_rows(struct band *band, const struct cpu_frame *frame, int top, int bottom)
{
	const struct plan *plan = frame->plan;
	struct row_sampler *sampler = &band->composer.sampler;
	struct rectangle picture = plan->sampler.picture;
	int first = CLAMP(picture.y, top, bottom),
	    rows = CLAMP(picture.y + picture.height, top, bottom) - first;
	int bars = bottom - top - rows, done = 0;

	if (plan_is_padded(plan))
		pack_padding(band, frame);
	band->prefetched =
		byte_sampler_applies(&sampler->tables->bytes, plan) && !plan->sampler.transposed;
	sampler->written.bytes =
		side_bytes(&plan->out, 0, plan->out.width) / (plan->out.planes >= 3 ? 1 : 3);
	for (int i = 0; i < MAX(rows, 1); i++) {
		int due = rows ? bars * (i + 1) / rows : bars, y = first + i;

		look_ahead(&sampler->written, frame,
			   (int[]){ y, done < due ? bar_row(top + done, first, rows) : y });
		if (rows)
			convert_row(band, frame, y);
		while (done < due)
			convert_row(band, frame, bar_row(top + done++, first, rows));
	}
}

void band_convert(struct band *band, const struct cpu_frame *frame, int top, int bottom)
{
	const struct plan *plan = frame->plan;
	int together = output_rows_per_chroma(plan->out.arrangement);

	band_start(band, plan);
	if (plan_only_converts(plan))
		for (int y = top; y < bottom; y += together)
			for (int x = 0; x < plan->out.width; x += PIECE)
				convert_piece(band, frame, false, x, y, PIECE);
	else if (arrangement_is_subsampled(plan->out.arrangement))
		for (int y = top; y < bottom; y += together)
			convert_subsampled(band, frame, y, MIN(together, bottom - y));
	else
		convert_rows(band, frame, top, bottom);
}

void band_add_sprites(struct band *band, const struct cpu_frame *frame, int top, int bottom)
{
	const struct plan_effects *effects = &frame->plan->effects;
	int together = output_rows_per_chroma(frame->plan->out.arrangement),
	    step = frame->stages->step;

	band_start(band, frame->plan);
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
