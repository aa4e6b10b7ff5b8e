// SPDX-License-Identifier: MIT
#include <string.h>

#include "bench.h"
#include "common/clock.h"
#include "samples.h"

#define LEAST_SLOTS 4
#define LEAST_ROUNDS 5
#define MOST_ROUNDS 301

void race_enter(struct race *race, struct entrant entrant)
{
	if (race->entrant_count == MAX_ENTRANTS)
		abort();
	race->entrants[race->entrant_count++] = entrant;
}

struct camring_image race_image(const struct race *race, enum camring_side side, int slot)
{
	return camring_image_at(&race->pictures[side], race->buffers[side][slot]);
}

static bool run_camring(struct race *race, const struct entrant *entrant, int slot)
{
	struct camring_image input = race_image(race, CAMRING_INPUT, slot);
	struct camring_image output = race_image(race, CAMRING_OUTPUT, slot);

	return camring_pipeline_run(entrant->pipeline, &input, &output, &race->error) == 0;
}

bool race_enter_camring(struct race *race, const char *name, struct camring_engine *engine,
			struct target target)
{
	struct entrant entrant = { name, ROLE_CAMRING, run_camring, .target = target };

	if (recipe_plan(&race->recipe, engine, &entrant.pipeline, &race->error) < 0)
		return false;
	race_enter(race, entrant);
	return true;
}

static bool is_listed(const char *list, const char *word)
{
	for (const char *at = strstr(list, word); at; at = strstr(at + 1, word))
		if ((at == list || at[-1] == ' ') && strcspn(at, " ") == strlen(word))
			return true;
	return false;
}

bool race_is(const struct race *race, const char *inputs, const char *outputs)
{
	return is_listed(inputs, race->row->input) &&
	       is_listed(outputs, race->row->operation ?: race->row->output);
}

float *race_map(const struct race *race)
{
	size_t width = race->conversion.out.width, pixels = width * race->conversion.out.height;
	float *map = calloc(2 * pixels, sizeof(*map));

	if (!map)
		abort();
	for (size_t i = 0; i < pixels; i++) {
		size_t row = i / width;
		double x = i % width, y = row;

		ref_map_point(&race->conversion, &x, &y);
		map[i] = x;
		map[pixels + i] = y;
	}
	return map;
}

/* A frame in the layout that a camera or a ring has. */
static struct frame *frame_like(const struct conversion_side *side,
				const struct camring_picture *picture)
{
	struct frame *frame = calloc(1, sizeof(*frame));

	if (!frame)
		abort();
	*frame = (struct frame){ side->format, side->width, side->height, .size = picture->size,
				 .block = calloc(1, picture->size) };
	if (!frame->block)
		abort();
	for (unsigned plane = 0; plane < picture->planes; plane++) {
		frame->offset[plane] = picture->offset[plane];
		frame->stride[plane] = picture->stride[plane];
	}
	return frame;
}

/* Linear interpolation reads at most two rows of the input for each row that it makes. */
static void measure_work(struct race *race)
{
	const struct conversion *conversion = &race->conversion;
	const struct camring_picture *input = &race->pictures[CAMRING_INPUT];
	const double *crop = conversion->framing.crop;
	bool luma_only = conversion->out.format.model == REF_GRAY && input->planes > 1;

	race->letterbox = ref_picture_box(conversion);
	race->read_bytes = luma_only ? input->offset[1] : input->size;
	if (!conversion->framing.warped)
		race->read_bytes *= crop[2] * crop[3] / input->width / input->height;
	if (conversion->framing.interpolation == REF_LINEAR)
		race->read_bytes *= MIN(1, 2.0 * race->letterbox.height / crop[3]);
}

/* Peers place their samples a little differently, which on pure noise makes another picture. */
static void lay_waves_over_noise(struct frame *frame)
{
	for (int plane = 0; plane < ref_planes(&frame->format); plane++) {
		int samples = ref_row_samples(&frame->format, plane, frame->width);

		for (int y = 0; y < ref_rows(&frame->format, plane, frame->height); y++) {
			uint8_t *row = frame_row(frame, plane, y);

			for (int i = 0; i < samples; i++)
				row[i] = row[i] % 16 +
					 abs((i / 8 + y / 3 +
					      150 * (i % MAX(samples / frame->width, 1) + plane)) %
						     480 -
					     240);
		}
	}
}

static bool describe(struct race *race)
{
	CAMRING_AUTO(camring_engine) *engine = NULL;
	CAMRING_AUTO(camring_pipeline) *pipeline = NULL;

	if (camring_engine_new(CAMRING_BACKEND_CPU, 1, &engine, &race->error) < 0 ||
	    recipe_plan(&race->recipe, engine, &pipeline, &race->error) < 0)
		return false;
	race->conversion = recipe_read(&race->recipe);
	if (race->row->unproven) {
		race->conversion.in.format = *row_format(race->row->input);
		race->conversion.out.format = *row_format(race->row->output);
	}
	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++) {
		race->pictures[side] = *camring_pipeline_picture(pipeline, side);
		race->frames[side] = frame_like(side == CAMRING_INPUT ? &race->conversion.in
								      : &race->conversion.out,
						&race->pictures[side]);
	}
	frame_randomise(race->frames[CAMRING_INPUT], 1, 0, 1);
	if (race->conversion.framing.resamples)
		lay_waves_over_noise(race->frames[CAMRING_INPUT]);
	measure_work(race);
	return true;
}

static bool fill_slots(struct race *race)
{
	size_t bytes = race->frames[CAMRING_INPUT]->size + race->frames[CAMRING_OUTPUT]->size;

	race->slots =
		CLAMP(DIV_ROUND_UP(race->track->rotated_bytes, bytes), LEAST_SLOTS, MAX_SLOTS);
	for (int i = 0; i < 2 * race->slots; i++) {
		const struct frame *frame = race->frames[i % 2];
		void *buffer = race->buffers[i % 2][i / 2] = race->track->alloc(frame->size);

		if (!buffer)
			return error_set(&race->error, 0, "out of memory");
		race->track->copy(buffer, frame->block, frame->size);
	}
	return true;
}

static double lap(struct race *race, size_t index, int slot)
{
	const struct entrant *entrant = &race->entrants[index];

	if (race->track->lap)
		return race->track->lap(race, index);

	int64_t start_ns = monotonic_ns();

	return entrant->run(race, entrant, slot) ? (double)(monotonic_ns() - start_ns) / NS_PER_US
						 : -1;
}

/* Starts from a blank output, so that nobody passes on another's work. This also warms up. */
static bool qualify(struct race *race, size_t index)
{
	struct frame *output = race->frames[CAMRING_OUTPUT];
	void *buffer = race->buffers[CAMRING_OUTPUT][0];

	memset(output->block, 0, output->size);
	race->track->copy(buffer, output->block, output->size);
	if (lap(race, index, 0) < 0)
		return false;
	race->track->copy(output->block, buffer, output->size);
	return race_check(race, &race->entrants[index]);
}

/*
 * Each lap takes the next slot, so its buffers are as cold as the slots can make them. The order
 * of a round is shuffled, or someone would always follow the entrant that leaves the caches worst.
 */
static bool time_entrants(struct race *race, int budget_ms)
{
	static double laps_us[MAX_ENTRANTS][MOST_ROUNDS];
	int64_t end_ns = monotonic_ns() + budget_ms * NS_PER_MS;
	size_t count = race->entrant_count, order[MAX_ENTRANTS] = {};
	int rounds = 0, slot = 0;

	for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && monotonic_ns() < end_ns);
	     rounds++) {
		for (size_t i = 0; i < count; i++) {
			size_t other = lrand48() % (i + 1);

			order[i] = order[other];
			order[other] = i;
		}
		for (size_t i = 0; i < count; i++)
			if ((laps_us[order[i]][rounds] =
				     lap(race, order[i], ++slot % race->slots)) < 0)
				return false;
	}
	for (size_t i = 0; i < count; i++)
		race->entrants[i].median_us = samples_median(laps_us[i], rounds);
	return true;
}

static void clear_up(struct race *race)
{
	if (race->track->leave)
		race->track->leave(race);
	for (size_t i = 0; i < race->entrant_count; i++)
		camring_pipeline_free(race->entrants[i].pipeline);
	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++) {
		for (int slot = 0; slot < race->slots; slot++)
			race->track->free(race->buffers[side][slot]);
		frame_free(race->frames[side]);
	}
}

bool race_run(struct race *race, int budget_ms)
{
	bool fine = describe(race) && fill_slots(race) && race->track->enter(race);

	for (size_t i = 0; fine && i < race->entrant_count; i++)
		fine = qualify(race, i);
	fine = fine && time_entrants(race, budget_ms);
	clear_up(race);
	return fine;
}
