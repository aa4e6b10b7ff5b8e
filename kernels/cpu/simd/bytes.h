/* SPDX-License-Identifier: MIT */
/*
 * Sampling rows of bytes: across in integers, then down in floats. It needs a shuffle_groups() that
 * gives 0 for an index with its top bit set, and multiply_pairs(), where each 32-bit lane is the
 * sum of two words' products.
 */
#pragma once

#include "cpu/simd/real.h"

/* For a loop whose count is a small constant in some places, and a variable in others. */
#define PARTLY_UNROLLED _Pragma("GCC unroll 4")

/* What a loop is compiled for. */
struct byte_shape {
	bool mosaic;
	int channels, planes;
	bool balanced;
	int rows_alike; /* after a row, that share its weight and so add up as words */
};

/* One term's part of the taps. */
struct byte_term {
	const int32_t *window;
	const uint16_t *picks;
	const int16_t *weights;
};

INLINE struct byte_term term_of(struct byte_shape shape, const struct byte_taps *taps,
				size_t vector, size_t index)
{
	size_t own = vector * taps->terms + index,
	       shared = (size_t)taps->like[vector] * taps->terms + index;

	return (struct byte_term){
		taps->window + own * shape.planes * GROUPS,
		taps->pick + shared * (shape.mosaic ? 2 : shape.channels) * WORD_LANES,
		taps->weight + shared * (shape.mosaic ? 2 * MOSAIC_ROLES : 1) * WORD_LANES,
	};
}

INLINE bytes gather_groups(const uint8_t *row, const int32_t offset[GROUPS])
{
	const uint8_t *from[GROUPS];

	UNROLLED
	for (int group = 0; group < GROUPS; group++)
		from[group] = row + offset[group];
	return load_groups_at(from);
}

INLINE words picked(bytes window, const uint16_t *picks, ptrdiff_t kind)
{
	return (words)shuffle_groups(window, LOAD(bytes, picks + kind * WORD_LANES));
}

INLINE ints weighed(words samples, const int16_t *weights, ptrdiff_t kind)
{
	return multiply_pairs(samples, LOAD(words, weights + kind * WORD_LANES));
}

INLINE void add_pixel_term(struct byte_shape shape, struct byte_term term,
			   const struct byte_row *rows, ints sum[4])
{
	unsigned_words samples[4] = {}; /* lanes of no weight may wrap */

	PARTLY_UNROLLED
	for (const struct byte_row *row = rows; row <= rows + shape.rows_alike; row++) {
		UNROLLED
		for (ptrdiff_t i = 0; i < shape.channels; i++) {
			ptrdiff_t plane = MIN(i, shape.planes - 1);

			samples[i] += (unsigned_words)picked(
				gather_groups(row->from[plane], term.window + plane * GROUPS),
				term.picks, i);
		}
	}
	UNROLLED
	for (ptrdiff_t i = 0; i < shape.channels; i++)
		sum[i] += weighed((words)samples[i], term.weights, 0);
}

/* @rows are a row with red or blue at @parity, and its like beyond the pair's other row. */
INLINE void add_mosaic_term(bool balanced, struct byte_term term, const uint8_t *const rows[4],
			    int parity, ints sum[4])
{
	words at[2][2];

	UNROLLED
	for (int i = 0; i < 4; i++)
		at[i % 2][i / 2] = picked(gather_groups(rows[balanced ? i : i % 2], term.window),
					  term.picks, i / 2);
	sum[0] += weighed(at[0][parity], term.weights, 2 * AS_COLOUR + parity);
	sum[1] += weighed(at[1][parity], term.weights, 2 * AS_COLOUR + parity);
	sum[2] += weighed(at[0][!parity], term.weights, 2 * AS_GREEN + !parity);
	/* Two balanced words would overflow a lane. */
	if (balanced)
		sum[3] += weighed(at[0][!parity], term.weights, 2 * AS_NEXT_GREEN + !parity);
	else
		at[1][!parity] =
			(words)((unsigned_words)at[1][!parity] + (unsigned_words)at[0][!parity]);
	sum[3] += weighed(at[1][!parity], term.weights, 2 * AS_NEXT_GREEN + !parity);
}

INLINE void add_row(struct byte_shape shape, const struct byte_taps *taps, size_t vector,
		    const struct byte_row *row, int parity, real pixel[4])
{
	ints sum[4] = {};

	PARTLY_UNROLLED
	for (int i = 0; i < taps->terms; i++) {
		if (shape.mosaic)
			add_mosaic_term(shape.balanced, term_of(shape, taps, vector, i), row->from,
					parity, sum);
		else
			add_pixel_term(shape, term_of(shape, taps, vector, i), row, sum);
	}
	UNROLLED
	for (int i = 0; i < shape.channels + shape.mosaic; i++) {
		int channel = !shape.mosaic ? i : i < 2 ? 2 * parity : 1;

		pixel[channel] += whole_to_real(sum[i]) * row->weight[shape.mosaic ? i : 0];
	}
}

INLINE void sample_vector(struct byte_shape shape, const struct byte_taps *taps, size_t vector,
			  const struct byte_rows *rows, int count, const struct real_row *out)
{
	/* Adding to -0 changes nothing, so the compiler drops it. */
	real pixel[4] = { -(real){}, -(real){}, -(real){}, -(real){} };

	for (ptrdiff_t row = 0; row < count; row += 2) {
		add_row(shape, taps, vector, &rows->row[row], 0, pixel);
		if (shape.mosaic || row + 1 < count)
			add_row(shape, taps, vector, &rows->row[row + 1], 1, pixel);
	}
	store_pixel(out, vector * REAL_LANES, shape.channels, pixel);
}

/* By the cache line of floats, since each of a tensor's streams needs one prefetch for that. */
INLINE void sample_vectors(struct byte_shape shape, struct byte_taps taps, int terms,
			   struct byte_rows rows, int count, struct real_row out)
{
	const size_t per_line = CACHE_LINE_BYTES / VECTOR_BYTES;
	/* Enough to cover what the windows can reach. */
	unsigned lines = taps.vectors / per_line,
		 fetches = terms * MAX(count + shape.rows_alike, 2) * (1 + shape.mosaic);
	unsigned pace[3], written_pace = (unsigned)rows.written->bytes / lines;

	taps.terms = terms;
	UNROLLED
	for (int plane = 0; plane < shape.planes; plane++)
		pace[plane] = (unsigned)rows.coming_bytes[plane] / (lines * fetches) + 1;
	for (size_t line = 0; line < lines; line++) {
		PARTLY_UNROLLED
		for (unsigned i = 0; i < fetches; i++) {
			UNROLLED
			for (int plane = 0; plane < shape.planes; plane++)
				prefetch(rows.coming[plane] += pace[plane]);
		}
		UNROLLED
		for (int i = 0; i < WRITTEN_STREAMS; i++)
			prefetch(rows.written->stream[i] + line * written_pace);
		PARTLY_UNROLLED
		for (size_t i = 0; i < per_line; i++)
			sample_vector(shape, &taps, line * per_line + i, &rows, count, &out);
	}
}

INLINE struct byte_shape with_rows_alike(struct byte_shape shape, int rows)
{
	shape.rows_alike = rows;
	return shape;
}

/* The usual counts get loops of their own: nearest, linear, and a shrink to a third. */
INLINE void sample_shape(struct byte_shape shape, const struct byte_taps *taps,
			 const struct byte_rows *rows, const struct real_row *out)
{
	if (!shape.mosaic && rows->count == 1 && taps->terms == 1)
		sample_vectors(shape, *taps, 1, *rows, 1, *out);
	else if (!shape.mosaic && rows->count == 1 && taps->terms == 2)
		sample_vectors(shape, *taps, 2, *rows, 1, *out);
	else if (!shape.mosaic && rows->alike && rows->count == 3 && taps->terms == 2)
		sample_vectors(with_rows_alike(shape, 2), *taps, 2, *rows, 1, *out);
	else if (!shape.mosaic && rows->alike && rows->count == 3)
		sample_vectors(with_rows_alike(shape, 2), *taps, taps->terms, *rows, 1, *out);
	else if (!shape.mosaic && rows->alike)
		sample_vectors(with_rows_alike(shape, rows->count - 1), *taps, taps->terms, *rows,
			       1, *out);
	else if (rows->count == 2 && taps->terms == 1)
		sample_vectors(shape, *taps, 1, *rows, 2, *out);
	else if (rows->count == 2 && taps->terms == 2)
		sample_vectors(shape, *taps, 2, *rows, 2, *out);
	else
		sample_vectors(shape, *taps, taps->terms, *rows, rows->count, *out);
}

static void sample_bytes(const struct byte_taps *taps, const struct byte_rows *rows,
			 const struct real_row *out)
{
	if (taps->balanced)
		sample_shape((struct byte_shape){ true, 3, 1, true }, taps, rows, out);
	else if (taps->weights > 1)
		sample_shape((struct byte_shape){ true, 3, 1 }, taps, rows, out);
	else if (taps->picks == 1)
		sample_shape((struct byte_shape){ false, 1, 1 }, taps, rows, out);
	else if (taps->picks == 4)
		sample_shape((struct byte_shape){ false, 4, 1 }, taps, rows, out);
	else if (taps->planes == 1)
		sample_shape((struct byte_shape){ false, 3, 1 }, taps, rows, out);
	else if (taps->planes == 2)
		sample_shape((struct byte_shape){ false, 3, 2 }, taps, rows, out);
	else
		sample_shape((struct byte_shape){ false, 3, 3 }, taps, rows, out);
}
