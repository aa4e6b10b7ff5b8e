// SPDX-License-Identifier: MIT
#include "daemon/service.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sysexits.h>
#include <systemd/sd-daemon.h>
#include <systemd/sd-device.h>

#include "daemon/caretaker.h"
#include "daemon/config/discover.h"
#include "daemon/fleet.h"
#include "daemon/log.h"
#include "daemon/rehearsal.h"
#include "daemon/stop.h"

/*
 * A configuration is on trial until each of its cameras has been tried once. If it fails, a start
 * ends, and a reload goes back to the one before.
 */
struct service {
	struct camera_host host; /* first, so that a host leads back here */
	const struct service_options *options;
	struct fleet fleet;
	struct caretaker caretaker;
	struct config *config, *fallback;
	bool on_trial, started;
	int trial_err;
	bool reload_asked, rescan_asked;
	bool reloading, reload_refused;
	char status[512];
	struct log_limit scans;

	sd_event_source *review;
	sd_device_monitor *monitor;
	uint64_t watchdog_us;
};

/* Callbacks only leave word; review() acts on it, with nothing else on the stack. */
static void ask_for_review(struct camera_host *host)
{
	sd_event_source_set_enabled(((struct service *)host)->review, SD_EVENT_ONESHOT);
}

static void on_refused(struct camera_host *host, int err, const struct camring_error *error)
{
	struct service *service = (struct service *)host;

	log_error("%s", error->text);
	service->trial_err = err;
	ask_for_review(host);
}

static void on_broken(struct camera_host *host)
{
	sd_event_exit(host->event, EXIT_FAILURE);
}

static int discover(struct service *service, struct config *config, struct camring_error *error)
{
	CAMRING_AUTO_FREE struct camera_node *nodes = calloc(MAX_VIDEO_NODES, sizeof(*nodes));
	size_t count = nodes ? camera_nodes_list(nodes, MAX_VIDEO_NODES) : 0;
	bool speak = log_limit_pass(&service->scans, monotonic_ns());

	if (!nodes || config_discover(config, service->config, nodes, count) < 0)
		return error_set(error, -ENOMEM, "out of memory");
	for (size_t i = 0; i < count && speak; i++)
		if (nodes[i].open_error)
			log_warning("cannot open %s: %s%s", nodes[i].path,
				    strerror(-nodes[i].open_error),
				    nodes[i].open_error == -EACCES
					    ? "; join its group, usually video"
					    : "");
	if (!service->started)
		log_info("%s %s, so every camera is offered; %u found so far", config->path,
			 access(config->path, F_OK) < 0 ? "does not exist" : "names no camera",
			 config->camera_count);
	return 0;
}

/* Takes @config over if it gets as far as a trial. */
static int begin_trial(struct service *service, struct config **config, struct camring_error *error)
{
	int err = (*config)->automatic ? discover(service, *config, error) : 0;

	if (err == 0 && service->started)
		err = rehearse(&service->fleet, *config, error);
	if (err < 0)
		return err;
	service->fallback = service->config;
	service->config = CAMRING_MOVE(*config);
	service->on_trial = true;
	/* At the start there is nothing to go back to, and a slow camera must hold up no other. */
	service->host.holds_back = service->started;
	return fleet_apply(&service->fleet, service->config, error);
}

static int load(struct service *service, struct camring_error *error)
{
	const struct service_options *options = service->options;
	CAMRING_AUTO(config) *config = NULL;
	int err = caretaker_watch(&service->caretaker, error)
			  ?: config_load(options->config_path, options->config_optional, &config,
					 error);

	if (err < 0)
		return err;
	/* A file that is being rewritten is empty for a moment, and has no masks. */
	if (config->automatic && service->config && !service->config->automatic)
		return error_set(error, -EINVAL,
				 "%s names no camera; to offer every camera, restart the daemon",
				 config->path);
	return begin_trial(service, &config, error);
}

static void try_file(struct service *service)
{
	struct camring_error error;
	int err = load(service, &error);

	service->on_trial = true;
	service->reload_refused = false;
	if (err < 0)
		on_refused(&service->host, err, &error);
}

static void reload(struct service *service)
{
	sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, monotonic_ns() / NS_PER_US);
	log_info("reloading %s", service->config->path);
	service->reloading = true;
	try_file(service);
}

static void rescan(struct service *service)
{
	CAMRING_AUTO(config) *config = NULL;
	struct camring_error error;
	int err = config_parse(service->config->path, "", 0, &config, &error);

	if (err == 0) {
		config->settings = service->config->settings;
		err = begin_trial(service, &config, &error);
	}
	if (err < 0)
		on_refused(&service->host, err, &error);
}

static void fall_back(struct service *service)
{
	log_warning("the configuration stays as it was");
	service->reload_refused = true;
	if (!service->fallback)
		return;
	fleet_restore(&service->fleet, service->fallback);
	config_free(service->config);
	service->config = CAMRING_MOVE(service->fallback);
}

static void tell_status(struct service *service)
{
	char cameras[sizeof(service->status) - 64], status[sizeof(service->status)];

	fleet_describe(&service->fleet, cameras, sizeof(cameras));
	snprintf(status, sizeof(status), "%s%s", cameras,
		 service->reload_refused ? "; the last reload was refused" : "");
	if (strcmp(status, service->status) != 0)
		sd_notifyf(0, "STATUS=%s", status);
	memcpy(service->status, status, sizeof(status));
}

static void end_trial(struct service *service)
{
	fleet_accept(&service->fleet);
	config_free(CAMRING_MOVE(service->fallback));
	service->on_trial = false;
	if (CAMRING_TAKE(service->reloading, false) && !service->reload_refused)
		log_info("reloaded");
	if (!service->started)
		log_info("ready; the streams are in %s", service->host.directory.path);
	service->started = true;
	sd_notify(0, "READY=1");
}

static int review([[maybe_unused]] sd_event_source *source, void *context)
{
	struct service *service = context;

	/* Going back now would make the main loop wait for that camera, and new readers with it. */
	if (service->trial_err && service->fallback && fleet_is_opening(&service->fleet))
		return 0;

	int err = CAMRING_TAKE(service->trial_err, 0);

	if (err < 0 && !service->started)
		return sd_event_exit(service->host.event,
				     err == -EINVAL ? EX_CONFIG : EXIT_FAILURE);
	if (err < 0)
		fall_back(service);
	tell_status(service);
	if (!fleet_has_settled(&service->fleet))
		return 0;
	if (service->on_trial)
		end_trial(service);

	if (CAMRING_TAKE(service->reload_asked, false))
		reload(service);
	else if (CAMRING_TAKE(service->rescan_asked, false) && service->config->automatic)
		rescan(service);
	if (service->on_trial)
		ask_for_review(&service->host);
	return 0;
}

static int on_hangup([[maybe_unused]] sd_event_source *source,
		     [[maybe_unused]] const struct signalfd_siginfo *signal, void *context)
{
	struct service *service = context;

	service->reload_asked = true;
	ask_for_review(&service->host);
	return 0;
}

static int on_hot_plug([[maybe_unused]] sd_device_monitor *monitor,
		       [[maybe_unused]] sd_device *device, void *context)
{
	struct service *service = context;

	if (!service->trial_err)
		fleet_start(&service->fleet);
	service->rescan_asked = true;
	ask_for_review(&service->host);
	return 0;
}

static int on_stop(sd_event_source *source, [[maybe_unused]] int fd,
		   [[maybe_unused]] uint32_t events, [[maybe_unused]] void *context)
{
	return sd_event_exit(sd_event_source_get_event(source), EXIT_SUCCESS);
}

/* Feeds the watchdog only while the main loop runs and no camera thread is stuck. */
static int on_watchdog(sd_event_source *source, [[maybe_unused]] uint64_t due_us, void *context)
{
	const struct service *service = context;

	for (unsigned i = 0; i < service->fleet.count; i++) {
		const struct camera *camera = service->fleet.cameras[i];
		int64_t busy_ns = camera_busy_ns(camera);

		if (busy_ns > (int64_t)service->watchdog_us * NS_PER_US) {
			log_camera(LOG_ERR, camera_name(camera),
				   "its thread has been stuck for %.1f s, so the watchdog ends the "
				   "daemon",
				   (double)busy_ns / NS_PER_S);
			return sd_notify(0, "WATCHDOG=trigger");
		}
	}
	sd_notify(0, "WATCHDOG=1");
	sd_event_source_set_time(source, monotonic_ns() / NS_PER_US + service->watchdog_us / 3);
	return sd_event_source_set_enabled(source, SD_EVENT_ONESHOT);
}

static void watch_hot_plug(struct service *service)
{
	int err = sd_device_monitor_new(&service->monitor);

	if (err >= 0)
		err = sd_device_monitor_filter_add_match_subsystem_devtype(service->monitor,
									   "video4linux", NULL);
	if (err >= 0)
		err = sd_device_monitor_attach_event(service->monitor, service->host.event);
	if (err >= 0)
		err = sd_device_monitor_start(service->monitor, on_hot_plug, service);
	if (err < 0)
		log_info("no hot-plug events (%s); a missing camera is looked for every second",
			 strerror(-err));
}

static int watch_events(struct service *service)
{
	int err = sd_event_new(&service->host.event);
	sd_event *event = service->host.event;

	if (err >= 0)
		err = sd_event_add_defer(event, &service->review, review, service);
	if (err >= 0)
		err = sd_event_add_signal(event, NULL, SIGHUP, on_hangup, service);
	if (err >= 0)
		err = sd_event_add_io(event, NULL, service->options->stop_fd, EPOLLIN, on_stop,
				      NULL);
	if (err >= 0 && sd_watchdog_enabled(0, &service->watchdog_us) > 0)
		err = sd_event_add_time(event, NULL, CLOCK_MONOTONIC, 0, service->watchdog_us / 10,
					on_watchdog, service);
	return err;
}

int service_run(const struct service_options *options)
{
	struct service service = {
		.host = { NULL, options->directory, ask_for_review, on_refused, on_broken },
		.options = options,
		.fleet.host = &service.host,
		.caretaker.fleet = &service.fleet,
	};
	int status = watch_events(&service);

	if (status >= 0) {
		watch_hot_plug(&service);
		try_file(&service);
		status = sd_event_loop(service.host.event);
	}
	if (status < 0)
		log_error("the event loop failed: %s", strerror(-status));
	status = status < 0 ? EXIT_FAILURE : status;
	stop_soon(status);
	sd_notify(0, "STOPPING=1");
	caretaker_stop(&service.caretaker);
	fleet_clear(&service.fleet);
	config_free(service.config);
	config_free(service.fallback);
	sd_device_monitor_unref(service.monitor);
	sd_event_source_unref(service.review);
	sd_event_unref(service.host.event);
	return status;
}
