/* SPDX-License-Identifier: MIT */
/* One-shot timers that are made ahead, so that starting them cannot fail. */
#pragma once

#include <systemd/sd-event.h>

#include "common/clock.h"

static inline int oneshot_new(sd_event *event, sd_event_time_handler_t handler, void *context,
			      sd_event_source **timer)
{
	int err = sd_event_add_time(event, timer, CLOCK_MONOTONIC, 0, 1, handler, context);

	return err < 0 ? err : sd_event_source_set_enabled(*timer, SD_EVENT_OFF);
}

static inline void oneshot_start(sd_event_source *timer, int64_t delay_ns)
{
	sd_event_source_set_time(timer, (monotonic_ns() + delay_ns) / NS_PER_US);
	sd_event_source_set_enabled(timer, SD_EVENT_ONESHOT);
}
