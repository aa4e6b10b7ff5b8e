/* SPDX-License-Identifier: MIT */
/* One stream on the main loop: its ring and its pipeline, kept in step with its camera. */
#pragma once

#include "daemon/directory.h"
#include "daemon/fanout.h"

/* What a camera shows its streams. It outlives them. */
struct feed {
	sd_event *event;
	const struct directory *directory;
	struct fanout fanout;
	const struct source_info *info; /* NULL while the camera's mode is unknown */
	enum camring_state state;
	bool idle; /* closed for want of readers; @problem is then that of the last try */
	unsigned outages;
	char problem[sizeof(((struct camring_error *)0)->text)]; /* or "" */
	void (*readers_changed)(struct feed *feed);
};

struct stream;

/* Claims the name. The stream has no frames until stream_update(). */
int stream_new(struct feed *feed, const struct stream_config *config, struct stream **stream,
	       struct camring_error *error);
void stream_free(struct stream *stream);
CAMRING_DEFINE_AUTO(stream)

/* If someone has removed it. Either outcome is logged. */
void stream_restore_socket(struct stream *stream);

/*
 * Follows @config, which must last until the next call, and the feed's mode. It changes as little
 * as it can: nothing, or the pipeline between two frames, or the ring; @renew asks for a new ring.
 * After a failure the stream goes on as it was if it can, and is offline otherwise.
 */
int stream_update(struct stream *stream, const struct stream_config *config, bool renew,
		  struct camring_error *error);

/* While it holds back, an update only gets ready, and takes effect at stream_go_live(). */
void stream_hold_back(struct stream *stream, bool holds_back);
void stream_go_live(struct stream *stream);

/* Whether @config says what its own does. */
bool stream_has_keys(const struct stream *stream, const struct stream_config *config);

/* It makes no more frames until an update that knows the camera's mode. */
void stream_withdraw(struct stream *stream);

/* Whether it is offline by a fault of its own, with these very keys. */
bool stream_fails_with(const struct stream *stream, const struct stream_config *config);

/* Passes the feed's state on to readers. */
void stream_show_state(struct stream *stream);

/* Passes the rest on to `camring stat`, and logs what is new of the stream's picture and path. */
void stream_describe(struct stream *stream);

const struct stream_config *stream_config(const struct stream *stream);
bool stream_has_readers(const struct stream *stream);
