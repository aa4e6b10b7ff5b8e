// SPDX-License-Identifier: MIT
/* camring convert, as a user runs it. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cleanup.h"
#include "daemon/image/png.h"
#include "settings/keys.h"
#include "tests/daemon/jpeg-frames.h"
#include "tests/support/program.h"

#define CONVERT(...) RUN_BUILT("camring", "convert", __VA_ARGS__)
#define GRAY_2X2 "-i", "format=gray8", "-i", "size=2x2"

static void enter_scratch(void)
{
	setenv("CAMRING", built_path("camring"), 1);
	ck_assert_int_eq(chdir(temp_dir()), 0);
	write_file("two", "abcdefgh", 8);
	write_file("old", "precious", 8);
}

static struct outcome shell(const char *script)
{
	return program_run(WORDS("sh", "-c", script), NULL, NULL);
}

static void assert_succeeds(struct outcome outcome)
{
	ck_assert_msg(outcome.status == 0 && !*outcome.err, "%d: %s", outcome.status, outcome.err);
}

static void assert_nothing_changed(void)
{
	ck_assert_str_eq(shell("ls -A").out, "old\ntwo\n");
	ck_assert_str_eq(read_file("old", NULL), "precious");
	ck_assert_str_eq(read_file("two", NULL), "abcdefgh");
}

START_TEST(yuv_becomes_rgb_by_the_given_matrix)
{
	size_t size;

	enter_scratch();
	write_file("red.yuyv", (uint8_t[]){ 63, 102, 63, 240 }, 4);
	assert_succeeds(CONVERT("-i", "size=2x1", "-i", "Matrix = BT709", "-o", "format=bgra8",
				"red.yuyv", "out"));

	const uint8_t *pixels = (uint8_t *)read_file("out", &size);

	ck_assert_uint_eq(size, 8);
	for (size_t i = 0; i < size; i++)
		ck_assert_int_le(abs(pixels[i] - (i % 4 < 2 ? 0 : 255)), 1);
}
END_TEST

START_TEST(pipes_work_and_padding_is_dropped)
{
	enter_scratch();
	ck_assert_str_eq(
		shell("printf ab.cd.ef.gh. | \"$CAMRING\" convert -i format=GREY -i size=2x2 "
		      "-i stride=3 -o format=native - - | cat")
			.out,
		"abcdefgh");
	ck_assert_str_eq(CONVERT(GRAY_2X2, "-n", "1", "two", "-").out, "aaabbbcccddd");
}
END_TEST

START_TEST(a_long_pipe_passes_in_little_memory)
{
	struct rusage usage;

	enter_scratch();
	ck_assert_str_eq(shell("head -c 400M /dev/zero | \"$CAMRING\" convert --backend cpu "
			       "-i format=gray8 -i size=1024x1024 -o format=gray8 - - | wc -c")
				 .out,
			 "419430400\n");
	getrusage(RUSAGE_CHILDREN, &usage);
	ck_assert_int_lt(usage.ru_maxrss, 100 << 10);
}
END_TEST

START_TEST(endings_choose_png_and_formats)
{
	struct camring_picture picture;
	void *pixels;

	enter_scratch();
	assert_succeeds(CONVERT(GRAY_2X2, "-n1", "two", "first.PNG"));
	ck_assert_int_eq(png_file_read_rgba8("first.PNG", &picture, &pixels, NULL), 0);
	ck_assert_mem_eq(keep(pixels), "aaa\377bbb\377ccc\377ddd\377", 16);
	assert_succeeds(CONVERT("first.PNG", "back.gray8"));
	ck_assert_str_eq(read_file("back.gray8", NULL), "abcd");
}
END_TEST

START_TEST(a_familys_ending_gives_its_usual_format_unless_another_is_asked_for)
{
	enter_scratch();
	write_file("one.rgb8", "abc", 3);
	assert_succeeds(CONVERT("-i", "size=1x1", "one.rgb8", "a.bgr"));
	ck_assert_str_eq(read_file("a.bgr", NULL), "cba");
	assert_succeeds(CONVERT("-i", "size=1x1", "-o", "format=rgb16", "one.rgb8", "a.rgb"));
	ck_assert_str_eq(read_file("a.rgb", NULL), "aabbcc");
	assert_succeeds(CONVERT(GRAY_2X2, "two", "a.yuv"));
	ck_assert_uint_eq(strlen(read_file("a.yuv", NULL)), 2 * 6);
}
END_TEST

START_TEST(y4m_describes_itself)
{
	enter_scratch();
	assert_succeeds(shell("printf 'YUV4MPEG2 W2 H1 F30:1 Cmono XCOLORRANGE=FULL\\n"
			      "FRAME\\nabFRAME\\ncd' >clip"));
	ck_assert_str_eq(CONVERT("clip", "-").out, "aaabbbcccddd");
}
END_TEST

START_TEST(a_png_may_hold_depths)
{
	enter_scratch();
	write_file("a.z16", "aacc", 4);
	assert_succeeds(CONVERT("-i", "size=2x1", "-o", "format=native", "a.z16", "a.png"));
	ck_assert_str_eq(CONVERT("-o", "size=1x1", "-o", "format=gray16", "a.png", "-").out, "bb");
	ck_assert_str_eq(
		CONVERT("-i", "format=z16", "-o", "size=1x1", "-o", "format=gray16", "a.png", "-")
			.out,
		"cc");
}
END_TEST

START_TEST(a_damaged_mjpeg_frame_is_never_lost_silently)
{
	struct jpeg_frame jpeg = jpeg_of_gray(16, 16, 'x'), wrong = jpeg_of_gray(8, 8, 0);

	enter_scratch();
	write_file("good", jpeg.bytes, jpeg.size);
	write_file("wrong", wrong.bytes, wrong.size);
	assert_succeeds(shell("cat good wrong good >clip"));
	ck_assert_mem_eq(CONVERT("-o", "format=native", "good", "-").out, jpeg.bytes, jpeg.size);
	assert_contains(CONVERT("-o", "format=native", "good", "new.rgb").err, "cannot hold mjpeg");

	struct outcome strict = CONVERT("clip", "old");
	struct outcome lenient = CONVERT("--skip-damaged", "-o", "format=gray8", "clip", "-");

	ck_assert_int_eq(strict.status, 1);
	assert_contains(strict.err, "frame 2 of clip");
	ck_assert_str_eq(read_file("old", NULL), "precious");
	ck_assert_int_eq(lenient.status, 0);
	ck_assert_uint_eq(strspn(lenient.out, "x"), 2 * 16 * 16);
	assert_contains(lenient.err, "left out: 1");
}
END_TEST

#define GRAY "\"$CAMRING\" convert -i format=gray8 "

static const struct {
	const char *script, *message;
	int status;
} refusals[] = {
	{ GRAY "-i size=3x1 two old", "two has 8 bytes", 1 },
	{ "cat two | " GRAY "-i size=3x1 - old", "standard input has 8 bytes", 1 },
	{ GRAY "-i size=2x2 two ./two", "is the input too", 1 },
	{ GRAY "-i size=2x2 - two <two", "is the input too", 1 },
	{ GRAY "-i size=2x2 two - >>two", "is the input too", 1 },
	{ GRAY "-i size=2x2 two new.png", "-n 1", 1 },
	{ "cat two | " GRAY "-i size=2x2 - new.png", "-n 1", 1 },
	{ GRAY "-i size=4x2 -o format=rgb32f two new.png", "a PNG cannot hold rgb32f", 1 },
	{ GRAY "-i size=2x2 two new.jpg", "cannot make a .jpg", 1 },
	{ GRAY "-i size=2x2 two new.MOV", "cannot make a .MOV", 1 },
	{ GRAY "-i size=2x2 -o format=rgb8 two new.bgr", "would hold rgb8, not bgr8", 1 },
	{ GRAY "-i size=2x2 two new.nv21", "cannot make a .nv21", 1 },
	{ GRAY "-i size=2x2 -o format=gray8 two new.nv12", "would hold gray8, not nv12", 1 },
	{ GRAY "-i size=4x2 two ../one.png; cat ../one.png ../one.png | \"$CAMRING\" convert - old",
	  "more than one PNG", 1 },
	{ GRAY "-i width=2 two old", "use size = WIDTHxHEIGHT", 2 },
	{ GRAY "-i size=2x2 two -o new.png", "files need no option", 2 },
	{ GRAY "-i size=2x2 two /dev/full", "No space left", 1 },
	{ "ulimit -f 1; " GRAY "-i size=64x64 -n 9 /dev/zero old", "File too large", 1 },
	{ GRAY "-i size=2x2 two nowhere/new", "cannot write nowhere/new", 1 },
	{ GRAY "-i size=2x2 missing old", "cannot read missing", 1 },
	{ GRAY "two old", "size", 1 },
	{ GRAY "-i size=2x2 -o mean=1 two old", "mean needs", 1 },
	{ GRAY "-i sise=2x2 two old", "did you mean 'size'", 2 },
	{ GRAY "-i size=0x2 two old", "WIDTHxHEIGHT", 2 },
	{ GRAY "-i FORMAT=rgb8 two old", "format is given twice", 2 },
	{ GRAY "-i hue=3 two old", "hue goes after -o", 2 },
	{ GRAY "-o slots=3 two old", "only to camringd", 2 },
	{ GRAY "size=2x2 two old", "its own -i", 2 },
	{ GRAY "--backend gpu two old", "auto, cuda, cpu", 2 },
};

START_TEST(a_refusal_names_the_cause_and_changes_no_file)
{
	enter_scratch();

	struct outcome outcome = shell(refusals[_i].script);

	assert_contains(outcome.err, refusals[_i].message);
	ck_assert_int_eq(outcome.status, refusals[_i].status);
	assert_nothing_changed();
}
END_TEST

START_TEST(an_interruption_leaves_no_draft)
{
	const char *pipe = text_printf("%s/pipe", temp_dir());

	enter_scratch();
	ck_assert_int_eq(mkfifo(pipe, 0600), 0);

	int feed = open(pipe, O_RDWR | O_CLOEXEC);
	struct program program = program_start(
		WORDS(built_path("camring"), "convert", GRAY_2X2, pipe, "old"), NULL, NULL);

	ck_assert_int_eq(write(feed, "0123456789abcdef", 16), 16);
	WAIT_UNTIL(strstr(shell("ls -A").out, ".camring-"));
	kill(program.pid, SIGTERM);

	struct outcome outcome = program_wait(&program);

	ck_assert_int_eq(outcome.status, 128 + SIGTERM);
	assert_contains(outcome.err, "interrupted");
	assert_nothing_changed();
}
END_TEST

START_TEST(a_replaced_file_keeps_its_mode_and_its_link)
{
	enter_scratch();
	assert_succeeds(shell("chmod 600 old && ln -s old link"));
	assert_succeeds(CONVERT(GRAY_2X2, "-o", "format=gray8", "two", "link"));
	ck_assert_str_eq(shell("stat -c %a old && cat old").out, "600\nabcdefgh");
}
END_TEST

START_TEST(standard_output_by_name_is_appended_to)
{
	enter_scratch();
	assert_succeeds(shell(GRAY "-i size=2x2 -o format=gray8 two /dev/stdout >>old"));
	ck_assert_str_eq(read_file("old", NULL), "preciousabcdefgh");
}
END_TEST

START_TEST(help_lists_every_key)
{
	const char *help = CONVERT("--help").out;

	for (const struct setting *setting = input_keys; setting->key; setting++)
		assert_contains(help, text_printf("\n  %s ", setting->key));
	for (const struct setting *setting = output_keys; setting->key; setting++)
		assert_contains(help, text_printf("\n  %s ", setting->key));
}
END_TEST

/* Each has three flat frames, a, b and c, of which one is damaged. */
static const struct {
	const char *script, *kept, *refusal;
} wrecks[] = {
	{ "cat a.jpg; head -c 400 /dev/zero; tail -c 40 b.jpg; cat c.jpg", "ac", "frame 2 of" },
	{ "cat a.jpg; head -c 100 b.jpg; cat c.jpg", "ac", "frame 2 of" },
	{ "cat a.jpg; head -c 22 b.jpg; cat c.jpg", "ac", "frame 2 of" },
	{ "head -c 100 a.jpg; cat b.jpg c.jpg", "bc", "does not start with" },
	{ "printf 'YUV4MPEG2 W2 H1 Cmono XCOLORRANGE=FULL\\nFRAME\\naaFRAME\\nbbFRAME\\nc'", "ab",
	  "at frame 3" },
	{ "printf 'YUV4MPEG2 W2 H1 Cmono XCOLORRANGE=FULL\\nFRAME\\naaFxxxE\\nbbFRAME\\ncc'", "ac",
	  "at frame 2" },
};

START_TEST(a_wrecked_recording_is_refused_or_gives_its_whole_frames)
{
	enter_scratch();
	for (int name = 'a'; name <= 'c'; name++) {
		struct jpeg_frame jpeg = jpeg_of_gray(16, 16, name);

		write_file(text_printf("%c.jpg", name), jpeg.bytes, jpeg.size);
	}
	assert_succeeds(shell(text_printf("{ %s; } >clip", wrecks[_i].script)));

	struct outcome strict = CONVERT("clip", "old");
	struct outcome lenient =
		CONVERT("--skip-damaged", "-o", "format=gray8", "-o", "size=1x1", "clip", "-");

	ck_assert_int_eq(strict.status, 1);
	assert_contains(strict.err, wrecks[_i].refusal);
	assert_contains(strict.err, "--skip-damaged");
	ck_assert_str_eq(lenient.out, wrecks[_i].kept);
	assert_contains(lenient.err, "left out: 1\n");
}
END_TEST

START_TEST(what_lies_between_jpeg_frames_is_no_damage)
{
	struct jpeg_frame jpeg = jpeg_of_gray(16, 16, 'x');

	enter_scratch();
	write_file("a", jpeg.bytes, jpeg.size);
	assert_succeeds(shell("{ cat a; printf '\\377\\331'; cat a; echo '--frame Content-Type: "
			      "image/jpeg'; cat a; head -c 999 /dev/zero; } >clip"));
	ck_assert_str_eq(CONVERT("-o", "format=gray8", "-o", "size=1x1", "clip", "-").out, "xxx");
}
END_TEST

static const struct {
	const char *keys;
	enum camring_format kept;
} stills[] = {
	{ "-i format=gray16 -i size=2x2 -o crop=0,0,1x1", CAMRING_FORMAT_GRAY16 },
	{ "-i format=gray16 -i size=2x2 -o colormap=turbo", CAMRING_FORMAT_RGB8 },
	{ "-i format=gray8 -i size=4x2 -o circle=1,1,1", CAMRING_FORMAT_RGB8 },
	{ "-i format=rgba8 -i size=2x1", CAMRING_FORMAT_RGBA8 },
	{ "-i format=bayer-rggb16 -i size=2x2", CAMRING_FORMAT_RGB8 },
};

START_TEST(a_png_keeps_the_inputs_depth_and_alpha)
{
	struct camring_picture picture;
	void *pixels;

	enter_scratch();
	assert_succeeds(shell(text_printf("\"$CAMRING\" convert %s two a.png", stills[_i].keys)));

	CAMRING_AUTO_FCLOSE FILE *file = fopen("a.png", "re");

	ck_assert_int_eq(png_file_read(file, "a.png", &picture, &pixels, NULL), 0);
	free(pixels);
	ck_assert_int_eq(picture.format, stills[_i].kept);
}
END_TEST

START_TEST(a_gray_png_may_hold_a_mosaic)
{
	enter_scratch();
	write_file("tile", "rggb", 4);
	assert_succeeds(CONVERT(GRAY_2X2, "tile", "a.png"));
	ck_assert_str_eq(CONVERT("-i", "format=RGGB", "-o", "develop=off", "-o",
				 "demosaic=bilinear", "a.png", "-")
				 .out,
			 "rgbrgbrgbrgb");
}
END_TEST

/* The earlier field's rows are 'a'. */
static const struct {
	const char *key, *order, *rows;
} weaves[] = {
	{ "flip=horizontal", " It ", "azaz" }, { "flip=vertical", " Ib ", "zaza" },
	{ "crop=0,1,1x2", " Ib ", "za" },      { "crop=0,2,1x2", " It ", "az" },
	{ "size=1x2", " Ip ", "nn" },	       { "rotate=270", " Ip ", "azaz" },
};

START_TEST(y4m_names_the_field_that_comes_first)
{
	enter_scratch();
	assert_succeeds(
		shell("printf 'YUV4MPEG2 W1 H4 It Cmono XCOLORRANGE=FULL\\nFRAME\\nazaz' >clip"));
	assert_succeeds(CONVERT("-o", weaves[_i].key, "clip", "a.y4m"));
	assert_contains(read_file("a.y4m", NULL), weaves[_i].order);
	assert_contains(read_file("a.y4m", NULL), text_printf("FRAME\n%s", weaves[_i].rows));
}
END_TEST

START_TEST(y4m_keeps_its_rate_range_and_sampling)
{
	enter_scratch();
	assert_succeeds(shell("printf 'YUV4MPEG2 W2 H1 F25:2 C422 "
			      "XCOLORRANGE=FULL\\nFRAME\\nabuvFRAME\\ncduv' >clip"));
	assert_succeeds(CONVERT("-o", "flip=horizontal", "clip", "a.y4m"));
	ck_assert_str_eq(
		read_file("a.y4m", NULL),
		"YUV4MPEG2 W2 H1 F25:2 Ip A1:1 C422 XCOLORRANGE=FULL\nFRAME\nbauvFRAME\ndcuv");
	assert_contains(CONVERT("clip", "a.yuyv").err, "matrix=bt601 and range=full");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, yuv_becomes_rgb_by_the_given_matrix);
	tcase_add_test(tests, pipes_work_and_padding_is_dropped);
	tcase_add_test(tests, a_long_pipe_passes_in_little_memory);
	tcase_add_test(tests, endings_choose_png_and_formats);
	tcase_add_test(tests, a_png_may_hold_depths);
	tcase_add_test(tests, a_familys_ending_gives_its_usual_format_unless_another_is_asked_for);
	tcase_add_test(tests, y4m_describes_itself);
	tcase_add_test(tests, a_damaged_mjpeg_frame_is_never_lost_silently);
	tcase_add_loop_test(tests, a_refusal_names_the_cause_and_changes_no_file, 0,
			    ARRAY_SIZE(refusals));
	tcase_add_test(tests, an_interruption_leaves_no_draft);
	tcase_add_test(tests, a_replaced_file_keeps_its_mode_and_its_link);
	tcase_add_test(tests, standard_output_by_name_is_appended_to);
	tcase_add_test(tests, help_lists_every_key);
	tcase_add_loop_test(tests, a_wrecked_recording_is_refused_or_gives_its_whole_frames, 0,
			    ARRAY_SIZE(wrecks));
	tcase_add_test(tests, what_lies_between_jpeg_frames_is_no_damage);
	tcase_add_loop_test(tests, a_png_keeps_the_inputs_depth_and_alpha, 0, ARRAY_SIZE(stills));
	tcase_add_test(tests, a_gray_png_may_hold_a_mosaic);
	tcase_add_loop_test(tests, y4m_names_the_field_that_comes_first, 0, ARRAY_SIZE(weaves));
	tcase_add_test(tests, y4m_keeps_its_rate_range_and_sampling);
}
