// SPDX-License-Identifier: MIT
#include "tests/support/camringd.h"

#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CHECK_ALIVE_MS 10
#define LONGEST_NOTIFICATION 2048

/* A named socket queues ten messages and then stops the daemon; a pair queues hundreds. */
static void *relay_notifications(void *context)
{
	const int *fds = context;
	char message[LONGEST_NOTIFICATION];
	ssize_t length;

	while ((length = recv(fds[0], message, sizeof(message), 0)) >= 0)
		send(fds[1], message, (size_t)length, MSG_DONTWAIT);
	return NULL;
}

static int listen_for_notifications(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int *fds = keep(calloc(3, sizeof(*fds)));
	sigset_t all, before;
	pthread_t relay;

	fds[0] = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	ck_assert_int_eq(bind(fds[0], (struct sockaddr *)&address, sizeof(address)), 0);
	ck_assert_int_eq(
		socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, fds + 1), 0);
	sigfillset(&all); /* Signals are for the test's own thread. */
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ck_assert_int_eq(pthread_create(&relay, NULL, relay_notifications, fds), 0);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_detach(relay);
	return fds[2];
}

struct camringd *camringd_new(const char *ini, const char *const *environment)
{
	struct camringd *daemon = keep(calloc(1, sizeof(*daemon)));
	const char *notify_path = text_printf("%s/notify", temp_dir());
	size_t count = 0;

	while (environment && environment[count])
		count++;
	daemon->directory = temp_dir();
	daemon->config_path = ini ? temp_file("camring.ini", ini) : NULL;
	daemon->notify_fd = listen_for_notifications(notify_path);
	daemon->environment = keep(calloc(count + 3, sizeof(char *)));
	daemon->environment[0] = text_printf("CAMRING_DIR=%s", daemon->directory);
	daemon->environment[1] = text_printf("NOTIFY_SOCKET=%s", notify_path);
	for (size_t i = 0; i < count; i++)
		daemon->environment[2 + i] = text_printf("%s", environment[i]);
	setenv("CAMRING_DIR", daemon->directory, 1);
	return daemon;
}

static bool take_notification(struct camringd *daemon, const char *part)
{
	char message[LONGEST_NOTIFICATION];
	ssize_t length;

	while ((length = recv(daemon->notify_fd, message, sizeof(message) - 1, 0)) > 0) {
		message[length] = '\0';

		const char *status = strstr(message, "STATUS=");

		if (status)
			snprintf(daemon->status, sizeof(daemon->status), "%.1000s",
				 status + strlen("STATUS="));
		if (part && strstr(message, part))
			return true;
	}
	return false;
}

bool camringd_await(struct camringd *daemon, const char *part, int timeout_ms)
{
	int64_t deadline_ns = monotonic_ns() + timeout_ms * NS_PER_MS;

	while (!take_notification(daemon, part)) {
		if (program_has_ended(&daemon->program) || monotonic_ns() > deadline_ns)
			return take_notification(daemon, part);
		poll(&(struct pollfd){ .fd = daemon->notify_fd, .events = POLLIN }, 1,
		     CHECK_ALIVE_MS);
	}
	return true;
}

bool camringd_launch(struct camringd *daemon)
{
	const char *path = built_path("camringd");

	take_notification(daemon, NULL);
	daemon->program = program_start(
		WORDS(path, "-c", daemon->config_path ? daemon->config_path : "/dev/null"),
		daemon->environment, NULL);
	if (camringd_await(daemon, "READY=1", PATIENCE_MS))
		return true;
	ck_assert_msg(program_has_ended(&daemon->program), "camringd hangs:\n%s",
		      camringd_log(daemon));
	return false;
}

void camringd_run(struct camringd *daemon)
{
	bool ready = camringd_launch(daemon);

	ck_assert_msg(ready, "camringd did not start:\n%s", camringd_log(daemon));
}

struct camringd *camringd_start(const char *ini, const char *const *environment)
{
	struct camringd *daemon = camringd_new(ini, environment);

	camringd_run(daemon);
	return daemon;
}

void camringd_reload(struct camringd *daemon, const char *ini)
{
	take_notification(daemon, NULL);
	write_file(daemon->config_path, ini, strlen(ini));
	kill(daemon->program.pid, SIGHUP);

	bool ready = camringd_await(daemon, "RELOADING=1", PATIENCE_MS) &&
		     camringd_await(daemon, "READY=1", PATIENCE_MS);

	ck_assert_msg(ready, "camringd did not reload:\n%s", camringd_log(daemon));
}

char *camringd_log(const struct camringd *daemon)
{
	return read_file(daemon->program.err_path, NULL);
}

void camringd_await_log(const struct camringd *daemon, const char *part)
{
	int64_t deadline_ns = monotonic_ns() + PATIENCE_MS * NS_PER_MS;

	while (!strstr(camringd_log(daemon), part) && !program_has_ended(&daemon->program) &&
	       monotonic_ns() < deadline_ns)
		sleep_ms(CHECK_ALIVE_MS);
	assert_contains(camringd_log(daemon), part);
}

struct camringd_activity camringd_activity(const struct camringd *daemon)
{
	static const char sleeps[] = "\nvoluntary_ctxt_switches:";
	const char *pattern = text_printf("/proc/%d/task/*/status", daemon->program.pid);
	struct camringd_activity activity = {};
	glob_t threads;

	ck_assert_int_eq(glob(pattern, 0, NULL, &threads), 0);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		const char *status = read_file_if_there(threads.gl_pathv[i], NULL);
		const char *count = status ? strstr(status, sleeps) : NULL;

		/* A thread that has just ended leaves no file, or an empty one. */
		activity.busy |= !count || !strstr(status, "\nState:\tS");
		activity.sleeps += count ? strtol(count + strlen(sleeps), NULL, 10) : 0;
	}
	globfree(&threads);
	return activity;
}

bool camringd_sleeps_through(const struct camringd *daemon, unsigned duration_ms)
{
	struct camringd_activity before = camringd_activity(daemon);

	if (before.busy)
		return false;
	sleep_ms(duration_ms);

	struct camringd_activity after = camringd_activity(daemon);

	return !after.busy && after.sleeps == before.sleeps;
}

void camringd_stop(struct camringd *daemon)
{
	kill(daemon->program.pid, SIGTERM);
	camringd_await(daemon, NULL, PATIENCE_MS);
	ck_assert_msg(program_has_ended(&daemon->program), "camringd does not stop:\n%s",
		      camringd_log(daemon));

	struct outcome outcome = program_wait(&daemon->program);

	ck_assert_msg(outcome.status == 0, "camringd exited with %d:\n%s", outcome.status,
		      outcome.err);
}

void camringd_kill(struct camringd *daemon)
{
	kill(daemon->program.pid, SIGKILL);
	program_wait(&daemon->program);
}
