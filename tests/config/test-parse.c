// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "daemon/config/config.h"
#include "daemon/config/discover.h"
#include "daemon/config/ini-text.h"
#include "tests/support/support.h"

#define CAMERA "[camera front]\ndevice = /dev/video0\n"
#define STREAM CAMERA "[stream front]\n" /* The next line is the fourth. */

static struct config *parse(const char *text)
{
	struct camring_error error = {};
	struct config *config;
	int err = config_parse("a.ini", text, strlen(text), &config, &error);

	ck_assert_msg(err == 0, "%s", error.text);
	return config;
}

static char *refusal(const char *text, size_t size)
{
	struct camring_error error;
	struct config *config;

	ck_assert_int_eq(config_parse("a.ini", text, size, &config, &error), -EINVAL);
	return text_printf("%s", error.text);
}

static char *repeat(const char *piece, size_t count)
{
	char *text = keep(calloc(count + 1, strlen(piece)));

	for (size_t i = 0; i < count; i++)
		memcpy(text + i * strlen(piece), piece, strlen(piece) + 1);
	return text;
}

/* They all mean the same. */
static const char *const spellings[] = {
	"[camera front]\ndevice = /dev/video0\nsize = 640x480\ncontrol.white_balance = 1\n"
	"[stream front]\nformat = bgr32f\nmean = 1,2,3\nmax_memory = 64M\n",

	"\ufeff[camera front]\r\ndevice = /dev/video0\r\nsize = 640x480\r\n"
	"control.white_balance = 1\r\n\r\n[stream front]\r\nformat = bgr32f\r\nmean = 1,2,3\r\n"
	"max_memory = 65536k",

	"[camera front]\rdevice=/dev/video0\rsize:640x480\rcontrol.white_balance=1\r"
	"[stream:front]\rformat=bgr32f\rmean=1;2;3\rmax_memory=67108864\r",

	"  [ camera   front ]\n\tdevice = /dev/video0  \n    size = 640 x 480\n"
	"  control.white_balance = 1\n  [stream front]\n  format = bgr32f\n      mean = 1 2 3\n"
	"\u00a0max_memory\u00a0=\u00a064 MiB\u200b\n",

	"[CAMERA front]\nDevice = /dev/video0\nSIZE = 640X480\nControl.White Balance = 1\n"
	"[Stream front]\nCamera = Front\nFormat = BGR32F\nMEAN = (1, 2, 3)\nMax-Memory = 64mb\n",

	"[camera \"front\"]\ndevice = \"/dev/video0\" ; it's \"this\"\nsize = '640x480'# x\n"
	"control.white_balance = \"1\"\n[stream front]\nformat = \u201cbgr32f\u201d\n"
	"mean = \"1, 2, 3\"\nmax_memory = 64M\n",

	"# one\n[camera front] # two\n; three\ndevice = /dev/video0 # four\nsize = 640x480 #5\n"
	"control.white_balance = 1\t; six\n[stream front];seven\nformat = bgr32f;eight\n"
	"mean = 1,2,3 ;9\nmax_memory = 64M;\n",

	"[stream front]\nformat = bgr32f\nmean =\n  [[1., # red\n; no, not 7\n\n    2e0] ; green\n"
	"   [3]]\nmax_memory = 64M\n[daemon]\n"
	"[camera front]\ndevice = /dev/video0\nsize = 640x480\ncontrol.white_balance = 1\n",

	"[camera front]\ndevice = /dev/video0\nsize = 640x480\ncontrol.white_balance = 1\n"
	"[stream front]\nformat = bgr32f\nmean = [1 ; 2 ;\n3] ; 4\nmax_memory = 64M\n",

	"[camera front]\ndevice = /dev/video0\nsize = 640x480\ncontrol.white_balance = 1\n"
	"[stream front]\nformat = bgr32f\nmean = 1,\n       2,\n3\nmax_memory = 64M\n",
};

START_TEST(a_file_means_what_its_author_meant)
{
	CAMRING_AUTO(config) *config = parse(spellings[_i]);
	const struct camera_settings *camera = &config->cameras[0]->settings;
	const struct stream_settings *stream = &config->streams[0]->settings;

	ck_assert_str_eq(config->cameras[0]->section.name, "front");
	ck_assert_str_eq(config->streams[0]->section.name, "front");
	ck_assert_ptr_eq(config->streams[0]->camera, config->cameras[0]);
	ck_assert_str_eq(camera->device, "/dev/video0");
	ck_assert_uint_eq(camera->input.size.width, 640);
	ck_assert_uint_eq(camera->input.size.height, 480);
	ck_assert_str_eq(camera->controls[0].key, "control.white_balance");
	ck_assert_str_eq(camera->controls[0].value, "1");
	ck_assert_str_eq(stream->output.as.format->name, "bgr32f");
	ck_assert_uint_eq(stream->output.mean.count, 3);
	ck_assert_mem_eq(stream->output.mean.at, ((double[]){ 1, 2, 3 }), 3 * sizeof(double));
	ck_assert_uint_eq(stream->max_memory_bytes, 64 << 20);
}
END_TEST

static const struct {
	const char *typed, *meant;
} texts[] = {
	{ "\"Gate #2 ; north\" # comment", "Gate #2 ; north" },
	{ "'  padded '", "  padded " },
	{ "\"say \"hi\" twice\"", "say \"hi\" twice" },
	{ "\"A\" camera", "\"A\" camera" },
	{ "C# a=b:c [x  y ; comment", "C# a=b:c [x  y" },
	{ "3  little   pigs", "3  little   pigs" },
	{ "C:\\new\\%s", "C:\\new\\%s" },
	{ "it's 12:00 :(", "it's 12:00 :(" },
};

START_TEST(text_stays_text)
{
	CAMRING_AUTO(config) *config =
		parse(text_printf("[stream a]\n[camera a]\ndevice = %s\n", texts[_i].typed));

	ck_assert_str_eq(config->cameras[0]->settings.device, texts[_i].meant);
}
END_TEST

static const char *const calibrations[] = {
	/* NumPy's print and repr, cv::Mat, FileStorage, and ROS 1 and 2. */
	"[[500.5   0.  320. ]\n [  0.  501.  240. ]\n [  0.    0.    1. ]]",
	"array([[5.005e+02, 0.e+00, 3.2e+02],\n  [0., 501., 240.],\n  [0., 0., 1.]])",
	"np.array([\n  [500.5, 0, 320],\n  [0, 501, 240],\n  [0, 0, 1],\n])",
	"[500.5, 0, 320;\n 0, 501, 240;\n 0, 0, 1]",
	"data: [ 5.0050000000000000e+02, 0., 320., 0.,\n   501., 240., 0., 0., 1. ]",
	"\n500.500000 0.000000 320.000000\n0.000000 501.000000 240.000000\n0.0 0.0 1.000000",
	"K: [500.5, 0.0, 320.0, 0.0, 501.0, 240.0, 0.0, 0.0, 1.0]",
	"k:\n- 500.5\n- 0.0\n- 320.0\n- 0.0\n- 501.0\n- 240.0\n- -0.0\n- 0.0\n- 1.0",
};

START_TEST(a_calibration_can_be_pasted)
{
	CAMRING_AUTO(config) *config =
		parse(text_printf(CAMERA "intrinsics = %s\n[stream a]\n", calibrations[_i]));

	ck_assert_mem_eq(config->cameras[0]->settings.input.intrinsics.at,
			 ((double[]){ 500.5, 501, 320, 240 }), 4 * sizeof(double));
}
END_TEST

START_TEST(long_lines_are_read_whole)
{
	const char *path = repeat("/folder", 140), *gap = repeat(" ", 3000);
	CAMRING_AUTO(config) *config = parse(
		text_printf("[camera a]\ndevice = %s\n;%ssize = 1x1\n[stream a]\nmean = 1%s2 3\n",
			    path, repeat("-", 198), gap));

	ck_assert_str_eq(config->cameras[0]->settings.device, path);
	ck_assert_uint_eq(config->cameras[0]->settings.input.size.width, 0);
	ck_assert_uint_eq(config->streams[0]->settings.output.mean.count, 3);
}
END_TEST

static const struct {
	const char *text, *message;
} mistakes[] = {
	{ STREAM "fromat = rgb8",
	  "a.ini:4: [stream front]: unknown key 'fromat' (did you mean 'format'?); the keys are " },
	{ CAMERA "\r\n\r\nsize = 1x1\r\n  SIZE = 2x2",
	  "a.ini:6: [camera front]: size is given twice, first on line 5" },
	{ CAMERA "control.Gain = 1\ncontrol.gain = 2",
	  "a.ini:4: [camera front]: control.gain is given twice" },
	{ CAMERA "size = 0x480", "a.ini:3: [camera front]: size cannot be '0x480'; it takes "
				 "WIDTHxHEIGHT, each from 1 to 16384" },
	{ CAMERA "size =", "a.ini:3: [camera front]: size cannot be ''" },
	{ CAMERA "fps = 29,97", "fps cannot be '29,97'" },
	{ CAMERA "fps = 30\n60", "a.ini:3: [camera front]: fps cannot be '30 60'" },
	{ STREAM "format = rbg8",
	  "a.ini:4: [stream front]: format cannot be 'rbg8' (did you mean 'rgb8'?)" },
	{ STREAM "mean = 1;2", "mean cannot be '1;2'" },
	{ STREAM "mean = [1,\n2,\nslots = 3",
	  "a.ini:4: [stream front]: a bracket in the value of mean is never closed" },
	{ STREAM "mean = [1,\n2,\n3]\nslots = 0", "a.ini:7: [stream front]: slots cannot be '0'" },
	{ STREAM "format = \"rgb8", "a.ini:4: [stream front]: the quote that starts" },
	{ STREAM "mode = 0640", "mode cannot be '0640'; it takes 0600" },
	{ STREAM "group = no such group", "group cannot be" },
	{ STREAM "max_memory = 5 bananas", "max_memory cannot be" },
	{ STREAM "device = x", "a.ini:4: [stream front]: device belongs under [camera NAME]" },
	{ STREAM "rgb8", "a.ini:4: [stream front]: 'rgb8' is not KEY = VALUE" },
	{ STREAM "a ; b = c", "a.ini:4: [stream front]: this line is not KEY = VALUE" },
	{ "[camera a]\ndevice = file:take #2",
	  "a.ini:2: [camera a]: the '#' in device may be text" },
	{ STREAM "text = Lot #A12 east", "a.ini:4: [stream front]: the '#' in text may be text" },
	{ STREAM "Text = Station # 4", "a.ini:4: [stream front]: the '#' in text may be text" },
	{ "backend = cpu", "a.ini:1: backend belongs under [daemon]" },
	{ "colour = red", "a.ini:1: 'colour' needs a heading" },
	{ "[daemon]\nbackend = gpu", "a.ini:2: [daemon]: backend cannot be 'gpu'" },
	{ "\n[camrea front]", "a.ini:2: unknown section 'camrea' (did you mean 'camera'?)" },
	{ "[camera]", "a.ini:1: a camera needs a name" },
	{ "[daemon x]", "[daemon] takes no name" },
	{ "[camera front", "a.ini:1: a heading stands alone" },
	{ CAMERA "[stream a] format = gray8", "a heading stands alone" },
	{ CAMERA "[stream ../a]", "a.ini:3: '../a' cannot be a name" },
	{ CAMERA "[stream 12345678901234567890123456789012345678901]", "at most 40 bytes" },
	{ CAMERA "[stream 123456789012345678901234567890123456789012345]", "shorten the name" },
	{ STREAM "[stream Front]", "a.ini:4: [stream front] is given twice, first on line 3" },
	{ STREAM "camera = rear",
	  "a.ini:4: [stream front]: camera cannot be 'rear'; it takes front" },
	{ STREAM "[camera rear]", "a.ini:3: [stream front]: camera must be given, as there are "
				  "several; it takes front, rear" },
	{ "[stream a]", "a.ini:1: [stream a]: there is no camera" },
	{ CAMERA, "a.ini:1: [camera front]: no stream uses it" },
};

START_TEST(a_mistake_is_placed_and_explained)
{
	assert_contains(refusal(mistakes[_i].text, strlen(mistakes[_i].text)),
			mistakes[_i].message);
}
END_TEST

START_TEST(utf16_is_named)
{
	assert_contains(refusal("\xff\xfe[\0d\0", 6), "a.ini:1: this is UTF-16");
}
END_TEST

static char *sections(unsigned cameras, unsigned streams)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	for (unsigned i = 0; i < cameras; i++)
		fprintf(file, "[camera c%u]\n", i);
	for (unsigned i = 0; i < streams; i++)
		fprintf(file, "[stream s%u]\ncamera = c%u\n", i, i % cameras);
	fclose(file);
	return keep(text);
}

static void assert_limit(const char *within, const char *past, const char *message)
{
	config_free(parse(within));
	assert_contains(refusal(past, strlen(past)), message);
}

START_TEST(limits_are_exact)
{
	assert_limit(sections(64, 256), sections(65, 65), "at most 64 cameras");
	assert_limit(sections(8, 256), sections(64, 257), "at most 256 streams");
	assert_limit(sections(1, 32), sections(1, 33), "a camera takes at most 32");
	assert_limit(repeat(";", INI_MAX_LINE_BYTES), repeat(";", INI_MAX_LINE_BYTES + 1),
		     "a.ini:1: a line takes at most 16384 bytes");
	assert_limit(repeat("\n", INI_MAX_FILE_BYTES), repeat("\n", INI_MAX_FILE_BYTES + 1),
		     "a.ini: a configuration takes at most 1048576 bytes");
	assert_limit(STREAM "mean = 1", text_printf(STREAM "mean = 1\n%s", repeat(",\n", 9000)),
		     "a.ini:4: [stream front]: the value of mean is longer than 16384 bytes");
}
END_TEST

static struct config *discover(const struct config *earlier, const struct camera_node *nodes,
			       size_t count)
{
	struct config *config = parse("; nothing\n[daemon]\n");

	ck_assert(config->automatic);
	ck_assert_int_eq(config_discover(config, earlier, nodes, count), 0);
	return config;
}

static const char *device_of(const struct config *config, const char *stream)
{
	ck_assert_ptr_ne(config_find_stream(config, stream), NULL);
	return config_find_stream(config, stream)->camera->settings.device;
}

START_TEST(discovered_cameras_keep_their_names)
{
	static const struct camera_node first[] = {
		{ 0, "/dev/video0", "/by-id/a" },
		{ 2, "/dev/video2", "/by-id/b" },
		{ 4, "/dev/video4", "/by-id/locked", .open_error = -EACCES },
	};
	static const struct camera_node swapped[] = { { 0, "/dev/video0", "/by-id/new" },
						      { 2, "/dev/video2", "/by-id/a" } };
	CAMRING_AUTO(config) *before = discover(NULL, first, ARRAY_SIZE(first));
	CAMRING_AUTO(config) *after = discover(before, swapped, ARRAY_SIZE(swapped));

	ck_assert_uint_eq(before->stream_count, 2);
	ck_assert_str_eq(device_of(after, "video0"), "/by-id/a");
	ck_assert_str_eq(device_of(after, "video1"), "/by-id/new");
	ck_assert_str_eq(device_of(after, "video2"), "/by-id/b");
}
END_TEST

START_TEST(a_link_that_leads_nowhere_is_no_missing_file)
{
	const char *link = text_printf("%s/camring", temp_dir());
	const char *path = _i ? text_printf("%s/camring.ini", link) : link;
	CAMRING_AUTO(config) *config = NULL;
	struct camring_error error;

	ck_assert_int_eq(config_load(path, true, &config, &error), 0);
	ck_assert(config->automatic);
	ck_assert_int_eq(symlink("not-mounted/camring", link), 0);
	ck_assert_int_eq(config_load(path, true, &config, &error), -EINVAL);
	assert_contains(error.text, text_printf("the link %s leads nowhere", link));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_link_that_leads_nowhere_is_no_missing_file, 0, 2);
	tcase_add_loop_test(tests, a_file_means_what_its_author_meant, 0, ARRAY_SIZE(spellings));
	tcase_add_loop_test(tests, text_stays_text, 0, ARRAY_SIZE(texts));
	tcase_add_loop_test(tests, a_calibration_can_be_pasted, 0, ARRAY_SIZE(calibrations));
	tcase_add_test(tests, long_lines_are_read_whole);
	tcase_add_loop_test(tests, a_mistake_is_placed_and_explained, 0, ARRAY_SIZE(mistakes));
	tcase_add_test(tests, utf16_is_named);
	tcase_add_test(tests, limits_are_exact);
	tcase_add_test(tests, discovered_cameras_keep_their_names);
}
