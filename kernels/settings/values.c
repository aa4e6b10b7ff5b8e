// SPDX-License-Identifier: MIT
#include "settings/values.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " \t\r\n,;[]()"
#define BLANKS " \t"

static locale_t c_locale;

static void make_c_locale(void)
{
	c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* The "array(" or "data:" that comes along when a list is pasted. */
static const char *skip_label(const char *text)
{
	const char *past = text + strspn(text, "abcdefghijklmnopqrstuvwxyzDK._");

	return past > text && (*past == '(' || *past == ':') ? past + 1 : text;
}

bool numbers_read(const char *text, struct numbers *numbers)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct numbers read = {};

	pthread_once(&once, make_c_locale);
	text = skip_label(text);
	while (*(text += strspn(text, SEPARATORS))) {
		size_t length = strcspn(text, SEPARATORS);
		char *end;
		double value = strtod_l(text, &end, c_locale);

		if (strspn(text, "0123456789+-.eE") != length || end != text + length ||
		    !isfinite(value) || read.count == MAX_NUMBERS)
			return false;
		read.at[read.count++] = value;
		text = end;
	}
	*numbers = read;
	return read.count > 0;
}

bool parse_list(const struct setting *setting, const char *text, uint32_t counts,
		struct numbers *field)
{
	struct numbers read;

	if (!numbers_read(text, &read) || !(counts & 1u << read.count))
		return false;
	for (uint32_t i = 0; i < read.count; i++)
		if (read.at[i] < setting->min || read.at[i] > setting->max)
			return false;
	*field = read;
	return true;
}

bool parse_choice(const struct setting *setting, const char *text, void *field)
{
	for (unsigned i = 0; *text && setting->choices(i); i++) {
		if (strcasecmp(setting->choices(i), text) == 0) {
			*(unsigned *)field = i;
			return true;
		}
	}
	return false;
}

SETTING_CHOICES(truth_words, "no", "yes", "off", "on", "false", "true", "0", "1")

bool parse_bool([[maybe_unused]] const struct setting *setting, const char *text, void *field)
{
	unsigned index;

	if (!parse_choice(&(struct setting){ .choices = truth_words }, text, &index))
		return false;
	*(bool *)field = index % 2;
	return true;
}

bool parse_real(const struct setting *setting, const char *text, void *field)
{
	struct numbers read;

	if (!parse_list(setting, text, 1u << 1, &read))
		return false;
	*(double *)field = read.at[0];
	return true;
}

bool parse_count(const struct setting *setting, const char *text, void *field)
{
	double value;

	/* "1.920" may be a thousand and more, so it must not pass as 1.92 or be rounded. */
	if (strchr(text, '.') || !parse_real(setting, text, &value) || value != floor(value))
		return false;
	*(uint32_t *)field = (uint32_t)value;
	return true;
}

static bool read_side(const char **text, uint32_t *side)
{
	const char *digits = *text + strspn(*text, BLANKS);
	size_t length = strspn(digits, "0123456789");
	unsigned long value = length ? strtoul(digits, NULL, 10) : 0;

	*text = digits + length + strspn(digits + length, BLANKS);
	*side = value;
	return value >= 1 && value <= CAMRING_MAX_SIDE;
}

static bool read_size(const char *text, const char *separators, struct size *field)
{
	static const char times_sign[] = "\u00d7";
	struct size size;

	if (!read_side(&text, &size.width))
		return false;
	if (strncmp(text, times_sign, strlen(times_sign)) == 0)
		text += strlen(times_sign);
	else if (*text && strchr(separators, *text))
		text++;
	else
		return false;
	if (!read_side(&text, &size.height) || *text)
		return false;
	*field = size;
	return true;
}

bool parse_size([[maybe_unused]] const struct setting *setting, const char *text, void *field)
{
	return read_size(text, "xX*", field);
}

bool parse_text(const struct setting *setting, const char *text, void *field)
{
	size_t room = (size_t)setting->max;

	if (!*text || strlen(text) >= room)
		return false;
	/* Zeroes the rest, so that equal settings compare equal as bytes. */
	strncpy(field, text, room);
	return true;
}

static bool read_corner(const char **text, double min, int32_t *coordinate)
{
	char *end;
	long value = strtol(*text, &end, 10);
	bool has_digits = end != *text;

	end += strspn(end, BLANKS);
	*text = end + 1;
	*coordinate = (int32_t)value;
	return has_digits && *end == ',' && (double)value >= min && value < CAMRING_MAX_SIDE;
}

bool parse_rectangle(const struct setting *setting, const char *text, void *field)
{
	struct rectangle rectangle;
	struct size size;

	if (!read_corner(&text, setting->min, &rectangle.x) ||
	    !read_corner(&text, setting->min, &rectangle.y) || !read_size(text, "xX*,", &size))
		return false;
	rectangle.width = (int32_t)size.width;
	rectangle.height = (int32_t)size.height;
	*(struct rectangle *)field = rectangle;
	return true;
}
