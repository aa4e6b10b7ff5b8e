// SPDX-License-Identifier: MIT
/* camring probe. Its text is an INI file, with all that it found in the comments. */
#include <argp.h>
#include <errno.h>
#include <error.h>
#include <string.h>

#include "common/cleanup.h"
#include "common/macros.h"
#include "tools/commands.h"
#include "tools/probe-survey.h"

#define COLUMNS 100

/* A comment that goes on in a new line when it gets too long. */
struct comment {
	FILE *out;
	int column;
};

PRINTF_LIKE(2, 3) static void comment_add(struct comment *comment, const char *format, ...)
{
	char text[2048], *rest;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *word = strtok_r(text, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest)) {
		if (comment->column + strlen(word) >= COLUMNS)
			comment->column = fprintf(comment->out, "\n;      ") - 1;
		comment->column += fprintf(comment->out, " %s", word);
	}
}

static struct comment comment_start(FILE *out, const char *lead)
{
	return (struct comment){ out, fprintf(out, ";%s", lead) };
}

static void print_sentence(FILE *out, const char *start, const char *rest)
{
	struct comment comment = comment_start(out, "");

	comment_add(&comment, "%s %s", start, rest);
	fputc('\n', out);
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static long long integer_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static int print_format(FILE *out, const json_t *mode)
{
	const char *name = text_of(mode, "format");

	return fprintf(out, ";   %-7s %-13s", text_of(mode, "fourcc"),
		       name ? name : "(unsupported)");
}

static void print_mode(FILE *out, const json_t *mode)
{
	const json_t *rates = json_object_get(mode, "fps"), *rate;
	const char *joint = json_is_true(json_object_get(mode, "fps_is_range")) ? " to" : ",";
	size_t i;
	struct comment comment = { out, print_format(out, mode) };

	comment_add(&comment, "%s", text_of(mode, "size"));
	json_array_foreach(rates, i, rate)
		comment_add(&comment, "%s%.4g%s", i ? "" : "at ", json_real_value(rate),
			    i + 1 < json_array_size(rates) ? joint : " fps");
	fputc('\n', out);
}

static void print_control(FILE *out, const json_t *control)
{
	const json_t *value = json_object_get(control, "value"), *item;
	const char *type = text_of(control, "type");
	struct comment comment = comment_start(out, "  ");
	size_t i;

	comment_add(&comment, "control.%s", text_of(control, "name"));
	if (json_is_integer(value))
		comment_add(&comment, "= %lld", (long long)json_integer_value(value));
	if (json_is_true(json_object_get(control, "read_only")))
		comment_add(&comment, "; read-only");
	else if (strcmp(type, "integer") == 0)
		comment_add(&comment, "; %lld to %lld, default %lld",
			    integer_of(control, "minimum"), integer_of(control, "maximum"),
			    integer_of(control, "default"));
	else
		comment_add(&comment, "; %s", type);
	json_array_foreach(json_object_get(control, "items"), i, item)
		comment_add(&comment, "%lld=%s", integer_of(item, "value"), text_of(item, "name"));
	fputc('\n', out);
}

static bool modes_share(const json_t *modes, size_t a, size_t b, const char *key)
{
	return json_equal(json_object_get(json_array_get(modes, a), key),
			  json_object_get(json_array_get(modes, b), key));
}

static bool modes_repeat(const json_t *modes, size_t before, size_t start, size_t end)
{
	bool same = end - start == start - before;

	for (size_t i = 0; same && i < end - start; i++)
		same = modes_share(modes, before + i, start + i, "size") &&
		       modes_share(modes, before + i, start + i, "fps");
	return same;
}

/* Some drivers have the same long list for each of many formats. */
static void print_modes(FILE *out, const json_t *modes)
{
	fputs("; Modes:\n", out);
	for (size_t before = 0, start = 0, end = 0; start < json_array_size(modes); start = end) {
		while (modes_share(modes, start, end, "fourcc"))
			end++;
		if (end - start > 1 && modes_repeat(modes, before, start, end)) {
			print_format(out, json_array_get(modes, start));
			fputs(" the same sizes and rates\n", out);
		} else {
			for (size_t i = start; i < end; i++)
				print_mode(out, json_array_get(modes, i));
		}
		before = start;
	}
}

static void print_controls(FILE *out, const json_t *controls)
{
	if (json_array_size(controls))
		fputs("; Controls:\n", out);
	for (size_t i = 0; i < json_array_size(controls); i++)
		print_control(out, json_array_get(controls, i));
}

static void print_stream(FILE *out, const char *name)
{
	fprintf(out, "\n[stream %s]\ncamera = %s\nformat = rgb8\n", name, name);
}

/* Returns whether it can be used. */
static bool print_camera(FILE *out, const json_t *camera)
{
	json_t *choice = json_object_get(camera, "default"), *value;
	const char *name = basename(text_of(camera, "node")), *key;
	bool usable = json_is_object(choice);

	fputc('\n', out);
	if (text_of(camera, "error")) {
		print_sentence(out, "Left out:", text_of(camera, "error"));
		return false;
	}
	fprintf(out, "; %s: %s (%s, %s)\n", text_of(camera, "node"), text_of(camera, "card"),
		text_of(camera, "driver"), text_of(camera, "bus"));
	if (usable)
		fprintf(out, "[camera %s]\ndevice = %s\n", name, text_of(camera, "device"));
	else
		print_sentence(out, "Left out:", "camring reads none of its formats.");
	json_object_foreach(choice, key, value)
		fprintf(out, "%s = %s\n", key, json_string_value(value));
	print_modes(out, json_object_get(camera, "modes"));
	print_controls(out, json_object_get(camera, "controls"));
	if (usable)
		print_stream(out, name);
	return usable;
}

static void print_ini(FILE *out, const json_t *survey)
{
	const json_t *camera;
	bool any = false;
	size_t i;

	print_sentence(out,
		       "Back end:", text_of(json_object_get(survey, "backend"), "description"));
	json_array_foreach(json_object_get(survey, "cameras"), i, camera) any |=
		print_camera(out, camera);
	if (any)
		return;
	fputs("\n; No usable camera was found, so this is a test pattern.\n"
	      "[camera bars]\ndevice = pattern:bars\n",
	      out);
	print_stream(out, "bars");
}

static int print_json(json_t *survey)
{
	CAMRING_AUTO_FREE char *ini = NULL;
	size_t size;
	FILE *out = open_memstream(&ini, &size);

	if (!out)
		return -1;
	print_ini(out, survey);
	if (fclose(out) != 0 || json_object_set_new(survey, "ini", json_string(ini)) < 0)
		return -1;
	json_dumpf(survey, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(8));
	putchar('\n');
	return 0;
}

static error_t parse_option(int key, [[maybe_unused]] char *argument, struct argp_state *state)
{
	if (key != 'j')
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

int command_probe(int argc, char **argv)
{
	static const struct argp_option options[] = { { "json", 'j', NULL, 0, "Print JSON" }, {} };
	static const struct argp parser = {
		options, parse_option, NULL,
		"List the cameras, their modes and controls, and the GPU, as a working "
		"configuration.\vExample: camring probe > camring.ini && camringd -c camring.ini"
	};
	bool json = false;

	argp_parse(&parser, argc, argv, 0, NULL, &json);

	json_auto_t *survey = probe_survey();

	if (!survey || (json && print_json(survey) < 0)) {
		error(0, ENOMEM, "cannot describe the cameras");
		return EXIT_FAILURE;
	}
	if (!json)
		print_ini(stdout, survey);
	return EXIT_SUCCESS;
}
