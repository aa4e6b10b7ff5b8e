/* SPDX-License-Identifier: MIT */
/* Asking daemons about their streams. That makes no reader, so it starts no camera. */
#pragma once

#include <argp.h>
#include <jansson.h>

#include "common/cleanup.h"
#include "ring/message.h"

/* All its texts are safe to print, and valid in JSON. */
struct census_entry {
	char *name, *path;
	struct ring_status *status; /* NULL if the query failed */
	char *failure;		    /* then, why */
};

struct census {
	size_t count;
	struct census_entry *streams;
	bool timed_out;
};

struct census_request {
	bool json;
	char **names; /* none: every stream there is */
	size_t name_count;
};

/* Parses --json and the names of streams into a struct census_request. */
extern const struct argp census_argp;

/* Exits if memory runs out. */
struct census *census_take(const struct census_request *request);
void census_free(struct census *census);
CAMRING_DEFINE_AUTO(census)

/* Of that one stream. */
static inline struct census *census_of(const char *name)
{
	return census_take(&(struct census_request){ .names = (char **)&name, .name_count = 1 });
}

/* Says why streams could not be asked, or that there are none. Whether all answered. */
bool census_complain(const struct census *census);

/* The width of a column for the streams' names, under the heading STREAM. */
int census_name_width(const struct census *census);

/* Prints @text, and blanks up to @width of the terminal's columns. */
void print_padded(const char *text, int width);

const char *mode_name(uint32_t mode);

/* The frames published since the one that @reader last took. */
uint64_t reader_lag(const struct ring_status *status, const struct ring_reader_status *reader);

/* A mean in milliseconds, or NAN if @count is 0. */
double mean_ms(uint64_t sum_ns, uint64_t count);

/* null for NAN. */
json_t *json_measure(double value);

/* What `list` prints of a stream, and all that `stat` does. */
json_t *census_entry_brief_json(const struct census_entry *stream);
json_t *census_entry_full_json(const struct census_entry *stream);

/* Takes @json. */
void print_json(json_t *json, size_t flags);
