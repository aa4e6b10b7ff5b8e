// SPDX-License-Identifier: MIT
#include "daemon/directory.h"

#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>

#define SERVICE_GROUP "video"

static void choose(char *path, size_t size)
{
	const char *given = getenv("CAMRING_DIR"), *runtime = getenv("XDG_RUNTIME_DIR");

	if (given && *given)
		snprintf(path, size, "%s", given);
	else if (runtime && *runtime && geteuid() != 0)
		snprintf(path, size, "%s/camring", runtime);
	else
		snprintf(path, size, "%s", RING_SERVICE_DIRECTORY);
}

int directory_make(const char *path, struct camring_error *error)
{
	/* Whatever the umask: the sockets' own permissions decide who reads. */
	if (mkdir(path, 0755) == 0 ? chmod(path, 0755) < 0 : errno != EEXIST)
		return error_set(error, -EIO,
				 "cannot make %s: %m; set CAMRING_DIR to a directory of your own%s",
				 path,
				 errno == ENOENT ? ", or make the one above it"
				 : strcmp(path, RING_SERVICE_DIRECTORY) == 0
					 ? ", or for the service run `systemd-tmpfiles --create`"
					 : "");
	return 0;
}

int directory_prepare(struct directory *directory, struct camring_error *error)
{
	char path[PATH_MAX];

	choose(path, sizeof(path));
	if (directory_make(path, error) < 0)
		return -EIO;
	if (!realpath(path, directory->path))
		return error_set(error, -EIO, "cannot use %s: %m", path);

	bool is_service = strcmp(directory->path, RING_SERVICE_DIRECTORY) == 0;
	const struct group *group = is_service ? getgrnam(SERVICE_GROUP) : NULL;

	directory->group = (struct group_setting){ group, group ? group->gr_gid : 0 };
	return 0;
}

void directory_ring_settings(const struct directory *directory,
			     const struct stream_settings *stream, struct ring_settings *ring)
{
	const struct group_setting *group =
		stream->group.given ? &stream->group : &directory->group;

	memset(ring, 0, sizeof(*ring));
	ring->history = stream->slots ? stream->slots : RING_DEFAULT_HISTORY;
	ring->max_memory_bytes = stream->max_memory_bytes;
	ring->on_gpu = stream->memory == STREAM_MEMORY_GPU;
	ring->group = group->given ? group->id : RING_NO_GROUP;
	ring->mode = stream->mode ? stream->mode : group->given ? 0660 : 0600;
}
