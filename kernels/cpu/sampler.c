// SPDX-License-Identifier: MIT
#include "cpu/sampler.h"

#include <limits.h>

#include "maths/sampling.h"

/* Adds up any number of rows, a few at a time. Start from zero, with @out and @count set. */
struct row_sum {
	float *out;
	int count, terms;
	const float *rows[MOST_SUM_TERMS];
	float weights[MOST_SUM_TERMS];
};

static void row_sum_flush(struct row_sum *sum, const struct cpu_stages *stages)
{
	if (sum->terms == 1 && sum->rows[0] == sum->out)
		return;
	stages->weighted_sum(sum->rows, sum->weights, sum->terms, sum->out, sum->count);
	sum->rows[0] = sum->out;
	sum->weights[0] = 1;
	sum->terms = 1;
}

static void row_sum_add(struct row_sum *sum, const struct cpu_stages *stages, const float *row,
			float weight)
{
	sum->rows[sum->terms] = row;
	sum->weights[sum->terms++] = weight;
	if (sum->terms == MOST_SUM_TERMS)
		row_sum_flush(sum, stages);
}

/* The picture's size before it is transposed. */
static int upright_width(const struct plan_sampler *sampler)
{
	return sampler->transposed ? sampler->picture.height : sampler->picture.width;
}

static int upright_height(const struct plan_sampler *sampler)
{
	return sampler->transposed ? sampler->picture.width : sampler->picture.height;
}

/* Where each input row serves several of the picture's, it is resampled once and then blended. */
static bool goes_across_first(const struct plan_sampler *sampler)
{
	return fabsf(sampler->y.step) <= 0.5f;
}

/* One output pixel's way through its taps. */
struct lane {
	struct camring_taps taps;
	int next;
};

/* The input column of the next tap that counts, or INT_MAX. */
static int lane_column(const struct plan_sampler *sampler, struct lane *lane)
{
	for (; lane->next < lane->taps.first + lane->taps.count; lane->next++)
		if (tap_weight(sampler->interpolation, lane->taps, lane->next) != 0)
			return axis_clamp(&sampler->x, lane->next);
	return INT_MAX;
}

/*
 * Gathers are slow, but picking lanes out of two vectors is not. Each term loads the leftmost
 * columns still wanted and serves every lane whose next tap lies among them. Returns the number
 * of terms so far; with no @taps->window it only counts them.
 */
static size_t plan_vector(const struct plan_sampler *sampler, int x, int lanes,
			  const struct row_taps *taps, size_t term)
{
	int used = MIN(lanes, upright_width(sampler) - x);
	struct lane lane[LONGEST_STEP];

	for (int i = 0; i < used; i++) {
		lane[i].taps = axis_taps(sampler->interpolation, &sampler->x, x + i);
		lane[i].next = lane[i].taps.first;
	}
	for (;; term++) {
		int window = INT_MAX;

		for (int i = 0; i < used; i++)
			window = MIN(window, lane_column(sampler, &lane[i]));
		if (window == INT_MAX)
			return term;
		window &= taps->aligned ? -lanes : -1;
		for (int i = 0; i < used; i++) {
			int pick = lane_column(sampler, &lane[i]) - window;

			if (pick >= (taps->narrow ? lanes : 2 * lanes))
				continue;
			if (taps->window) {
				taps->window[term] = window;
				taps->pick[term * lanes + i] = pick;
				taps->weight[term * lanes + i] =
					tap_weight(sampler->interpolation, lane[i].taps,
						   lane[i].next) /
					taps_total(sampler->interpolation, lane[i].taps);
			}
			lane[i].next++;
		}
	}
}

static size_t count_terms(const struct plan_sampler *sampler, int lanes, struct row_taps shape)
{
	size_t terms = 0;

	for (int x = 0; x < upright_width(sampler); x += lanes)
		terms = plan_vector(sampler, x, lanes, &shape, terms);
	return terms;
}

static void plan_across(struct row_taps *taps, const struct plan_sampler *sampler, int lanes,
			struct scratch *scratch)
{
	size_t terms = count_terms(sampler, lanes, (struct row_taps){});
	size_t aligned_terms = count_terms(sampler, lanes, (struct row_taps){ .aligned = true });

	taps->narrow = count_terms(sampler, lanes, (struct row_taps){ .narrow = true }) == terms;
	/* Loads that straddle cache lines make a term about a third slower. */
	taps->aligned = !taps->narrow && 3 * aligned_terms < 4 * terms;
	terms = taps->aligned ? aligned_terms : terms;
	taps->vectors = DIV_ROUND_UP(upright_width(sampler), lanes);
	taps->end = scratch_take(scratch, taps->vectors * sizeof(*taps->end));
	taps->window = scratch_take(scratch, terms * sizeof(*taps->window));
	taps->pick = scratch_take(scratch, terms * lanes * sizeof(*taps->pick));
	taps->weight = scratch_take(scratch, terms * lanes * sizeof(*taps->weight));
	terms = 0;
	for (size_t vector = 0; vector < taps->vectors && !scratch->exhausted; vector++)
		terms = taps->end[vector] =
			plan_vector(sampler, (int)vector * lanes, lanes, taps, terms);
}

void sampler_tables_init(struct sampler_tables *tables, const struct plan *plan,
			 const struct cpu_stages *stages, struct scratch *scratch)
{
	const struct plan_sampler *sampler = &plan->sampler;

	tables->first_column = sampler->x.first & -LONGEST_STEP;
	tables->columns = sampler->x.last + 1 - tables->first_column;
	if (sampler->sampling == SAMPLING_AXES) {
		/* Floats wait for memory, which the byte sampler hides. */
		if (stages->sample_bytes &&
		    (!goes_across_first(sampler) || sample_is_float(plan->out.sample)))
			byte_sampler_init(&tables->bytes, plan, stages->step / 4,
					  upright_width(sampler), upright_height(sampler), scratch);
		plan_across(&tables->across, sampler, stages->step / 4, scratch);
	}
	if (sampler->sampling == SAMPLING_WARP)
		keeper_init(&tables->keeper, plan, plan->in.width, plan->in.height, scratch);
	else if (sampler->transposed)
		keeper_init(&tables->keeper, plan, upright_width(sampler), upright_height(sampler),
			    scratch);
}

void row_sampler_init(struct row_sampler *sampler, const struct sampler_tables *tables,
		      const struct plan *plan, struct scratch *scratch)
{
	sampler->tables = tables;
	for (int i = 0; i < WRITTEN_STREAMS; i++)
		sampler->written.stream[i] = (uintptr_t)sampler;
	row_source_init(&sampler->source, plan, tables->bytes.word_rows, BALANCED_WORD_MAX,
			scratch);
	if (tables->keeper.rows)
		sampler->to_keep = scratch_row(scratch, tables->keeper.columns);
	if (plan->sampler.sampling == SAMPLING_AXES)
		sampler->blended = scratch_row(scratch, plan->in.width);
	for (int i = 0; plan->sampler.sampling == SAMPLING_AXES && i < KEPT_INPUT_ROWS; i++)
		sampler->input[i] = scratch_row(scratch, goes_across_first(&plan->sampler)
								 ? upright_width(&plan->sampler)
								 : plan->in.width);
}

void row_sampler_forget(struct row_sampler *sampler)
{
	row_source_forget(&sampler->source);
	memset(sampler->input_y, -1, sizeof(sampler->input_y));
}

static const struct real_row *input_row(struct row_sampler *sampler, const struct cpu_frame *frame,
					int y)
{
	const struct sampler_tables *tables = sampler->tables;
	bool resamples = goes_across_first(&frame->plan->sampler);
	int slot = y % KEPT_INPUT_ROWS;
	const struct real_row *kept = &sampler->input[slot];
	struct real_row used =
		real_row_from(resamples ? &sampler->blended : kept, tables->first_column);

	if (sampler->input_y[slot] == y)
		return kept;
	sampler->input_y[slot] = y;
	row_source_read(&sampler->source, frame, tables->first_column, y, tables->columns, &used);
	if (resamples)
		frame->stages->resample(&tables->across, sampled_channels(frame->plan),
					&sampler->blended, kept);
	return kept;
}

/* One or two rows that no other row of the picture needs go piece by piece, within the L1 cache. */
static void blend_unshared_rows(struct row_sampler *sampler, const struct cpu_frame *frame,
				struct camring_taps taps)
{
	const struct plan_sampler *plan = &frame->plan->sampler;
	int end = sampler->tables->first_column + sampler->tables->columns;
	int piece = taps.count == 1 ? end : 2 * PIECE;
	float second = tap_weight(plan->interpolation, taps, taps.first + 1) /
		       taps_total(plan->interpolation, taps);

	for (int x = sampler->tables->first_column; x < end; x += piece) {
		struct real_row out = real_row_from(&sampler->blended, x);
		int count = MIN(piece, end - x);

		for (int i = 0; i < taps.count; i++)
			row_source_read(&sampler->source, frame, x,
					axis_clamp(&plan->y, taps.first + i), count,
					taps.count == 1 ? &out : &sampler->input[i]);
		for (int channel = 0; taps.count == 2 && channel < sampled_channels(frame->plan);
		     channel++) {
			const float *rows[] = { sampler->input[0].channel[channel],
						sampler->input[1].channel[channel] };

			frame->stages->weighted_sum(rows, (float[]){ 1 - second, second }, 2,
						    out.channel[channel], count);
		}
	}
}

/* Columns @left up to @right of the kept rows at @taps, made one. */
static void blend_kept_rows(struct row_sampler *sampler, const struct cpu_frame *frame,
			    struct camring_taps taps, int left, int right,
			    const struct real_row *out)
{
	const struct plan_sampler *plan = &frame->plan->sampler;
	int channels = sampled_channels(frame->plan);
	struct row_sum sum[4];

	for (int channel = 0; channel < channels; channel++)
		sum[channel] = (struct row_sum){ out->channel[channel] + left, right - left };
	for (int i = 0; i < taps.count; i++) {
		/* In the direction of travel, so that the kept rows are the ones wanted next. */
		int tap = taps.first + (plan->y.step > 0 ? i : taps.count - 1 - i);
		float weight = tap_weight(plan->interpolation, taps, tap) /
			       taps_total(plan->interpolation, taps);

		if (weight == 0)
			continue;

		const struct real_row *row = input_row(sampler, frame, axis_clamp(&plan->y, tap));

		for (int channel = 0; channel < channels; channel++)
			row_sum_add(&sum[channel], frame->stages, row->channel[channel] + left,
				    weight);
	}
	for (int channel = 0; channel < channels; channel++)
		row_sum_flush(&sum[channel], frame->stages);
}

static void sample_floats(struct row_sampler *sampler, const struct cpu_frame *frame, int y,
			  const struct real_row *out)
{
	const struct plan_sampler *plan = &frame->plan->sampler;
	const struct sampler_tables *tables = sampler->tables;
	struct camring_taps taps = axis_taps(plan->interpolation, &plan->y, y);
	const struct real_row *blended = &sampler->blended;

	if (goes_across_first(plan)) {
		blend_kept_rows(sampler, frame, taps, 0, upright_width(plan), out);
		return;
	}
	if (plan->y.span == 1 && plan->interpolation != INTERPOLATION_CUBIC &&
	    fabsf(plan->y.step) >= 2)
		blend_unshared_rows(sampler, frame, taps);
	else if (taps.count == 1)
		blended = input_row(sampler, frame, axis_clamp(&plan->y, taps.first));
	else
		blend_kept_rows(sampler, frame, taps, tables->first_column,
				tables->first_column + tables->columns, blended);
	frame->stages->resample(&tables->across, sampled_channels(frame->plan), blended, out);
}

static void sample_upright(struct row_sampler *sampler, const struct cpu_frame *frame, int y,
			   const struct real_row *out)
{
	const struct plan_sampler *plan = &frame->plan->sampler;

	if (byte_sampler_applies(&sampler->tables->bytes, frame->plan))
		byte_sampler_read(&sampler->tables->bytes, &sampler->source, frame, y,
				  &sampler->written, out);
	else if (takes_runs(plan))
		row_source_read(
			&sampler->source, frame, (int)plan->x.start,
			axis_clamp(&plan->y, axis_taps(plan->interpolation, &plan->y, y).first),
			upright_width(plan), out);
	else
		sample_floats(sampler, frame, y, out);
}

void row_sampler_keep(struct row_sampler *sampler, const struct cpu_frame *frame, int top,
		      int bottom)
{
	const struct keeper *keeper = &sampler->tables->keeper;
	int piece = keeper->frame.points ? PIECE : keeper->columns;

	for (int y = top; y < bottom; y++) {
		for (int x = 0; x < keeper->columns; x += piece) {
			int count = MIN(piece, keeper->columns - x);

			if (keeper->frame.points)
				row_source_read(&sampler->source, frame, x, y, count,
						&sampler->to_keep);
			else
				sample_upright(sampler, frame, y, &sampler->to_keep);
			keeper_store(keeper, frame->stages, x, y, count, &sampler->to_keep);
		}
	}
}

const float *row_sampler_coverage(const struct row_sampler *sampler, int y)
{
	return sampler->tables->keeper.coverage ? sampler->tables->keeper.coverage[y] : NULL;
}

void row_sampler_read(struct row_sampler *sampler, const struct cpu_frame *frame, int y,
		      const struct real_row *out)
{
	const struct plan_sampler *plan = &frame->plan->sampler;
	const struct sampler_tables *tables = sampler->tables;
	int width = plan->picture.width;

	if (plan->sampling == SAMPLING_NONE)
		row_source_read(&sampler->source, frame, 0, y, width, out);
	else if (tables->keeper.rows)
		frame->stages->read_kept(plan, &tables->keeper.frame, y, out);
	else
		sample_upright(sampler, frame, y, out);
}
