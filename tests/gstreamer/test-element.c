// SPDX-License-Identifier: MIT
/* camringsrc in pipelines of this process. */
#include "tests/daemon/reading.h"
#include "tests/fake-cuda/fake-cuda.h"

#include <gst/video/video.h> /* after ours, whose macros GLib redefines */
#include <linux/videodev2.h>
#include <stdio.h>

#define BARS(camera, stream) \
	"[camera front]\ndevice = pattern:bars\nfps = 100\n" camera "\n[stream front]\n" stream "\n"
#define GRAY_STREAM "[stream front]\nformat = native\n"
#define PATIENCE (PATIENCE_MS * GST_MSECOND)

static GstElement *pipeline, *source, *sink;

/* GStreamer keeps what it makes at the start, but our buffers and handles are counted apart. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

static void load_plugin(void)
{
	GError *error = NULL;

	gst_plugin_load_file(built_path("lib/gstreamer/.libs/libgstcamring.so"), &error);
	ck_assert_msg(!error, "%s", error ? error->message : "");
	g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
}

static void assert_rgb_bars(const uint8_t *rgb, int width, int stride, int tolerance)
{
	for (int bar = 0; bar < 8; bar++) {
		const uint8_t *pixel = rgb + 9 * stride + (2 * bar + 1) * width / 16 * 3;
		int expected[3] = { 255 * !(bar & 2), 255 * !(bar & 4), 255 * !(bar & 1) };

		for (int i = 0; i < 3; i++)
			ck_assert_msg(abs(pixel[i] - expected[i]) <= tolerance,
				      "bar %d is %d,%d,%d", bar, pixel[0], pixel[1], pixel[2]);
	}
}

static void build(const char *options, const char *middle)
{
	GError *error = NULL;

	pipeline = gst_parse_launch(text_printf("camringsrc name=source %s ! %s appsink name=sink "
						"sync=false enable-last-sample=false",
						options, middle),
				    &error);
	ck_assert_msg(!error, "%s", error ? error->message : "");
	source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
	sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
}

static void play(const char *options, const char *middle)
{
	build(text_printf("stream=front %s", options), middle);
	gst_element_set_state(pipeline, GST_STATE_PLAYING);
}

static void stop(void)
{
	ck_assert_int_eq(gst_element_set_state(pipeline, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
}

static GstSample *pull(void)
{
	GstSample *sample = NULL;

	g_signal_emit_by_name(sink, "try-pull-sample", PATIENCE, &sample);
	ck_assert_ptr_nonnull(sample);
	return sample;
}

static GstBuffer *pull_buffer(void)
{
	g_autoptr(GstSample) sample = pull();

	return gst_buffer_ref(gst_sample_get_buffer(sample));
}

static char *await_complaint(GstMessageType type)
{
	GstMessage *message = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE, type);
	GError *error;

	ck_assert_ptr_nonnull(message);
	(type == GST_MESSAGE_ERROR ? gst_message_parse_error
				   : gst_message_parse_warning)(message, &error, NULL);
	return error->message;
}

static GstVideoInfo assert_sample_has_bars(GstSample *sample)
{
	GstVideoInfo info;
	GstMapInfo map;

	ck_assert(gst_video_info_from_caps(&info, gst_sample_get_caps(sample)));
	ck_assert(gst_buffer_map(gst_sample_get_buffer(sample), &map, GST_MAP_READ));
	ck_assert_uint_eq(map.size, info.size);
	assert_rgb_bars(map.data, info.width, info.stride[0], 5);
	gst_buffer_unmap(gst_sample_get_buffer(sample), &map);
	return info;
}

static bool is_in_the_ring(GstBuffer *buffer)
{
	g_autofree char *maps = NULL;
	GstMapInfo map;
	unsigned long low, high;
	char mode[5];
	bool found = false;

	ck_assert(gst_buffer_map(buffer, &map, GST_MAP_READ));
	ck_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
	for (char *line = strtok(maps, "\n"); line; line = strtok(NULL, "\n"))
		if (sscanf(line, "%lx-%lx %4s", &low, &high, mode) == 3 && !strcmp(mode, "r--s"))
			found |= low <= (uintptr_t)map.data && (uintptr_t)map.data < high;
	gst_buffer_unmap(buffer, &map);
	return found;
}

static uint8_t number_of(GstBuffer *buffer)
{
	uint8_t pixels[64 * 48];

	ck_assert_uint_eq(gst_buffer_extract(buffer, 0, pixels, sizeof(pixels)), sizeof(pixels));
	ck_assert_mem_eq(pixels, pixels + 1, sizeof(pixels) - 1);
	return pixels[0];
}

static struct camringd *start_counter(const char *more)
{
	fake_camera_plug("video0", text_printf(COUNTING_MODE "%s", more));
	return start_with_fake_cameras(FAKE_CAMERA "triggered = yes\n" GRAY_STREAM);
}

/* Widths of 130 and odd heights give rows that GStreamer would pad, and the ring does not. */
static const char *const pictures[] = {
	BARS("size = 128x48", "format = rgb8"),
	BARS("size = 130x48", "format = bgr8"),
	BARS("size = 128x48", "format = bgra8"),
	BARS("size = 1280x720\nmatrix = bt601", "format = nv12"),
	BARS("size = 130x48\nmatrix = bt709", "format = i420"),
	BARS("size = 128x48\nmatrix = bt2020", "format = yv12"),
	BARS("size = 128x48\nrange = full", "format = native"),
	BARS("size = 128x48\nformat = uyvy\nstride = 320", "format = native"),
	BARS("size = 128x47\nformat = nv21\nstride = 192", "format = native"),
	BARS("size = 130x48\nformat = i422", "format = native"),
	BARS("size = 128x48\nformat = p010\nmatrix = bt709", "format = native"),
	BARS("size = 128x48\nformat = rgb565", "format = native"),
};

/* identity hides the allocation query, as an element does that knows no GstVideoMeta. */
START_TEST(pictures_are_right_with_and_without_video_meta)
{
	camringd_start(pictures[_i], NULL);
	for (int hidden = 0; hidden < 2; hidden++) {
		play("", text_printf("identity drop-allocation=%d ! videoconvert ! "
				     "video/x-raw,format=RGB !",
				     hidden));

		GstVideoInfo info = assert_sample_has_bars(pull());

		ck_assert(info.fps_n == 100 && info.fps_d == 1);
		stop();
	}
}
END_TEST

static GstPadProbeReturn offer_video_meta(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *probe,
					  G_GNUC_UNUSED void *data)
{
	if (GST_QUERY_TYPE(probe->data) != GST_QUERY_ALLOCATION)
		return GST_PAD_PROBE_OK;
	gst_query_add_allocation_meta(probe->data, GST_VIDEO_META_API_TYPE, NULL);
	return GST_PAD_PROBE_HANDLED;
}

START_TEST(unusual_strides_are_copied_only_for_who_needs_it)
{
	camringd_start(BARS("size = 130x48", "format = rgb8"), NULL);
	play("", "");
	assert_sample_has_bars(pull());
	stop();

	build("stream=front", "");
	gst_pad_add_probe(sink->sinkpads->data, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
			  offer_video_meta, NULL, NULL);
	gst_element_set_state(pipeline, GST_STATE_PLAYING);

	GstBuffer *buffer = pull_buffer();

	ck_assert(is_in_the_ring(buffer));
	ck_assert_int_eq(gst_buffer_get_video_meta(buffer)->stride[0], 390);
}
END_TEST

START_TEST(interlaced_video_has_its_field_order)
{
	fake_camera_plug("video0",
			 text_printf("mode = YUYV 64x48 100\nfield = %d\n",
				     _i ? V4L2_FIELD_INTERLACED_BT : V4L2_FIELD_INTERLACED_TB));
	start_with_fake_cameras(FAKE_CAMERA "[stream front]\n");
	play("", text_printf("video/x-raw,interlace-mode=interleaved,field-order=%s-field-first !",
			     _i ? "bottom" : "top"));
	ck_assert_int_eq(GST_BUFFER_FLAG_IS_SET(pull_buffer(), GST_VIDEO_BUFFER_FLAG_TFF), !_i);
}
END_TEST

START_TEST(bayer_and_jpeg_have_their_own_caps)
{
	struct camringd *daemon = camringd_start(
		BARS("size = 130x48\nformat = bayer-grbg8", "format = native"), NULL);

	play("", "video/x-bayer,format=grbg,width=130 !");
	ck_assert_uint_eq(gst_buffer_get_size(pull_buffer()), 132 * 48);
	stop();
	camringd_stop(daemon);

	const char *clip = text_printf("%s/bars.mjpeg", temp_dir());

	camringd_start(BARS("size = 256x64\nrange = full", "format = i420"), NULL);
	play("", "jpegenc !");

	GstMapInfo jpeg;

	ck_assert(gst_buffer_map(pull_buffer(), &jpeg, GST_MAP_READ));
	write_file(clip, jpeg.data, jpeg.size);
	stop();
	fake_camera_plug("video0", text_printf("mode = MJPG 256x64 100\nframes = %s\n", clip));
	start_with_fake_cameras(FAKE_CAMERA GRAY_STREAM);
	play("", "image/jpeg,width=256,height=64,framerate=100/1 !");

	GstBuffer *buffer = pull_buffer();

	ck_assert_uint_eq(gst_buffer_get_size(buffer), jpeg.size);
	ck_assert_int_eq(gst_buffer_memcmp(buffer, 0, jpeg.data, jpeg.size), 0);
}
END_TEST

START_TEST(kept_buffers_never_change_and_then_come_as_copies)
{
	GstBuffer *kept[40];
	uint8_t numbers[40];
	struct camringd *daemon = start_counter("");

	play("holds=3", "");
	for (int i = 0; i < 40; i++) {
		kept[i] = pull_buffer();
		numbers[i] = number_of(kept[i]);
		ck_assert_int_eq(is_in_the_ring(kept[i]), i < 3);
	}
	stop();
	for (int i = 0; i < 40; i++) {
		ck_assert_uint_eq(number_of(kept[i]), numbers[i]);
		gst_buffer_unref(kept[i]);
	}
	WAIT_UNTIL(!strstr(read_file("/proc/self/maps", NULL), "camring-pins"));
	camringd_stop(daemon);
}
END_TEST

START_TEST(an_element_that_draws_gets_a_copy)
{
	start_counter("");
	play("", "");

	GstBuffer *buffer = pull_buffer(), *drawn = gst_buffer_copy(buffer);
	uint8_t number = number_of(buffer);

	gst_buffer_memset(drawn, 0, number ^ 1, 64 * 48);
	ck_assert_uint_eq(number_of(drawn), number ^ 1);
	ck_assert_uint_eq(number_of(buffer), number);
}
END_TEST

START_TEST(every_frame_comes_with_its_capture_time_and_gaps_are_marked)
{
	start_counter("silent = yes\n");

	struct camring *ring = open_stream("front", CAMRING_EVERY);
	uint64_t lost;

	play("", "");
	for (int number = 0; number < 12; number++) {
		if (number == 8) {
			fake_camera_tell("video0", "send = lost");
			number++;
		}
		fake_camera_tell("video0", "send = good");

		g_autoptr(GstBuffer) buffer = pull_buffer();
		struct camring_frame frame = copy_frame(ring);
		int64_t stamp_ns = gst_element_get_base_time(pipeline) + GST_BUFFER_PTS(buffer);

		ck_assert_uint_eq(number_of(buffer), number);
		ck_assert(is_in_the_ring(buffer));
		ck_assert_int_eq(GST_BUFFER_IS_DISCONT(buffer), number == 0 || number == 9);
		ck_assert_int_lt(llabs(stamp_ns - frame.capture_ns), NS_PER_MS);
		ck_assert_uint_eq(GST_BUFFER_DURATION(buffer), 10 * GST_MSECOND);
		ck_assert_uint_eq(GST_BUFFER_OFFSET(buffer), frame.sequence);
	}
	g_object_get(source, "lost", &lost, NULL);
	ck_assert_uint_eq(lost, 1);
	assert_contains(await_complaint(GST_MESSAGE_WARNING), "dropped");
}
END_TEST

START_TEST(a_pipeline_that_falls_behind_is_told)
{
	camringd_start(BARS("size = 64x48", "slots = 2"), NULL);
	play("", "identity sleep-time=100000 !");
	while (!strstr(await_complaint(GST_MESSAGE_WARNING), "fell behind"))
		continue;
	pull_buffer();
	while (!GST_BUFFER_IS_DISCONT(pull_buffer()))
		continue;
}
END_TEST

START_TEST(a_replug_is_a_gap)
{
	start_counter("");

	struct camring *ring = open_stream("front", CAMRING_LATEST);

	play("", "");
	pull();
	fake_camera_unplug("video0");
	await_state(ring, CAMRING_OFFLINE);
	fake_camera_plug("video0", COUNTING_MODE);
	while (!strstr(await_complaint(GST_MESSAGE_WARNING), "offline"))
		continue;
	while (!GST_BUFFER_IS_DISCONT(pull_buffer()))
		continue;
}
END_TEST

START_TEST(frames_on_the_gpu_are_downloaded)
{
	fake_cuda_load();
	camringd_start("[daemon]\nbackend = cuda\n" BARS("size = 130x48", "memory = gpu"),
		       WORDS(fake_cuda_environment()));
	play("", "");
	assert_sample_has_bars(pull());
	stop();
}
END_TEST

START_TEST(a_restart_with_another_size_and_format_renegotiates)
{
	struct camringd *daemon = camringd_start(pictures[0], NULL);
	GstSample *sample;
	GstClockTime last = 0;

	play("", "videoconvert ! video/x-raw,format=RGB !");
	pull();
	camringd_kill(daemon);
	write_file(daemon->config_path, pictures[4], strlen(pictures[4]));
	ck_assert(camringd_launch(daemon));
	do {
		sample = pull();
		ck_assert_uint_gt(GST_BUFFER_PTS(gst_sample_get_buffer(sample)), last);
		last = GST_BUFFER_PTS(gst_sample_get_buffer(sample));
	} while (assert_sample_has_bars(sample).width != 130);
	ck_assert(GST_BUFFER_IS_DISCONT(gst_sample_get_buffer(sample)));
}
END_TEST

START_TEST(a_waiting_source_pauses_flushes_ends_and_starts_again)
{
	start_counter("silent = yes\n");
	play("", "");
	ck_assert_int_eq(gst_element_set_state(pipeline, GST_STATE_PAUSED),
			 GST_STATE_CHANGE_NO_PREROLL);
	gst_element_set_state(pipeline, GST_STATE_PLAYING);
	ck_assert(gst_element_send_event(source, gst_event_new_flush_start()));
	ck_assert(gst_element_send_event(source, gst_event_new_flush_stop(FALSE)));
	for (int round = 0; round < 2; round++) {
		fake_camera_tell("video0", "send = good");
		ck_assert_uint_eq(number_of(pull_buffer()), round);
		gst_element_send_event(pipeline, gst_event_new_eos());
		ck_assert(gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), PATIENCE,
						     GST_MESSAGE_EOS));
		stop();
		gst_element_set_state(pipeline, GST_STATE_PLAYING);
	}
	stop();
}
END_TEST

START_TEST(it_is_live_and_reports_its_latency)
{
	g_autoptr(GstQuery) query = gst_query_new_latency();
	GstClockTime latency;
	gboolean live;

	camringd_start(pictures[0], NULL);
	play("", "");
	pull();
	ck_assert(gst_element_query(source, query));
	gst_query_parse_latency(query, &live, &latency, NULL);
	ck_assert(live && latency > 0 && latency < 2 * GST_SECOND);
}
END_TEST

START_TEST(it_can_wait_for_the_daemon)
{
	struct camringd *daemon = camringd_new(pictures[0], NULL);

	play("wait=true", "");
	stop();
	play("wait=true", "");
	ck_assert(camringd_launch(daemon));
	assert_sample_has_bars(pull());
}
END_TEST

START_TEST(errors_name_the_remedy)
{
	static const char *const cases[][3] = {
		{ "", "", "stream=NAME" },
		{ "stream=back", "", "camring list" },
		{ "stream=front", "video/x-raw,format=NV12 !", "videoconvert" },
		{ "stream=tensor", "", "no format for rgb32f" },
		{ "stream=mosaic", "", "no format for bayer-rggb10 with a shift" },
	};

	camringd_start(BARS("size = 64x48\nformat = RG10\nshift = 6",
			    "[stream tensor]\nformat = rgb32f\n[stream mosaic]\nformat = native"),
		       NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		build(cases[i][0], cases[i][1]);
		gst_element_set_state(pipeline, GST_STATE_PLAYING);
		assert_contains(await_complaint(GST_MESSAGE_ERROR), cases[i][2]);
		stop();
	}
}
END_TEST

void add_tests(TCase *tests)
{
	gst_init(NULL, NULL);
	if (!gst_element_factory_find("appsink") || !gst_element_factory_find("jpegenc"))
		skip_program("GStreamer's base and good plugins are not installed");
	tcase_add_checked_fixture(tests, load_plugin, NULL);
	tcase_add_loop_test(tests, pictures_are_right_with_and_without_video_meta, 0,
			    G_N_ELEMENTS(pictures));
	tcase_add_test(tests, unusual_strides_are_copied_only_for_who_needs_it);
	tcase_add_loop_test(tests, interlaced_video_has_its_field_order, 0, 2);
	tcase_add_test(tests, bayer_and_jpeg_have_their_own_caps);
	tcase_add_test(tests, kept_buffers_never_change_and_then_come_as_copies);
	tcase_add_test(tests, an_element_that_draws_gets_a_copy);
	tcase_add_test(tests, every_frame_comes_with_its_capture_time_and_gaps_are_marked);
	tcase_add_test(tests, a_pipeline_that_falls_behind_is_told);
	tcase_add_test(tests, a_replug_is_a_gap);
	tcase_add_test(tests, frames_on_the_gpu_are_downloaded);
	tcase_add_test(tests, a_restart_with_another_size_and_format_renegotiates);
	tcase_add_test(tests, a_waiting_source_pauses_flushes_ends_and_starts_again);
	tcase_add_test(tests, it_is_live_and_reports_its_latency);
	tcase_add_test(tests, it_can_wait_for_the_daemon);
	tcase_add_test(tests, errors_name_the_remedy);
}
