// SPDX-License-Identifier: MIT
#include "tests/ring/rig.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/picture.h"

#define LOOP_POLL_MS 10
#define INHERITED_DESCRIPTORS 256

static void *run_loop(void *context)
{
	struct rig *rig = context;
	struct pollfd ready = { sd_event_get_fd(rig->event), POLLIN };

	while (!rig->stopping) {
		pthread_mutex_lock(&rig->lock);

		int dispatched = sd_event_run(rig->event, 0);

		pthread_mutex_unlock(&rig->lock);
		if (dispatched <= 0)
			poll(&ready, 1, LOOP_POLL_MS);
	}
	return NULL;
}

static void note_readers(void *context, unsigned count)
{
	((struct rig *)context)->readers = count;
}

static bool note_registration(void *context, [[maybe_unused]] void *memory,
			      [[maybe_unused]] size_t size)
{
	((struct rig *)context)->registrations++;
	return true;
}

static void note_unregistration(void *context, [[maybe_unused]] void *memory)
{
	((struct rig *)context)->registrations--;
}

static struct rig *prepare(const char *name, const struct ring_settings *settings)
{
	static const char *directory;
	const struct ring_settings usual = { RING_DEFAULT_HISTORY, 0, RING_NO_GROUP, 0600 };
	struct rig *rig = keep(calloc(1, sizeof(*rig)));
	const struct ring_hooks hooks = { rig, note_readers, NULL, note_registration,
					  note_unregistration };
	struct camring_error error = {};

	if (!directory)
		directory = temp_dir();
	setenv("CAMRING_DIR", directory, 1);
	rig->name = name;
	rig->path = text_printf("%s/%s", directory, name);
	rig->settings = settings ? *settings : usual;
	pthread_mutex_init(&rig->lock, NULL);
	ck_assert_int_ge(sd_event_new(&rig->event), 0);
	ring_writer_new(rig->event, directory, name, &rig->settings, &hooks, &rig->writer, &error);
	ck_assert_str_eq(error.text, "");
	return rig;
}

static struct rig *serve(struct rig *rig)
{
	ck_assert_int_eq(pthread_create(&rig->thread, NULL, run_loop, rig), 0);
	return rig;
}

struct rig *rig_new(const char *name, const struct ring_settings *settings)
{
	return serve(prepare(name, settings));
}

struct camring_picture gray_picture(uint32_t width, uint32_t height)
{
	struct camring_picture picture;

	picture_init(&picture, format_get(CAMRING_FORMAT_GRAY8), CAMRING_LAYOUT_HWC, width, height,
		     0);
	return picture;
}

struct rig *rig_start(const char *name, const struct ring_settings *settings)
{
	struct rig *rig = prepare(name, settings);
	struct camring_picture picture = gray_picture(RIG_SIDE, RIG_SIDE);

	/* First, or a waiting reader could be counted on the empty ring that this replaces. */
	rig_set_picture(rig, &picture);
	return serve(rig);
}

void rig_stop(struct rig *rig)
{
	rig->stopping = true;
	pthread_join(rig->thread, NULL);
	ring_writer_free(rig->writer);
	sd_event_unref(rig->event);
	ck_assert_uint_eq(rig->registrations, 0);
}

void rig_set_picture(struct rig *rig, const struct camring_picture *picture)
{
	struct camring_error error = {};

	pthread_mutex_lock(&rig->lock);
	ring_writer_set_picture(rig->writer, picture, &error);
	ring_writer_set_state(rig->writer, CAMRING_STREAMING);
	pthread_mutex_unlock(&rig->lock);
	ck_assert_str_eq(error.text, "");
	rig->picture = *picture;
	rig->published = 0;
}

void rig_renew(struct rig *rig)
{
	struct camring_error error = {};

	pthread_mutex_lock(&rig->lock);
	ring_writer_renew(rig->writer, &rig->settings, &rig->picture, &error);
	pthread_mutex_unlock(&rig->lock);
	ck_assert_str_eq(error.text, "");
	rig->published = 0;
}

void rig_publish_at(struct rig *rig, int64_t capture_ns)
{
	const struct ring_frame frame = { .capture_ns = capture_ns,
					  .dequeue_ns = monotonic_ns(),
					  .driver_stamp_ns = capture_ns,
					  .driver_sequence = rig->published,
					  .time_trusted = true };
	void *slot = ring_writer_claim(rig->writer);

	/* Not ck_assert(), which writes to a file even when it holds. */
	if (!slot)
		ck_abort_msg("the writer found no slot");
	pattern_fill(slot, rig->picture.size, ++rig->published);
	ring_writer_publish(rig->writer, &frame);
	ring_writer_wake(rig->writer);
}

void rig_publish(struct rig *rig, unsigned count)
{
	while (count-- > 0)
		rig_publish_at(rig, monotonic_ns());
}

pid_t rig_fork(struct rig *rig)
{
	pthread_mutex_lock(&rig->lock);

	pid_t child = fork();

	pthread_mutex_unlock(&rig->lock);
	if (child != 0) {
		ck_assert_int_gt(child, 0);
		return child;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int fd = STDERR_FILENO + 1; fd < INHERITED_DESCRIPTORS; fd++)
		close(fd);
	return 0;
}

int await_child(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

struct camring *open_reader(const char *name, enum camring_mode mode, uint32_t holds)
{
	const struct camring_options options = { mode, holds };
	struct camring *ring = NULL;
	int err = camring_open(name, &options, &ring);

	ck_assert_msg(err == 0, "%s", camring_last_error());
	return ring;
}

bool frame_is_whole(const struct camring_frame *frame)
{
	return frame->size > 0 && pattern_matches(frame->data, frame->size, frame->sequence);
}

const struct camring_frame *take_frame(struct camring *ring)
{
	const struct camring_frame *frame = NULL;

	ck_assert_int_eq(camring_acquire(ring, PATIENCE_MS, &frame), 0);
	ck_assert(frame_is_whole(frame));
	return frame;
}

void expect_frame(struct camring *ring, uint64_t sequence, int64_t missed)
{
	const struct camring_frame *frame = take_frame(ring);

	ck_assert_uint_eq(frame->sequence, sequence);
	ck_assert_int_eq(frame->missed, missed);
	camring_release(ring, frame);
}

void expect_no_frame(struct camring *ring)
{
	const struct camring_frame *frame;

	ck_assert_int_eq(camring_acquire(ring, 0, &frame), -ETIMEDOUT);
}

bool use_private_shm(const char *options)
{
	return unshare(CLONE_NEWNS) == 0 && mount("", "/", "", MS_REC | MS_PRIVATE, "") == 0 &&
	       mount("tmpfs", "/dev/shm", "tmpfs", 0, options) == 0;
}

bool is_full_run(void)
{
	return getenv("CAMRING_TEST_FULL");
}
