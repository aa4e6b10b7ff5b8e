// SPDX-License-Identifier: MIT
#include "cpu/source.h"

void row_source_init(struct row_source *source, const struct plan *plan, int word_rows,
		     int word_max, struct scratch *scratch)
{
	size_t pairs = (plan->in.width + 1) / 2;

	source->word_max = word_rows ? word_max : 0;
	source->mosaic_rows = word_rows
				      ?: plan->source == SOURCE_QUALITY ? KEPT_MOSAIC_ROWS
									: KEPT_BILINEAR_ROWS;
	for (int i = 0; plan->source != SOURCE_PIXELS && i < 2 * source->mosaic_rows; i++)
		source->mosaic[i / 2].parity[i % 2] = scratch_floats(scratch, pairs);
	for (int i = 0; plan->source == SOURCE_QUALITY && i < KEPT_DIFFERENCE_ROWS; i++)
		source->differences[i] = scratch_floats(scratch, pairs);
}

void row_source_forget(struct row_source *source)
{
	memset(source->mosaic_y, -1, sizeof(source->mosaic_y));
	memset(source->differences_y, -1, sizeof(source->differences_y));
}

/* A sampler that skips rows wants none of those prefetched. */
SHARED_INLINE struct stored_row input_row_at(const struct cpu_frame *frame, int x, int y)
{
	const struct plan_sampler *sampler = &frame->plan->sampler;
	struct stored_row row = row_at(&frame->plan->in, frame->input, x, y);

	if (sampler->y.span == 1 && fabsf(sampler->y.step) > 2)
		row.ahead = (uintptr_t)lroundf(sampler->y.step) * frame->input->stride[0];
	else if (sampler->y.step < 0)
		row.ahead = -row.ahead;
	return row;
}

static struct mosaic_row mosaic_row_from(const struct mosaic_row *row, int x)
{
	return (struct mosaic_row){ { row->parity[0] + x / 2, row->parity[1] + x / 2 } };
}

static void mirror_sample(const struct mosaic_row *row, bool as_words, int x, int width)
{
	float *floats = row->parity[x & 1];
	int16_t *words = (int16_t *)floats;

	if (as_words)
		words[x >> 1] = words[mirror(x, width) >> 1];
	else
		floats[x >> 1] = floats[mirror(x, width) >> 1];
}

const struct mosaic_row *row_source_mosaic(struct row_source *source, const struct cpu_frame *frame,
					   int y)
{
	const struct plan *plan = frame->plan;

	y = mirror(y, plan->in.height);

	int slot = y % source->mosaic_rows, width = plan->in.width, step = frame->stages->step;
	const struct mosaic_row *row = &source->mosaic[slot];

	if (source->mosaic_y[slot] == y)
		return row;
	source->mosaic_y[slot] = y;

	struct stored_row in = input_row_at(frame, 0, y);
	int x = row_in_place(&plan->in, step, 0, width);

	frame->stages->unpack_mosaic(plan, source->word_max, y, &in, row, x);
	for (; x < width; x += step) {
		struct mosaic_row rest = mosaic_row_from(row, source->word_max ? x / 2 : x);

		in = row_end_read(frame, x, y, &source->spare);
		frame->stages->unpack_mosaic(plan, source->word_max, y, &in, &rest, step);
	}
	for (int i = 1; i <= (plan->source == SOURCE_QUALITY ? DIFFERENCE_REACH : 1); i++) {
		mirror_sample(row, source->word_max, -i, width);
		mirror_sample(row, source->word_max, width - 1 + i, width);
	}
	return row;
}

static float *difference_row(struct row_source *source, const struct cpu_frame *frame, int y)
{
	const struct plan *plan = frame->plan;

	y = mirror(y, plan->in.height);

	int slot = y % KEPT_DIFFERENCE_ROWS, width = plan->in.width,
	    parity = mosaic_parity(plan, y);
	float *row = source->differences[slot];
	struct mosaic_row around[2 * DIFFERENCE_REACH + 1];

	if (source->differences_y[slot] == y)
		return row;
	source->differences_y[slot] = y;
	for (int i = 0; i < (int)ARRAY_SIZE(around); i++)
		around[i] = *row_source_mosaic(source, frame, y + i - DIFFERENCE_REACH);
	frame->stages->differences(around, parity, row, ROUND_UP(width, frame->stages->step));

	/* A mirrored site has the same surroundings, and so the same difference. */
	row[-1] = row[0];
	if ((width & 1) == parity)
		row[width / 2] = row[width / 2 - 1];
	return row;
}

static void read_mosaic(struct row_source *source, const struct cpu_frame *frame, int x, int y,
			int count, const struct real_row *out)
{
	bool quality = frame->plan->source == SOURCE_QUALITY;
	const float *differences[3];
	struct mosaic_row rows[3];

	for (int i = 0; quality && i < 3; i++)
		differences[i] = difference_row(source, frame, y + i - 1) + x / 2;
	for (int i = 0; i < 3; i++)
		rows[i] = mosaic_row_from(row_source_mosaic(source, frame, y + i - 1), x);
	frame->stages->demosaic(rows, quality ? differences : NULL, mosaic_parity(frame->plan, y),
				y & 1, out, ROUND_UP(count, frame->stages->step));
}

void row_source_read(struct row_source *source, const struct cpu_frame *frame, int x, int y,
		     int count, const struct real_row *out)
{
	const struct plan *plan = frame->plan;

	if (plan->source != SOURCE_PIXELS) {
		read_mosaic(source, frame, x, y, count, out);
		return;
	}

	int step = frame->stages->step, done = row_in_place(&plan->in, step, x, count);
	struct stored_row in = input_row_at(frame, x, y);

	frame->stages->unpack(plan, &in, out, done);
	for (; done < count; done += step) {
		struct real_row rest = real_row_from(out, done);

		in = row_end_read(frame, x + done, y, &source->spare);
		frame->stages->unpack(plan, &in, &rest, step);
	}
}
