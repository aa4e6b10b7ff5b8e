// SPDX-License-Identifier: MIT
/* `camring convert` beside ffmpeg, which also makes the files. The time to load each is taken off.
 */
#include "programs.h"
#include "samples.h"

#define FFMPEG "ffmpeg", "-nostdin", "-y"
#define LAPS 3
#define CLIP_PIXELS (32 << 20)

static const struct size {
	int width, height;
} sizes[] = { { 320, 240 }, { 1366, 768 }, { 1920, 1080 }, { 3840, 2160 }, { 7680, 4320 } };

/* The names are ffmpeg's. All become rgb8: raw and thrown away, unless they go to a PNG. */
static const struct kind {
	const char *title, *container, *codec, *pixels;
	const char *raw_format; /* camring's, if the file does not say */
	bool still, to_png;
} kinds[] = {
	{ "YUYV", "rawvideo", "rawvideo", "yuyv422", "yuyv" },
	{ "Y4M", "yuv4mpegpipe", "wrapped_avframe", "yuv420p" },
	{ "MJPEG", "mjpeg", "mjpeg", "yuvj422p" },
	{ "a PNG", "image2pipe", "png", "rgb24", .still = true },
	{ "YUYV", "rawvideo", "rawvideo", "yuyv422", "yuyv", true, .to_png = true },
};

struct clip {
	const struct kind *kind;
	const char *path, *sides;
};

static double camring_ms(const struct clip *clip, int frames, const char *output)
{
	const char *format = clip->kind->raw_format;

	return program_cpu_ms(WORDS(built_path("camring"), "convert", "--backend=cpu", "-n",
				    text_printf("%d", frames), clip->path, output,
				    format ? text_printf("--input=format=%s", format) : NULL,
				    text_printf("--input=size=%s", clip->sides)));
}

/* Chroma is repeated, as camring does. */
#define TO_RGB(frames, container, output)                                                          \
	"-frames", text_printf("%d", frames), "-sws_flags", "neighbor", "-pix_fmt", "rgb24", "-f", \
		container, output

static double ffmpeg_ms(const struct clip *clip, int frames, const char *container,
			const char *output)
{
	return program_cpu_ms(
		clip->kind->raw_format
			? WORDS(FFMPEG, "-f", "rawvideo", "-pix_fmt", clip->kind->pixels, "-s",
				clip->sides, "-i", clip->path, TO_RGB(frames, container, output))
			: WORDS(FFMPEG, "-i", clip->path, TO_RGB(frames, container, output)));
}

/* @idle only loads the program. */
static double once_loaded(double whole_ms, const char *const *idle)
{
	ck_assert_msg(whole_ms > 0, "%s failed", idle[0]);
	return whole_ms - program_cpu_ms(idle);
}

static void assert_first_frames_agree(const struct clip *clip)
{
	const char *ours = temp_file("ours.rgb", ""), *theirs = temp_file("theirs.rgb", ""),
		   *png = temp_file("ours.png", "");
	size_t size, their_size;
	double apart = 0;

	camring_ms(clip, 1, clip->kind->to_png ? png : ours);
	if (clip->kind->to_png)
		program_run(WORDS(FFMPEG, "-i", png, TO_RGB(1, "rawvideo", ours)), NULL, NULL);
	ffmpeg_ms(clip, 1, "rawvideo", theirs);

	const uint8_t *a = (uint8_t *)read_file(ours, &size),
		      *b = (uint8_t *)read_file(theirs, &their_size);

	ck_assert_uint_eq(size, their_size);
	for (size_t i = 0; i < size; i++)
		apart += abs(a[i] - b[i]);
	ck_assert_double_lt(apart / (double)size, 2);
}

START_TEST(converting_a_file)
{
	const struct kind *kind = &kinds[_i / ARRAY_SIZE(sizes)];
	const struct size *size = &sizes[_i % ARRAY_SIZE(sizes)];
	const struct clip clip = { kind, temp_file("clip", ""),
				   text_printf("%dx%d", size->width, size->height) };
	int frames = kind->still ? 1 : MAX(CLIP_PIXELS / size->width / size->height, 6);
	const char *output = kind->to_png ? temp_file("still.png", "") : "/dev/null";
	double ours_ms[LAPS], theirs_ms[LAPS], reading_ms[LAPS];

	if (!program_cpu_ms(WORDS(FFMPEG, "-f", "lavfi", "-i",
				  text_printf("testsrc2=s=%s,noise=alls=6:allf=t", clip.sides),
				  "-frames", text_printf("%d", frames), "-q:v", "3", "-pix_fmt",
				  kind->pixels, "-c:v", kind->codec, "-f", kind->container,
				  clip.path)))
		SKIP_TEST("ffmpeg is missing, or cannot make the file");
	assert_first_frames_agree(&clip);
	for (int i = 0; i < LAPS; i++) {
		ours_ms[i] = once_loaded(camring_ms(&clip, frames, output),
					 WORDS(built_path("camring"), "--version")) /
			     frames;
		theirs_ms[i] = once_loaded(ffmpeg_ms(&clip, frames,
						     kind->to_png ? "image2" : "rawvideo", output),
					   WORDS("ffmpeg", "-version")) /
			       frames;
		reading_ms[i] = program_cpu_ms(WORDS("dd", text_printf("if=%s", clip.path),
						     "of=/dev/null", "bs=4M")) /
				frames;
	}

	double each_ms = samples_median(ours_ms, LAPS);

	printf("camring convert, %s of %s to %s on the CPU: %.3f ms of CPU time a frame\n",
	       kind->title, clip.sides, kind->to_png ? "a PNG" : "rgb8", each_ms);
	print_beside("ffmpeg", samples_median(theirs_ms, LAPS), each_ms);
	print_beside("dd, which only reads the file", samples_median(reading_ms, LAPS), each_ms);
}
END_TEST

void add_tests(TCase *tests)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	tcase_add_loop_test(tests, converting_a_file, 0, ARRAY_SIZE(kinds) * ARRAY_SIZE(sizes));
}
