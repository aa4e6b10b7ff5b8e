// SPDX-License-Identifier: MIT
/* The manual against the code. With $CAMRING_UPDATE_DOCS, this rewrites its tables of keys. */
#include <ctype.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>

#include "daemon/config/config.h"
#include "tests/support/support.h"

#define BEGIN "<!-- make update-docs writes from here -->\n"
#define END "<!-- to here -->\n"

static void print_cell(FILE *out, const char *text)
{
	fputc(' ', out);
	for (; *text; text++)
		fprintf(out, "%s%c", strchr("|*<", *text) ? "\\" : "", *text);
	fputs(" |", out);
}

static void print_key(FILE *out, const struct setting *setting)
{
	struct camring_error accepts = {};

	if (strcmp(setting->key, "format") == 0)
		error_append(&accepts, "%s from [Formats](#formats)", setting->accepts);
	else
		setting_explain(setting, &accepts);
	fprintf(out, "| `%s`%s |", setting->key, setting->repeats ? " (repeats)" : "");
	print_cell(out, setting->help);
	print_cell(out, accepts.text);
	print_cell(out, setting->fallback);
	fputc('\n', out);
}

static void print_keys(FILE *out, const char *title, const struct setting *table)
{
	fprintf(out, "\n### %s\n\n| Key | Meaning | Takes | Default |\n|---|---|---|---|\n", title);
	for (; table->key; table++)
		print_key(out, table);
}

static void print_formats(FILE *out)
{
	const struct format *format;

	fputs("\n### Formats\n\n| Name | V4L2 fourcc | Bits | A stream can be converted to it |\n"
	      "|---|---|---|---|\n",
	      out);
	for (uint32_t id = 1; (format = format_get(id)); id++) {
		fprintf(out, "| `%s` |", format->name);
		if (format->fourcc)
			fprintf(out, " `%s`", format->fourcc);
		if (format->fourcc_twin)
			fprintf(out, ", `%s`", format->fourcc_twin);
		fprintf(out, " | %u | %s |\n", format->bits, format->output ? "yes" : "no");
	}
}

static char *with_current_tables(const char *manual)
{
	const char *begin = strstr(manual, BEGIN), *end = strstr(manual, END);
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	ck_assert(begin && end);
	fprintf(out, "%.*s" BEGIN, (int)(begin - manual), manual);
	print_keys(out, "[daemon]", daemon_keys);
	print_keys(out, "[camera NAME]: the device", camera_keys);
	print_keys(out, "[camera NAME] and `convert -i`: the bytes", input_keys);
	print_keys(out, "[stream NAME]: the ring", stream_keys);
	print_keys(out, "[stream NAME] and `convert -o`: the picture", output_keys);
	print_formats(out);
	fprintf(out, "\n%s", end);
	fclose(out);
	return keep(text);
}

START_TEST(the_tables_are_current)
{
	const char *path = source_path("docs/configuration.md");
	const char *current = with_current_tables(read_file(path, NULL));

	if (getenv("CAMRING_UPDATE_DOCS"))
		write_file(path, current, strlen(current));
	ck_assert_msg(strcmp(read_file(path, NULL), current) == 0,
		      "%s is out of date; run make update-docs", path);
}
END_TEST

START_TEST(the_examples_parse)
{
	const char *at = read_file(source_path("docs/configuration.md"), NULL);
	unsigned examples = 0;

	for (; (at = strstr(at, "```ini\n")); examples++) {
		CAMRING_AUTO(config) *config = NULL;
		struct camring_error error;

		at = strchr(at, '\n');

		int err = config_parse("example", at, (size_t)(strstr(at, "```") - at), &config,
				       &error);

		ck_assert_msg(err == 0, "%s", error.text);
	}
	ck_assert_uint_gt(examples, 0);
}
END_TEST

static bool has_heading(const char *page, const char *anchor)
{
	for (const char *at = page; (at = strstr(at, "\n#"));) {
		const char *wanted = anchor;

		for (at += strspn(at + 1, "# ") + 1;
		     (*at == ' ' ? '-' : tolower(*at)) == *wanted && *at; at++)
			wanted++;
		if (!*wanted && *at == '\n')
			return true;
	}
	return false;
}

static void check_links(const char *path)
{
	const char *folder = dirname(text_printf("%s", path));

	for (const char *at = read_file(path, NULL); (at = strstr(at, "]("));) {
		at += 2;

		char *anchor = text_printf("%.*s", (int)strcspn(at, ")"), at);
		const char *name = strsep(&anchor, "#");
		const char *target = *name ? text_printf("%s/%s", folder, name) : path;

		if (strstr(name, "://"))
			continue;
		ck_assert_msg(access(target, R_OK) == 0, "%s links to %s", path, name);
		ck_assert_msg(!anchor || has_heading(read_file(target, NULL), anchor),
			      "%s links to %s#%s", path, name, anchor);
	}
}

START_TEST(every_page_is_listed_once_and_its_links_hold)
{
	const char *readme = source_path("README.md");
	glob_t pages;

	ck_assert_int_eq(glob(text_printf("%s/*.md", source_path("docs")), 0, NULL, &pages), 0);
	for (size_t i = 0; i < pages.gl_pathc; i++) {
		const char *name = strrchr(pages.gl_pathv[i], '/');

		ck_assert_msg(count_occurrences(read_file(readme, NULL),
						text_printf("(docs%s) |", name)) == 1,
			      "the README's table needs one row for docs%s", name);
		check_links(pages.gl_pathv[i]);
	}
	globfree(&pages);
	check_links(readme);
}
END_TEST

/* They are what the tables' rows quote in their first cell. */
START_TEST(the_programs_have_every_message_that_is_explained)
{
	char *page = read_file(source_path("docs/troubleshooting.md"), NULL);
	size_t daemon_size, tool_size, count = 0;
	const char *daemon = read_file(built_path("camringd"), &daemon_size);
	const char *tool = read_file(built_path("camring"), &tool_size);
	bool in_messages = false;

	for (char *line; (line = strsep(&page, "\n"));) {
		in_messages = *line == '|' && (in_messages || strstr(line, "| message |") == line);
		for (char *cell = in_messages ? strtok(line, "|") : NULL;
		     strsep(&cell, "`") && cell; count++) {
			const char *message = strsep(&cell, "`");

			/* Only a build with CUDA has the one, and only one without it the other. */
			ck_assert_msg(
				strstr(message, "cuda-archs") || strstr(message, "nvcc") ||
					memmem(daemon, daemon_size, message, strlen(message)) ||
					memmem(tool, tool_size, message, strlen(message)),
				"no program says '%s'", message);
		}
	}
	ck_assert_uint_gt(count, 0);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_tables_are_current);
	tcase_add_test(tests, the_examples_parse);
	tcase_add_test(tests, every_page_is_listed_once_and_its_links_hold);
	tcase_add_test(tests, the_programs_have_every_message_that_is_explained);
}
