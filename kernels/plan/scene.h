/* SPDX-License-Identifier: MIT */
/* Judging a raw scene: its black level, its light's colour and how much to brighten it. */
#pragma once

#include "engine.h"
#include "plan/survey.h"

/* Levels count the sensor's maximum as 1. */
struct grade {
	float black;
	float balance[3];
	float gain;
};

struct grade_freedom {
	bool black, balance, gain;
};

/* A survey's tiles as R, G and B. A gray sensor's three are equal. */
struct scene {
	int count;
	float faintest; /* above black, that is light and not noise */
	float pixel[SURVEY_COLUMNS * SURVEY_ROWS][3];
};

void scene_from_survey(struct scene *scene, const struct survey *survey,
		       const struct format *format);

/* What this scene alone gives for a black level. */
float scene_darkest(const struct scene *scene);

/*
 * Gives @grade this @black, and changes its other free parts to suit the scene. False, and no
 * change, if the frame is too dark or too blown to tell.
 */
bool scene_judge(const struct scene *scene, struct grade_freedom free, float black,
		 struct grade *grade);

struct exposure_reading scene_exposure(const struct scene *scene);

/* Sensors put black at up to a sixteenth of their scale, such as 64 in 10 bits. */
#define HIGHEST_BLACK (16.0f / 255)
