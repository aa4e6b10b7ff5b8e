// SPDX-License-Identifier: MIT
/* Which frames a stream with a lower rate takes, and which drops it feels. */
#include "daemon/pacer.h"
#include "tests/support/support.h"

static const struct {
	double camera_fps, stream_fps;
	int shortest, longest; /* gaps, in the camera's frames */
} rates[] = {
	{ 30, 15, 2, 2 }, { 30, 10, 3, 3 }, { 60, 25, 2, 3 }, { 30, 1, 30, 30 },
	{ 30, 30, 1, 1 }, { 30, 29, 1, 2 }, { 7, 10, 1, 1 },  { 30, 20, 1, 2 },
};

START_TEST(thinned_frames_are_even_in_spite_of_jitter)
{
	int64_t step_ns = (int64_t)(NS_PER_S / rates[_i].camera_fps);
	struct pacer pacer = pacer_for(rates[_i].stream_fps, rates[_i].camera_fps);
	int taken = 0, last = 0, frames = (int)rates[_i].camera_fps * 100;

	for (int frame = 0; frame < frames; frame++) {
		/* It starts between two due times. */
		if (!pacer_take(&pacer, 100 * NS_PER_S + (frame + 1) * step_ns +
						random_below(step_ns / 10)))
			continue;
		if (taken++)
			ck_assert_msg(frame - last >= rates[_i].shortest &&
					      frame - last <= rates[_i].longest,
				      "a gap of %d at frame %d", frame - last, frame);
		last = frame;
	}
	ck_assert_double_eq_tol(taken, 100 * MIN(rates[_i].camera_fps, rates[_i].stream_fps), 1.5);
}
END_TEST

START_TEST(streams_of_one_rate_pick_the_same_frames_whenever_they_start)
{
	int64_t step_ns = (int64_t)(NS_PER_S / rates[_i].camera_fps),
		period_ns = (int64_t)(NS_PER_S / rates[_i].stream_fps);

	for (int round = 0; round < 200; round++) {
		struct pacer early = pacer_for(rates[_i].stream_fps, rates[_i].camera_fps),
			     late = early;
		int64_t phase_ns = 100 * NS_PER_S + random_below(NS_PER_S);
		int start = 1 + (int)random_below(50),
		    settled = start + (pacer_starts_evenly(&late) ? 2 : 40);

		for (int frame = 0; frame < 300; frame++) {
			int64_t time_ns = phase_ns + frame * step_ns + random_below(step_ns / 20);
			bool taken = pacer_take(&early, time_ns),
			     also = frame >= start && pacer_take(&late, time_ns);

			if ((frame >= settled && taken != also) || (period_ns <= step_ns && !taken))
				ck_abort_msg("round %d, frame %d", round, frame);
		}
	}
}
END_TEST

/* The drops come in bursts, and are reported up to three frames late. */
START_TEST(each_turn_has_a_frame_or_a_loss)
{
	int64_t step_ns = (int64_t)(NS_PER_S / rates[_i].camera_fps);

	for (int round = 0; round < 50; round++) {
		struct pacer pacer = pacer_for(rates[_i].stream_fps, rates[_i].camera_fps);
		int64_t phase_ns = 100 * NS_PER_S + random_below(NS_PER_S);
		int frames = (int)rates[_i].camera_fps * 100, dropping = 0;
		uint64_t taken = 0, lost = 0;

		for (int frame = 0; frame < frames; frame++) {
			int64_t time_ns = phase_ns + frame * step_ns + random_below(step_ns / 20);

			if (!dropping && frame > 60 && frame < frames - 60 && !random_below(20))
				dropping = 1 + (int)random_below(round % 2 ? 3 : 50);
			if (dropping) {
				lost += pacer_drop(&pacer, 1, time_ns + random_below(3 * step_ns));
				dropping--;
			} else {
				lost += pacer_settle(&pacer, time_ns);
				taken += pacer_take(&pacer, time_ns);
			}
		}
		ck_assert_double_eq_tol(taken + lost,
					100 * MIN(rates[_i].camera_fps, rates[_i].stream_fps), 2.5);
	}
}
END_TEST

START_TEST(a_run_of_drops_counts_before_it_ends)
{
	struct pacer pacer = pacer_for(10, 30);
	uint64_t lost = 0;

	ck_assert(pacer_take(&pacer, 100 * NS_PER_S));
	for (int frame = 1; frame <= 31; frame++)
		lost += pacer_drop(&pacer, 1, 100 * NS_PER_S + frame * NS_PER_S / 30);
	ck_assert_uint_eq(lost, 8);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, thinned_frames_are_even_in_spite_of_jitter, 0,
			    ARRAY_SIZE(rates));
	tcase_add_loop_test(tests, streams_of_one_rate_pick_the_same_frames_whenever_they_start, 0,
			    ARRAY_SIZE(rates));
	tcase_add_loop_test(tests, each_turn_has_a_frame_or_a_loss, 0, ARRAY_SIZE(rates));
	tcase_add_test(tests, a_run_of_drops_counts_before_it_ends);
}
