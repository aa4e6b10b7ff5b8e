// SPDX-License-Identifier: MIT
/* The element. Only a frame tells what a stream is like, so create() does the negotiating. */
#include <errno.h>
#include <gst/base/gstpushsrc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "gstreamer/video.h"

#define DEFAULT_HOLDS 6
#define RETRY_MS 50

/* Longer delays from capture to publication are accidents, and not worth waiting for. */
#define MAX_LATENCY_NS NS_PER_S

G_DECLARE_FINAL_TYPE(GstCamringSrc, gst_camring_src, GST, CAMRING_SRC, GstPushSrc)

struct _GstCamringSrc {
	GstPushSrc parent;

	/* Under the object's lock. */
	char *stream;
	unsigned holds;
	gboolean wait;
	uint64_t lost;
	int64_t latency_ns;
	int64_t playing_ns; /* since when, on CLOCK_MONOTONIC */

	int unlocked_fd; /* readable while create() must not wait */

	/* The streaming thread's. */
	struct reader *reader;
	struct video video;
	bool started;	  /* a buffer has been made */
	bool passed_over; /* frames, since the last buffer */
	GstClockTime last_pts;
	const char *warned_of;
	int64_t warned_ns;
};

G_DEFINE_TYPE(GstCamringSrc, gst_camring_src, GST_TYPE_PUSH_SRC)

enum { PROP_STREAM = 1, PROP_HOLDS, PROP_WAIT, PROP_LOST };

static GstFlowReturn fail(GstCamringSrc *self, int err)
{
	GstResourceError code = err == -ENOENT	 ? GST_RESOURCE_ERROR_NOT_FOUND
				: err == -EACCES ? GST_RESOURCE_ERROR_NOT_AUTHORIZED
				: err == -EINVAL ? GST_RESOURCE_ERROR_SETTINGS
						 : GST_RESOURCE_ERROR_READ;

	gst_element_message_full(GST_ELEMENT(self), GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, code,
				 g_utf8_make_valid(camring_last_error(), -1), NULL, __FILE__,
				 __func__, __LINE__);
	return GST_FLOW_ERROR;
}

/* Succeeds without a reader where the stream may be waited for. */
static GstFlowReturn attach(GstCamringSrc *self)
{
	g_autofree char *stream = NULL;
	unsigned holds;
	gboolean wait;

	g_object_get(self, "stream", &stream, "holds", &holds, "wait", &wait, NULL);
	if (!stream) {
		GST_ELEMENT_ERROR(self, RESOURCE, SETTINGS,
				  ("set stream=NAME; `camring list` shows the names"), (NULL));
		return GST_FLOW_ERROR;
	}

	int err;

	do
		err = reader_open(stream, holds, self->unlocked_fd, &self->reader);
	while (err == -EINTR);
	return err == 0 || (err == -ENOENT && wait) ? GST_FLOW_OK : fail(self, err);
}

static gboolean unlock(GstBaseSrc *base)
{
	return eventfd_write(GST_CAMRING_SRC(base)->unlocked_fd, 1) == 0;
}

static gboolean unlock_stop(GstBaseSrc *base)
{
	eventfd_t count;

	eventfd_read(GST_CAMRING_SRC(base)->unlocked_fd, &count);
	return TRUE;
}

static gboolean start(GstBaseSrc *base)
{
	GstCamringSrc *self = GST_CAMRING_SRC(base);

	GST_OBJECT_LOCK(self);
	self->lost = 0;
	self->latency_ns = 0;
	GST_OBJECT_UNLOCK(self);
	self->started = self->passed_over = false;
	self->warned_of = NULL;
	if (self->unlocked_fd < 0)
		self->unlocked_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (self->unlocked_fd < 0) {
		GST_ELEMENT_ERROR(self, RESOURCE, OPEN_READ,
				  ("cannot make a descriptor: %s", g_strerror(errno)), (NULL));
		return FALSE;
	}
	unlock_stop(base);
	return attach(self) == GST_FLOW_OK;
}

static gboolean stop(GstBaseSrc *base)
{
	GstCamringSrc *self = GST_CAMRING_SRC(base);

	g_clear_pointer(&self->reader, reader_unref);
	video_clear(&self->video);
	return TRUE;
}

static bool is_unlocked_within(GstCamringSrc *self, int timeout_ms)
{
	return poll(&(struct pollfd){ self->unlocked_fd, POLLIN }, 1, timeout_ms) > 0;
}

static bool is_from_before_playing(GstCamringSrc *self, const struct camring_frame *frame)
{
	GST_OBJECT_LOCK(self);
	bool early = frame->publish_ns < self->playing_ns;
	GST_OBJECT_UNLOCK(self);
	return early;
}

static GstFlowReturn await_frame(GstCamringSrc *self, const struct camring_frame **frame)
{
	for (;;) {
		if (!self->reader && attach(self) != GST_FLOW_OK)
			return GST_FLOW_ERROR;

		int err = self->reader ? camring_acquire(self->reader->ring, -1, frame) : -EINTR;

		if (err == 0 && !is_from_before_playing(self, *frame))
			return GST_FLOW_OK;
		if (err == 0) {
			camring_release(self->reader->ring, *frame);
			self->passed_over = true;
		} else if (err != -EINTR) {
			return fail(self, err);
		} else if (is_unlocked_within(self, self->reader ? 0 : RETRY_MS)) {
			return GST_FLOW_FLUSHING;
		}
	}
}

static bool peer_takes_meta(GstPad *pad, GstCaps *caps)
{
	g_autoptr(GstQuery) query = gst_query_new_allocation(caps, FALSE);

	return gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw") &&
	       gst_pad_peer_query(pad, query) &&
	       gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
}

static GstFlowReturn announce(GstCamringSrc *self, const struct camring_frame *frame)
{
	GstPad *pad = GST_BASE_SRC_PAD(self);
	struct video *video = &self->video;

	video_clear(video);
	if (!video_init(video, frame)) {
		GST_ELEMENT_ERROR(self, STREAM, FORMAT,
				  ("GStreamer has no format for %s%s; add a stream with 'format = "
				   "nv12' or 'format = rgb8' to camringd's configuration",
				   camring_format_name(frame->picture.format),
				   frame->picture.layout == CAMRING_LAYOUT_CHW ? " as chw"
				   : video_is_shifted(&frame->picture)	       ? " with a shift"
									       : ""),
				  (NULL));
		return GST_FLOW_NOT_NEGOTIATED;
	}
	if (gst_pad_peer_query_accept_caps(pad, video->caps) &&
	    gst_base_src_set_caps(GST_BASE_SRC(self), video->caps)) {
		video->takes_meta = peer_takes_meta(pad, video->caps);
		return GST_FLOW_OK;
	}

	g_autofree char *caps = gst_caps_to_string(video->caps);
	GstPad *peer = gst_pad_get_peer(pad);
	bool flushing = GST_PAD_IS_FLUSHING(pad) || (peer && GST_PAD_IS_FLUSHING(peer));

	gst_clear_object(&peer);
	video_clear(video);
	if (flushing)
		return GST_FLOW_FLUSHING;
	GST_ELEMENT_ERROR(self, CORE, NEGOTIATION,
			  ("the next element refuses %s; put videoconvert, videoscale or videorate "
			   "before it, or change the stream in camringd's configuration",
			   caps),
			  (NULL));
	return GST_FLOW_NOT_NEGOTIATED;
}

/* Read in this order, a delay can only make it smaller. */
static int64_t lead_over_monotonic_ns(GstClock *clock)
{
	int64_t now_ns = (int64_t)gst_clock_get_time(clock);

	return now_ns - monotonic_ns();
}

/* The pipeline may run on any clock. It is read twice, in case this thread is preempted. */
static void stamp(GstCamringSrc *self, GstBuffer *buffer, const struct camring_frame *frame)
{
	g_autoptr(GstClock) clock = gst_element_get_clock(GST_ELEMENT(self));

	if (clock) {
		int64_t first_ns = lead_over_monotonic_ns(clock);
		int64_t second_ns = lead_over_monotonic_ns(clock);
		int64_t running_ns = frame->capture_ns + MAX(first_ns, second_ns) -
				     (int64_t)gst_element_get_base_time(GST_ELEMENT(self));
		int64_t earliest_ns = self->started ? (int64_t)self->last_pts + 1 : 0;

		GST_BUFFER_PTS(buffer) = self->last_pts = MAX(running_ns, earliest_ns);
	}
	if (frame->fps > 0)
		GST_BUFFER_DURATION(buffer) = (GstClockTime)(NS_PER_S / frame->fps);
	GST_BUFFER_OFFSET(buffer) = frame->sequence;
	GST_BUFFER_OFFSET_END(buffer) = frame->sequence + 1;
}

/* It only rises, and with room to spare, since each change makes the sinks stutter. */
static void measure_latency(GstCamringSrc *self, const struct camring_frame *frame)
{
	int64_t delay_ns = frame->publish_ns - frame->capture_ns;

	GST_OBJECT_LOCK(self);
	bool rose = delay_ns > self->latency_ns && delay_ns < MAX_LATENCY_NS;

	if (rose)
		self->latency_ns = delay_ns + delay_ns / 4 + NS_PER_MS;
	GST_OBJECT_UNLOCK(self);
	if (rose)
		gst_element_post_message(GST_ELEMENT(self),
					 gst_message_new_latency(GST_OBJECT(self)));
}

/* NULL if @frame follows the last one directly. */
static const char *cause_of_gap(const struct camring_frame *frame)
{
	if (frame->missed == CAMRING_MISSED_UNKNOWN)
		return "the stream restarted";
	if (frame->flags & CAMRING_FRAME_AFTER_OUTAGE)
		return "the camera was offline or stalled";
	if (frame->missed)
		return "the pipeline fell behind; add a queue, or raise the stream's slots";
	return frame->dropped ? "the camera or the daemon dropped frames" : NULL;
}

static void report_gap(GstCamringSrc *self, const struct camring_frame *frame, const char *cause)
{
	GST_OBJECT_LOCK(self);
	uint64_t lost = self->lost += MAX(frame->missed, 0) + frame->dropped;
	GST_OBJECT_UNLOCK(self);

	if (cause == self->warned_of && frame->publish_ns - self->warned_ns < NS_PER_S)
		return;
	self->warned_of = cause;
	self->warned_ns = frame->publish_ns;
	GST_ELEMENT_WARNING(self, RESOURCE, READ,
			    ("%s (%" G_GUINT64_FORMAT " frames known lost so far)", cause, lost),
			    (NULL));
}

static void mark_gap(GstCamringSrc *self, GstBuffer *buffer, const struct camring_frame *frame)
{
	const char *cause = cause_of_gap(frame);

	if (cause || self->passed_over)
		GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
	/* A pause, and the time before the first buffer, lose nothing that anyone asked for. */
	if (cause && self->started && !self->passed_over)
		report_gap(self, frame, cause);
	self->passed_over = false;
}

static GstFlowReturn create(GstPushSrc *push, GstBuffer **out)
{
	GstCamringSrc *self = GST_CAMRING_SRC(push);
	const struct camring_frame *held;
	GstFlowReturn flow = await_frame(self, &held);

	if (flow != GST_FLOW_OK)
		return flow;
	if (!video_describes(&self->video, held))
		flow = announce(self, held);
	if (flow != GST_FLOW_OK) {
		camring_release(self->reader->ring, held);
		self->passed_over = true;
		return flow;
	}

	struct camring_frame frame = *held;
	GstBuffer *buffer = video_buffer(&self->video, self->reader, held);

	if (!buffer)
		return fail(self, -EIO);
	if (frame.picture.fields == CAMRING_TOP_FIRST)
		GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
	stamp(self, buffer, &frame);
	measure_latency(self, &frame);
	mark_gap(self, buffer, &frame);
	self->started = true;
	*out = buffer;
	return GST_FLOW_OK;
}

/* Downstream has changed, so the next frame asks it again. */
static gboolean negotiate(GstBaseSrc *base)
{
	video_clear(&GST_CAMRING_SRC(base)->video);
	return TRUE;
}

/* The ring is our pool. */
static gboolean decide_allocation(G_GNUC_UNUSED GstBaseSrc *base, GstQuery *query)
{
	while (gst_query_get_n_allocation_pools(query) > 0)
		gst_query_remove_nth_allocation_pool(query, 0);
	return TRUE;
}

static GstCaps *get_caps(GstBaseSrc *base, GstCaps *filter)
{
	g_autoptr(GstCaps) caps = gst_pad_get_current_caps(base->srcpad);

	if (!caps)
		caps = gst_pad_get_pad_template_caps(base->srcpad);
	return filter ? gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST)
		      : gst_caps_ref(caps);
}

static gboolean query(GstBaseSrc *base, GstQuery *asked)
{
	if (GST_QUERY_TYPE(asked) != GST_QUERY_LATENCY)
		return GST_BASE_SRC_CLASS(gst_camring_src_parent_class)->query(base, asked);

	GST_OBJECT_LOCK(base);
	gst_query_set_latency(asked, TRUE, GST_CAMRING_SRC(base)->latency_ns, GST_CLOCK_TIME_NONE);
	GST_OBJECT_UNLOCK(base);
	return TRUE;
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change)
{
	if (change == GST_STATE_CHANGE_PAUSED_TO_PLAYING) {
		GST_OBJECT_LOCK(element);
		GST_CAMRING_SRC(element)->playing_ns = monotonic_ns();
		GST_OBJECT_UNLOCK(element);
	}
	return GST_ELEMENT_CLASS(gst_camring_src_parent_class)->change_state(element, change);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
	GstCamringSrc *self = GST_CAMRING_SRC(object);

	GST_OBJECT_LOCK(self);
	if (id == PROP_STREAM) {
		g_free(self->stream);
		self->stream = g_value_dup_string(value);
	} else if (id == PROP_HOLDS) {
		self->holds = g_value_get_uint(value);
	} else if (id == PROP_WAIT) {
		self->wait = g_value_get_boolean(value);
	} else {
		G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
	}
	GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
	GstCamringSrc *self = GST_CAMRING_SRC(object);

	GST_OBJECT_LOCK(self);
	if (id == PROP_STREAM)
		g_value_set_string(value, self->stream);
	else if (id == PROP_HOLDS)
		g_value_set_uint(value, self->holds);
	else if (id == PROP_WAIT)
		g_value_set_boolean(value, self->wait);
	else if (id == PROP_LOST)
		g_value_set_uint64(value, self->lost);
	else
		G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
	GST_OBJECT_UNLOCK(self);
}

static void finalize(GObject *object)
{
	GstCamringSrc *self = GST_CAMRING_SRC(object);

	g_free(self->stream);
	if (self->unlocked_fd >= 0)
		close(self->unlocked_fd);
	G_OBJECT_CLASS(gst_camring_src_parent_class)->finalize(object);
}

static void gst_camring_src_init(GstCamringSrc *self)
{
	self->holds = DEFAULT_HOLDS;
	self->unlocked_fd = -1;
	gst_base_src_set_live(GST_BASE_SRC(self), TRUE);
	gst_base_src_set_format(GST_BASE_SRC(self), GST_FORMAT_TIME);
}

static void install_properties(GObjectClass *object)
{
	GParamFlags settable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;

	object->set_property = set_property;
	object->get_property = get_property;
	g_object_class_install_property(
		object, PROP_STREAM,
		g_param_spec_string("stream", "Stream",
				    "The stream's name, or the path of its socket", NULL,
				    settable));
	g_object_class_install_property(
		object, PROP_HOLDS,
		g_param_spec_uint(
			"holds", "Holds",
			"Buffers that may be downstream without a copy; further ones are copies", 0,
			CAMRING_MAX_HOLDS - 1, DEFAULT_HOLDS, settable));
	g_object_class_install_property(
		object, PROP_WAIT,
		g_param_spec_boolean("wait", "Wait", "Wait for a stream that is not there yet",
				     FALSE, settable));
	g_object_class_install_property(
		object, PROP_LOST,
		g_param_spec_uint64("lost", "Lost", "Frames known to be missing between buffers", 0,
				    G_MAXUINT64, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void gst_camring_src_class_init(GstCamringSrcClass *klass)
{
	GstElementClass *element = GST_ELEMENT_CLASS(klass);
	GstBaseSrcClass *base = GST_BASE_SRC_CLASS(klass);
	g_autoptr(GstCaps) caps = video_all_caps();

	install_properties(G_OBJECT_CLASS(klass));
	G_OBJECT_CLASS(klass)->finalize = finalize;
	gst_element_class_set_static_metadata(element, "camring source", "Source/Video",
					      "Reads a camring stream without a copy",
					      "The camring maintainers");
	gst_element_class_add_pad_template(
		element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
	element->change_state = change_state;
	base->start = start;
	base->stop = stop;
	base->unlock = unlock;
	base->unlock_stop = unlock_stop;
	base->negotiate = negotiate;
	base->decide_allocation = decide_allocation;
	base->get_caps = get_caps;
	base->query = query;
	GST_PUSH_SRC_CLASS(klass)->create = create;
}

static gboolean register_elements(GstPlugin *plugin)
{
	return gst_element_register(plugin, "camringsrc", GST_RANK_NONE,
				    gst_camring_src_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, camring, "Reads camring's streams",
		  register_elements, PACKAGE_VERSION, "MIT/X11", PACKAGE_NAME, PACKAGE_NAME)
