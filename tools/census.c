// SPDX-License-Identifier: MIT
#include "tools/census.h"

#include <dirent.h>
#include <errno.h>
#include <error.h>
#include <poll.h>
#include <string.h>
#include <wchar.h>

#include "reader/route.h"
#include "tools/common.h"

#define ANSWER_MS 5000
#define LATER_ANSWER_MS 100 /* once a daemon has let the whole time pass */
#define ATTEMPTS 3

static error_t parse_option(int key, [[maybe_unused]] char *text, struct argp_state *state)
{
	struct census_request *request = state->input;

	if (key == 'j') {
		request->json = true;
	} else if (key == ARGP_KEY_ARGS) {
		request->names = state->argv + state->next;
		request->name_count = state->argc - state->next;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option options[] = { { "json", 'j', NULL, 0, "Print JSON" }, {} };

const struct argp census_argp = { options, parse_option, "[STREAM...]" };

/* Readers choose their own names, which must not steer the terminal. */
static char *make_printable(char *text)
{
	json_t *as_utf8 = json_string(text);

	for (unsigned char *at = (unsigned char *)text; *at; at++) {
		if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
			at[0] = at[1] = '?';
		else if (*at < ' ' || *at == 0x7f || (*at > 0x7f && !as_utf8))
			*at = '?';
	}
	json_decref(as_utf8);
	return text;
}

static char *printable_copy(const char *text)
{
	return make_printable(or_exit(strdup(text)));
}

static void make_status_printable(struct ring_status *status)
{
	make_printable(status->notes.camera);
	make_printable(status->notes.backend);
	make_printable(status->notes.path);
	make_printable(status->notes.problem);
	for (uint64_t i = 0; i < status->reader_count; i++)
		make_printable(status->readers[i].program);
}

static int converse(int socket, int patience_ms, struct ring_status *status)
{
	const struct ring_hello hello = { RING_PREAMBLE, RING_QUERY };
	struct pollfd answer = { socket, POLLIN };
	CAMRING_AUTO_CLOSE int unwanted = -1;
	int err = ring_send(socket, &hello, sizeof(hello), -1);

	if (err < 0)
		return err;
	if (poll(&answer, 1, patience_ms) == 0)
		return -ETIMEDOUT;

	ssize_t size = ring_receive(socket, status, sizeof(*status), &unwanted);

	return size < 0 ? (int)size : ring_status_check(status, size) ? 0 : -EPROTO;
}

static int query(struct route *route, int patience_ms, struct ring_status *status)
{
	int err = -ECONNRESET;

	/* A reload hangs up on those who are waiting. */
	for (int attempt = 0; attempt < ATTEMPTS && err == -ECONNRESET; attempt++) {
		CAMRING_AUTO_CLOSE int socket = route_connect(route);

		if (socket < 0)
			return socket;
		err = converse(socket, patience_ms, status);
	}
	return err < 0 ? route_fail(route, err) : 0;
}

/* A socket that a killed daemon left behind is no stream, unless it was @asked for. */
static void add(struct census *census, const char *name, const char *address, bool asked)
{
	CAMRING_AUTO_FREE struct ring_status *status = or_exit(calloc(1, sizeof(*status)));
	struct route route;
	int err = route_init(&route, address);

	if (err == 0)
		err = query(&route, census->timed_out ? LATER_ANSWER_MS : ANSWER_MS, status);
	census->timed_out |= err == -ETIMEDOUT;
	if (!asked && (err == -ENOENT || err == -EPROTOTYPE))
		return;
	if (err == 0)
		make_status_printable(status);
	census->streams = or_exit(
		reallocarray(census->streams, census->count + 1, sizeof(struct census_entry)));
	census->streams[census->count++] = (struct census_entry){
		.name = printable_copy(name),
		.path = printable_copy(route.count ? route_path(&route) : address),
		.status = err == 0 ? CAMRING_MOVE(status) : NULL,
		.failure = err < 0 ? printable_copy(camring_last_error()) : NULL,
	};
}

static int may_be_stream(const struct dirent *entry)
{
	return ring_name_is_valid(entry->d_name) &&
	       (entry->d_type == DT_SOCK || entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN);
}

static bool is_listed(const struct census *census, const char *name)
{
	for (size_t i = 0; i < census->count; i++)
		if (strcmp(census->streams[i].name, name) == 0)
			return true;
	return false;
}

/* A stream that one in an earlier directory hides goes by its path, as it does for readers. */
static void add_directory(struct census *census, const char *directory)
{
	CAMRING_AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(directory, &entries, may_be_stream, versionsort);

	if (count < 0 && errno != ENOENT)
		error(0, errno, "cannot look in %s", directory);
	for (int i = 0; i < count; i++) {
		char path[PATH_MAX + NAME_MAX + 2];

		snprintf(path, sizeof(path), "%s/%s", directory, entries[i]->d_name);
		add(census, is_listed(census, entries[i]->d_name) ? path : entries[i]->d_name, path,
		    false);
		free(entries[i]);
	}
}

struct census *census_take(const struct census_request *request)
{
	struct census *census = or_exit(calloc(1, sizeof(*census)));
	struct ring_directories directories = {};

	if (!request->name_count)
		ring_find_directories(&directories);
	for (unsigned i = 0; i < directories.count; i++)
		add_directory(census, directories.at[i]);
	for (size_t i = 0; i < request->name_count; i++)
		add(census, request->names[i], request->names[i], true);
	return census;
}

void census_free(struct census *census)
{
	if (!census)
		return;
	for (size_t i = 0; i < census->count; i++) {
		free(census->streams[i].name);
		free(census->streams[i].path);
		free(census->streams[i].status);
		free(census->streams[i].failure);
	}
	free(census->streams);
	free(census);
}

bool census_complain(const struct census *census)
{
	struct ring_directories directories;
	bool answered = true;

	ring_find_directories(&directories);
	if (!census->count)
		error(0, 0, "no streams in %s%s%s; is camringd running, and does it see a camera?",
		      directories.at[0], directories.count > 1 ? " or " : "",
		      directories.count > 1 ? directories.at[1] : "");
	for (size_t i = 0; i < census->count; i++) {
		if (census->streams[i].failure) {
			error(0, 0, "%s", census->streams[i].failure);
			answered = false;
		}
	}
	return answered;
}

/* A character takes 0, 1 or 2 of a terminal's columns, whatever its length in bytes. */
static int columns_of(const char *text)
{
	size_t bytes = strlen(text);
	wchar_t *wide = or_exit(calloc(bytes + 1, sizeof(*wide)));
	int columns = 0;

	mbstowcs(wide, text, bytes);
	/* One that is newer than the C library gets -1, and counts as 1. */
	for (const wchar_t *at = wide; *at; at++)
		columns += abs(wcwidth(*at));
	free(wide);
	return columns;
}

int census_name_width(const struct census *census)
{
	int width = columns_of("STREAM");

	for (size_t i = 0; i < census->count; i++)
		width = MAX(width, columns_of(census->streams[i].name));
	return width;
}

void print_padded(const char *text, int width)
{
	printf("%s%*s", text, MAX(width - columns_of(text), 0), "");
}
