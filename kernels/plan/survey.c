// SPDX-License-Identifier: MIT
#include "plan/survey.h"

#include "maths/samples.h"

struct survey_rows survey_pick_rows(const struct plan_side *side, const void *data, size_t stride)
{
	int all_pairs = MAX(side->height / 2, 1);
	int step = DIV_ROUND_UP(all_pairs, SURVEY_ROWS), pairs = all_pairs / step;

	return (struct survey_rows){
		.first = (const uint8_t *)data +
			 (size_t)((all_pairs - (pairs - 1) * step) / 2) * 2 * stride,
		.row_stride = side->height > 1 ? stride : 0,
		.pair_stride = (size_t)step * 2 * stride,
		.pairs = pairs,
	};
}

SHARED_INLINE void take_row(const struct plan *plan, enum sample_type type, const uint8_t *row,
			    int row_parity, int columns, int stagger, float (*tile)[2][2])
{
	int tiles = MAX(plan->in.width / 2, 1);
	float step = (float)tiles / (float)columns, unit = 1.0f / (float)plan->mask;

	for (int column = 0; column < columns; column++) {
		/* Staggered, so that upright stripes cannot hide between the columns. */
		int x = 2 * (int)(((float)column + 0.25f * (float)stagger) * step);

		for (int i = 0; i < 2; i++)
			tile[column][row_parity][i] =
				unit *
				(float)sample_isolate(
					plan, type,
					sample_load(type, row, MIN(x + i, plan->in.width - 1)));
	}
}

void survey_take(struct survey *survey, const struct plan *plan, const struct survey_rows *rows)
{
	int columns = CLAMP(plan->in.width / 2, 1, SURVEY_COLUMNS);

	survey->count = rows->pairs * columns;
	for (int i = 0; i < 2 * rows->pairs; i++) {
		int pair = i / 2;
		const uint8_t *row =
			rows->first + pair * rows->pair_stride + i % 2 * rows->row_stride;

		switch (plan->in.sample) {
#define X(arrangement, sample)                                                 \
	case SAMPLE_##sample:                                                  \
		take_row(plan, SAMPLE_##sample, row, i % 2, columns, pair % 4, \
			 &survey->tile[(size_t)pair * columns]);               \
		break;
			MOSAIC_STORAGES(X)
#undef X
		default:
			survey->count = 0;
		}
	}
}
