// SPDX-License-Identifier: MIT
#include "cpu/keeper.h"

#include "maths/sampling.h"

/* Returns whether every pixel of the row lies wholly on the input. */
static bool plan_warp_row(const struct plan_sampler *sampler, int y, struct point_block *blocks,
			  float *coverage)
{
	int each = sampler->subsamples * sampler->subsamples;
	bool covered = true;

	for (int x = 0; x < sampler->picture.width; x++) {
		struct point_block *own = blocks + (size_t)(x / LONGEST_STEP) * each;
		float sum = 0;

		for (int i = 0; i < each; i++) {
			struct point at = warp_point(sampler, sampler->picture.x + x,
						     sampler->picture.y + y, i);

			own[i].x[x % LONGEST_STEP] = at.x;
			own[i].y[x % LONGEST_STEP] = at.y;
			sum += warp_coverage(sampler->interpolation, sampler, at);
		}
		coverage[x] = sum / (float)each;
		covered &= coverage[x] == 1;
	}
	return covered;
}

static void plan_warp(struct keeper *keeper, const struct plan_sampler *sampler,
		      struct scratch *scratch)
{
	struct point_block *points = keeper->frame.points = scratch_take(
		scratch, sizeof(*points) * row_blocks(sampler) * sampler->picture.height);
	float *spare = NULL;

	keeper->coverage =
		scratch_take(scratch, sizeof(*keeper->coverage) * sampler->picture.height);
	for (int y = 0; y < sampler->picture.height; y++) {
		spare = spare ?: scratch_floats(scratch, sampler->picture.width);
		if (scratch->exhausted)
			return;
		if (!plan_warp_row(sampler, y, points + y * row_blocks(sampler), spare)) {
			keeper->coverage[y] = spare;
			spare = NULL;
		}
	}
}

/* The narrowest that loses nothing, or from a mosaic, nothing that shows. */
static enum sample_type kept_sample(const struct plan *plan)
{
	const struct plan_sampler *sampler = &plan->sampler;

	if (sample_is_float(plan->in.sample) ||
	    (sampler->sampling != SAMPLING_WARP && sampler->interpolation != INTERPOLATION_NEAREST))
		return SAMPLE_F32;
	if (plan->source == SOURCE_PIXELS)
		return plan->in.sample == SAMPLE_U8 ? SAMPLE_U8 : SAMPLE_U16;
	return tone_hides_rounding(plan) ? SAMPLE_U16 : SAMPLE_F32;
}

void keeper_init(struct keeper *keeper, const struct plan *plan, int columns, int rows,
		 struct scratch *scratch)
{
	struct plan_side side = { ARRANGE_QUAD, kept_sample(plan), .planes = 1 };
	size_t pixel_bytes = side_bytes(&side, 0, 1);
	/* Rows a power of two apart would share their cache sets, and a column would not fit. */
	int stride = ROUND_UP(columns, LONGEST_STEP) + 64 / (int)pixel_bytes;
	float most = side.sample == SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
	float scale = side.sample == SAMPLE_U16 && plan->source != SOURCE_PIXELS ? most : 1;

	*keeper = (struct keeper){
		{ scratch_take(scratch, pixel_bytes * stride * (rows + 1)), stride, side.sample,
		  sampled_channels(plan), 1 / scale },
		columns,
		rows,
		{ side, side.sample == SAMPLE_F32 ? PACK_AS_IT_IS : PACK_SCALED },
	};
	for (int channel = 0; channel < 4; channel++)
		keeper->packing.map[channel] = (struct channel_map){
			.source = channel, .scale = scale, .offset = 0.5f, .high = most
		};
	if (plan->sampler.sampling == SAMPLING_WARP)
		plan_warp(keeper, &plan->sampler, scratch);
}

void keeper_store(const struct keeper *keeper, const struct cpu_stages *stages, int x, int y,
		  int count, const struct real_row *piece)
{
	size_t pixel_bytes = side_bytes(&keeper->packing.side, 0, 1);
	struct stored_row to[2] = { {
		{ keeper->frame.pixels + ((size_t)y * keeper->frame.stride + x) * pixel_bytes },
		keeper->frame.stride * pixel_bytes,
	} };

	stages->pack(&keeper->packing, (struct real_row[2]){ *piece }, to,
		     ROUND_UP(count, stages->step));
}
