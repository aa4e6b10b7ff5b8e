// SPDX-License-Identifier: MIT
/* The CPU back end: picks an instruction set, and shares a frame's rows among threads. */
#include "backend.h"

#include <errno.h>
#include <sched.h>

#include "common/picture.h"
#include "cpu/band.h"
#include "cpu/turn.h"
#include "cpu/workers.h"

#define MOST_THREADS 64
#define USUAL_THREADS 4
/* About half a millisecond of plain 8-bit pixels, which is worth waking a thread for. */
#define COST_PER_THREAD 4000000

struct cpu_engine {
	struct camring_engine engine;
	const struct cpu_stages *stages;
	struct workers *workers;
	unsigned threads;
};

struct cpu_part {
	struct band band;
	struct row_source words; /* of a plain mosaic */
	uint8_t *strip;		 /* of a plain turn */
};

struct cpu_pipeline {
	struct scratch scratch;
	bool plain, turned;
	struct plan upright; /* of a plain turn */
	struct fixed_map map;
	struct sampler_tables tables;
	struct palette_table palette;
	unsigned parts;
	struct cpu_part *part;
	struct cpu_frame frame;
};

static int cpu_alloc([[maybe_unused]] struct camring_engine *engine,
		     [[maybe_unused]] enum camring_memory kind, size_t size, void **out,
		     struct camring_error *error)
{
	size_t page = sysconf(_SC_PAGESIZE);
	void *memory = aligned_alloc(page, ROUND_UP(size, page));

	if (!memory)
		return error_set(error, -ENOMEM, "cannot allocate %zu bytes", size);
	prefer_huge_pages(memory, size);
	*out = memory;
	return 0;
}

static void cpu_free([[maybe_unused]] struct camring_engine *engine,
		     [[maybe_unused]] enum camring_memory kind, void *memory)
{
	free(memory);
}

static unsigned parts_for(const struct plan *plan, bool plain, unsigned threads)
{
	/* Rough costs of a pixel, where a plain one is 1. */
	uint64_t demosaic = plan->source == SOURCE_QUALITY    ? 6
			    : plan->source == SOURCE_BILINEAR ? 3
							      : 0;
	uint64_t effects = 4 * plan_has_effects(plan) + 6 * plan->effects.filter.radius +
			   20 * plan->sampler.subsamples;
	uint64_t read = 1 + (plain ? 0 : demosaic),
		 written = plain ? 0 : 2 + 6 * plan->tone.curved + effects;
	uint64_t parts = (read * plan->in.width * plan->in.height +
			  written * plan->out.width * plan->out.height) /
			 COST_PER_THREAD;

	return CLAMP(MIN(parts, (uint64_t)plan->out.height / 2), 1, threads);
}

static int cpu_prepare(struct camring_pipeline *pipeline, struct camring_error *error)
{
	const struct cpu_engine *engine = (struct cpu_engine *)pipeline->engine;
	const struct plan *plan = &pipeline->plan;
	struct cpu_pipeline *cpu = pipeline->prepared = calloc(1, sizeof(*cpu));

	if (!cpu)
		return error_set(error, -ENOMEM, "out of memory");
	cpu->frame = (struct cpu_frame){ engine->stages, plan };
	cpu->turned = turn_plan_upright(plan, &cpu->upright);
	cpu->plain = !follower_is_active(&pipeline->follower) &&
		     plain_plan(cpu->turned ? &cpu->upright : plan, &cpu->map);
	cpu->parts = parts_for(plan, cpu->plain, engine->threads);
	cpu->part = scratch_take(&cpu->scratch, cpu->parts * sizeof(*cpu->part));
	sampler_tables_init(&cpu->tables, plan, engine->stages, &cpu->scratch);
	palette_table_init(&cpu->palette, plan, engine->stages, &cpu->scratch);
	for (unsigned i = 0; i < cpu->parts && !cpu->scratch.exhausted; i++) {
		band_init(&cpu->part[i].band, &cpu->tables, &cpu->palette, plan, &cpu->scratch);
		if (cpu->plain && cpu->map.white)
			row_source_init(&cpu->part[i].words, plan, KEPT_BILINEAR_ROWS,
					cpu->map.white, &cpu->scratch);
		if (cpu->plain && cpu->turned)
			cpu->part[i].strip =
				scratch_take(&cpu->scratch, turn_scratch_bytes(&cpu->upright));
	}
	return cpu->scratch.exhausted ? error_set(error, -ENOMEM, "out of memory") : 0;
}

static void cpu_discard(struct camring_pipeline *pipeline)
{
	struct cpu_pipeline *cpu = pipeline->prepared;

	scratch_release(&cpu->scratch);
	free(cpu);
}

/* Parts start on even rows, so that no two share a row of chroma. */
static int part_top(int height, unsigned part, unsigned parts)
{
	return part == parts ? height : (int)(height * part / parts) & ~1;
}

/* Sprites are added afterwards only where each output pixel is the same pixel of the input. */
static bool goes_plainly(const struct cpu_pipeline *cpu)
{
	return cpu->plain &&
	       (plan_only_converts(cpu->frame.plan) || !cpu->frame.plan->effects.sprites);
}

static void turn_part(void *context, unsigned part)
{
	struct cpu_pipeline *cpu = context;
	struct cpu_frame frame = cpu->frame;
	int columns = frame.plan->out.width;

	frame.plan = &cpu->upright;
	turn_convert(&frame, &cpu->map, cpu->part[part].strip, part_top(columns, part, cpu->parts),
		     part_top(columns, part + 1, cpu->parts));
}

static void keep_part(void *context, unsigned part)
{
	struct cpu_pipeline *cpu = context;
	struct row_sampler *sampler = &cpu->part[part].band.composer.sampler;
	int rows = cpu->tables.keeper.rows;

	row_sampler_forget(sampler);
	row_sampler_keep(sampler, &cpu->frame, part_top(rows, part, cpu->parts),
			 part_top(rows, part + 1, cpu->parts));
}

static void convert_part(void *context, unsigned part)
{
	struct cpu_pipeline *cpu = context;
	const struct plan *plan = cpu->frame.plan;
	int top = part_top(plan->out.height, part, cpu->parts),
	    bottom = part_top(plan->out.height, part + 1, cpu->parts);

	if (goes_plainly(cpu))
		plain_convert(&cpu->frame, &cpu->map, &cpu->part[part].words, top, bottom);
	else
		band_convert(&cpu->part[part].band, &cpu->frame, top, bottom);
	if (plan_only_converts(plan) && plan->effects.sprites)
		band_add_sprites(&cpu->part[part].band, &cpu->frame, top, bottom);
}

static int cpu_copy_rows([[maybe_unused]] struct camring_engine *engine, void *to, size_t to_stride,
			 const void *from, size_t from_stride, size_t bytes, size_t rows,
			 [[maybe_unused]] struct camring_error *error)
{
	for (size_t y = 0; y < rows; y++)
		memcpy((char *)to + y * to_stride, (const char *)from + y * from_stride, bytes);
	return 0;
}

static void copy_image(const struct camring_picture *picture, const struct camring_image *from,
		       const struct camring_image *to)
{
	for (unsigned plane = 0; plane < picture->planes; plane++)
		cpu_copy_rows(NULL, to->data[plane], to->stride[plane], from->data[plane],
			      from->stride[plane], picture_row_bytes(picture, plane),
			      picture_rows(picture, plane), NULL);
}

static int cpu_run(struct camring_engine *base, const struct camring_image *input,
		   const struct camring_job *jobs, size_t count,
		   [[maybe_unused]] struct camring_error *error)
{
	struct cpu_engine *engine = (struct cpu_engine *)base;

	for (const struct camring_job *job = jobs; job < jobs + count; job++) {
		struct cpu_pipeline *cpu = job->pipeline->prepared;

		cpu->frame.input = input;
		cpu->frame.output = &job->output;
		if (cpu->tables.keeper.rows && !goes_plainly(cpu))
			workers_run(engine->workers, cpu->parts, keep_part, cpu);
		if (job->pipeline->native)
			copy_image(&job->pipeline->input, input, &job->output);
		else if (cpu->turned && goes_plainly(cpu))
			workers_run(engine->workers, cpu->parts, turn_part, cpu);
		else
			workers_run(engine->workers, cpu->parts, convert_part, cpu);
	}
	return 0;
}

static void cpu_destroy(struct camring_engine *base)
{
	workers_free(((struct cpu_engine *)base)->workers);
	free(base);
}

static const struct backend cpu_backend = {
	.id = CAMRING_BACKEND_CPU,
	.destroy = cpu_destroy,
	.alloc = cpu_alloc,
	.free = cpu_free,
	.copy_rows = cpu_copy_rows,
	.prepare = cpu_prepare,
	.discard = cpu_discard,
	.run = cpu_run,
};

static const struct cpu_stages *find_stages(const char *name)
{
	static const struct cpu_stages *const best_first[] = {
#if defined(__x86_64__)
		&avx512_stages,
		&avx2_stages,
#elif defined(__aarch64__)
		&neon_stages,
#endif
		&portable_stages,
	};

	for (size_t i = 0; i < ARRAY_SIZE(best_first); i++) {
		const struct cpu_stages *stages = best_first[i];

		if ((!name || strcmp(name, stages->name) == 0) &&
		    (!stages->supported || stages->supported()))
			return stages;
	}
	return NULL;
}

static unsigned usual_threads(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) < 0
		       ? USUAL_THREADS
		       : MIN(CPU_COUNT(&allowed), USUAL_THREADS);
}

int engine_new_cpu(const char *instruction_set, unsigned threads, struct camring_engine **out)
{
	CAMRING_AUTO_FREE struct cpu_engine *cpu = calloc(1, sizeof(*cpu));
	if (!cpu)
		return -ENOMEM;
	cpu->engine.backend = &cpu_backend;
	cpu->threads = threads ? MIN(threads, MOST_THREADS) : usual_threads();
	cpu->stages = find_stages(instruction_set);
	if (!cpu->stages)
		return -ENOTSUP;

	int err = workers_new(cpu->threads, &cpu->workers);

	if (err < 0)
		return err;
	snprintf(cpu->engine.description, sizeof(cpu->engine.description),
		 "cpu (%s, up to %u thread%s)", cpu->stages->name, cpu->threads,
		 cpu->threads == 1 ? "" : "s");
	*out = &CAMRING_MOVE(cpu)->engine;
	return 0;
}
