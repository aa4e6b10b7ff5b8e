// SPDX-License-Identifier: MIT
#include "cpu/packing.h"

#include <stdlib.h>

static struct channel_map map_for(const struct plan *plan, bool composed, int channel)
{
	const struct affine *colour =
		plan->effects.meaning == MEANS_FLOW ? &plan->effects.encode : &plan->colour;
	struct linear store = plan->store[channel];
	struct channel_map map = { .source = channel };
	float offset = 0;

	if (channel == 3 && !(composed && plan->keeps_alpha)) {
		map.scale = plan->alpha.scale * store.scale;
		offset = plan->alpha.offset;
	} else if (composed) {
		map.scale = store.scale;
	} else {
		for (int i = 0; i < 3; i++) {
			map.gain[i] = colour->row[channel][i] * store.scale;
			map.source = map.gain[i] != 0 ? i : map.source;
		}
		map.scale = map.gain[map.source];
		offset = colour->row[channel][3];
	}
	/* Conversion to an integer truncates. */
	store.offset += sample_is_float(plan->out.sample) ? 0 : 0.5f;
	map.offset = offset * store.scale + store.offset;
	map.low = store.offset + MIN(store.scale, 0);
	map.high = store.offset + MAX(store.scale, 0);
	return map;
}

static bool mixes(const struct channel_map *map)
{
	return (map->gain[0] != 0) + (map->gain[1] != 0) + (map->gain[2] != 0) > 1;
}

static int steepest_step(const uint32_t *palette)
{
	const uint8_t *bytes = (const uint8_t *)palette;
	int steepest = 1;

	for (int i = 4; i < 4 * PALETTE_SIZE; i++)
		steepest = MAX(steepest, abs(bytes[i] - bytes[i - 4]));
	return steepest;
}

void palette_table_init(struct palette_table *table, const struct plan *plan,
			const struct cpu_stages *stages, struct scratch *scratch)
{
	if (plan->effects.meaning != MEANS_PALETTE ||
	    (side_class(&plan->out) != STORAGE_NAMED(TRIPLE, U8) &&
	     side_class(&plan->out) != STORAGE_NAMED(QUAD, U8)))
		return;

	/* The nearest entry is then within a quarter of a level. */
	int last = table->last = (PALETTE_SIZE - 1) * 2 * steepest_step(plan->effects.palette);
	struct real_row row[2] = { scratch_row(scratch, LONGEST_STEP) };
	struct plan ramp = *plan;

	ramp.out.arrangement = ARRANGE_QUAD;
	ramp.colour = (struct affine){ { { 1 / (float)last, 0, 0, -1 / (float)last } } };
	ramp.effects.has_holes = true;

	struct packing packing = packing_for(&ramp, NULL, true);

	table->pixels =
		scratch_take(scratch, ROUND_UP(last + 2, LONGEST_STEP) * sizeof(*table->pixels));
	for (int at = 0; at < last + 2 && !scratch->exhausted; at += LONGEST_STEP) {
		for (int i = 0; i < LONGEST_STEP; i++)
			row->channel[0][i] = at + i > last ? 0 : (float)(at + i + 1);
		stages->shade_row(&ramp, 0, NULL, row, LONGEST_STEP);
		stages->pack(&packing, row,
			     (struct stored_row[2]){ { { (uint8_t *)(table->pixels + at) } } },
			     LONGEST_STEP);
	}
}

static struct packing looking_up(const struct plan *plan, const struct palette_table *table)
{
	float last = (float)table->last;
	struct channel_map index = { .scale = plan->colour.row[0][0] * last,
				     .offset = plan->colour.row[0][3] * last + 0.5f,
				     .high = last };

	return (struct packing){
		plan->out, PACK_LOOKED_UP, { index }, table->pixels, plan->effects.has_holes
	};
}

struct packing packing_for(const struct plan *plan, const struct palette_table *table,
			   bool composed)
{
	if (!composed && table->pixels)
		return looking_up(plan, table);

	struct packing packing = { plan->out, plan->effects.meaning == MEANS_DEPTH ? PACK_AS_IT_IS
										   : PACK_SCALED };

	for (int channel = 0; channel < 4; channel++) {
		packing.map[channel] = map_for(plan, composed, channel);
		if (packing.way == PACK_SCALED && mixes(&packing.map[channel]))
			packing.way = PACK_MIXED;
	}
	return packing;
}
