// SPDX-License-Identifier: MIT
#include "cpu/packing.h"

static struct channel_map map_for(const struct plan *plan, bool composed, int channel)
{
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
			map.gain[i] = plan->colour.row[channel][i] * store.scale;
			map.source = map.gain[i] != 0 ? i : map.source;
		}
		map.scale = map.gain[map.source];
		offset = plan->colour.row[channel][3];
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

struct packing packing_for(const struct plan *plan, bool composed)
{
	struct packing packing = { plan->out, plan->effects.meaning == MEANS_DEPTH ? PACK_AS_IT_IS
										   : PACK_SCALED };

	for (int channel = 0; channel < 4; channel++) {
		packing.map[channel] = map_for(plan, composed, channel);
		if (packing.way == PACK_SCALED && mixes(&packing.map[channel]))
			packing.way = PACK_MIXED;
	}
	return packing;
}
