// SPDX-License-Identifier: MIT
/*
 * `camringsrc ! fakesink` beside `shmsrc ! fakesink`. They take turns, frame by frame. Both writers
 * fill shared memory in place before the clock starts, so shmsink is spared its usual copy.
 */
#include "common/picture.h"
#include "samples.h"
#include "tests/ring/rig.h"

#include <gst/gst.h> /* after ours, whose macros GLib redefines */
#include <semaphore.h>
#include <stdio.h>

#define FRAMES 501
#define WARM_UP 16 /* frames, for the caps and the first touch of each slot */
#define DOZE_MS 2  /* for the reader to fall asleep again */

struct contender {
	const char *name;
	void (*fill)(uint64_t number);
	void (*publish)(void);
	GstElement *pipeline;
	double latency_us[FRAMES], reader_us[FRAMES], both_us[FRAMES];

	/* The source's thread writes these, and then posts. */
	sem_t arrived;
	uint64_t count;
	int64_t arrived_ns, reading_ns, checking_ns, checked_ns;
};

static struct rig *rig;
static GstPad *feed; /* into shmsink */
static GstAllocator *shared_memory;
static GstBuffer *filled;

static void ring_fill(uint64_t number)
{
	pattern_fill(ring_writer_claim(rig->writer), rig->picture.size, number);
}

static void ring_publish(void)
{
	int64_t now_ns = monotonic_ns();

	ring_writer_publish(rig->writer,
			    &(struct ring_frame){ .capture_ns = now_ns, .dequeue_ns = now_ns });
	ring_writer_wake(rig->writer);
}

static void shmsink_fill(uint64_t number)
{
	GstMapInfo map;

	filled = gst_buffer_new_allocate(shared_memory, rig->picture.size, NULL);
	/* A full area hands out ordinary memory instead. */
	if (gst_buffer_peek_memory(filled, 0)->allocator != shared_memory ||
	    !gst_buffer_map(filled, &map, GST_MAP_WRITE))
		ck_abort_msg("shmsink has no room");
	pattern_fill(map.data, map.size, number);
	gst_buffer_unmap(filled, &map);
}

static void shmsink_publish(void)
{
	if (gst_pad_push(feed, filled) != GST_FLOW_OK)
		ck_abort_msg("shmsink refused a frame");
}

static GstElement *play(const char *description)
{
	GError *error = NULL;
	GstElement *pipeline = gst_parse_launch(description, &error);

	ck_assert_msg(!error, "%s", error ? error->message : "");
	ck_assert_int_ne(gst_element_set_state(pipeline, GST_STATE_PLAYING),
			 GST_STATE_CHANGE_FAILURE);
	return pipeline;
}

static GstElement *start_shmsink(const char *socket_path)
{
	GstElement *sink = play(text_printf("shmsink socket-path=%s shm-size=%zu sync=false "
					    "async=false enable-last-sample=false",
					    socket_path, 4 * (size_t)rig->picture.size));
	g_autoptr(GstPad) pad = gst_element_get_static_pad(sink, "sink");
	g_autoptr(GstCaps) caps = gst_caps_new_empty_simple("video/x-raw");
	g_autoptr(GstQuery) query = gst_query_new_allocation(caps, FALSE);
	GstSegment segment;

	feed = gst_pad_new("feed", GST_PAD_SRC);
	gst_pad_set_active(feed, TRUE);
	ck_assert_int_eq(gst_pad_link(feed, pad), GST_PAD_LINK_OK);
	gst_segment_init(&segment, GST_FORMAT_TIME);
	gst_pad_push_event(feed, gst_event_new_stream_start("bench"));
	gst_pad_push_event(feed, gst_event_new_segment(&segment));
	ck_assert(gst_pad_peer_query(feed, query));
	gst_query_parse_nth_allocation_param(query, 0, &shared_memory, NULL);
	return sink;
}

/* The thread's CPU time between two of these calls is all that a frame costs its reader. */
static void on_handoff([[maybe_unused]] GstElement *sink, GstBuffer *buffer,
		       [[maybe_unused]] GstPad *pad, void *context)
{
	struct contender *contender = context;
	GstMapInfo map;

	if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
		ck_abort_msg("%s gave a buffer that cannot be read", contender->name);
	contender->arrived_ns = monotonic_ns();

	int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (map.size != rig->picture.size ||
	    !pattern_matches(map.data, map.size, contender->count++))
		ck_abort_msg("%s gave a wrong frame", contender->name);
	gst_buffer_unmap(buffer, &map);
	contender->reading_ns = start_ns - contender->checked_ns;
	contender->checked_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	contender->checking_ns = contender->checked_ns - start_ns;
	sem_post(&contender->arrived);
}

static void start_reader(struct contender *contender, const char *options)
{
	sem_init(&contender->arrived, 0, 0);
	contender->pipeline = play(text_printf("%s %s ! fakesink name=sink signal-handoffs=true "
					       "async=false enable-last-sample=false",
					       contender->name, options));

	g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(contender->pipeline), "sink");

	g_signal_connect(sink, "handoff", G_CALLBACK(on_handoff), contender);
}

/* shmsink takes each frame back on a thread of its own, so the whole process is timed too. */
static void pass_frame(struct contender *contender, int number)
{
	int sample = MAX(number - WARM_UP, 0);

	contender->fill(number);

	int64_t before_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID), start_ns = monotonic_ns();

	contender->publish();
	sem_wait(&contender->arrived);
	sleep_ms(DOZE_MS);

	int64_t both_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns - contender->checking_ns;

	contender->latency_us[sample] = (double)(contender->arrived_ns - start_ns) / NS_PER_US;
	contender->reader_us[sample] = (double)contender->reading_ns / NS_PER_US;
	contender->both_us[sample] = (double)both_ns / NS_PER_US;
}

static void print_row(const char *title, double *ours, double *theirs)
{
	double ours_us = samples_median(ours, FRAMES), theirs_us = samples_median(theirs, FRAMES);

	printf("%-48s camringsrc %6.1f   shmsrc %6.1f (%.2fx)\n", title, ours_us, theirs_us,
	       theirs_us / ours_us);
}

static void race(struct contender *ours, struct contender *theirs)
{
	for (int number = 0; number < WARM_UP + FRAMES; number++) {
		pass_frame(ours, number);
		pass_frame(theirs, number);
	}
	print_row(text_printf("%ux%u rgb8: publish until the sink has it", rig->picture.width,
			      rig->picture.height),
		  ours->latency_us, theirs->latency_us);
	print_row("  the reader's CPU time a frame", ours->reader_us, theirs->reader_us);
	print_row("  the writer's and the reader's together", ours->both_us, theirs->both_us);
}

static const uint32_t sizes[][2] = { { 320, 240 }, { 1920, 1080 }, { 3840, 2160 }, { 7680, 4320 } };

START_TEST(reading_in_a_pipeline)
{
	static struct contender ours = { "camringsrc", ring_fill, ring_publish },
				theirs = { "shmsrc", shmsink_fill, shmsink_publish };
	const char *socket_path = text_printf("%s/shm", temp_dir());
	struct camring_picture picture;

	gst_init(NULL, NULL);
	ck_assert(gst_plugin_load_file(built_path("lib/gstreamer/.libs/libgstcamring.so"), NULL));
	if (!gst_element_factory_find("shmsrc"))
		SKIP_TEST("shmsrc, of GStreamer's bad plugins, is not installed");
	picture_init(&picture, format_get(CAMRING_FORMAT_RGB8), CAMRING_LAYOUT_HWC, sizes[_i][0],
		     sizes[_i][1], 0);
	rig = rig_new("bench", NULL);
	rig_set_picture(rig, &picture);

	GstElement *shmsink = start_shmsink(socket_path);

	start_reader(&ours, "stream=bench");
	start_reader(&theirs,
		     text_printf("socket-path=%s is-live=true do-timestamp=true", socket_path));
	race(&ours, &theirs);
	gst_element_set_state(ours.pipeline, GST_STATE_NULL);
	gst_element_set_state(theirs.pipeline, GST_STATE_NULL);
	gst_element_set_state(shmsink, GST_STATE_NULL);
	rig_stop(rig);
}
END_TEST

void add_tests(TCase *tests)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	puts("Medians in microseconds; in brackets, shmsrc's time over camringsrc's.");
	tcase_add_loop_test(tests, reading_in_a_pipeline, 0, ARRAY_SIZE(sizes));
}
