// SPDX-License-Identifier: MIT
#include "draw/fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/clock.h"
#include "draw/keys.h"

static_assert(MAX_CAPTION_BYTES / (sizeof("{camera}") - 1) * MAX_CAMERA_NAME <= CAMRING_MAX_TEXT,
	      "a filled text must fit");

enum field {
	FIELD_CAMERA,
	FIELD_FRAME,
	FIELD_DATE,
	FIELD_TIME,
	FIELD_MS,
	FIELD_ZONE,
	FIELD_UTC,
	FIELD_UNKNOWN,
	FIELD_NONE
};

static const char *const names[FIELD_UNKNOWN] = { "camera", "frame", "date", "time",
						  "ms",	    "zone",  "utc" };

struct token {
	enum field field;
	const char *start; /* with FIELD_NONE, what it stands for */
	int length;
};

/* Of the {word} that starts @text, or 0. */
static size_t field_length(const char *text)
{
	size_t letters =
		*text == '{'
			? strspn(text + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")
			: 0;

	return letters && text[1 + letters] == '}' ? letters + 2 : 0;
}

static struct token take_token(const char **text)
{
	const char *start = *text;
	size_t length = field_length(start), escaped = *start == '{' ? field_length(start + 1) : 0;
	enum field field = 0;

	if (escaped && start[1 + escaped] == '}') {
		*text += escaped + 2;
		return (struct token){ FIELD_NONE, start + 1, (int)escaped };
	}
	*text += length ?: 1;
	if (!length)
		return (struct token){ FIELD_NONE, start, 1 };
	while (field < FIELD_UNKNOWN && (strlen(names[field]) != length - 2 ||
					 strncasecmp(start + 1, names[field], length - 2) != 0))
		field++;
	return (struct token){ field, start, (int)length };
}

int fields_check(const char *text, const char *camera, struct camring_error *error)
{
	while (*text) {
		struct token token = take_token(&text);

		if (token.field == FIELD_CAMERA && !*camera)
			return error_blame(error, CAMRING_OUTPUT, "text",
					   "the text has {camera}, but no name; call "
					   "camring_settings_set_camera_name()");
		if (token.field != FIELD_UNKNOWN)
			continue;

		int err = error_blame(error, CAMRING_OUTPUT, "text",
				      "the text has the unknown field %.*s; write {%.*s} to show "
				      "just that, or use one of",
				      token.length, token.start, token.length, token.start);

		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			error_append(error, " {%s}", names[i]);
		return err;
	}
	return 0;
}

static size_t write_time(enum field field, int64_t unix_ns, char *to, size_t room)
{
	int64_t past_ns = (unix_ns % NS_PER_S + NS_PER_S) % NS_PER_S;
	time_t seconds = unix_ns / NS_PER_S - (unix_ns % NS_PER_S < 0);
	struct tm parts;

	if (field == FIELD_MS)
		return snprintf(to, room, "%03d", (int)(past_ns / NS_PER_MS));
	if (field == FIELD_UTC)
		return strftime(to, room, "%FT%TZ", gmtime_r(&seconds, &parts));
	localtime_r(&seconds, &parts);
	return field == FIELD_DATE   ? strftime(to, room, "%F", &parts)
	       : field == FIELD_TIME ? strftime(to, room, "%T", &parts)
				     : strftime(to, room, "%z", &parts);
}

bool fields_fill(const char *text, const char *camera, struct stamp stamp,
		 char filled[CAMRING_MAX_TEXT + 1])
{
	char *to = filled, *end = filled + CAMRING_MAX_TEXT + 1;
	bool changes = false;

	while (*text) {
		struct token token = take_token(&text);

		if (token.field >= FIELD_UNKNOWN)
			to = mempcpy(to, token.start, token.length);
		else if (token.field == FIELD_CAMERA)
			to = stpcpy(to, camera);
		else if (token.field == FIELD_FRAME)
			to += snprintf(to, end - to, "%" PRIu64, stamp.frame);
		else
			to += write_time(token.field, stamp.unix_ns, to, end - to);
		changes |= token.field != FIELD_CAMERA && token.field < FIELD_UNKNOWN;
	}
	*to = '\0';
	return changes;
}
