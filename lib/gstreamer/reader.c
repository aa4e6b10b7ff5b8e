// SPDX-License-Identifier: MIT
#include "reader/handle.h"

#include "gstreamer/reader.h" /* after ours, whose macros GLib redefines */

struct loan {
	struct reader *reader;
	const struct camring_frame *frame;
};

int reader_open(const char *name, unsigned lendable, int interrupt_fd, struct reader **reader)
{
	struct camring_options options = { .mode = CAMRING_EVERY, .holds = lendable + 1 };
	struct reader opened = { .holds = (int)options.holds };
	int err = camring_open(name, &options, &opened.ring);

	if (err < 0)
		return err;
	opened.ring->connection.interrupt_fd = interrupt_fd;
	*reader = g_atomic_rc_box_dup(sizeof(opened), &opened);
	return 0;
}

static void reader_clear(void *reader)
{
	camring_close(((struct reader *)reader)->ring);
}

void reader_unref(struct reader *reader)
{
	if (reader)
		g_atomic_rc_box_release_full(reader, reader_clear);
}

static void end_loan(void *data)
{
	struct loan *loan = data;

	camring_release(loan->reader->ring, loan->frame);
	g_atomic_int_add(&loan->reader->lent, -1);
	reader_unref(loan->reader);
	g_free(loan);
}

/* For memory = gpu. */
static GstBuffer *download(struct reader *reader, const struct camring_frame *frame, size_t size)
{
	void *pixels = g_malloc(frame->size);
	int err = camring_frame_copy(reader->ring, frame, pixels);

	camring_release(reader->ring, frame);
	if (err == 0)
		return gst_buffer_new_wrapped(pixels, size);
	g_free(pixels);
	return NULL;
}

GstBuffer *reader_lend(struct reader *reader, const struct camring_frame *frame, size_t size)
{
	if (!frame->data)
		return download(reader, frame, size);

	struct loan *loan = g_new(struct loan, 1);
	bool last_hold = g_atomic_int_add(&reader->lent, 1) + 1 == reader->holds;

	*loan = (struct loan){ g_atomic_rc_box_acquire(reader), frame };

	GstBuffer *lent = gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, (void *)frame->data,
						      size, 0, size, loan, end_loan);

	if (!last_hold)
		return lent;

	GstBuffer *copy = gst_buffer_copy_deep(lent);

	gst_buffer_unref(lent);
	return copy;
}
