// SPDX-License-Identifier: MIT
#include "daemon/camera.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>

#include "daemon/log.h"
#include "daemon/timer.h"
#include "daemon/worker.h"

#define FIRST_RETRY_NS (50 * NS_PER_MS)
#define ABSENT_RETRY_NS NS_PER_S /* containers get no hot-plug events */
#define FAULT_RETRY_NS (5 * NS_PER_S)
#define ROOM_RETRY_NS NS_PER_S

struct camera {
	struct feed feed; /* first, so that a feed leads back here */
	struct camera_host *host;
	const struct camera_config *config;
	struct stream *streams[CONFIG_MAX_CAMERA_STREAMS];
	unsigned stream_count;

	struct worker *worker; /* NULL while closed */
	struct source_info info;
	int news_fd;
	sd_event_source *news;
	sd_event_source *retry; /* opens it, or once it is open, tries its streams again */
	int64_t retry_ns;	/* the last delay; 0 if all has been well since the last frame */
	bool settled;
	bool provisional; /* its device keys may yet be refused */

	struct log_limit troubles, misfits;  /* apart, so that flapping hides no lasting fault */
	struct camring_error logged_trouble; /* "" once its end is logged too */
	struct source_info logged_info;
};

const char *camera_name(const struct camera *camera)
{
	return camera->config->section.name;
}

struct camring_engine *camera_engine(const struct camera *camera)
{
	return camera->feed.fanout.engine;
}

const char *camera_condition(const struct camera *camera)
{
	if (camera->feed.idle)
		return "idle";
	return camera->feed.state == CAMRING_STREAMING ? "streaming"
	       : camera->feed.state == CAMRING_STALLED ? "stalled"
						       : "offline";
}

bool camera_has_settled(const struct camera *camera)
{
	return camera->settled;
}

bool camera_is_opening(const struct camera *camera)
{
	return camera->worker && !camera->settled;
}

int64_t camera_busy_ns(const struct camera *camera)
{
	return camera->worker ? worker_busy_ns(camera->worker) : 0;
}

/* A NULL @problem leaves the last. */
static void set_state(struct camera *camera, enum camring_state state, const char *problem)
{
	camera->feed.state = state;
	if (problem)
		snprintf(camera->feed.problem, sizeof(camera->feed.problem), "%s", problem);
	for (unsigned i = 0; i < camera->stream_count; i++) {
		stream_describe(camera->streams[i]);
		stream_show_state(camera->streams[i]);
	}
	camera->host->changed(camera->host);
}

static bool has_readers(const struct camera *camera)
{
	for (unsigned i = 0; i < camera->stream_count; i++)
		if (stream_has_readers(camera->streams[i]))
			return true;
	return false;
}

static bool is_wanted(const struct camera *camera)
{
	return !camera->config->on_demand || has_readers(camera);
}

static void close_device(struct camera *camera)
{
	worker_free(CAMRING_MOVE(camera->worker));
	sd_event_source_set_enabled(camera->retry, SD_EVENT_OFF);
}

static void go_idle(struct camera *camera)
{
	close_device(camera);
	camera->feed.idle = camera->settled = true;
	camera->retry_ns = 0;
	set_state(camera, CAMRING_OFFLINE, NULL);
}

/* Says each trouble once, and keeps a camera that flaps from flooding the log. */
static void log_trouble(struct camera *camera, int priority, const char *lead,
			const struct camring_error *error)
{
	struct log_limit *limit = priority == LOG_ERR ? &camera->misfits : &camera->troubles;

	if (strcmp(error->text, camera->logged_trouble.text) == 0 ||
	    !log_limit_pass(limit, monotonic_ns()))
		return;
	log_camera(priority, camera_name(camera), "%s: %s", lead, error->text);
	camera->logged_trouble = *error;
}

static void retry_later(struct camera *camera, int err)
{
	bool absent = err == -ENODEV || err == -ENOLINK || err == -ESTALE || err == -ETIMEDOUT;

	camera->retry_ns = CLAMP(2 * camera->retry_ns, FIRST_RETRY_NS,
				 absent ? ABSENT_RETRY_NS : FAULT_RETRY_NS);
	oneshot_start(camera->retry, camera->retry_ns);
}

/* Until it has settled, a fault of the configuration is the host's to report. */
static void report_misfit(struct camera *camera, const char *lead, int err,
			  const struct camring_error *error)
{
	if (camera->settled || camera->config->on_demand)
		log_trouble(camera, LOG_ERR, lead, error);
	else
		camera->host->refused(camera->host, err, error);
}

static void fail(struct camera *camera, int err, struct camring_error *error)
{
	bool stalled = err == -ETIMEDOUT;

	if (err == -EINVAL)
		report_misfit(camera, "offline",
			      section_locate(&camera->config->section, err, error), error);
	else
		log_trouble(camera, LOG_WARNING, stalled ? "stalled" : "offline", error);
	close_device(camera);
	camera->feed.outages += camera->feed.state == CAMRING_STREAMING;
	camera->feed.info = NULL;
	camera->settled = true;
	set_state(camera, stalled ? CAMRING_STALLED : CAMRING_OFFLINE, error->text);
	if (is_wanted(camera))
		retry_later(camera, err);
}

static void report_breakdown(struct camera *camera, const struct camring_error *error)
{
	log_camera(LOG_ERR, camera_name(camera), "the conversion failed, so the daemon exits: %s",
		   error->text);
	camera->host->broken(camera->host);
}

/* Memory and descriptors come back unannounced, as when readers let go of an old ring. */
static void retry_if_passing(struct camera *camera, int err)
{
	if (camera->worker && err < 0 && err != -EINVAL)
		oneshot_start(camera->retry, ROOM_RETRY_NS);
}

/* Brings the streams in step with the mode. Those that are already are not touched. */
static void plan_streams(struct camera *camera, bool first_try)
{
	for (unsigned i = 0; i < camera->stream_count; i++) {
		struct stream *stream = camera->streams[i];
		struct camring_error error;
		int err = stream_update(stream, stream_config(stream), false, &error);

		if (err == -EIO)
			report_breakdown(camera, &error);
		else if (err < 0 && first_try)
			report_misfit(camera, "a stream is offline", err, &error);
		retry_if_passing(camera, err);
	}
}

static void on_opened(struct camera *camera, const struct worker_report *report)
{
	camera->info = report->info;
	camera->info.path[0] = '\0'; /* not known before the start */
	camera->feed.info = &camera->info;
	plan_streams(camera, true);
	worker_set_has_readers(camera->worker, has_readers(camera));
	if (is_wanted(camera)) {
		worker_proceed(camera->worker);
		return;
	}
	camera->feed.problem[0] = camera->logged_trouble.text[0] = '\0';
	go_idle(camera);
}

static void log_mode(struct camera *camera)
{
	const struct source_info *info = &camera->info;
	bool first = !camera->logged_info.input.format;

	if (memcmp(info, &camera->logged_info, sizeof(*info)) == 0 ||
	    (!first && !log_limit_pass(&camera->troubles, monotonic_ns())))
		return;
	log_camera(LOG_INFO, camera_name(camera), "%s, %s %ux%u at %.4g fps", info->name,
		   info->mjpeg ? "mjpeg" : info->input.format->name, info->input.size.width,
		   info->input.size.height, info->fps);
	if (*info->warning)
		log_camera(LOG_WARNING, camera_name(camera), "%s", info->warning);
	memcpy(&camera->logged_info, info, sizeof(*info));
}

static void show_streaming(struct camera *camera)
{
	if (*camera->logged_trouble.text && *camera->feed.problem)
		log_camera(LOG_INFO, camera_name(camera), "streaming%s",
			   log_limit_holds_back(&camera->troubles, monotonic_ns())
				   ? "; further outages may go unlogged, but `camring stat` counts "
				     "them"
				   : "");
	if (*camera->feed.problem)
		camera->logged_trouble.text[0] = '\0';
	set_state(camera, CAMRING_STREAMING, "");
}

static void on_started(struct camera *camera, const struct worker_report *report)
{
	memcpy(&camera->info, &report->info, sizeof(report->info));
	camera->settled = true;
	log_mode(camera);
	/* After trouble it takes a frame to be believed, if frames come by themselves. */
	if (camera->retry_ns == 0 || camera->info.stall_timeout_ns == 0)
		show_streaming(camera);
}

static void on_ended(struct camera *camera, const struct worker_report *report)
{
	struct camring_error error = report->error;

	if (report->engine_failed) {
		report_breakdown(camera, &error);
		close_device(camera);
	} else {
		fail(camera, report->err, &error);
	}
}

static int on_news([[maybe_unused]] sd_event_source *source, int fd,
		   [[maybe_unused]] uint32_t events, void *context)
{
	struct camera *camera = context;
	eventfd_t count;

	eventfd_read(fd, &count);
	if (!camera->worker)
		return 0;

	const struct worker_report *report = worker_report(camera->worker);
	unsigned news = worker_take_news(camera->worker);

	if (news & WORKER_OPENED)
		on_opened(camera, report);
	if (news & WORKER_STARTED)
		on_started(camera, report);
	if (news & WORKER_FLOWING) {
		camera->retry_ns = 0;
		show_streaming(camera);
	}
	if (news & WORKER_ENDED)
		on_ended(camera, report);
	return 0;
}

void camera_start(struct camera *camera)
{
	struct camring_error error;

	/* Even an unwanted camera is opened once, so that its streams can be listed with a size. */
	if (camera->worker || (camera->feed.idle && !is_wanted(camera)))
		return;
	sd_event_source_set_enabled(camera->retry, SD_EVENT_OFF);
	camera->feed.idle = false;

	int err = worker_new(&camera->config->settings, &camera->feed.fanout, camera->news_fd,
			     camera->provisional, &camera->worker);

	if (err < 0)
		fail(camera,
		     error_set(&error, -EAGAIN, "cannot start a thread: %s", strerror(-err)),
		     &error);
}

static int on_retry([[maybe_unused]] sd_event_source *source, [[maybe_unused]] uint64_t now_us,
		    void *context)
{
	struct camera *camera = context;

	if (camera->worker)
		plan_streams(camera, false);
	else
		camera_start(camera);
	return 0;
}

static void on_readers_changed(struct feed *feed)
{
	struct camera *camera = (struct camera *)feed;

	if (!is_wanted(camera))
		go_idle(camera);
	else if (camera->worker)
		worker_set_has_readers(camera->worker, has_readers(camera));
	else if (camera->config->on_demand)
		camera_start(camera);
}

static int watch_worker(struct camera *camera)
{
	sd_event *event = camera->host->event;

	camera->news_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (camera->news_fd < 0)
		return -errno;

	int err = sd_event_add_io(event, &camera->news, camera->news_fd, EPOLLIN, on_news, camera);

	if (err >= 0)
		err = oneshot_new(event, on_retry, camera, &camera->retry);
	return err;
}

int camera_new(struct camera_host *host, const struct config *config,
	       const struct camera_config *camera_config, struct camera **out,
	       struct camring_error *error)
{
	CAMRING_AUTO(camera) *camera = calloc(1, sizeof(*camera));

	if (!camera)
		return error_set(error, -ENOMEM, "out of memory");
	camera->host = host;
	camera->config = camera_config;
	camera->feed.event = host->event;
	camera->feed.directory = &host->directory;
	camera->provisional = host->holds_back;
	camera->feed.state = CAMRING_OFFLINE;
	camera->feed.readers_changed = on_readers_changed;

	int err = watch_worker(camera);

	if (err < 0)
		return error_set(error, err, "cannot watch a camera: %s", strerror(-err));
	err = camring_engine_new(config->settings.backend, config->settings.threads,
				 &camera->feed.fanout.engine, error);
	if (err < 0) {
		error->key = "backend";
		return section_locate(&config->section, err, error);
	}
	*out = CAMRING_MOVE(camera);
	return 0;
}

void camera_cancel(struct camera *camera)
{
	worker_cancel(camera->worker);
}

void camera_free(struct camera *camera)
{
	if (!camera)
		return;
	worker_free(camera->worker);
	for (unsigned i = 0; i < camera->stream_count; i++)
		stream_free(camera->streams[i]);
	camring_engine_free(camera->feed.fanout.engine);
	sd_event_source_unref(camera->news);
	sd_event_source_unref(camera->retry);
	descriptor_cleanup(&camera->news_fd);
	free(camera);
}

static bool same_keys(const struct camera_config *one, const struct camera_config *other)
{
	return one->on_demand == other->on_demand &&
	       camera_settings_equal(&one->settings, &other->settings);
}

/* Unlike a camera's name, a stream's is a file's, so its case counts. */
static bool same_name(const struct stream *stream, const struct stream_config *config)
{
	return strcmp(stream_config(stream)->section.name, config->section.name) == 0;
}

struct stream *camera_find_stream(const struct camera *camera, const struct stream_config *config)
{
	for (unsigned i = 0; i < camera->stream_count; i++)
		if (same_name(camera->streams[i], config))
			return camera->streams[i];
	return NULL;
}

const struct source_info *camera_mode(const struct camera *camera,
				      const struct camera_config *config)
{
	return same_keys(config, camera->config) ? camera->feed.info : NULL;
}

void camera_prune(struct camera *camera, const struct config *config)
{
	const struct camera_config *own = config_find_camera(config, camera_name(camera));

	for (unsigned i = camera->stream_count; i-- > 0;) {
		struct stream *stream = camera->streams[i];
		const struct stream_config *next =
			config_find_stream(config, stream_config(stream)->section.name);

		if (next && next->camera == own && same_name(stream, next))
			continue;
		camera->streams[i] = camera->streams[--camera->stream_count];
		stream_free(stream);
	}
}

static int update_stream(struct camera *camera, const struct stream_config *config, bool renew,
			 struct camring_error *error)
{
	struct stream *stream = camera_find_stream(camera, config);
	bool changes = camera->provisional || !stream || !stream_has_keys(stream, config);

	if (!stream) {
		int err = stream_new(&camera->feed, config, &stream, error);

		if (err < 0)
			return err;
		camera->streams[camera->stream_count++] = stream;
	}

	stream_restore_socket(stream);
	stream_hold_back(stream, changes && camera->host->holds_back);

	bool known = !renew && stream_fails_with(stream, config);
	int err = stream_update(stream, config, renew, error);

	retry_if_passing(camera, err);
	return known ? 0 : err; /* A fault that it had already is no reason to refuse a reload. */
}

static void start_afresh(struct camera *camera)
{
	close_device(camera);
	for (unsigned i = 0; i < camera->stream_count; i++)
		stream_withdraw(camera->streams[i]);
	camera->feed.info = NULL;
	camera->provisional = camera->host->holds_back;
	camera->settled = camera->feed.idle = false;
	camera->retry_ns = 0;
	camera->troubles = camera->misfits = (struct log_limit){};
	camera->logged_trouble.text[0] = '\0';
	set_state(camera, CAMRING_OFFLINE, "");
}

int camera_update(struct camera *camera, const struct config *config, struct camring_error *error)
{
	const struct camera_config *old = camera->config;
	const struct camera_config *new = config_find_camera(config, camera_name(camera));
	/* The input's keys include the masks, which no earlier frame may outlive. */
	bool renew =
		memcmp(&old->settings.input, &new->settings.input, sizeof(new->settings.input));
	int err = 0;

	camera->config = new;
	if (!same_keys(old, new))
		start_afresh(camera);
	for (unsigned i = 0; i < config->stream_count; i++) {
		struct camring_error later;

		if (config->streams[i]->camera != new)
			continue;

		int failed = update_stream(camera, config->streams[i], renew, err ? &later : error);

		err = err ? err : failed;
	}
	if (camera->worker)
		worker_set_has_readers(camera->worker, has_readers(camera));
	return err;
}

void camera_restore_sockets(struct camera *camera)
{
	for (unsigned i = 0; i < camera->stream_count; i++)
		stream_restore_socket(camera->streams[i]);
}

void camera_accept(struct camera *camera)
{
	camera->provisional = false;
	for (unsigned i = 0; i < camera->stream_count; i++)
		stream_go_live(camera->streams[i]);
	if (camera->worker)
		worker_accept(camera->worker);
}
