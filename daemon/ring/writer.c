// SPDX-License-Identifier: MIT
#include "daemon/ring/writer.h"

#include <errno.h>
#include <string.h>

#include "daemon/ring/memory.h"
#include "daemon/ring/name.h"
#include "daemon/ring/roster.h"
#include "daemon/timer.h"

/* Else a camera that runs only while it is read would be closed by its own first picture. */
#define RETURN_GRACE_NS NS_PER_S

struct ring_writer {
	struct ring_settings settings;
	struct ring_hooks hooks;
	struct ring_name *name;
	struct ring_lobby *lobby;
	struct ring_memory *memory;
	struct ring_roster roster;
	sd_event_source *grace;
	unsigned reported_readers;
	int claimed_slot; /* the frame path's own; -1 for none */

	int64_t started_ns;
	struct ring_notes notes;
	_Atomic double fps;
	_Atomic uint64_t published, latency_sum_ns, convert_sum_ns;
	_Atomic uint32_t outages;
	_Atomic uint64_t drops[RING_DROP_CAUSES];
	_Atomic uint64_t losses, told_losses; /* the drops that count for readers */
	atomic_uint first_readers;
};

static void report_readers(void *context)
{
	struct ring_writer *writer = context;
	unsigned count = atomic_load(&writer->roster.count);

	if (count == writer->reported_readers)
		return;
	writer->reported_readers = count;
	if (writer->hooks.readers_changed)
		writer->hooks.readers_changed(writer->hooks.context, count);
}

static int on_grace_over([[maybe_unused]] sd_event_source *source, [[maybe_unused]] uint64_t now_us,
			 void *context)
{
	report_readers(context);
	return 0;
}

static void answer_query(const struct ring_writer *writer, int socket)
{
	const struct ring_memory *memory = writer->memory;
	struct ring_status status = {
		.preamble = RING_PREAMBLE,
		.started_ns = writer->started_ns,
		.now_ns = monotonic_ns(),
		.geometry = memory->geometry,
		.notes = writer->notes,
		.state = ring_state(memory->header),
		.slots = atomic_load(&memory->slots),
		.fps = atomic_load(&writer->fps),
		.published = atomic_load(&writer->published),
		.latency_sum_ns = atomic_load(&writer->latency_sum_ns),
		.convert_sum_ns = atomic_load(&writer->convert_sum_ns),
	};

	for (int cause = 0; cause < RING_DROP_CAUSES; cause++)
		status.drops[cause] = atomic_load(&writer->drops[cause]);
	status.untold_losses = -atomic_load(&writer->told_losses);
	status.untold_losses += atomic_load(&writer->losses);
	status.reader_count = ring_roster_report(&writer->roster, status.readers);
	status.head = ring_head(memory->header); /* last, so that no reader seems ahead of it */
	ring_send(socket, &status, ring_status_bytes(status.reader_count), -1);
}

static int send_welcome(const struct ring_memory *memory, int socket,
			const struct ring_welcome *welcome)
{
	const struct ring_welcome ahead = { RING_PREAMBLE, .gpu_slots = true };
	int gpu_fd = memory->on_gpu.fd;
	int err = gpu_fd < 0 ? 0 : ring_send(socket, &ahead, sizeof(ahead), gpu_fd);

	return err < 0 ? err : ring_send(socket, welcome, sizeof(*welcome), memory->readers_fd);
}

/* Slots first, then pins, then the answer: each step relies on the one before. */
static int attach(struct ring_writer *writer, struct ring_visitor *visitor,
		  struct camring_error *error)
{
	struct ring_memory *memory = writer->memory;
	int socket = visitor->socket;
	int err = ring_roster_check(&writer->roster, visitor, error);

	if (err == 0)
		err = ring_memory_reserve(memory, writer->roster.holds + visitor->hello.holds,
					  error);
	if (err < 0)
		return err;

	/* Before has_readers() turns true, so that the first frame made for a reader reaches it. */
	struct ring_welcome welcome = { RING_PREAMBLE, ring_head(memory->header),
					atomic_load(&writer->losses) };

	if (!ring_writer_has_readers(writer))
		atomic_fetch_add(&writer->first_readers, 1);
	err = ring_roster_add(&writer->roster, visitor, error);
	if (err < 0)
		return err;
	if (send_welcome(memory, socket, &welcome) < 0)
		shutdown(socket, SHUT_RDWR); /* The hang-up strikes it off. */
	report_readers(writer);
	return 0;
}

static void greet(void *context, struct ring_visitor *visitor)
{
	struct ring_writer *writer = context;
	struct camring_error error;

	if (visitor->hello.purpose == RING_QUERY) {
		answer_query(writer, visitor->socket);
		return;
	}

	int err = attach(writer, visitor, &error);

	if (err == 0)
		return;
	ring_refuse(visitor->socket, err, error.text);
	if (writer->hooks.reader_refused)
		writer->hooks.reader_refused(writer->hooks.context, ring_peer(visitor->socket).pid,
					     error.text);
}

/*
 * Readers keep the frames that they hold. The rest goes now, or a reader that is stopped would keep
 * its memory from the next ring, and a former reader its pictures.
 */
static void retire(struct ring_writer *writer, struct ring_memory *old)
{
	struct ring_pinned pinned = {};

	ring_set_state(old->header, CAMRING_DISCONNECTED);
	ring_invalidate_all(old->header, atomic_load(&old->slots));
	ring_roster_collect_pins(&writer->roster, &pinned);
	ring_memory_keep_only(old, &pinned);
	ring_roster_clear(&writer->roster);
	ring_memory_free(old);
}

static void replace_ring(struct ring_writer *writer, struct ring_memory *next)
{
	struct ring_memory *old = writer->memory;

	writer->memory = next;
	writer->claimed_slot = -1;
	if (!old)
		return;
	if (next)
		ring_set_state(next->header, ring_state(old->header));
	if (next && writer->reported_readers)
		oneshot_start(writer->grace, RETURN_GRACE_NS);
	retire(writer, old);
}

int ring_writer_set_picture(struct ring_writer *writer, const struct camring_picture *picture,
			    struct camring_error *error)
{
	const struct camring_picture none = {};
	struct ring_memory *memory;

	if (memcmp(picture ? picture : &none, &writer->memory->geometry.picture, sizeof(none)) == 0)
		return 0;

	int err = ring_memory_new(&writer->settings, picture, &writer->hooks, &memory, error);

	if (err == 0)
		replace_ring(writer, memory);
	return err;
}

/* A new socket, because clients queued on the old one got in under the old rule. */
static int replace_lobby(struct ring_writer *writer, const struct ring_settings *settings,
			 struct camring_error *error)
{
	CAMRING_AUTO(ring_lobby) *lobby = NULL;
	int listener = ring_name_listen(writer->name, settings, error);

	if (listener < 0)
		return listener;

	int err = ring_lobby_new(writer->roster.event, listener, greet, writer, &lobby);

	if (err < 0)
		return error_set(error, err, "cannot watch the socket: %s", strerror(-err));
	err = ring_name_expose(writer->name, error);
	if (err < 0)
		return err;
	ring_lobby_free(writer->lobby);
	writer->lobby = CAMRING_MOVE(lobby);
	return 0;
}

int ring_writer_restore_socket(struct ring_writer *writer, struct camring_error *error)
{
	if (!ring_name_is_lost(writer->name))
		return 0;
	return replace_lobby(writer, &writer->settings, error) ?: 1;
}

int ring_writer_renew(struct ring_writer *writer, const struct ring_settings *settings,
		      const struct camring_picture *picture, struct camring_error *error)
{
	CAMRING_AUTO(ring_memory) *memory = NULL;
	int err = ring_memory_new(settings, picture, &writer->hooks, &memory, error);

	if (err == 0)
		err = replace_lobby(writer, settings, error);
	if (err < 0)
		return err;
	writer->settings = *settings;
	replace_ring(writer, CAMRING_MOVE(memory));
	return 0;
}

int ring_writer_new(sd_event *event, const char *directory, const char *name,
		    const struct ring_settings *settings, const struct ring_hooks *hooks,
		    struct ring_writer **out, struct camring_error *error)
{
	CAMRING_AUTO(ring_writer) *writer = calloc(1, sizeof(*writer));

	if (!writer)
		return error_set(error, -ENOMEM, "out of memory");
	if (hooks)
		writer->hooks = *hooks;
	writer->started_ns = monotonic_ns();
	writer->roster.event = event;
	writer->roster.reader_left = report_readers;
	writer->roster.context = writer;

	int err = oneshot_new(event, on_grace_over, writer, &writer->grace);

	if (err < 0)
		return error_set(error, err, "cannot make a timer: %s", strerror(-err));
	err = ring_name_claim(directory, name, &writer->name, error);
	if (err == 0)
		err = ring_writer_renew(writer, settings, NULL, error);
	if (err < 0)
		return err;
	*out = CAMRING_MOVE(writer);
	return 0;
}

void ring_writer_free(struct ring_writer *writer)
{
	if (!writer)
		return;
	ring_lobby_free(writer->lobby);
	replace_ring(writer, NULL);
	ring_name_free(writer->name);
	sd_event_source_disable_unref(writer->grace);
	free(writer);
}

#define COPY_TEXT(array, text) snprintf(array, sizeof(array), "%s", (text) ? (text) : "")

void ring_writer_describe(struct ring_writer *writer, const struct ring_description *description)
{
	COPY_TEXT(writer->notes.camera, description->camera);
	COPY_TEXT(writer->notes.backend, description->backend);
	COPY_TEXT(writer->notes.path, description->path);
	COPY_TEXT(writer->notes.problem, description->problem);
	writer->notes.copies = description->copies;
	writer->notes.outages = description->outages;
	atomic_store(&writer->fps, description->fps);
}

void *ring_writer_claim(struct ring_writer *writer)
{
	const struct ring_memory *memory = writer->memory;
	struct ring_pinned pinned = {};

	/* The slots are counted after the walk, so they include those of every reader it met. */
	ring_roster_collect_pins(&writer->roster, &pinned);
	writer->claimed_slot =
		ring_find_free_slot(memory->header, atomic_load(&memory->slots), &pinned);
	return writer->claimed_slot < 0 ? NULL : ring_memory_slot(memory, writer->claimed_slot);
}

static struct ring_record record_of(const struct ring_writer *writer,
				    const struct ring_frame *frame)
{
	const struct camring_picture *picture = &writer->memory->geometry.picture;
	static const struct camring_geometry unchanged = { .to_camera = { 1, 0, 0, 0, 1, 0, 0, 0,
									  1 } };
	bool compressed = picture->format == CAMRING_FORMAT_MJPEG;
	struct ring_record record = {
		.size = compressed && frame->size ? MIN(frame->size, picture->size) : picture->size,
		.publish_ns = monotonic_ns(),
		.driver_stamp_ns = frame->driver_stamp_ns,
		.driver_sequence = frame->driver_sequence,
		.drops = atomic_load(&writer->losses),
		.outages = atomic_load(&writer->outages),
		.geometry = frame->geometry ? *frame->geometry : unchanged,
		.fps = atomic_load(&writer->fps),
	};

	/* No frame has a negative age, whatever its driver says. */
	record.dequeue_ns = MIN(frame->dequeue_ns, record.publish_ns);
	record.capture_ns = MIN(frame->capture_ns, record.dequeue_ns);
	if (frame->time_trusted && record.capture_ns == frame->capture_ns)
		record.flags = CAMRING_FRAME_TIME_TRUSTED;
	return record;
}

void ring_writer_publish(struct ring_writer *writer, const struct ring_frame *frame)
{
	struct ring_record record = record_of(writer, frame);

	assert(writer->claimed_slot >= 0);
	atomic_store(&writer->told_losses, record.drops);
	atomic_fetch_add(&writer->published, 1);
	atomic_fetch_add(&writer->latency_sum_ns, record.publish_ns - record.capture_ns);
	atomic_fetch_add(&writer->convert_sum_ns, record.publish_ns - record.dequeue_ns);
	ring_publish(writer->memory->header, CAMRING_TAKE(writer->claimed_slot, -1), &record);
}

bool ring_writer_has_readers(const struct ring_writer *writer)
{
	return atomic_load(&writer->roster.count) > 0;
}

unsigned ring_writer_first_readers(const struct ring_writer *writer)
{
	return atomic_load(&writer->first_readers);
}

void ring_writer_wake(struct ring_writer *writer)
{
	ring_roster_wake(&writer->roster);
}

void ring_writer_invalidate(struct ring_writer *writer)
{
	ring_withdraw_history(writer->memory->header);
}

void ring_writer_set_state(struct ring_writer *writer, enum camring_state state)
{
	assert(state != CAMRING_DISCONNECTED);
	if (!ring_set_state(writer->memory->header, state))
		return;
	if (state != CAMRING_STREAMING)
		atomic_fetch_add(&writer->outages, 1);
	ring_writer_wake(writer);
}

void ring_writer_note_drops(struct ring_writer *writer, enum ring_drop cause, uint64_t frames)
{
	atomic_fetch_add(&writer->drops[cause], frames);
}

void ring_writer_count_losses(struct ring_writer *writer, uint64_t frames)
{
	atomic_fetch_add(&writer->losses, frames);
}

void ring_writer_count_drops(struct ring_writer *writer, enum ring_drop cause, uint64_t frames)
{
	ring_writer_note_drops(writer, cause, frames);
	ring_writer_count_losses(writer, frames);
}
