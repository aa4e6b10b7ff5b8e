// SPDX-License-Identifier: MIT
#include "daemon/ring/name.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/acl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ring/address.h"

struct ring_name {
	int lock_fd;
	bool exposed;
	char directory[RING_MAX_PATH], lock_path[PATH_MAX];
	struct sockaddr_un public, hidden;
};

static int fail_on(struct camring_error *error, const char *action, const char *path)
{
	int code = errno;

	return error_set(error, -code, "cannot %s %s: %s", action, path, strerror(code));
}

/* The directory's owner gets it, or one run as root would lock the service out for good. */
static int make_lock_file(const struct ring_name *name)
{
	int fd = open(name->lock_path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct stat directory;

	if (fd >= 0 && geteuid() == 0 && stat(name->directory, &directory) == 0)
		(void)!fchown(fd, directory.st_uid, (gid_t)-1);
	return fd;
}

/*
 * The file stays for good: were it removed, two daemons could lock two files of one name. Only
 * its owner may open it, since anyone who can open it can lock it.
 */
static int lock(struct ring_name *name, struct camring_error *error)
{
	const char *path = name->lock_path;

	descriptor_cleanup(&name->lock_fd);
	name->lock_fd = make_lock_file(name);

	bool existed = name->lock_fd < 0 && errno == EEXIST;

	if (existed)
		name->lock_fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (name->lock_fd < 0) {
		int err = fail_on(error, "open", path);

		error_append(error, "; %sset CAMRING_DIR to a directory of this user's",
			     existed ? "remove it if no other daemon has this stream, or " : "");
		return err;
	}
	if (flock(name->lock_fd, LOCK_EX | LOCK_NB) == 0)
		return 0;

	int err = errno == EWOULDBLOCK ? 0 : fail_on(error, "lock", path);

	descriptor_cleanup(&name->lock_fd);
	if (err < 0)
		return err;
	return error_set(error, -EADDRINUSE,
			 "another camringd already serves %s; stop it, or give this stream another "
			 "name",
			 name->public.sun_path);
}

/* Once someone has removed the file, the name may be another daemon's. */
static bool is_locked(const struct ring_name *name)
{
	struct stat held, named;

	return fstat(name->lock_fd, &held) == 0 && lstat(name->lock_path, &named) == 0 &&
	       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

bool ring_name_is_lost(const struct ring_name *name)
{
	return !is_locked(name) || access(name->public.sun_path, F_OK) < 0;
}

static int set_addresses(struct ring_name *name, const char *directory, const char *text,
			 struct camring_error *error)
{
	char hidden[CAMRING_MAX_NAME + 4];

	if (!ring_name_is_valid(text))
		return error_set(error, -EINVAL, "a stream's name is " RING_NAME_RULE);
	snprintf(name->directory, sizeof(name->directory), "%s", directory);
	snprintf(name->lock_path, sizeof(name->lock_path), "%s/.%s.lock", directory, text);
	snprintf(hidden, sizeof(hidden), ".%s~", text);
	if (ring_address_init(&name->public, directory, text) < 0 ||
	    ring_address_init(&name->hidden, directory, hidden) < 0)
		return error_set(
			error, -ENAMETOOLONG,
			"%s/%s is longer than the %zu bytes that a stream's path may have; "
			"shorten the name or CAMRING_DIR",
			directory, text, RING_MAX_PATH - 2);
	return 0;
}

int ring_name_claim(const char *directory, const char *text, struct ring_name **out,
		    struct camring_error *error)
{
	struct ring_name *name = calloc(1, sizeof(*name));

	if (!name)
		return error_set(error, -ENOMEM, "out of memory");
	name->lock_fd = -1;

	int err = set_addresses(name, directory, text, error);

	if (err == 0)
		err = lock(name, error);
	if (err < 0) {
		ring_name_free(name);
		return err;
	}
	*out = name;
	return 0;
}

static bool is_in_the_way(const char *path)
{
	struct stat file;

	return lstat(path, &file) == 0 && !S_ISSOCK(file.st_mode);
}

static int check_place(const struct ring_name *name, struct camring_error *error)
{
	if (is_in_the_way(name->public.sun_path))
		return error_set(error, -EEXIST,
				 "%s is there and is no socket; move it, or rename the stream",
				 name->public.sun_path);
	return 0;
}

int ring_name_check(const char *directory, const char *text, struct camring_error *error)
{
	struct ring_name *name = NULL;
	int err = ring_name_claim(directory, text, &name, error);

	if (name)
		err = check_place(name, error);
	ring_name_free(name);
	return err;
}

static void remove_socket(const char *path)
{
	if (!is_in_the_way(path))
		unlink(path);
}

void ring_name_free(struct ring_name *name)
{
	if (!name)
		return;
	if (name->exposed && is_locked(name))
		remove_socket(name->public.sun_path);
	descriptor_cleanup(&name->lock_fd);
	free(name);
}

static const char *permission_text(mode_t bits)
{
	static const char *const texts[] = {
		"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"
	};

	return texts[bits & 7];
}

/* The named group gets the mode's group bits, and the daemon's own group gets nothing. */
static int grant_by_acl(const char *path, gid_t group, mode_t mode, struct camring_error *error)
{
	char text[96];

	snprintf(text, sizeof(text), "u::%s,g::---,g:%u:%s,m::%s,o::%s", permission_text(mode >> 6),
		 group, permission_text(mode >> 3), permission_text(mode >> 3),
		 permission_text(mode));

	acl_t acl = acl_from_text(text);
	int code = acl && acl_set_file(path, ACL_TYPE_ACCESS, acl) == 0 ? 0 : errno;

	if (acl)
		acl_free(acl);
	if (!code)
		return 0;
	error_blame(error, CAMRING_OUTPUT, "group", "cannot grant group %u by an ACL on %s: %s; %s",
		    group, path, strerror(code),
		    code == EINVAL ? "map that group into the container, or name another"
				   : "add the daemon's user to the group");
	return -code;
}

static int set_access(const char *path, const struct ring_settings *settings,
		      struct camring_error *error)
{
	if (settings->group != RING_NO_GROUP && chown(path, (uid_t)-1, settings->group) < 0)
		return grant_by_acl(path, settings->group, settings->mode, error);
	return chmod(path, settings->mode) < 0 ? fail_on(error, "set the mode of", path) : 0;
}

int ring_name_listen(struct ring_name *name, const struct ring_settings *settings,
		     struct camring_error *error)
{
	const char *path = name->hidden.sun_path;
	CAMRING_AUTO_CLOSE int fd =
		socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int err = (is_locked(name) ? 0 : lock(name, error)) ?: check_place(name, error);

	if (err < 0)
		return err;
	remove_socket(path);
	if (fd < 0 || bind(fd, (const struct sockaddr *)&name->hidden, sizeof(name->hidden)) < 0)
		return fail_on(error, "create", path);

	/* Nobody can connect before listen(), so the umask's permissions admit no one. */
	err = set_access(path, settings, error);

	if (err == 0 && listen(fd, SOMAXCONN) < 0)
		err = fail_on(error, "listen on", path);
	if (err < 0)
		remove_socket(path);
	return err < 0 ? err : CAMRING_MOVE_FD(fd);
}

int ring_name_expose(struct ring_name *name, struct camring_error *error)
{
	if (rename(name->hidden.sun_path, name->public.sun_path) < 0)
		return fail_on(error, "create", name->public.sun_path);
	name->exposed = true;
	return 0;
}
