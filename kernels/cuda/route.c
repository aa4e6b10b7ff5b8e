// SPDX-License-Identifier: MIT
#include "cuda/route.h"

#include <stdlib.h>

/* Higher parts leave a small tensor to too few blocks, each with too long a loop. */
#define HIGHEST_PART 16

#define STRING(text) #text
#define NAME_OF(symbol) STRING(symbol)

static const struct hot_path {
	const char *name;
	enum source source;
	enum shading shading;
	int in, out;
} hot_paths[] = {
#define X(source, shading, in, in_sample, out, out_sample)                                        \
	{ NAME_OF(TILE_KERNEL(source, shading, in, in_sample, out, out_sample)), SOURCE_##source, \
	  SHADING_##shading, STORAGE_NAMED(in, in_sample), STORAGE_NAMED(out, out_sample) },
	HOT_TILE_PATHS(X)
#undef X
};

static const struct hot_style {
	const char *name;
	enum walk walk;
	enum interpolation method;
	bool filters;
	int batch;
} hot_styles[] = {
#define X(walk, method, filters, batch, blocks)                                                \
	{ NAME_OF(COMPOSE_KERNEL(walk, method, filters)), WALK_##walk, INTERPOLATION_##method, \
	  filters, batch },
	HOT_COMPOSE_STYLES(X)
#undef X
};

static_assert(ARRAY_SIZE(hot_paths) + ARRAY_SIZE(hot_styles) <= 48,
	      "each costs build time and size");

static bool keeps_colours(const struct affine *map)
{
	int first = map->row[0][0] == 0 ? 2 : 0;

	for (int i = 0; i < 12; i++)
		if (fabsf(map->row[i / 4][i % 4] - (float)(i % 4 == abs(first - i / 4))) > 1e-6f)
			return false;
	return true;
}

static const struct hot_path *find_hot_path(const struct plan *plan, enum shading shading, int in)
{
	for (const struct hot_path *hot = hot_paths; hot < hot_paths + ARRAY_SIZE(hot_paths); hot++)
		if (hot->source == plan->source && hot->shading == shading && hot->in == in &&
		    hot->out == side_class(&plan->out))
			return hot;
	return NULL;
}

static const struct hot_path *hot_conversion(const struct plan *plan)
{
	const struct hot_path *hot = find_hot_path(
		plan, plan->tone.enabled ? SHADING_TONE : SHADING_PLAIN, side_class(&plan->in));

	if (!hot || plan->tone.enabled != plan->tone.curved || plan->keeps_alpha ||
	    plan->effects.sprites)
		return NULL;
	return !HOT_PATH_KEEPS_COLOURS(hot->source, hot->out) || keeps_colours(&plan->colour)
		       ? hot
		       : NULL;
}

/* The input's first channel as a gray picture. In 4:2:2, that is one byte of each 16-bit word. */
static struct plan_side gray_side(const struct plan_side *side)
{
	bool words = side->arrangement == ARRANGE_YUYV || side->arrangement == ARRANGE_UYVY;

	return (struct plan_side){ ARRANGE_MONO, words ? SAMPLE_U16 : side->sample, side->width,
				   side->height, 1 };
}

/* The tile kernel that does all of a plan's effects, which it takes from flow, gray or luma alone.
 */
static const struct hot_path *hot_effect(const struct plan *plan)
{
	const struct plan_effects *effects = &plan->effects;
	const struct plan_filter *filter = &effects->filter;
	struct plan_side gray = gray_side(&plan->in);
	bool has_gray = plan->in.arrangement == ARRANGE_MONO ||
			(arrangement_is_subsampled(plan->in.arrangement) &&
			 plan->colour.row[0][1] == 0 && plan->colour.row[0][2] == 0);

	if (plan->sampler.sampling != SAMPLING_NONE || plan_is_padded(plan) || plan->tone.enabled ||
	    effects->sprites)
		return NULL;
	if (effects->meaning == MEANS_FLOW && !filter->radius && !filter->thresholds)
		return find_hot_path(plan, SHADING_FLOW, side_class(&plan->in));
	if (!has_gray)
		return NULL;
	if (effects->meaning == MEANS_PALETTE && !filter->radius && !filter->thresholds)
		return find_hot_path(plan, SHADING_PALETTE, side_class(&gray));
	if (effects->meaning == MEANS_COLOUR && filter->gradient && filter->radius == 1 &&
	    gray.width > 1)
		return find_hot_path(plan, SHADING_SOBEL, side_class(&gray));
	return NULL;
}

static bool can_scatter(const struct plan *plan)
{
	return !plan->effects.filter.radius && !plan->sampler.transposed;
}

/* A warp's samples of a tensor fill whole sectors, in any memory. */
static bool stores_tensor(const struct plan *plan)
{
	return plan->out.arrangement == ARRANGE_CHW && sample_is_float(plan->out.sample) &&
	       can_scatter(plan);
}

/* How many of the picture's pixels take no more than @room of the input's along @axis. */
static int pixels_within(const struct plan_sampler *sampler, const struct plan_axis *axis, int room,
			 int most)
{
	float window = sampler->interpolation == INTERPOLATION_CUBIC ? 3 : axis->span;

	return (int)fminf(floorf(((float)room - 2 - window) / fabsf(axis->step)) + 1, (float)most);
}

/* A tile starts on a run and on an even row, which wastes up to all but one pixel of each. */
static struct compose_kernel tensor_kernel(const struct plan_sampler *sampler)
{
	int width = pixels_within(sampler, &sampler->x, TILE_WIDTH - 7, TILE_WIDTH);

	return (struct compose_kernel){ "tensor_from_quality", width > 16 ? width & -16 : width,
					pixels_within(sampler, &sampler->y, TILE_HEIGHT - 1,
						      HIGHEST_PART),
					TENSOR_SHARED_BYTES };
}

/* All but the general kernel take pixels two at a time, each way. */
static bool has_pairs(const struct plan_sampler *sampler)
{
	return sampler->x.last > sampler->x.first && sampler->y.last > sampler->y.first;
}

enum route route_of(const struct plan *plan)
{
	if (plan_only_converts(plan) || hot_effect(plan))
		return ROUTE_TILES;
	if (plan->source != SOURCE_QUALITY)
		return ROUTE_COMPOSE;
	if (!stores_tensor(plan) || plan->sampler.sampling == SAMPLING_WARP ||
	    !has_pairs(&plan->sampler))
		return ROUTE_TILES_THEN_COMPOSE;

	struct compose_kernel tensor = tensor_kernel(&plan->sampler);

	return tensor.width > 0 && tensor.height > 0 ? ROUTE_TENSOR : ROUTE_TILES_THEN_COMPOSE;
}

bool route_gathers(const struct plan *plan)
{
	enum route route = route_of(plan);

	return route == ROUTE_COMPOSE || route == ROUTE_TENSOR;
}

bool route_skims(const struct plan *plan)
{
	const struct plan_sampler *sampler = &plan->sampler;
	bool one_row =
		sampler->interpolation == INTERPOLATION_NEAREST && plan->source == SOURCE_PIXELS;
	float rows = (float)sampler->picture.height * (one_row ? 1 : 2);
	float columns = (float)sampler->picture.width * fmaxf(fabsf(sampler->x.step), 1);

	return route_of(plan) == ROUTE_COMPOSE && walk_of(sampler) == WALK_ROWS &&
	       !plan->effects.filter.radius &&
	       (sampler->interpolation == INTERPOLATION_NEAREST ||
		sampler->interpolation == INTERPOLATION_LINEAR) &&
	       rows * columns < (float)plan->in.width * (float)plan->in.height;
}

bool route_overlaps(const struct plan *plan)
{
	return plan->source != SOURCE_PIXELS || plan->effects.filter.radius;
}

bool route_scatters(const struct plan *plan, bool cached)
{
	bool bytes = side_class(&plan->out) == STORAGE_NAMED(TRIPLE, U8) ||
		     side_class(&plan->out) == STORAGE_NAMED(MONO, U8);

	return (stores_tensor(plan) || (bytes && cached && can_scatter(plan))) &&
	       route_of(plan) != ROUTE_TILES;
}

/* Linear RGB. A curve with no toe is too steep near black for 16 bits. */
static struct plan_side demosaiced_side(const struct plan *plan)
{
	bool coarse = plan->out.sample == SAMPLE_U8 || plan->out.sample == SAMPLE_F16;
	bool steep = plan->tone.curved && (!coarse || plan->tone.curve.offset == 0);

	return (struct plan_side){ ARRANGE_TRIPLE, steep ? SAMPLE_F32 : SAMPLE_U16, plan->in.width,
				   plan->in.height, 1 };
}

static float white_of(const struct plan_side *side)
{
	return side->sample == SAMPLE_U16 ? UINT16_MAX : 1;
}

static struct plan demosaic_alone(const struct plan *plan)
{
	struct plan_side between = demosaiced_side(plan);
	float white = white_of(&between);

	return (struct plan){
		.in = plan->in,
		.out = between,
		.shift = plan->shift,
		.mask = plan->mask,
		.source = plan->source,
		.mosaic = plan->mosaic,
		.colour = { { { 1 }, { 0, 1 }, { 0, 0, 1 } } },
		.store = { { white }, { white }, { white } },
		.sampler.picture = { 0, 0, between.width, between.height },
	};
}

static struct plan from_gray(const struct plan *plan)
{
	struct plan gray = *plan;

	gray.in = gray_side(&plan->in);
	gray.first_plane_only = false;
	if (gray.in.sample != plan->in.sample) {
		gray.shift = plan->in.arrangement == ARRANGE_UYVY ? 8 : 0;
		gray.mask = UINT8_MAX;
	}
	for (int i = 0; i < 4; i++)
		gray.mosaic.level[i / 2][i % 2] =
			(struct linear){ plan->colour.row[0][0], plan->colour.row[0][3] };
	return gray;
}

static struct plan with_saturated_pad(struct plan plan)
{
	for (int i = 0; i < 4 && plan.effects.meaning != MEANS_DEPTH; i++)
		plan.effects.pad[i] = CLAMP(plan.effects.pad[i], 0, 1);
	return plan;
}

struct plan route_tile_plan(const struct plan *plan)
{
	if (route_of(plan) == ROUTE_TILES_THEN_COMPOSE)
		return demosaic_alone(plan);
	return with_saturated_pad(
		hot_effect(plan) && plan->effects.meaning != MEANS_FLOW ? from_gray(plan) : *plan);
}

struct plan route_compose_plan(const struct plan *plan)
{
	struct plan rest = with_saturated_pad(*plan);
	struct affine *first_map = rest.tone.enabled ? &rest.tone.matrix : &rest.colour;

	if (route_of(plan) != ROUTE_TILES_THEN_COMPOSE)
		return rest;
	rest.in = demosaiced_side(plan);
	rest.shift = 0;
	rest.mask = UINT16_MAX;
	rest.source = SOURCE_PIXELS;
	for (int i = 0; i < 9; i++)
		first_map->row[i / 3][i % 3] /= white_of(&rest.in);
	return rest;
}

struct tile_kernel route_tile_kernel(const struct plan *plan)
{
	struct plan tiled = route_tile_plan(plan);
	const struct hot_path *hot = hot_effect(&tiled) ?: hot_conversion(&tiled);

	return hot ? (struct tile_kernel){ hot->name, HOT_PATH_LOOPS(hot->source, hot->shading) }
		   : (struct tile_kernel){ "tile_any" };
}

static const struct hot_style *find_hot_style(const struct plan *plan)
{
	const struct plan_sampler *sampler = &plan->sampler;
	bool filters = plan->effects.filter.radius;

	if (!has_pairs(sampler) ||
	    !composes_hot_from(plan->source != SOURCE_PIXELS, side_class(&plan->in)) ||
	    !(stores_tensor(plan) || composes_hot_to(side_class(&plan->out))))
		return NULL;
	for (const struct hot_style *hot = hot_styles; hot < hot_styles + ARRAY_SIZE(hot_styles);
	     hot++)
		if (hot->walk == walk_of(sampler) && hot->filters == filters &&
		    hot->method == (sampler->interpolation == INTERPOLATION_NEAREST
					    ? INTERPOLATION_LINEAR
					    : sampler->interpolation))
			return hot;
	return NULL;
}

struct compose_kernel route_compose_kernel(const struct plan *plan)
{
	if (route_of(plan) == ROUTE_TENSOR)
		return tensor_kernel(&plan->sampler);

	struct plan rest = route_compose_plan(plan);
	const struct hot_style *hot = find_hot_style(&rest);
	int radius = plan->effects.filter.radius;

	return (struct compose_kernel){ hot ? hot->name : "compose_any", TILE_WIDTH,
					compose_rows(radius, hot ? hot->batch : 1),
					compose_shared_bytes(radius), hot };
}

int route_reader(const struct plan *plan, const struct compose_kernel *kernel,
		 const struct device_image *input)
{
	int storage = side_class(&plan->in);
	bool whole_words = ((uintptr_t)input->data[0] | input->stride[0] |
			    side_bytes(&plan->in, 0, plan->in.width)) %
				   4 ==
			   0;

	if (plan->source != SOURCE_PIXELS)
		return READER(MOSAIC, storage);
	if (plan->first_plane_only)
		return READER(PIXELS, STORAGE_CLASS(ARRANGE_MONO, plan->in.sample));
	if (plan_takes_luma_alone(plan))
		return READER(LUMA, storage);
	if (kernel->hot && whole_words && plan->sampler.interpolation != INTERPOLATION_NEAREST &&
	    (false HOT_COMPOSE_WORDS(OR_IS_CLASS)))
		return READER(WORDS, storage);
	return READER(PIXELS, storage);
}

struct rectangle route_plain_corners(const struct plan *plan, const struct compose_kernel *kernel)
{
	const struct rectangle *picture = &plan->sampler.picture;

	if (plan->tone.enabled || plan->keeps_alpha || plan->effects.meaning != MEANS_COLOUR ||
	    plan->effects.filter.thresholds || plan->effects.sprites)
		return (struct rectangle){};
	return (struct rectangle){ picture->x, picture->y,
				   MAX(picture->width - kernel->width + 1, 0),
				   MAX(picture->height - kernel->height + 1, 0) };
}
