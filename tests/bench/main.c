// SPDX-License-Identifier: MIT
/* The benchmarks' options, and their report. */
#include <argp.h>
#include <regex.h>
#include <string.h>

#include "bench.h"

#define USUAL_SIZES "1920x1080,3840x2160"
#define ALL_SIZES "320x240,640x480,1366x768,1366x768+,1920x1080,1920x1080+,3840x2160,7680x4320"
#define LIMIT_MET 1.15	/* a row this near its limit has met any target */
#define LIMIT_ALONE 3.0 /* the target where there is no peer */

static struct {
	const char *sizes, *filter;
	bool all;
	int budget_ms;
} options = { USUAL_SIZES, "", false, 150 };

static struct result {
	double gap; /* camring's time over the target's */
	char line[320];
} *results;
static size_t result_count, failures;

static const struct entrant *fastest(const struct race *race, enum role role)
{
	const struct entrant *best = NULL;

	for (const struct entrant *at = race->entrants; at < race->entrants + race->entrant_count;
	     at++)
		if (at->role == role && (!best || at->median_us < best->median_us))
			best = at;
	return best;
}

static void record(const struct race *race, const struct entrant *ours, const char *title)
{
	const struct entrant *peer = fastest(race, ROLE_PEER), *limit = fastest(race, ROLE_LIMIT);
	double target_us = MAX(LIMIT_MET, ours->target.of_limit) * limit->median_us;

	if (!ours->target.of_limit)
		target_us = MAX(target_us, peer ? ours->target.of_peer * peer->median_us
						: LIMIT_ALONE * limit->median_us);
	if (!(results = reallocarray(results, result_count + 1, sizeof(*results))))
		abort();

	struct result *result = &results[result_count++];
	FILE *line = fmemopen(result->line, sizeof(result->line), "w");

	result->gap = ours->median_us / target_us;
	fprintf(line, "%5.2f %-7s %-50s %8.1f %8.1f %6.2f", result->gap, ours->name, title,
		ours->median_us, limit->median_us, ours->median_us / limit->median_us);
	if (peer)
		fprintf(line, " %6.2f ", peer->median_us / ours->median_us);
	for (size_t i = 0; i < race->entrant_count; i++)
		if (race->entrants[i].role == ROLE_PEER)
			fprintf(line, " %s %.1f", race->entrants[i].name,
				race->entrants[i].median_us);
	fclose(line);
}

/* A size that ends in + has a camera's padding: rows of whole 256 bytes, and then some. */
static struct recipe recipe_of(const struct row *row, const char *size)
{
	struct recipe recipe = {};
	int width = atoi(size);
	size_t row_bytes = ref_row_bytes(row_format(row->input), 0, width);

	recipe_add(&recipe, CAMRING_INPUT, "format=%s size=%.*s", row->input,
		   (int)strcspn(size, "+"), size);
	if (strchr(size, '+'))
		recipe_add(&recipe, CAMRING_INPUT, "stride=%zu", ROUND_UP(row_bytes + 1, 256));
	if (strstr(row->keys, "undistort"))
		recipe_add(&recipe, CAMRING_INPUT,
			   "intrinsics=%d,%d,%d,%d distortion=-0.2,0.05,0.001,0.001", width, width,
			   width / 2, width / 4);
	if (row->camera)
		recipe_add(&recipe, CAMRING_INPUT, "%s", row->camera);
	recipe_add(&recipe, CAMRING_OUTPUT, "format=%s %s", row->output, row->keys);
	return recipe;
}

static void run_row(const struct track *track, const struct row *row, const char *size,
		    const regex_t *filter)
{
	struct race race = { track, row, recipe_of(row, size) };
	char title[128];
	int skipped = snprintf(title, sizeof(title), "%s ", track->name);

	snprintf(title + skipped, sizeof(title) - skipped, "%s to %s%s%s %s", row->input,
		 row->output, *row->label ? " " : "", row->label, size);
	if (regexec(filter, title, 0, NULL, 0) != 0)
		return;
	if (!race_run(&race, options.budget_ms)) {
		printf("FAILED %s: %.200s\n", title, race.error.text);
		failures++;
		return;
	}
	for (size_t i = 0; i < race.entrant_count; i++)
		if (race.entrants[i].role == ROLE_CAMRING)
			record(&race, &race.entrants[i], title + skipped);
}

static void run_track(const struct track *track, const regex_t *filter)
{
	CAMRING_AUTO_FREE char *sizes = strdup(options.sizes);
	const struct row *row;

	for (char *rest = sizes, *size; (size = strsep(&rest, ","));)
		for (size_t i = 0; (row = row_get(i, options.all)); i++)
			run_row(track, row, size, filter);
}

static int worst_first(const void *a, const void *b)
{
	double gap_a = ((const struct result *)a)->gap, gap_b = ((const struct result *)b)->gap;

	return (gap_a < gap_b) - (gap_a > gap_b);
}

static void report(void)
{
	size_t met = 0;

	if (result_count)
		qsort(results, result_count, sizeof(*results), worst_first);
	printf("\nMedians in microseconds. gap: camring's time over its target's; up to 1 meets "
	       "it.\n"
	       "/limit: camring's time over the limit's. ahead: the fastest peer's over "
	       "camring's.\n\n");
	printf("%5s %-7s %-50s %8s %8s %6s %6s  %s\n", "gap", "on", "conversion", "camring",
	       "limit", "/limit", "ahead", "peers");
	for (size_t i = 0; i < result_count; i++) {
		puts(results[i].line);
		met += results[i].gap <= 1;
	}
	printf("\n%zu of %zu meet their targets; %zu failed.\n", met, result_count, failures);
}

static error_t parse_option(int key, char *argument, [[maybe_unused]] struct argp_state *state)
{
	if (key == 's')
		options.sizes = strcmp(argument, "all") == 0 ? ALL_SIZES : argument;
	else if (key == 'a')
		options.all = true;
	else if (key == 't')
		options.budget_ms = atoi(argument);
	else if (key == ARGP_KEY_ARG && !*options.filter)
		options.filter = argument;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

int main(int argc, char **argv)
{
	static const struct argp_option flags[] = {
		{ "sizes", 's', "LIST", 0,
		  "WxH,WxH... or all; WxH+ pads the input's rows (default: " USUAL_SIZES ")" },
		{ "all", 'a', NULL, 0, "Add every input, output and operation to the main rows" },
		{ "time", 't', "MS", 0, "How long to time each row (default: 150)" },
		{},
	};
	static const struct argp parser = {
		flags, parse_option, "[REGEX]",
		"Times camring's conversions beside their peers and their physical limit.\v"
		"REGEX picks among titles such as \"device yuyv to rgb8 1920x1080\". The exit "
		"status "
		"tells of wrong results, not of slow ones."
	};
	regex_t filter;

	argp_parse(&parser, argc, argv, 0, NULL, NULL);
	if (regcomp(&filter, options.filter, REG_EXTENDED | REG_NOSUB) != 0) {
		fprintf(stderr, "'%s' is not a regular expression\n", options.filter);
		return EXIT_FAILURE;
	}
	for (const struct track *const *track = bench_start(); *track; track++)
		run_track(*track, &filter);
	regfree(&filter);
	report();
	return failures || !result_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
