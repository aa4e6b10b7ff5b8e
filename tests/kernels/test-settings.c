// SPDX-License-Identifier: MIT
/* Values as people type them, and what they are told about bad ones. */
#include <errno.h>
#include <string.h>

#include "engine.h"
#include "tests/support/support.h"

#define IN CAMRING_INPUT
#define OUT CAMRING_OUTPUT

static struct camring_settings settings_with(enum camring_side side, const char *key,
					     const char *value)
{
	struct camring_settings settings;
	struct camring_error error;

	memset(&settings, 0, sizeof(settings));
	if (camring_settings_set(&settings, side, key, value, &error) < 0)
		ck_abort_msg("%s = %s: %s", key, value, error.text);
	return settings;
}

static bool are_same(const struct camring_settings *a, const struct camring_settings *b)
{
	return memcmp((const char *)a, (const char *)b, sizeof(*a)) == 0;
}

static const struct {
	enum camring_side side;
	const char *key, *clean, *typed_key, *typed;
} spellings[] = {
	{ IN, "format", "yuyv", "FORMAT", "YUYV" },
	{ IN, "format", "bayer-rggb10", "format", "rg10" },
	{ IN, "format", "bayer-gbrg10p", "format", "pGAA" },
	{ IN, "format", "bayer-grbg10p", "format", "pgAA" },
	{ IN, "format", "gray16", "format", "Y16" },
	{ IN, "format", "nv12", "format", "NM12" },
	{ IN, "size", "1920x1080", "Size", "1920 X 1080" },
	{ IN, "size", "1920x1080", "size", "1920\u00d71080" },
	{ IN, "size", "640x480", "size", "0640*480" },
	{ IN, "matrix", "bt709", "matrix", "BT709" },
	{ IN, "pixel_range", "-1,1", "pixel-range", "(-1.0, +1.0)" },
	{ OUT, "format", "native", "format", "Native" },
	{ OUT, "format", "bgr8", "format", "BGR3" },
	{ OUT, "mean", "0.485,0.456,0.406", "mean", "[0.485, 0.456, 0.406]" },
	{ OUT, "std", "0.25", "std", "2.5e-1" },
	{ OUT, "white_balance", "auto", "White-Balance", "AUTO" },
	{ OUT, "color_matrix", "1,0,0,0,1,0,0,0,1", "color_matrix",
	  "[[1. 0. 0.]\n [0. 1. 0.]\n [0. 0. 1.]]" },
	{ OUT, "gamma", "1", "gamma", "Linear" },
};

START_TEST(other_spellings_mean_the_same)
{
	struct camring_settings nothing = {};
	struct camring_settings clean =
		settings_with(spellings[_i].side, spellings[_i].key, spellings[_i].clean);
	struct camring_settings typed =
		settings_with(spellings[_i].side, spellings[_i].typed_key, spellings[_i].typed);

	ck_assert(!are_same(&clean, &nothing));
	ck_assert_msg(are_same(&clean, &typed), "%s", spellings[_i].typed);
}
END_TEST

static const struct {
	enum camring_side side;
	const char *key, *value, *advice;
} bad_values[] = {
	{ IN, "format", "yuvy", "did you mean" },
	{ IN, "format", "yuv422", "'yuv422'; it takes" },
	{ IN, "format", "pgaa", "bayer-grbg10p" },
	{ IN, "format", "native", "yuyv" },
	{ IN, "size", "0x480", "16384" },
	{ IN, "size", "16385x480", "16384" },
	{ IN, "size", "4294967936x480", "16384" },
	{ IN, "size", "640x-480", "WIDTHxHEIGHT" },
	{ IN, "size", "640", "WIDTHxHEIGHT" },
	{ IN, "size", "640x480x3", "WIDTHxHEIGHT" },
	{ IN, "stride", "1.920", "bytes" },
	{ IN, "stride", "1,920", "bytes" },
	{ IN, "stride", "0x780", "bytes" },
	{ IN, "shift", "7", "0 to 6" },
	{ IN, "shift", "1.5", "whole" },
	{ IN, "matrix", "bt70", "did you mean 'bt709'" },
	{ IN, "pixel_range", "1,1", "LOW below HIGH" },
	{ OUT, "format", "mjpeg", "rgb8" },
	{ OUT, "format", "bayer-rggb10p", "native" },
	{ OUT, "layout", "nchw", "hwc, chw" },
	{ OUT, "mean", "1,2", "one number, or three" },
	{ OUT, "mean", "nan", "number" },
	{ OUT, "mean", "1e999", "number" },
	{ OUT, "std", "1,0,1", "above 0" },
	{ OUT, "hue", "361", "degrees" },
	{ OUT, "saturation", "1,5", "factor" },
	{ OUT, "brightness", "50%", "-1 to 1" },
	{ OUT, "white_balance", "2,1", "R,G,B" },
	{ OUT, "gain", "0", "0.01" },
	{ OUT, "color_matrix", "1,0,0,0,1,0,0,0,1,0,0,0,0,0,0,0,0", "nine" },
	{ OUT, "gamma", "0", "srgb" },
};

START_TEST(a_bad_value_is_explained_and_changes_nothing)
{
	struct camring_settings nothing = {}, settings = {};
	struct camring_error error;

	ck_assert_int_eq(camring_settings_set(&settings, bad_values[_i].side, bad_values[_i].key,
					      bad_values[_i].value, &error),
			 -EINVAL);
	ck_assert_str_eq(error.key, bad_values[_i].key);
	ck_assert_int_eq(error.side, bad_values[_i].side);
	assert_contains(error.text, bad_values[_i].value);
	assert_contains(error.text, bad_values[_i].advice);
	ck_assert(are_same(&settings, &nothing));
}
END_TEST

START_TEST(an_unknown_key_names_the_nearest)
{
	struct camring_settings settings = {};
	struct camring_error error;

	ck_assert_int_eq(camring_settings_set(&settings, OUT, "colour_matrix", "1", &error),
			 -ENOENT);
	assert_contains(error.text, "did you mean 'color_matrix'");
	ck_assert_int_eq(camring_settings_set(&settings, IN, "szie", "1x1", &error), -ENOENT);
	assert_contains(error.text, "did you mean 'size'");
	ck_assert_int_eq(camring_settings_set(&settings, IN, "%n%s", "1", &error), -ENOENT);
	assert_contains(error.text, "unknown key '%n%s'; the keys are format, size");
	ck_assert_int_eq(camring_settings_set(&settings, IN, "", "1", NULL), -ENOENT);
}
END_TEST

static void assert_taken_or_refused_whole(const struct setting *setting, enum camring_side side,
					  const char *value)
{
	struct camring_settings nothing = {}, settings = {};
	struct camring_error error;
	int err = camring_settings_set(&settings, side, setting->key, value, &error);

	if (err != 0 &&
	    (err != -EINVAL || !are_same(&settings, &nothing) ||
	     !strstr(error.text, "; it takes ") || strlen(error.text) >= sizeof(error.text) - 1))
		ck_abort_msg("%s = %s: %s", setting->key, value, error.text);
}

START_TEST(every_key_stands_any_text)
{
	static const char alphabet[] = "0123456789,,..xe-+ []a%\xc3";
	enum camring_side side = _i;
	char *long_value = text_printf("%0100000dz", 1), value[12];

	for (const struct setting *setting = side == IN ? input_keys : output_keys; setting->key;
	     setting++) {
		ck_assert(setting->help && setting->fallback &&
			  (setting->accepts || setting->choices));
		assert_taken_or_refused_whole(setting, side, long_value);
		for (int i = 0; i < 200; i++) {
			size_t length = random_below(sizeof(value));

			for (size_t k = 0; k < length; k++)
				value[k] = alphabet[random_below(sizeof(alphabet) - 1)];
			value[length] = '\0';
			assert_taken_or_refused_whole(setting, side, value);
		}
		for (unsigned i = 0; setting->choices && setting->choices(i); i++)
			if (*setting->choices(i))
				settings_with(side, setting->key, setting->choices(i));
	}
}
END_TEST

START_TEST(numbers_are_read_to_their_values)
{
	struct numbers numbers;

	ck_assert(numbers_read(" [1.5; -2e3,\t.25 ] ", &numbers));
	ck_assert_uint_eq(numbers.count, 3);
	ck_assert(numbers.at[0] == 1.5 && numbers.at[1] == -2000 && numbers.at[2] == 0.25);
	ck_assert(!numbers_read("[]", &numbers));
	ck_assert(!numbers_read("1-2", &numbers));
	ck_assert(!numbers_read("inf", &numbers));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, other_spellings_mean_the_same, 0, ARRAY_SIZE(spellings));
	tcase_add_loop_test(tests, a_bad_value_is_explained_and_changes_nothing, 0,
			    ARRAY_SIZE(bad_values));
	tcase_add_test(tests, an_unknown_key_names_the_nearest);
	tcase_add_loop_test(tests, every_key_stands_any_text, IN, OUT + 1);
	tcase_add_test(tests, numbers_are_read_to_their_values);
}
