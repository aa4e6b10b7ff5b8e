// SPDX-License-Identifier: MIT
#include <argp.h>
#include <errno.h>
#include <error.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/macros.h"
#include "settings/setting.h"
#include "tools/commands.h"

#define EXIT_USAGE 2

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "list", command_list, "List the streams" },
	{ "stat", command_stat, "Show each stream's path, memory, drops and readers" },
	{ "top", command_top, "Watch rates, latencies and losses" },
	{ "snap", command_snap, "Save a frame as a PNG" },
	{ "cat", command_cat, "Write every frame to standard output" },
	{ "probe", command_probe, "List the cameras and the GPU, as a working configuration" },
	{ "convert", command_convert, "Convert a file of frames, as the daemon would" },
	{},
};

static void print_usage(FILE *out)
{
	fputs("Usage: camring COMMAND [OPTION...]\n\n", out);
	for (const struct command *command = commands; command->name; command++)
		fprintf(out, "  %-9s%s\n", command->name, command->summary);
	fputs("\n`camring COMMAND --help` tells more.\n", out);
}

static int run(const struct command *command, int argc, char **argv)
{
	static char name[32];

	snprintf(name, sizeof(name), "camring %s", command->name);
	argv[0] = program_invocation_name = program_invocation_short_name = name;
	argp_err_exit_status = EXIT_USAGE;
	return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
	struct suggestion suggestion = { .typed = argv[0] };

	if (!strcmp(argv[0], "help") && argc > 1)
		return dispatch(2, (char *[]){ argv[1], "--help", NULL });
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "-V")) {
		puts(argp_program_version);
		return EXIT_SUCCESS;
	}
	for (const struct command *command = commands; command->name; command++) {
		if (!strcmp(argv[0], command->name))
			return run(command, argc, argv);
		suggestion_offer(&suggestion, command->name);
	}
	if (suggestion.best)
		error(0, 0, "no command '%s'; did you mean '%s'?", argv[0], suggestion.best);
	else
		error(0, 0, "no command '%s'; `camring --help` lists them", argv[0]);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	program_invocation_name = program_invocation_short_name;
	setlocale(LC_CTYPE, "C.UTF-8"); /* names are UTF-8, whatever the user's locale */
	argp_program_version = "camring " VERSION;
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}

	int status = dispatch(argc - 1, argv + 1);

	if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
		error(0, errno, "cannot write to standard output");
		return EXIT_FAILURE;
	}
	return status;
}
