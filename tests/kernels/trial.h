/* SPDX-License-Identifier: MIT */
/*
 * One conversion, tried on every back end.
 *
 * CAMRING_TEST_THIN=N runs a seeded sample of about one trial in N, for emulators and sanitizers.
 * CAMRING_TEST_ONLY=TEXT runs the trials with TEXT in their keys, as a failure prints them.
 */
#pragma once

#include "backends.h"
#include "reference/compare.h"
#include "tests/support/support.h"

/* From the names of two formats, which further KEY=VALUE words may follow. */
struct recipe recipe_for(const char *input, const char *output, int width, int height);

double random_between(double low, double high);

/* Frames for @recipe, in a random shape: full of guard bytes, or of random pixels. */
struct frame *input_new(const struct recipe *recipe);
struct frame *output_new(const struct recipe *recipe);
struct frame *input_random(const struct recipe *recipe);

struct camring_pipeline *pipeline_for(struct camring_engine *engine, const struct recipe *recipe);

/* Runs a new pipeline once, and checks the guard bytes. */
struct frame *convert(struct backend *backend, const struct recipe *recipe,
		      const struct frame *input);

/* False for what THIN or ONLY leave out. */
bool trial_is_wanted(const struct recipe *recipe);

/* Compares each back end with the reference. Failures are printed, and the test goes on. */
void trial_run(const struct recipe *recipe, const struct frame *input);

/* The same on random pixels, if it is wanted. */
void trial_run_random(const struct recipe *recipe);

/* Prints each back end's worst error, and fails the test if a trial failed. */
void trials_finish(const char *title);
