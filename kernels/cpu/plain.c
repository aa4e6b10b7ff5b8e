// SPDX-License-Identifier: MIT
#include "cpu/plain.h"

#include <math.h>

#define RUN_PIXELS 16384

/* The channel that each channel is taken from. */
static const int same[] = { 0, 1, 2 }, first[] = { 0, 0, 0 }, bgr[] = { 2, 1, 0 },
		 yvu[] = { 0, 2, 1 };

static bool is_near(float value, float wanted)
{
	return fabsf(value - wanted) < 1e-4f;
}

/* Whether @map, from samples to samples, takes channel i from channel @from[i] and no more. */
static bool only_moves(const struct plan *plan, const struct affine *map, const int from[3])
{
	for (int i = 0; i < colour_channels(plan); i++)
		for (int j = 0; j < 4; j++)
			if (!is_near(map->row[i][j], j == from[i] ? 1 : 0))
				return false;
	return true;
}

static void find_order(const struct plan *plan, const struct affine *map, struct fixed_map *fixed)
{
	bool mono = plan->in.arrangement == ARRANGE_MONO && plan->source == SOURCE_PIXELS;

	fixed->swapped =
		only_moves(plan, map, arrangement_is_subsampled(plan->out.arrangement) ? yvu : bgr);
	fixed->way = fixed->swapped || only_moves(plan, map, mono ? first : same) ? FIXED_REORDERS
										  : FIXED_MIXES;
	for (int v = 1; v <= 2 && fixed->way == FIXED_MIXES && !fixed->mirrored; v++) {
		if (!fixed->gain[0][3 - v] && !fixed->gain[2][v] &&
		    fixed->offset[0] == fixed->offset[1] && fixed->offset[0] == fixed->offset[2]) {
			fixed->way = FIXED_DECODES;
			fixed->swapped = v == 1;
		}
	}
}

/* A crop or a flip only changes where the loops read, as long as pairs of pixels stay pairs. */
static bool find_place(const struct plan *plan, struct fixed_map *fixed)
{
	const struct plan_sampler *sampler = &plan->sampler;

	fixed->mirrored = sampler->x.step < 0;
	fixed->left = (int)sampler->x.start - (fixed->mirrored ? plan->out.width - 1 : 0);
	fixed->top = (int)sampler->y.start;
	fixed->down = (int)sampler->y.step;
	if (plan_has_effects(plan) || sampler->sampling == SAMPLING_NONE)
		return !plan_has_effects(plan);
	return plan->source == SOURCE_PIXELS && !sampler->transposed &&
	       sampler->interpolation == INTERPOLATION_NEAREST && fabsf(sampler->x.step) == 1 &&
	       fabsf(sampler->y.step) == 1 && (fixed->left | plan->out.width) % 2 == 0 &&
	       plan->out.width >= LONGEST_STEP;
}

/* It is read in place, by whole steps that start on a pair, and as words one row at a time. */
static bool mosaic_suits(const struct plan *plan, bool balances)
{
	return plan->source == SOURCE_BILINEAR && plan->in.width % 2 == 0 &&
	       plan->in.width >= LONGEST_STEP &&
	       !(balances && arrangement_is_subsampled(plan->out.arrangement));
}

/* Words leave no room for a colour map, so only a demosaic that needs none comes out in them. */
static bool find_deep_map(const struct plan *plan, struct fixed_map *fixed)
{
	fixed->white = UINT16_MAX;
	fixed->swapped = only_moves(plan, &plan->colour, bgr);
	return plan->out.sample == SAMPLE_U16 && plan->out.arrangement != ARRANGE_MONO &&
	       mosaic_suits(plan, true) &&
	       (fixed->swapped || only_moves(plan, &plan->colour, same));
}

static bool find_map(const struct plan *plan, struct fixed_map *fixed)
{
	bool mosaic = plan->source != SOURCE_PIXELS;
	const float gain_unit = (float)(1 << (FIXED_GAIN_BITS + mosaic)),
		    result_unit = 1 << FIXED_RESULT_BITS;
	const float centre = mosaic ? 0 : 128;
	struct affine map;

	if (!find_place(plan, fixed) || plan->out.arrangement == ARRANGE_CHW || plan->tone.enabled)
		return false;
	if (plan->out.sample != SAMPLE_U8)
		return find_deep_map(plan, fixed);
	if (mosaic && (plan->in.sample != SAMPLE_U8 || !mosaic_is_untouched(plan)))
		fixed->white = PLAIN_WORD_MAX;
	if (mosaic ? !mosaic_suits(plan, fixed->white) : plan->in.sample != SAMPLE_U8)
		return false;
	/* The last pixel of an odd row shares its chroma with itself, which only floats see to. */
	if (arrangement_is_subsampled(plan->out.arrangement) && plan->out.width % 2)
		return false;

	for (int i = 0; i < 3; i++) {
		float offset = map.row[i][3] = plan->colour.row[i][3] * 255, swing = 0;

		for (int j = 0; j < 3; j++) {
			map.row[i][j] = plan->colour.row[i][j] * (mosaic ? 1.0f : 255.0f);
			offset += centre * map.row[i][j];
			swing += (256 - centre) * fabsf(map.row[i][j]);
		}
		/* Where the results fit, so do the gains. */
		if ((fabsf(offset) + swing + 2) * result_unit >= INT16_MAX)
			return false;
		for (int j = 0; j < 3; j++)
			fixed->gain[i][j] = (int16_t)lroundf(map.row[i][j] * gain_unit);
		/* Just under a half, since the lanes' own rounding has already leaned upwards. */
		fixed->offset[i] = (int16_t)floorf((offset + 0.499f) * result_unit);
	}
	find_order(plan, &map, fixed);
	return true;
}

/* How many of a sample's 256 values a threshold makes black, if that sample alone decides. */
static int black_values(const struct plan *plan)
{
	const struct plan_filter *filter = &plan->effects.filter;
	const float *gray = plan->colour.row[0];
	int black = 0;

	if (filter->radius || plan->source != SOURCE_PIXELS ||
	    plan->out.arrangement != ARRANGE_MONO || gray[0] <= 0 || gray[1] != 0 || gray[2] != 0)
		return 0;
	for (int value = 0; value < 256; value++)
		black += CLAMP((float)value * gray[0] + gray[3], 0, 1) <= filter->threshold;
	return black;
}

/* A threshold cuts the samples as they came, since rounding them first would move it. */
bool plain_plan(const struct plan *plan, struct fixed_map *fixed)
{
	int black = plan->effects.filter.thresholds ? black_values(plan) : 0;
	struct plan uncut = *plan;

	fixed->cuts = black > 0;
	if (fixed->cuts) {
		fixed->cut = (uint8_t)(black - 1);
		uncut.effects.filter.thresholds = false;
		uncut.colour = (struct affine){ { { 1 / 255.0f } } };
	}
	return find_map(&uncut, fixed) && (!fixed->cuts || fixed->way == FIXED_REORDERS);
}

/* What one thread works with. */
struct plain_band {
	const struct cpu_frame *frame;
	const struct fixed_map *map;
	struct row_source *source;
	struct spare_step spare[4];
};

/* Where the step at @x, @y of the output starts in the input. */
SHARED_INLINE struct stored_row input_at(const struct plain_band *band, int x, int y)
{
	const struct plan *plan = band->frame->plan;
	const struct fixed_map *map = band->map;

	if (plan->source != SOURCE_PIXELS) {
		uint8_t *data = band->frame->input->data[0];
		size_t stride = band->frame->input->stride[0];

		return (struct stored_row){ { data + x + y * stride,
					      data + x + mirror(y - 1, plan->in.height) * stride,
					      data + x + mirror(y + 1, plan->in.height) * stride },
					    2 * stride };
	}

	struct stored_row row = row_at(
		&plan->in, band->frame->input,
		map->left + (map->mirrored ? plan->out.width - band->frame->stages->step - x : x),
		map->top + map->down * y);

	row.ahead = map->down < 0 ? -row.ahead : row.ahead;
	return row;
}

static void convert_in_place(const struct plain_band *band, int x, const int y[2], int count,
			     int pixels)
{
	const struct cpu_frame *frame = band->frame;
	struct fixed_rows rows;

	rows.first_step = x ? -1 : 0;
	rows.last_step = x + pixels < frame->plan->out.width
				 ? -1
				 : (pixels >> __builtin_ctz(frame->stages->step)) - 1;
	for (int i = 0; i < count; i++) {
		rows.y[i] = y[i];
		rows.in[i] = input_at(band, x, y[i]);
		rows.out[i] = row_at(&frame->plan->out, frame->output, x, y[i]);
	}
	for (int i = 0; band->map->white && i < 3; i++) {
		const struct mosaic_row *row =
			row_source_mosaic(band->source, frame, y[0] + (i == 2 ? 1 : -i));

		rows.balanced[i][0] = (const int16_t *)row->parity[0] + x / 2;
		rows.balanced[i][1] = (const int16_t *)row->parity[1] + x / 2;
	}
	frame->stages->convert_fixed(frame->plan, band->map, &rows, pixels);
}

static void convert_end(struct plain_band *band, int x, const int y[2], int count)
{
	const struct cpu_frame *frame = band->frame;
	struct fixed_rows rows = { .y = { y[0], y[1] } };

	for (int i = 0; i < count; i++) {
		rows.in[i] = row_end_read(frame, x, y[i], &band->spare[i]);
		rows.out[i] = spare_row(&frame->plan->out, &band->spare[2 + i]);
	}
	frame->stages->convert_fixed(frame->plan, band->map, &rows, frame->stages->step);
	for (int i = 0; i <= y[1] - y[0]; i++)
		row_end_write(frame, x, y[i], &rows.out[i]);
}

/* One row, or a 4:2:0 pair; the pair of an odd last row is that row twice. */
static void convert_rows(struct plain_band *band, const int y[2], int count, int width)
{
	int step = band->frame->stages->step;

	convert_in_place(band, 0, y, count, width & -step);
	if (width % step && width > step && width % 2 == 0)
		convert_in_place(band, width - step, y, count, step); /* some pixels twice */
	else if (width % step)
		convert_end(band, width & -step, y, count);
}

/* With four channels, alpha may need filling in. */
static bool only_copies(const struct plan *plan, const struct fixed_map *map)
{
	return plan->source == SOURCE_PIXELS && plan->in.arrangement == plan->out.arrangement &&
	       (plan->in.arrangement == ARRANGE_MONO || plan->in.arrangement == ARRANGE_TRIPLE) &&
	       map->way == FIXED_REORDERS && !map->swapped && !map->mirrored;
}

static bool has_no_gaps(const struct plan_side *side, const struct camring_image *image, int planes,
			int width)
{
	for (int plane = 0; plane < planes; plane++)
		if (image->stride[plane] != side_bytes(side, plane, width))
			return false;
	return planes == 1 || !side->chroma_row_shift;
}

/* Rows with no gap between them go as one, since starting a row costs as much as 300 pixels. */
static int rows_in_a_run(const struct cpu_frame *frame, const struct fixed_map *map)
{
	const struct plan *plan = frame->plan;
	int width = plan->out.width;
	bool joins = plan->source == SOURCE_PIXELS && map->down > 0 && !map->mirrored &&
		     width % 2 == 0 && width >= LONGEST_STEP &&
		     has_no_gaps(&plan->in, frame->input,
				 plan->first_plane_only ? 1 : plan->in.planes, width) &&
		     has_no_gaps(&plan->out, frame->output, plan->out.planes, width);

	return joins ? DIV_ROUND_UP(RUN_PIXELS, width) : 1;
}

void plain_convert(const struct cpu_frame *frame, const struct fixed_map *map,
		   struct row_source *source, int top, int bottom)
{
	const struct plan_side *out = &frame->plan->out;
	int count = output_rows_per_chroma(out->arrangement), run = rows_in_a_run(frame, map);
	bool copies = only_copies(frame->plan, map);
	struct plain_band band = { frame, map, source };

	if (map->white)
		row_source_forget(source);
	for (int y = top; y < bottom; y += count * run) {
		int width = out->width * MIN(run, bottom - y);
		uint8_t *row = row_at(out, frame->output, 0, y).plane[0];
		const uint8_t *ready = copies ? input_at(&band, 0, y).plane[0] : row;

		if (!copies)
			convert_rows(&band, (int[]){ y, MIN(y + count, bottom) - 1 }, count, width);
		if (map->cuts)
			frame->stages->cut_bytes(map->cut, ready, row, width);
		else if (copies)
			memcpy(row, ready, side_bytes(out, 0, width));
	}
}
