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

static float half_to_float(uint32_t bits)
{
	int exponent = (int)(bits >> 10 & 31);
	float magnitude = exponent == 31 ? NAN
					 : ldexpf((float)((bits & 1023) | (exponent ? 1024 : 0)),
						  MAX(exponent, 1) - 25);

	return bits & 0x8000 ? -magnitude : magnitude;
}

SHARED_INLINE float value_at(const struct plan *plan, enum sample_type type, const uint8_t *row,
			     int index)
{
	union {
		uint32_t bits;
		float value;
	} sample = { sample_isolate(plan, type, sample_load(type, row, index)) };

	return type == SAMPLE_F32   ? sample.value
	       : type == SAMPLE_F16 ? half_to_float(sample.bits)
				    : (float)sample.bits;
}

SHARED_INLINE void take_row(const struct plan *plan, enum arrangement arrangement,
			    enum sample_type type, const uint8_t *row, int row_number, int columns,
			    float (*tile)[2][2])
{
	int tiles = MAX(plan->in.width / 2, 1), stagger = row_number / 2 % 4;
	float step = (float)tiles / (float)columns;

	for (int column = 0; column < columns; column++) {
		/* Staggered, so that upright stripes cannot hide between the columns. */
		int x = 2 * (int)(((float)column + 0.25f * (float)stagger) * step);

		for (int i = 0; i < 2; i++) {
			int index = channel_index(arrangement, 0, MIN(x + i, plan->in.width - 1));
			float value = value_at(plan, type, row, index);

			tile[column][row_number % 2][i] =
				arrangement == ARRANGE_DUO
					? hypotf(value, value_at(plan, type, row, index + 1))
					: value;
		}
	}
}

void survey_take(struct survey *survey, const struct plan *plan, const struct survey_rows *rows)
{
	int columns = CLAMP(plan->in.width / 2, 1, SURVEY_COLUMNS);

	survey->count = rows->pairs * columns;
	survey->max = (float)plan->mask;
	for (int i = 0; i < 2 * rows->pairs; i++) {
		size_t pair = i / 2;
		const uint8_t *row =
			rows->first + pair * rows->pair_stride + i % 2 * rows->row_stride;

		switch (side_class(&plan->in)) {
#define X(arrangement, sample)                                                          \
	case STORAGE_NAMED(arrangement, sample):                                        \
		take_row(plan, ARRANGE_##arrangement, SAMPLE_##sample, row, i, columns, \
			 &survey->tile[pair * columns]);                                \
		break;
			INPUT_STORAGES(X)
#undef X
		default:
			survey->count = 0;
		}
	}
}
