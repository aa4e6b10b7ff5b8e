// SPDX-License-Identifier: MIT
/* What camring cat records plays back through file:. */
#include "tests/capture/harness.h"
#include "tests/support/camringd.h"

static const struct {
	const char *camera, *stream, *option, *keys;
} recordings[] = {
	{ "format = rgb8", "rgb8", NULL, "" },
	{ "format = yuyv\nmatrix = bt709", "native", NULL, "" },
	{ "format = nv12\nrange = full", "native", NULL, "" },
	{ "format = gray8", "gray8", NULL, "" },
	{ "format = gray12", "gray16", NULL, "" },
	{ "format = uyvy\nstride = 512", "native", "--raw", "format=uyvy size=202x36 fps=50" },
	{ "format = rgb8", "rgb32f", "--raw", "format=rgb32f size=202x36 fps=50" },
};

START_TEST(a_recording_shows_the_same_picture_at_the_same_rate)
{
	struct camringd *daemon = camringd_start(
		text_printf("[camera bars]\ndevice = pattern:bars\nsize = 202x36\nfps = 50\n"
			    "buffers = 32\n%s\n[stream bars]\nslots = 32\nformat = %s\n",
			    recordings[_i].camera, recordings[_i].stream),
		NULL);
	struct outcome cat = RUN_BUILT("camring", "cat", "bars", "-n", "3", recordings[_i].option);
	const char *path = temp_file("recording", "");

	ck_assert_msg(cat.status == 0, "%s", cat.err);
	camringd_stop(daemon);
	write_file(path, cat.out, cat.out_size);

	CAMRING_AUTO(source) *source =
		start(text_printf("device=file:%s %s", path, recordings[_i].keys));

	ck_assert_uint_eq(source_info(source)->frames, 3);
	assert_near(source_info(source)->fps, 50, 0);
	assert_shows_bars(source);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_recording_shows_the_same_picture_at_the_same_rate, 0,
			    ARRAY_SIZE(recordings));
}
