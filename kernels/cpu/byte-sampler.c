// SPDX-License-Identifier: MIT
#include "cpu/byte-sampler.h"

#include "maths/sampling.h"

#define GROUP_LANES 4
#define ROWS_AHEAD 2	  /* of the picture, to prefetch for */
#define LONGEST_PERIOD 16 /* vectors */
/* The rounding of the weights adds up with the taps. */
#define WIDEST_SPAN 8
#define LONGEST_REACH (WIDEST_SPAN + 4)
static_assert(2 * MOST_ROW_PAIRS > WIDEST_SPAN, "a span can lie across one more row");
static_assert(2 * MOST_ROW_PAIRS + 2 <= KEPT_MOSAIC_ROWS, "and a mosaic has one on each side");

/*
 * The rows or columns that one pixel is made of. The bilinear demosaic is linear too, so a mosaic's
 * sample counts by its @own weight, and by the sum of those @beside it, whose colours it supplies.
 */
struct reach {
	int first, last;
	float own[LONGEST_REACH], beside[LONGEST_REACH];
};

/* @margin is 1 to take in a mosaic's neighbours, within @size. */
static struct reach reach_of(enum interpolation interpolation, const struct plan_axis *axis,
			     int index, int margin, int size)
{
	struct camring_taps taps = axis_taps(interpolation, axis, index);
	struct reach reach = { MAX(axis_clamp(axis, taps.first) - margin, 0) };
	float unit = BYTE_WEIGHT_UNIT / taps_total(interpolation, taps), sum = 0, given = 0;

	for (int tap = taps.first; tap < taps.first + taps.count; tap++) {
		int at = axis_clamp(axis, tap);

		/* Rounding the running sum keeps the total exact. */
		sum += tap_weight(interpolation, taps, tap) * unit;

		float weight = rintf(sum) - given;

		if (weight == 0)
			continue;
		given += weight;
		reach.last = MIN(at + margin, size - 1);
		reach.own[at - reach.first] += weight;
		for (int side = -1; margin && side <= 1; side += 2)
			reach.beside[mirror(at + side, size) - reach.first] += weight;
	}
	return reach;
}

/* But for their rounding. */
static bool is_level(const struct reach *reach)
{
	for (int i = 1; i <= reach->last - reach->first; i++)
		if (fabsf(reach->own[i] - reach->own[0]) > 1)
			return false;
	return true;
}

static int row_pairs(const struct reach *reach)
{
	return (reach->last - reach->first) / 2 + 1;
}

/* A term takes two samples of each kind from each lane. */
static int term_columns(const struct plan *plan)
{
	return plan->source == SOURCE_PIXELS ? 2 : 4;
}

/*
 * The start of the window that begins with @column, but stays within the row. A balanced mosaic
 * has a word for every other column, and room past its end.
 */
static int window_at(const struct plan_side *in, const struct byte_taps *taps, int plane,
		     int column)
{
	int pair = arrangement_is_subsampled(in->arrangement) ? column & ~1 : column;

	if (taps->balanced)
		return column & ~1;
	return MIN((int)side_bytes(in, plane, pair), (int)side_bytes(in, plane, in->width) - 16);
}

static bool window_holds(const struct plan_side *in, const struct byte_taps *taps, int start,
			 int column)
{
	return (taps->balanced ? column + 1 : (int)side_bytes(in, 0, column + 1)) <=
	       window_at(in, taps, 0, start) + 16;
}

/* One lane of one term. */
struct slot {
	const struct byte_taps *taps;
	size_t term;
	int lanes, lane, start;
};

static void set_pick(struct slot slot, int kind, int half, int byte)
{
	slot.taps->pick[((slot.term * slot.taps->picks + kind) * slot.lanes + slot.lane) * 2 +
			half] =
		(uint16_t)(slot.taps->balanced ? (byte & ~1) | (byte | 1) << 8 : byte | 0x8000);
}

static void set_weight(struct slot slot, int kind, int half, float weight)
{
	slot.taps->weight[((slot.term * slot.taps->weights + kind) * slot.lanes + slot.lane) * 2 +
			  half] = (int16_t)-lrintf(weight);
}

static void set_tap(const struct plan *plan, struct slot slot, const struct reach *reach,
		    int column)
{
	const struct plan_side *in = &plan->in;
	int at = column - reach->first;

	if (plan->source == SOURCE_PIXELS) {
		for (int channel = 0; channel < slot.taps->picks; channel++)
			set_pick(slot, channel, at % 2,
				 channel_index(in->arrangement, channel, column) -
					 window_at(in, slot.taps,
						   channel_plane(in->arrangement, channel),
						   slot.start));
		set_weight(slot, 0, at % 2, reach->own[at]);
		return;
	}

	int parity = column % 2, half = at / 2 % 2;

	set_pick(slot, parity, half, column - window_at(in, slot.taps, 0, slot.start));
	set_weight(slot, 2 * AS_COLOUR + parity, half, reach->own[at] + reach->beside[at] / 2);
	set_weight(slot, 2 * AS_GREEN + parity, half, reach->own[at] + reach->beside[at] / 4);
	set_weight(slot, 2 * AS_NEXT_GREEN + parity, half, reach->own[at]);
}

/*
 * Each term's window starts at the leftmost column still wanted, and serves every lane whose next
 * columns lie in it. Returns the number of terms; with no @taps->window it only counts them.
 */
static int plan_group(const struct plan *plan, const struct byte_taps *taps, int lanes, int x,
		      int used)
{
	struct reach reach[GROUP_LANES];
	int next[GROUP_LANES];

	for (int i = 0; i < used; i++) {
		reach[i] = reach_of(plan->sampler.interpolation, &plan->sampler.x, x + i,
				    plan->source != SOURCE_PIXELS, plan->in.width);
		next[i] = reach[i].first;
	}
	for (int term = 0;; term++) {
		struct slot slot = { taps, (size_t)(x / lanes) * taps->terms + term, lanes,
				     .start = plan->in.width };

		for (int i = 0; i < used; i++)
			slot.start =
				next[i] <= reach[i].last ? MIN(slot.start, next[i]) : slot.start;
		if (slot.start == plan->in.width)
			return term;
		for (int plane = 0; taps->window && plane < taps->planes; plane++)
			taps->window[((slot.term * taps->planes + plane) * lanes + x % lanes) /
				     GROUP_LANES] = window_at(&plan->in, taps, plane, slot.start);
		for (int i = 0; i < used; i++) {
			int last = MIN(next[i] + term_columns(plan) - 1, reach[i].last);

			slot.lane = x % lanes + i;
			for (; window_holds(&plan->in, taps, slot.start, last) && next[i] <= last;
			     next[i]++)
				if (taps->window)
					set_tap(plan, slot, &reach[i], next[i]);
		}
	}
}

static int plan_groups(const struct plan *plan, const struct byte_taps *taps, int lanes, int width)
{
	int most_terms = 0;

	for (int x = 0; x < width; x += GROUP_LANES) {
		int terms = plan_group(plan, taps, lanes, x, MIN(GROUP_LANES, width - x));

		most_terms = MAX(most_terms, terms);
	}
	return most_terms;
}

static bool same_taps(const struct byte_taps *taps, int lanes, size_t a, size_t b)
{
	size_t words = (size_t)2 * taps->terms * lanes, picks = words * taps->picks,
	       weights = words * taps->weights;

	return !memcmp(taps->pick + a * picks, taps->pick + b * picks,
		       picks * sizeof(*taps->pick)) &&
	       !memcmp(taps->weight + a * weights, taps->weight + b * weights,
		       weights * sizeof(*taps->weight));
}

/* At the usual ratios the taps repeat, and then they take little of the L1 cache. */
static void share_taps(const struct byte_taps *taps, int lanes)
{
	for (int vector = 0; vector < taps->vectors; vector++) {
		int earlier = MAX(vector - LONGEST_PERIOD, 0);

		while (!same_taps(taps, lanes, earlier, vector))
			earlier++;
		taps->like[vector] = earlier < vector ? taps->like[earlier] : vector;
	}
}

/* From a few dozen pixels on, the weights' 15 bits lose little more than a position's float. */
static bool suits(const struct plan *plan)
{
	const struct plan_sampler *sampler = &plan->sampler;
	bool fits = plan->source == SOURCE_PIXELS
			    ? plan->in.sample == SAMPLE_U8
			    : plan->source == SOURCE_BILINEAR && plan->mask < BALANCED_WORD_MAX &&
				      tone_hides_rounding(plan) && !takes_runs(sampler);

	return fits && plan->in.width >= LONGEST_STEP &&
	       sampler->interpolation != INTERPOLATION_CUBIC &&
	       MAX(sampler->x.span, sampler->y.span) <= WIDEST_SPAN;
}

void byte_sampler_init(struct byte_sampler *sampler, const struct plan *plan, int lanes, int width,
		       int height, struct scratch *scratch)
{
	struct byte_taps *taps = &sampler->across;
	bool mosaic = plan->source != SOURCE_PIXELS;

	if (!suits(plan))
		return;
	taps->balanced = mosaic && !(plan->in.sample == SAMPLE_U8 && mosaic_is_untouched(plan));
	taps->vectors = ROUND_UP(width, LONGEST_STEP / 4) / lanes;
	taps->picks = mosaic ? 2 : sampled_channels(plan);
	taps->weights = mosaic ? 2 * MOSAIC_ROLES : 1;
	taps->planes = MIN(plan->in.planes, taps->picks);
	taps->terms = plan_groups(plan, taps, lanes, width);

	size_t slots = (size_t)taps->vectors * taps->terms * lanes;

	taps->window =
		scratch_take(scratch, slots / GROUP_LANES * taps->planes * sizeof(*taps->window));
	taps->pick = scratch_take(scratch, 2 * slots * taps->picks * sizeof(*taps->pick));
	taps->weight = scratch_take(scratch, 2 * slots * taps->weights * sizeof(*taps->weight));
	taps->like = scratch_take(scratch, taps->vectors * sizeof(*taps->like));
	sampler->down = scratch_take(scratch, (height + ROWS_AHEAD) * sizeof(*sampler->down));
	if (scratch->exhausted)
		return;
	plan_groups(plan, taps, lanes, width);
	share_taps(taps, lanes);
	for (int y = 0; y < height + ROWS_AHEAD; y++) {
		sampler->down[y] = reach_of(plan->sampler.interpolation, &plan->sampler.y,
					    MIN(y, height - 1), 0, plan->in.height);
		if (taps->balanced)
			sampler->word_rows =
				MAX(sampler->word_rows, 2 * row_pairs(&sampler->down[y]) + 2);
	}
}

static const uint8_t *input_row(const struct cpu_frame *frame, int plane, int y)
{
	return (const uint8_t *)frame->input->data[plane] +
	       side_row(&frame->plan->in, plane, mirror(y, frame->plan->in.height)) *
		       frame->input->stride[plane];
}

/* Row @i of the reach. A mosaic's gives its pair half its colour and a quarter of its green. */
static void set_row(struct byte_rows *rows, struct row_source *source,
		    const struct cpu_frame *frame, const struct reach *reach, int i)
{
	const struct plan *plan = frame->plan;
	const float unit = -1 / BYTE_WEIGHT_UNIT / BYTE_WEIGHT_UNIT;
	float own = reach->own[i] * unit, other = reach->own[i ^ 1] * unit;
	int y = reach->first + i;

	if (plan->source == SOURCE_PIXELS) {
		for (int plane = 0; plane < plan->in.planes; plane++)
			rows->row[i].from[plane] = input_row(frame, plane, y);
		rows->row[i].weight[0] = own;
		return;
	}

	struct byte_row *row = &rows->row[(i & ~1) + mosaic_parity(plan, y)];
	float scale = source->word_max ? 1.0f / BALANCED_WORD_MAX : plan->mosaic.level[0][0].scale;

	own *= scale;
	other *= scale;
	*row = (struct byte_row){ .weight = { own + other / 2, other / 2, own, other / 4 } };
	for (int beyond = 0; beyond < 2; beyond++, y += i % 2 ? -2 : 2) {
		const struct mosaic_row *words =
			source->word_max ? row_source_mosaic(source, frame, y) : NULL;

		row->from[beyond] =
			words ? (const uint8_t *)words->parity[0] : input_row(frame, 0, y);
		row->from[beyond + 2] = words ? (const uint8_t *)words->parity[1] : NULL;
	}
}

/* The rows that @next needs and the one before it does not. */
static void set_coming(struct byte_rows *rows, const struct byte_taps *taps,
		       const struct cpu_frame *frame, const struct reach *next)
{
	const struct plan *plan = frame->plan;
	int margin = plan->source != SOURCE_PIXELS, first = next->first - margin,
	    last = next->last + margin;

	if (2 * (plan->sampler.x.last - plan->sampler.x.first) < plan->in.width)
		last = first - 2; /* most of each row is cropped away */
	else if (plan->sampler.y.step > 0)
		first = MAX(first, next[-1].last + margin + 1);
	else
		last = MIN(last, next[-1].first - margin - 1);

	for (int plane = 0; plane < taps->planes; plane++) {
		int count =
			side_row(&plan->in, plane, last) - side_row(&plan->in, plane, first) + 1;

		rows->coming[plane] = (uintptr_t)input_row(frame, plane, first);
		rows->coming_bytes[plane] = MAX(count, 0) * frame->input->stride[plane];
	}
}

bool byte_sampler_applies(const struct byte_sampler *sampler, const struct plan *plan)
{
	return sampler->down && (plan->source == SOURCE_PIXELS || sampler->across.balanced ||
				 mosaic_is_untouched(plan));
}

void byte_sampler_read(const struct byte_sampler *sampler, struct row_source *source,
		       const struct cpu_frame *frame, int y, const struct lookahead *written,
		       const struct real_row *out)
{
	const struct reach *reach = &sampler->down[y];
	int first = frame->plan->mosaic.green_first ? 2 : 0;
	struct byte_rows rows;

	rows.written = written;
	rows.count = frame->plan->source == SOURCE_PIXELS ? reach->last - reach->first + 1
							  : 2 * row_pairs(reach);
	for (int i = 0; i < rows.count; i++)
		set_row(&rows, source, frame, reach, i);
	rows.alike = frame->plan->source == SOURCE_PIXELS && rows.count > 2 && is_level(reach);
	if (rows.alike)
		rows.row[0].weight[0] = -1 / BYTE_WEIGHT_UNIT / (float)rows.count;
	set_coming(&rows, &sampler->across, frame, reach + ROWS_AHEAD);
	frame->stages->sample_bytes(
		&sampler->across, &rows,
		&(struct real_row){ { out->channel[first], out->channel[1], out->channel[2 - first],
				      out->channel[3] } });
}
