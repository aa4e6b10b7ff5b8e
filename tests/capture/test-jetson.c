// SPDX-License-Identifier: MIT
/* NVIDIA's CSI driver, as the fake camera plays it. */
#include "tests/capture/harness.h"

#define TEGRA "driver = tegra-video\n"
#define WIDTH 64
#define HEIGHT 8

static void write_board_file(const char *name, const void *bytes, size_t size)
{
	write_file(text_printf("%s/%s", fake_camera_directory(), name), bytes, size);
}

static void be_chip(const char *chip)
{
	char names[64];
	int length = snprintf(names, sizeof(names), "nvidia,p3737-0000%cnvidia,%s", '\0', chip);

	write_board_file("compatible", names, length + 1);
}

static const struct {
	const char *chip;
	unsigned bits, shift;
	const char *keys;
} chips[] = {
	{ "tegra210", 10, 0, "" },	  { "tegra210", 12, 0, "" },
	{ "tegra186", 10, 4, "" },	  { "tegra186", 12, 2, "" },
	{ "tegra194", 10, 6, "" },	  { "tegra194", 12, 4, "" },
	{ "tegra234", 10, 6, "" },	  { "tegra234", 12, 4, "" },
	{ "tegra194", 10, 5, "shift=5" }, { "tegra194", 12, 3, "shift=3" },
	{ "tegra234", 10, 1, "shift=1" }, { "tegra234", 10, 0, "shift=0" },
};

/* Two black frames come first, and the top bits of each sample are repeated below it. */
START_TEST(samples_are_found_where_each_chip_puts_them)
{
	unsigned bits = chips[_i].bits, shift = chips[_i].shift;
	uint16_t samples[WIDTH * HEIGHT], words[3][WIDTH * HEIGHT] = {};
	const char *path = temp_file("clip", "");

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		samples[i] = random_below(1u << bits);
		words[2][i] = samples[i] << shift | samples[i] >> (bits - shift);
	}
	write_file(path, words, sizeof(words));
	be_chip(chips[_i].chip);

	CAMRING_AUTO(source) *source = start_camera(
		text_printf(TEGRA "mode = RG%u 64x8 120\nlossless = yes\nframes = %s", bits, path),
		text_printf("fps=120 %s", chips[_i].keys));

	for (int i = 0; i < 2; i++) {
		next_frame(source);
		give_back(source);
	}

	struct source_frame frame = next_frame(source);
	const uint8_t *mosaic = convert(source, &frame, text_printf("format=RG%u", bits));

	ck_assert_int_eq(memcmp(mosaic, samples, sizeof(samples)), 0);
	ck_assert_str_eq(source_info(source)->warning, "");
}
END_TEST

START_TEST(an_unknown_chip_is_said_to_be_a_guess)
{
	be_chip("tegra264");

	CAMRING_AUTO(source) *source = start_camera(TEGRA "mode = RG10 128x48 30\nshift = 6", "");

	assert_contains(source_info(source)->warning, "shift = 6 is a guess");
	assert_shows_bars(source);
}
END_TEST

START_TEST(a_usb_camera_on_a_jetson_is_not_shifted)
{
	be_chip("tegra234");

	CAMRING_AUTO(source) *source = start_camera("mode = RG10 128x48 200", "");

	assert_shows_bars(source);
}
END_TEST

/* The fake delivers nothing with an unaligned stride, or with bypass_mode left on. */
START_TEST(the_stride_is_aligned_and_the_bypass_cleared_at_every_open)
{
	fake_camera_plug("video0", TEGRA "mode = Y16 848x480 60");
	for (int i = 0; i < 2; i++) {
		CAMRING_AUTO(source) *source = start("");

		ck_assert_uint_eq(source_info(source)->input.stride_bytes, 1728);
		ck_assert_int_eq(fake_camera_control("video0", "bypass_mode"), 0);
		assert_shows_bars(source);
	}
}
END_TEST

START_TEST(size_rate_and_controls_take_effect)
{
	be_chip("tegra234");

	CAMRING_AUTO(source) *source =
		start_camera(TEGRA "mode = RG10 256x128 30\nmode = RG10 128x64 120\nsilent = yes",
			     "size=128x64 fps=90 control.gain=32");

	ck_assert_uint_eq(source_info(source)->input.size.width, 128);
	assert_near(source_info(source)->fps, 90, 0);
	ck_assert_int_eq(fake_camera_control("video0", "sensor_mode"), 1);
	ck_assert_int_eq(fake_camera_control("video0", "frame_rate"), 90000000);
	ck_assert_int_eq(fake_camera_control("video0", "gain"), 32);
	ck_assert_int_eq(fake_camera_control("video0", "override_enable"), 1);
	ck_assert_str_eq(source_info(source)->warning, "");
}
END_TEST

START_TEST(the_users_own_frame_rate_wins)
{
	CAMRING_AUTO(source) *source = start_camera(TEGRA "mode = GREY 64x8 120\nsilent = yes",
						    "fps=90 control.frame_rate=40000000");

	ck_assert_int_eq(fake_camera_control("video0", "frame_rate"), 40000000);
	assert_near(source_info(source)->fps, 40, 0);
}
END_TEST

/* The control reaches 120 fps in every mode. */
START_TEST(a_slow_mode_gets_its_rate_too)
{
	CAMRING_AUTO(source) *source =
		start_camera(TEGRA "mode = RG10 256x128 21\nsilent = yes", "fps=20");

	ck_assert_int_eq(fake_camera_control("video0", "frame_rate"), 20000000);
	assert_near(source_info(source)->fps, 20, 0);
}
END_TEST

START_TEST(stamps_from_the_future_are_corrected_or_distrusted)
{
	if (_i)
		write_board_file("offset_ns", "29000000000\n", 12);

	CAMRING_AUTO(source) *source =
		start_camera(TEGRA "mode = GREY 64x8 30\nclock = raw\nstamp_offset = 29", "");

	sleep_ms(100);

	struct source_frame frame = next_frame(source);

	ck_assert_int_eq(frame.capture_trusted, _i);
	ck_assert_int_le(frame.capture_ns, frame.dequeue_ns);
	ck_assert_int_gt(frame.driver_ns, 29 * NS_PER_S);
}
END_TEST

START_TEST(drops_are_counted_though_the_sequence_hides_them)
{
	CAMRING_AUTO(source) *source = start_camera(
		TEGRA "mode = GREY 64x8 120\nfill = counter\nlose = 3\nstamp_offset = 29",
		"fps=120");
	uint32_t drops = 0;

	for (uint32_t i = 0; i < 12; i++) {
		struct source_frame frame = next_frame(source);

		drops += frame.driver_drops;
		ck_assert_uint_eq(frame.driver_sequence, i);
		ck_assert_uint_eq(*(uint8_t *)frame.image.data[0], (uint8_t)(i + drops));
		if (i == 5)
			sleep_ms(80);
		give_back(source);
	}
	ck_assert_uint_gt(drops, 1);
}
END_TEST

START_TEST(a_pause_between_triggers_is_no_loss)
{
	CAMRING_AUTO(source) *source =
		start_camera(TEGRA "mode = GREY 64x8 120\nsilent = yes", "fps=120 triggered=yes");

	for (int i = 0; i < 2; i++) {
		sleep_ms(30);
		fake_camera_tell("video0", "send = good");
		ck_assert_uint_eq(next_frame(source).driver_drops, 0);
		give_back(source);
	}
}
END_TEST

START_TEST(exposure_never_outlasts_the_frame)
{
	be_chip("tegra234");

	CAMRING_AUTO(source) *source =
		start_camera(TEGRA "mode = RG10 64x8 120\nshift = 6\nscene = 0.005", "fps=120");

	WAIT_UNTIL((next_frame(source), give_back(source),
		    fake_camera_control("video0", "gain") > 16));
	ck_assert_int_eq(fake_camera_control("video0", "exposure"), 1000000 / 120);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, samples_are_found_where_each_chip_puts_them, 0,
			    ARRAY_SIZE(chips));
	tcase_add_test(tests, an_unknown_chip_is_said_to_be_a_guess);
	tcase_add_test(tests, a_usb_camera_on_a_jetson_is_not_shifted);
	tcase_add_test(tests, the_stride_is_aligned_and_the_bypass_cleared_at_every_open);
	tcase_add_test(tests, size_rate_and_controls_take_effect);
	tcase_add_test(tests, the_users_own_frame_rate_wins);
	tcase_add_loop_test(tests, stamps_from_the_future_are_corrected_or_distrusted, 0, 2);
	tcase_add_test(tests, drops_are_counted_though_the_sequence_hides_them);
	tcase_add_test(tests, a_pause_between_triggers_is_no_loss);
	tcase_add_test(tests, exposure_never_outlasts_the_frame);
	tcase_add_test(tests, a_slow_mode_gets_its_rate_too);
}
