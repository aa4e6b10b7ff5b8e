// SPDX-License-Identifier: MIT
/* Controls, and the automatic exposure that drives them. */
#include "tests/capture/harness.h"

#define SENSOR "controls = sensor\nmode = RG10 64x48 2000\n"

static int64_t control(const char *name)
{
	return fake_camera_control("video0", name);
}

START_TEST(controls_hold_in_any_order_and_through_a_reset)
{
	CAMRING_AUTO(source) *source =
		start_camera(_i ? "reset_controls = yes" : "",
			     "control.exposure_time_absolute=150 control.auto_exposure=manual_mode "
			     "Control.Trigger-Delay-NS=0x123456789 control.brightness=-010 "
			     "control.white_balance_automatic=no");

	ck_assert_int_eq(control("exposure_time_absolute"), 150);
	ck_assert_int_eq(control("auto_exposure"), 1);
	ck_assert_int_eq(control("trigger_delay_ns"), 0x123456789);
	ck_assert_int_eq(control("brightness"), -10);
	ck_assert_int_eq(control("white_balance_automatic"), 0);
	ck_assert_str_eq(source_info(source)->warning, "");
}
END_TEST

START_TEST(a_manual_value_turns_its_automatic_off)
{
	CAMRING_AUTO(source) *source = start_camera("", "control.exposure_time_absolute=150");

	ck_assert_str_eq(source_info(source)->warning, "");
	ck_assert_int_eq(control("exposure_time_absolute"), 150);
}
END_TEST

START_TEST(a_value_that_cannot_take_effect_is_reported)
{
	CAMRING_AUTO(source) *source =
		start_camera("", "control.exposure_time_absolute=150 control.auto_exposure=3");

	assert_contains(source_info(source)->warning,
			"control.exposure_time_absolute has no effect");
}
END_TEST

static const struct {
	const char *camera, *key, *value, *message;
} mistakes[] = {
	{ "", "control.brigthness", "1",
	  "(did you mean 'brightness'?); it has brightness, white_balance_automatic, "
	  "auto_exposure, "
	  "exposure_time_absolute, trigger_delay_ns" },
	{ "", "control.brightness", "65", "a whole number from -64 to 64" },
	{ "", "control.brightness", "-65", "a whole number from -64 to 64" },
	{ "", "control.brightness", "1.5", "a whole number" },
	{ "", "control.auto_exposure", "2", "1 (manual_mode), 3 (aperture_priority_mode)" },
	{ "", "control.white_balance_automatic", "maybe", "yes or no" },
	{ SENSOR, "control.pixel_rate", "5", "read-only" },
	{ "", "exposure", "auto", "needs a Bayer or gray format" },
};

START_TEST(a_mistake_is_refused_with_what_would_do)
{
	fake_camera_plug("video0", mistakes[_i].camera);
	assert_contains(refusal(text_printf("%s=%s", mistakes[_i].key, mistakes[_i].value), -EINVAL,
				mistakes[_i].key),
			mistakes[_i].message);
}
END_TEST

START_TEST(equal_settings_compare_equal_and_controls_are_limited)
{
	struct camera_settings *settings = settings_of("control.gain=12345 control.GAIN=7");

	ck_assert_int_eq(memcmp(settings->controls, settings_of("control.gain=7")->controls,
				sizeof(settings->controls)),
			 0);
	for (int i = 1; i <= MAX_CONTROLS; i++)
		ck_assert_int_eq(camera_settings_set(settings, text_printf("control.c%d", i), "1",
						     NULL, NULL),
				 i < MAX_CONTROLS ? 0 : -EINVAL);
}
END_TEST

/* Returns the last frame's level, where 1 is full scale. */
static double run(struct source *source, int frames)
{
	double level = 0;

	while (frames--) {
		struct source_frame frame = next_frame(source);

		level = *(const uint16_t *)frame.image.data[0] / 1023.0;
		give_back(source);
	}
	return level;
}

static void assert_settles(struct source *source)
{
	double level = run(source, 300);
	size_t changes = strlen(fake_camera_log("video0"));

	ck_assert_msg(level > 0.13 && level < 0.3, "it rests at %g", level);
	run(source, 50);
	ck_assert_uint_eq(strlen(fake_camera_log("video0")), changes);
}

START_TEST(a_raw_sensor_is_exposed_well_and_then_left_alone)
{
	static const double scenes[] = { 0.001, 0.003, 0.05, 0.2, 0.9, 6 };
	CAMRING_AUTO(source) *source =
		start_camera(text_printf(SENSOR "scene = %g", scenes[_i]), "");

	assert_settles(source);
	if (control("exposure") < 2000)
		ck_assert_int_eq(control("analogue_gain"), 0);
}
END_TEST

START_TEST(gain_is_given_up_when_the_light_returns)
{
	CAMRING_AUTO(source) *source = start_camera(SENSOR "scene = 0.002", "");

	assert_settles(source);
	ck_assert_int_gt(control("analogue_gain"), 100);
	fake_camera_tell("video0", "scene = 1");
	assert_settles(source);
	ck_assert_int_eq(control("analogue_gain"), 0);
}
END_TEST

START_TEST(exposure_is_left_to_the_user_who_takes_it)
{
	static const char *const keys[] = { "exposure=off", "triggered=yes",
					    "control.analogue_gain=0", "control.exposure=100" };
	CAMRING_AUTO(source) *source = start_camera(SENSOR "scene = 0.01", keys[_i]);

	run(source, 40);
	ck_assert_int_eq(control("exposure"), 100);
	ck_assert_int_eq(control("analogue_gain"), 0);
}
END_TEST

START_TEST(exposure_is_left_to_a_camera_that_has_its_own)
{
	CAMRING_AUTO(source) *source = start_camera("mode = RG10 64x48 2000\nscene = 0.01", "");

	run(source, 40);
	ck_assert_int_eq(control("auto_exposure"), 3);
}
END_TEST

START_TEST(asked_for_exposure_drives_the_control_that_is_free)
{
	CAMRING_AUTO(source) *source =
		start_camera(SENSOR "scene = 0.05", "exposure=auto control.exposure=100");

	assert_settles(source);
	ck_assert_int_eq(control("exposure"), 100);
}
END_TEST

/* The control counts in 100 µs, and starts at five frame times. */
START_TEST(asked_for_exposure_takes_over_from_the_camera_and_keeps_within_a_frame)
{
	CAMRING_AUTO(source) *source =
		start_camera("mode = RG10 64x48 500\nscene = 0.01", "fps=500 exposure=auto");

	run(source, 20);
	ck_assert_int_eq(control("auto_exposure"), 1);
	ck_assert_int_eq(control("exposure_time_absolute"), 20);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, controls_hold_in_any_order_and_through_a_reset, 0, 2);
	tcase_add_test(tests, a_manual_value_turns_its_automatic_off);
	tcase_add_test(tests, a_value_that_cannot_take_effect_is_reported);
	tcase_add_loop_test(tests, a_mistake_is_refused_with_what_would_do, 0,
			    ARRAY_SIZE(mistakes));
	tcase_add_test(tests, equal_settings_compare_equal_and_controls_are_limited);
	tcase_add_loop_test(tests, a_raw_sensor_is_exposed_well_and_then_left_alone, 0, 6);
	tcase_add_test(tests, gain_is_given_up_when_the_light_returns);
	tcase_add_loop_test(tests, exposure_is_left_to_the_user_who_takes_it, 0, 4);
	tcase_add_test(tests, exposure_is_left_to_a_camera_that_has_its_own);
	tcase_add_test(tests, asked_for_exposure_drives_the_control_that_is_free);
	tcase_add_test(tests,
		       asked_for_exposure_takes_over_from_the_camera_and_keeps_within_a_frame);
}
