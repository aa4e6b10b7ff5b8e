/* SPDX-License-Identifier: MIT */
/* A camera's keys. Start from all zero; the struct owns no memory. */
#pragma once

#include "settings/keys.h"

#define CONTROL_PREFIX "control."
#define MAX_CONTROLS 64
#define MIN_FPS 0.001
#define MAX_FPS 100000

struct control_setting {
	char key[48]; /* CONTROL_PREFIX and the name, as v4l2-ctl spells it */
	char value[64];
};

enum exposure_mode { EXPOSURE_UNSET, EXPOSURE_AUTO, EXPOSURE_OFF };

struct camera_settings {
	struct input_settings input; /* first, so that input_keys apply to this struct too */
	char device[1024];
	double fps;
	double stall_timeout_s;
	uint32_t buffers, bits;
	struct numbers connector; /* the key "input" */
	enum exposure_mode exposure;
	bool triggered;
	uint32_t control_count;
	struct control_setting controls[MAX_CONTROLS];
};

/* Without input_keys. The row "control.NAME" only documents its family of keys. */
extern const struct setting camera_keys[];

/*
 * Sets a key of camera_keys or input_keys, or a control. Returns 0 with the key's one spelling in
 * @spelling (if not NULL), which is static or lies in @settings, and is what errors blame.
 * -ENOENT: no such key. -EINVAL: a bad value, or too many controls.
 */
int camera_settings_set(struct camera_settings *settings, const char *key, const char *value,
			const char **spelling, struct camring_error *error);

/* The order of the controls does not count. */
bool camera_settings_equal(const struct camera_settings *one, const struct camera_settings *other);

/* For .parse: a double, written as a number or as a ratio such as 30000/1001. */
bool parse_rate(const struct setting *setting, const char *text, void *field);

/* Spells @text as v4l2-ctl does: "White Balance, Auto" becomes "white_balance_auto". */
void control_spell(const char *text, char *spelled, size_t size);
