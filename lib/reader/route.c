// SPDX-License-Identifier: MIT
#include "reader/route.h"

#include <errno.h>
#include <string.h>

#include "common/cleanup.h"
#include "reader/failure.h"

static int add_address(struct route *route, const char *directory, const char *name)
{
	if (ring_address_init(&route->addresses[route->count], directory, name) < 0)
		return fail(-ENAMETOOLONG,
			    "a socket's path may have %zu bytes; shorten the directory of '%s'",
			    RING_MAX_PATH, name);
	route->count++;
	return 0;
}

int route_init(struct route *route, const char *name)
{
	struct ring_directories directories;
	int err = 0;

	*route = (struct route){};
	if (name && strchr(name, '/'))
		return add_address(route, NULL, name);
	if (!name || !ring_name_is_valid(name))
		return fail_static(-EINVAL, "a stream's name is " RING_NAME_RULE);

	ring_find_directories(&directories);
	for (unsigned i = 0; i < directories.count; i++)
		err = add_address(route, directories.at[i], name);
	return route->count ? 0 : err;
}

static int connect_to(const struct sockaddr_un *address)
{
	CAMRING_AUTO_CLOSE int fd =
		socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof(*address)) < 0)
		/* A killed daemon leaves its socket behind. */
		return errno == ECONNREFUSED || errno == ENOTDIR ? -ENOENT : -errno;
	return CAMRING_MOVE_FD(fd);
}

static int fail_to_connect(const struct route *route, int err)
{
	if (err == -ENOENT)
		return fail(err,
			    "no daemon serves %s%s%s; start camringd, or see `camring list` for "
			    "the streams there are",
			    route->addresses[0].sun_path, route->count > 1 ? " or " : "",
			    route->count > 1 ? route->addresses[1].sun_path : "");
	if (err == -EACCES)
		return fail(
			err,
			"no permission to read %s; join the stream's group (video, unless it "
			"is configured otherwise) and log in again; outside " RING_SERVICE_DIRECTORY
			", the stream needs the key group or mode",
			route_path(route));
	return route_fail(route, err);
}

int route_connect(struct route *route)
{
	int err = -ENOENT;

	for (unsigned i = 0; i < route->count; i++) {
		int fd = connect_to(&route->addresses[i]);

		if (fd == -ENOENT)
			continue;
		route->taken = i;
		if (fd >= 0)
			return fd;
		err = fd;
		/* After su, $XDG_RUNTIME_DIR may be someone else's. */
		if (err != -EACCES)
			break;
	}
	return fail_to_connect(route, err);
}

void route_settle(struct route *route)
{
	struct sockaddr_un taken = route->addresses[route->taken], absolute;
	char here[sizeof(taken.sun_path)];

	/* The program may change its directory before it has to reconnect. */
	if (taken.sun_path[0] != '/' && getcwd(here, sizeof(here)) &&
	    ring_address_init(&absolute, here, taken.sun_path) == 0)
		taken = absolute;
	*route = (struct route){ .count = 1, .addresses = { taken } };
}

const char *route_path(const struct route *route)
{
	return route->addresses[route->taken].sun_path;
}

int route_fail(const struct route *route, int err)
{
	if (err == -EPROTO)
		return fail(err,
			    "%s is not a stream of this version of camring; install the same "
			    "version of the daemon and the library, and restart both",
			    route_path(route));
	if (err == -ETIMEDOUT)
		return fail(err, "the daemon behind %s does not answer; is it stopped?",
			    route_path(route));
	return fail(err, "cannot reach %s: %s", route_path(route), strerror(-err));
}
