// SPDX-License-Identifier: MIT
#include "daemon/capture/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

SETTING_CHOICES(exposure_names, "", "auto", "off")

bool parse_rate(const struct setting *setting, const char *text, void *field)
{
	char terms[64];
	struct numbers ratio;
	const char *slash = strchr(text, '/');

	if (!slash)
		return parse_real(setting, text, field);
	if (snprintf(terms, sizeof(terms), "%s", text) >= (int)sizeof(terms))
		return false;
	terms[slash - text] = ',';
	if (!numbers_read(terms, &ratio) || ratio.count != 2 || ratio.at[1] <= 0)
		return false;

	double rate = ratio.at[0] / ratio.at[1];

	if (rate < setting->min || rate > setting->max)
		return false;
	*(double *)field = rate;
	return true;
}

static bool parse_index(const struct setting *setting, const char *text, void *field)
{
	uint32_t index;

	return parse_count(setting, text, &index) && parse_list(setting, text, 1u << 1, field);
}

static bool parse_bits(const struct setting *setting, const char *text, void *field)
{
	uint32_t bits;

	return parse_count(setting, text, &bits) && bits % 2 == 0 &&
	       parse_count(setting, text, field);
}

static bool parse_nothing([[maybe_unused]] const struct setting *setting,
			  [[maybe_unused]] const char *text, [[maybe_unused]] void *field)
{
	return false;
}

#define AT(field) offsetof(struct camera_settings, field)

const struct setting camera_keys[] = {
	{ "device", parse_text, AT(device), "a V4L2 node's path, file:PATH or pattern:bars",
	  "none; it must be given", "Where the frames come from.",
	  .max = sizeof(((struct camera_settings *)0)->device) },
	{ "input", parse_index, AT(connector), "a whole number from 0 to 255",
	  "as the device has it", "Which of a frame grabber's connectors to use.", .max = 255 },
	{ "fps", parse_rate, AT(fps), "a number or ratio from 0.001 to 100000",
	  "the mode's highest up to 60; a Y4M file's own; else 30",
	  "The frames per second to ask for.", .min = MIN_FPS, .max = MAX_FPS },
	{ "bits", parse_bits, AT(bits), "10, 12, 14 or 16", "as its format says",
	  "How many bits of each 16-bit word a gray or Bayer V4L2 camera really fills.", .min = 10,
	  .max = 16 },
	{ "buffers", parse_count, AT(buffers), "a whole number from 2 to 32", "4",
	  "How many frames the driver can hold while one is converted.", .min = 2, .max = 32 },
	{ "stall_timeout", parse_real, AT(stall_timeout_s), "seconds from 0.01 to 86400",
	  "3, or five frame times if that is longer",
	  "How long a silence lasts before the camera is reopened.", .min = 0.01, .max = 86400 },
	{ "triggered", parse_bool, AT(triggered), "yes or no", "no",
	  "The camera waits for a trigger, so its silence is never a stall." },
	{ "exposure", parse_choice, AT(exposure), NULL,
	  "auto for a free-running raw sensor with no automatic exposure of its own, unless its "
	  "exposure or gain control is set",
	  "Whether camring drives a raw sensor's exposure and gain.", exposure_names },
	{ CONTROL_PREFIX "NAME", parse_nothing, AT(controls),
	  "a number, yes or no, or a menu item's name", "as the camera has it",
	  "Sets the V4L2 control that v4l2-ctl and camring probe call NAME." },
	{},
};

void control_spell(const char *text, char *spelled, size_t size)
{
	size_t length = 0;
	bool gap = false;

	for (; *text && length + gap + 1 < size; text++) {
		unsigned char letter = *text;

		if (!isascii(letter) || !isalnum(letter)) {
			gap = length > 0;
			continue;
		}
		if (gap)
			spelled[length++] = '_';
		spelled[length++] = (char)(letter | 0x20); /* lower case; digits have that bit */
		gap = false;
	}
	spelled[length] = '\0';
}

static int set_control(struct camera_settings *settings, const char *name, const char *value,
		       const char **spelling, struct camring_error *error)
{
	struct control_setting control = { CONTROL_PREFIX };
	char *spelled = control.key + strlen(CONTROL_PREFIX);
	uint32_t at = 0;

	control_spell(name, spelled, sizeof(control.key) - strlen(CONTROL_PREFIX));
	if (!*spelled)
		return error_set(error, -ENOENT,
				 "'" CONTROL_PREFIX "' needs a name after it; "
				 "'camring probe' lists a camera's controls");
	if (!*value || strlen(value) >= sizeof(control.value))
		return error_set(error, -EINVAL, "%s takes a value of 1 to %zu characters",
				 control.key, sizeof(control.value) - 1);
	memcpy(control.value, value, strlen(value));

	while (at < settings->control_count && strcmp(settings->controls[at].key, control.key) != 0)
		at++;
	if (at == MAX_CONTROLS)
		return error_set(error, -EINVAL, "a camera takes at most %d controls",
				 MAX_CONTROLS);
	settings->controls[at] = control;
	settings->control_count = MAX(settings->control_count, at + 1);
	if (spelling)
		*spelling = settings->controls[at].key;
	return 0;
}

int camera_settings_set(struct camera_settings *settings, const char *key, const char *value,
			const char **spelling, struct camring_error *error)
{
	const struct setting *tables[] = { camera_keys, input_keys, NULL };

	if (strncasecmp(key, CONTROL_PREFIX, strlen(CONTROL_PREFIX)) == 0)
		return set_control(settings, key + strlen(CONTROL_PREFIX), value, spelling, error);

	const struct setting *setting = setting_find(camera_keys, key);

	if (!setting)
		setting = setting_find(input_keys, key);
	if (!setting)
		return setting_unknown(tables, key, error);
	if (spelling)
		*spelling = setting->key;
	return setting_apply(setting, value, settings, error);
}

static bool has_control(const struct camera_settings *settings,
			const struct control_setting *control)
{
	for (uint32_t i = 0; i < settings->control_count; i++)
		if (memcmp(&settings->controls[i], control, sizeof(*control)) == 0)
			return true;
	return false;
}

bool camera_settings_equal(const struct camera_settings *one, const struct camera_settings *other)
{
	bool equal = memcmp(one, other, offsetof(struct camera_settings, controls)) == 0;

	for (uint32_t i = 0; i < one->control_count; i++)
		equal = equal && has_control(other, &one->controls[i]);
	return equal;
}
