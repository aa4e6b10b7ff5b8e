// SPDX-License-Identifier: MIT
/* A preloaded library that makes trouble while a file in $MISCHIEF_DIR exists. */
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "camring-format.h"

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static void path_of(const char *name, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", getenv("MISCHIEF_DIR"), name);
}

static bool is_asked(const char *name)
{
	char path[PATH_MAX];

	path_of(name, path);
	return access(path, F_OK) == 0;
}

/* "hang": a pattern's thread sticks in mid-frame, as in a driver, and removes the file. */
CAMRING_API int timerfd_settime(int fd, int flags, const struct itimerspec *value,
				struct itimerspec *old)
{
	char thread[16], path[PATH_MAX];

	prctl(PR_GET_NAME, thread);
	path_of("hang", path);
	if (strcmp(thread, "camera") == 0 && unlink(path) == 0)
		for (;;)
			pause();
	return NEXT(timerfd_settime)(fd, flags, value, old);
}

/* "step": the wall clock is an hour ahead. */
CAMRING_API int clock_gettime(clockid_t clock, struct timespec *time)
{
	int result = NEXT(clock_gettime)(clock, time);

	if (clock == CLOCK_REALTIME && is_asked("step"))
		time->tv_sec += 3600;
	return result;
}
