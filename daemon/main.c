// SPDX-License-Identifier: MIT
#include <argp.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sysexits.h>

#include "daemon/config/config.h"
#include "daemon/log.h"
#include "daemon/service.h"
#include "daemon/stop.h"

#ifndef SYSCONFDIR
#define SYSCONFDIR "/etc"
#endif
#define DEFAULT_CONFIG SYSCONFDIR "/camring/camring.ini"
#define EXIT_USAGE 2

enum { OPTION_CHECK = 256 };

struct arguments {
	const char *config_path;
	bool check;
};

static error_t take_option(int key, char *value, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case 'c':
		arguments->config_path = value;
		return 0;
	case OPTION_CHECK:
		arguments->check = true;
		return 0;
	case ARGP_KEY_ARG:
		argp_error(state, "a configuration file goes after -c, as in -c %s", value);
		return EINVAL;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp parser = {
	.options =
		(const struct argp_option[]){
			{ "config", 'c', "FILE", 0, "Read FILE instead of " DEFAULT_CONFIG },
			{ "check", OPTION_CHECK, NULL, 0,
			  "Check the file and exit, without opening a camera" },
			{},
		},
	.parser = take_option,
	.doc = "Captures cameras, converts their frames, and shares them with any number of "
	       "processes.\v"
	       "If the file names no camera, or the default one is missing, every camera is "
	       "offered "
	       "as an rgb8 stream: video0, video1 and so on. `camring probe` prints a file to "
	       "start "
	       "from.\n\n"
	       "Streams appear in $CAMRING_DIR, else in $XDG_RUNTIME_DIR/camring, or for root "
	       "in " RING_SERVICE_DIRECTORY ". SIGHUP reloads the file.\n\n"
	       "Exit status: 0 after SIGTERM or SIGINT, 78 for a bad configuration, 2 for bad "
	       "options, and 1 for any other failure.",
};

static int check(const struct service_options *options)
{
	CAMRING_AUTO(config) *config = NULL;
	struct camring_error error;

	if (config_load(options->config_path, options->config_optional, &config, &error) < 0) {
		log_error("%s", error.text);
		return EX_CONFIG;
	}
	if (config->automatic)
		log_info("%s names no camera, so every camera would be offered", config->path);
	for (unsigned i = 0; i < config->stream_count; i++)
		log_stream(LOG_INFO, config->streams[i]->section.name, "from camera %s (%s)",
			   config->streams[i]->camera->section.name,
			   config->streams[i]->camera->settings.device);
	return EXIT_SUCCESS;
}

/* Each reader takes a descriptor, and the usual soft limit is meant for select(). */
static void allow_many_readers(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static int serve(struct service_options *options)
{
	struct camring_error error;

	options->stop_fd = stop_watch();
	if (options->stop_fd < 0) {
		log_error("cannot watch signals: %s", strerror(-options->stop_fd));
		return EXIT_FAILURE;
	}
	if (directory_prepare(&options->directory, &error) < 0) {
		log_error("%s", error.text);
		return EXIT_FAILURE;
	}
	allow_many_readers();
	return service_run(options);
}

/* Loading changes the working directory. Links stay, since a reload may find them moved. */
static char *make_absolute(const char *path)
{
	CAMRING_AUTO_FREE char *here = *path == '/' ? NULL : get_current_dir_name();
	char *absolute;

	if (!here)
		return strdup(path);
	return asprintf(&absolute, "%s/%s", here, path) < 0 ? NULL : absolute;
}

int main(int argc, char **argv)
{
	struct arguments arguments = {};

	argp_program_version = "camringd " VERSION;
	argp_err_exit_status = EXIT_USAGE;
	argp_parse(&parser, argc, argv, 0, NULL, &arguments);

	CAMRING_AUTO_FREE char *path =
		make_absolute(arguments.config_path ? arguments.config_path : DEFAULT_CONFIG);
	struct service_options options = { path, !arguments.config_path };

	if (!path) {
		log_error("out of memory");
		return EXIT_FAILURE;
	}
	return arguments.check ? check(&options) : serve(&options);
}
