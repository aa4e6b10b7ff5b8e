// SPDX-License-Identifier: MIT
#include "trial.h"

#include <signal.h>
#include <string.h>

#define FAILURES_PRINTED 25

static unsigned trials, failures;
static double worst[MAX_BACKENDS];
static char last_words[3 * sizeof(struct recipe)];
static struct sigaction former_handler;

struct recipe recipe_for(const char *input, const char *output, int width, int height)
{
	struct recipe recipe = {};

	recipe_add(&recipe, CAMRING_INPUT, "size=%dx%d format=%s", width, height, input);
	recipe_add(&recipe, CAMRING_OUTPUT, "format=%s", output);
	return recipe;
}

double random_between(double low, double high)
{
	return low + (high - low) * (double)(random_next() >> 11) * 0x1p-53;
}

static struct frame *side_new(const struct conversion_side *side)
{
	struct frame_shape shape;

	shape.padding = random_below(PADDING_KINDS);
	shape.at_end = random_below(2);
	shape.first_plane = random_below(ref_planes(&side->format));
	return frame_new(&side->format, side->width, side->height, shape);
}

struct frame *input_new(const struct recipe *recipe)
{
	struct conversion conversion = recipe_read(recipe);

	return side_new(&conversion.in);
}

struct frame *input_random(const struct recipe *recipe)
{
	struct conversion conversion = recipe_read(recipe);
	struct frame *input = side_new(&conversion.in);

	frame_randomise(input, random_next(), conversion.in.pixel_range[0],
			conversion.in.pixel_range[1]);
	return input;
}

struct frame *output_new(const struct recipe *recipe)
{
	struct conversion conversion = recipe_read(recipe);

	return side_new(&conversion.out);
}

struct camring_pipeline *pipeline_for(struct camring_engine *engine, const struct recipe *recipe)
{
	struct camring_pipeline *pipeline;
	struct camring_error error;

	if (recipe_plan(recipe, engine, &pipeline, &error) < 0)
		ck_abort_msg("%s: %s", recipe_text(recipe), error.text);
	return pipeline;
}

/* Returning repeats the fault, for the default action or a sanitizer. */
static void name_the_crash(int signal)
{
	[[maybe_unused]] ssize_t written = write(STDERR_FILENO, last_words, strlen(last_words));

	sigaction(signal, &former_handler, NULL);
}

static void convert_into(struct backend *backend, const struct recipe *recipe,
			 const struct frame *input, struct frame *output)
{
	CAMRING_AUTO(camring_pipeline) *pipeline = pipeline_for(backend->engine, recipe);

	snprintf(last_words, sizeof(last_words), "crashed in %s:%s ->%s\n", backend->name,
		 recipe->keys[CAMRING_INPUT], recipe->keys[CAMRING_OUTPUT]);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = name_the_crash }, &former_handler);
	backend_run(backend, pipeline, input, output);
	sigaction(SIGSEGV, &former_handler, NULL);
}

struct frame *convert(struct backend *backend, const struct recipe *recipe,
		      const struct frame *input)
{
	struct frame *output = output_new(recipe);

	convert_into(backend, recipe, input, output);
	if (!frame_guards_intact(output))
		ck_abort_msg("%s wrote outside the rows: %s", backend->name, recipe_text(recipe));
	return output;
}

bool trial_is_wanted(const struct recipe *recipe)
{
	static bool first = true;
	const char *thin = getenv("CAMRING_TEST_THIN"), *only = getenv("CAMRING_TEST_ONLY");

	if (only)
		return strstr(recipe_text(recipe), only);
	return CAMRING_TAKE(first, false) || !thin || random_below(MAX(atoi(thin), 1)) == 0;
}

static const char *shape_text(const struct frame *frame)
{
	static const char *const texts[PADDING_KINDS][2] = {
		{ "tight", "tight at a page's end" },
		{ "padded", "padded at a page's end" },
		{ "unaligned", "unaligned at a page's end" },
	};

	return texts[frame->shape.padding][frame->shape.at_end];
}

static void judge(size_t backend, const struct recipe *recipe, const struct frame *input,
		  const struct frame *output, const struct verdict *verdict)
{
	bool intact = frame_guards_intact(output);

	worst[backend] = MAX(worst[backend], verdict->worst);
	if ((verdict->worst >= 1 || !intact) && failures++ < FAILURES_PRINTED)
		fprintf(stderr, "%s: %s\n\t%s (from %s to %s)\n", backend_get(backend)->name,
			intact ? verdict_text(verdict) : "wrote outside the rows",
			recipe_text(recipe), shape_text(input), shape_text(output));
}

void trial_run(const struct recipe *recipe, const struct frame *input)
{
	struct conversion conversion = recipe_read(recipe);
	struct frame *outputs[MAX_BACKENDS] = {};
	struct verdict verdicts[MAX_BACKENDS];
	size_t count = backend_count();

	for (size_t i = 0; i < count; i++) {
		outputs[i] = side_new(&conversion.out);
		convert_into(backend_get(i), recipe, input, outputs[i]);
	}
	ref_compare(&conversion, input, outputs, count, 1, verdicts);
	for (size_t i = 0; i < count; i++) {
		judge(i, recipe, input, outputs[i], &verdicts[i]);
		frame_free(outputs[i]);
	}
	trials++;
}

/* Later trials draw the same numbers whether or not this one runs, so a failure can be picked out.
 */
void trial_run_random(const struct recipe *recipe)
{
	uint64_t next_seed = random_next();

	if (trial_is_wanted(recipe)) {
		CAMRING_AUTO(frame) *input = input_random(recipe);

		trial_run(recipe, input);
	}
	random_seed(next_seed);
}

void trials_finish(const char *title)
{
	unsigned failed = CAMRING_TAKE(failures, 0);

	printf("%s: %u trials. The worst error, as a share of its tolerance:\n", title,
	       CAMRING_TAKE(trials, 0));
	for (size_t i = 0; i < backend_count(); i++)
		printf("\t%.3f  %s\n", CAMRING_TAKE(worst[i], 0), backend_get(i)->name);
	fflush(stdout);
	ck_assert_msg(failed == 0, "%u conversions differ from the reference", failed);
}
