// SPDX-License-Identifier: MIT
#include "daemon/caretaker.h"

#include <string.h>
#include <sys/inotify.h>

#include "daemon/log.h"
#include "daemon/timer.h"

/* Lets an `rm -r` finish, which new files would make fail. */
#define DELAY_NS NS_PER_S

static int on_delay_over([[maybe_unused]] sd_event_source *source, [[maybe_unused]] uint64_t now_us,
			 void *context)
{
	struct caretaker *caretaker = context;
	struct camring_error error;
	bool was_stuck = caretaker->stuck;

	caretaker->stuck = caretaker_watch(caretaker, &error) < 0;
	if (caretaker->stuck && !was_stuck)
		log_error("the sockets were removed, and come back when their directory does: %s",
			  error.text);
	if (caretaker->stuck)
		oneshot_start(caretaker->delay, DELAY_NS);
	for (unsigned i = 0; !caretaker->stuck && i < caretaker->fleet->count; i++)
		camera_restore_sockets(caretaker->fleet->cameras[i]);
	return 0;
}

static int on_removal([[maybe_unused]] sd_event_source *source, const struct inotify_event *event,
		      void *context)
{
	struct caretaker *caretaker = context;
	/* Every new socket is renamed into place from a hidden name. */
	bool ours = event->mask & IN_MOVED_FROM && event->name[0] == '.';

	if (!ours && sd_event_source_get_enabled(caretaker->delay, NULL) == 0)
		oneshot_start(caretaker->delay, DELAY_NS);
	return 0;
}

int caretaker_watch(struct caretaker *caretaker, struct camring_error *error)
{
	const struct camera_host *host = caretaker->fleet->host;
	int err = directory_make(host->directory.path, error);

	if (err < 0)
		return err;
	if (!caretaker->delay)
		err = oneshot_new(host->event, on_delay_over, caretaker, &caretaker->delay);
	caretaker->watch = sd_event_source_disable_unref(caretaker->watch);
	if (err >= 0)
		err = sd_event_add_inotify(host->event, &caretaker->watch, host->directory.path,
					   IN_DELETE | IN_MOVED_FROM | IN_MOVE_SELF, on_removal,
					   caretaker);
	if (err < 0)
		log_info("cannot watch %s (%s); a removed socket comes back only at a reload",
			 host->directory.path, strerror(-err));
	return 0;
}

void caretaker_stop(struct caretaker *caretaker)
{
	sd_event_source_disable_unref(caretaker->watch);
	sd_event_source_disable_unref(caretaker->delay);
}
