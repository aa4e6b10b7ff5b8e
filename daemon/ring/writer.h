/* SPDX-License-Identifier: MIT */
/* The daemon's end of one stream: its name, its socket, its readers and its ring. */
#pragma once

#include <sys/types.h>
#include <systemd/sd-event.h>

#include "camring.h"
#include "common/cleanup.h"
#include "errors.h"
#include "ring/limits.h"

#define RING_NO_GROUP ((gid_t) - 1)

struct ring_settings {
	uint32_t history;	   /* frames, from 1 to RING_MAX_HISTORY */
	uint64_t max_memory_bytes; /* 0 leaves room for RING_DEFAULT_READERS */
	gid_t group;		   /* of the socket, or RING_NO_GROUP for the daemon's own */
	mode_t mode;		   /* of the socket; a reader needs write permission */
	bool on_gpu;		   /* the slots are device memory, all allocated at once */
};

/* Called on the main loop; any may be NULL. They must not free, renew or repicture the writer. */
struct ring_hooks {
	void *context;
	/* Readers that a new ring sent away get a second to return before this reports 0. */
	void (*readers_changed)(void *context, unsigned count);
	void (*reader_refused)(void *context, pid_t pid, const char *why);
	/* New, prefaulted slots. If it returns true, unregister_memory() follows in the end. */
	bool (*register_memory)(void *context, void *memory, size_t size);
	void (*unregister_memory)(void *context, void *memory);
};

/* What `camring stat` shows. The strings are copied, and NULL means none. */
struct ring_description {
	const char *camera;
	const char *backend;
	const char *path;    /* how a frame gets from the driver to the ring */
	unsigned copies;     /* of each frame along that path */
	const char *problem; /* why the camera is not streaming */
	unsigned outages;    /* how often it has failed while streaming */
	double fps;	     /* granted; frames carry it too */
};

/* What the camera knows of a frame. */
struct ring_frame {
	size_t size; /* bytes written, or 0 for the picture's size */
	int64_t capture_ns, dequeue_ns;
	int64_t driver_stamp_ns;
	uint64_t driver_sequence;
	bool time_trusted;
	const struct camring_geometry *geometry; /* NULL: the sensor's own pixels, uncalibrated */
};

struct ring_writer;

/*
 * The main loop's calls.
 */

/*
 * Claims @name in @directory, which must exist, and listens there. The stream starts offline and
 * without a picture, and readers can attach at once. -EADDRINUSE: another daemon has the name.
 */
int ring_writer_new(sd_event *event, const char *directory, const char *name,
		    const struct ring_settings *settings, const struct ring_hooks *hooks,
		    struct ring_writer **writer, struct camring_error *error);

/* If someone has removed it, and then returns 1. The ring and its readers stay. */
int ring_writer_restore_socket(struct ring_writer *writer, struct camring_error *error);

void ring_writer_describe(struct ring_writer *writer, const struct ring_description *description);

/*
 * The camera thread must stay out of this writer during the next three calls; other streams'
 * writers are not affected. A failure changes nothing. -EINVAL: max_memory is too small. -ENOSPC:
 * /dev/shm is. A NULL @picture gives the ring's memory back, for a second try with less in use.
 */

/* Makes a new ring, unless the present one has this very picture. */
int ring_writer_set_picture(struct ring_writer *writer, const struct camring_picture *picture,
			    struct camring_error *error);

/* Always makes a new socket and ring, so that no old frame or reader outlives a mask or a rule. */
int ring_writer_renew(struct ring_writer *writer, const struct ring_settings *settings,
		      const struct camring_picture *picture, struct camring_error *error);

void ring_writer_free(struct ring_writer *writer);
CAMRING_DEFINE_AUTO(ring_writer)

/*
 * The frame path, for one thread at a time. Nothing from here on allocates, logs or waits.
 */

/* A page-aligned slot to fill, or NULL without a picture. An unpublished one needs no undoing. */
void *ring_writer_claim(struct ring_writer *writer);

/* Publishes the slot last claimed. The GPU must have finished with it. */
void ring_writer_publish(struct ring_writer *writer, const struct ring_frame *frame);

/*
 * For the camera thread and the main loop alike.
 */

/* Without readers, skip the conversion. A reader never gets frames from before it attached. */
bool ring_writer_has_readers(const struct ring_writer *writer);

/* How often a reader has come when there was none. */
unsigned ring_writer_first_readers(const struct ring_writer *writer);

/* Wakes sleeping readers. Call it once all of a camera's streams are published. */
void ring_writer_wake(struct ring_writer *writer);

/* Withdraws the frames published so far, but for those already held. */
void ring_writer_invalidate(struct ring_writer *writer);

/* Cheap if nothing changes; else wakes readers, and invalidates unless @state is streaming. */
void ring_writer_set_state(struct ring_writer *writer, enum camring_state state);

/* Counts frames that never reached the ring. Readers learn of them with the next frame. */
void ring_writer_count_drops(struct ring_writer *writer, enum ring_drop cause, uint64_t frames);

/* Its two halves, for `camring stat` and for readers, where a stream may not want every frame. */
void ring_writer_note_drops(struct ring_writer *writer, enum ring_drop cause, uint64_t frames);
void ring_writer_count_losses(struct ring_writer *writer, uint64_t frames);
