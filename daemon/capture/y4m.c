// SPDX-License-Identifier: MIT
#include "daemon/capture/y4m.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_LINE 1024

static const struct {
	const char *tag;
	enum camring_format format;
} samplings[] = {
	{ "420", CAMRING_FORMAT_I420 },	     { "420jpeg", CAMRING_FORMAT_I420 },
	{ "420mpeg2", CAMRING_FORMAT_I420 }, { "420paldv", CAMRING_FORMAT_I420 },
	{ "422", CAMRING_FORMAT_I422 },	     { "mono", CAMRING_FORMAT_GRAY8 },
	{ "mono10", CAMRING_FORMAT_GRAY10 }, { "mono12", CAMRING_FORMAT_GRAY12 },
	{ "mono16", CAMRING_FORMAT_GRAY16 },
};

static bool read_line(FILE *file, char line[LONGEST_LINE])
{
	return fgets(line, LONGEST_LINE, file) && strchr(line, '\n');
}

static const struct format *sampling_format(const char *tag)
{
	for (size_t i = 0; i < ARRAY_SIZE(samplings); i++)
		if (strcmp(tag, samplings[i].tag) == 0)
			return format_get(samplings[i].format);
	return NULL;
}

static uint32_t read_side(const char *text)
{
	char *end;
	unsigned long side = strtoul(text, &end, 10);

	return *end || side > CAMRING_MAX_SIDE ? 0 : side;
}

static double read_rate(const char *text)
{
	char *end;
	unsigned long frames = strtoul(text, &end, 10);
	unsigned long seconds = *end == ':' ? strtoul(end + 1, NULL, 10) : 0;

	return seconds ? (double)frames / (double)seconds : 0;
}

int y4m_read_header(FILE *file, const char *name, struct input_settings *input, double *fps,
		    struct camring_error *error)
{
	char line[LONGEST_LINE], *rest;
	const char *sampling = "420";

	if (!read_line(file, line))
		return error_blame(error, CAMRING_INPUT, "device", "%s has a broken Y4M header",
				   name);
	strtok_r(line, " \n", &rest);
	for (const char *word; (word = strtok_r(NULL, " \n", &rest));) {
		if (*word == 'W')
			input->size.width = read_side(word + 1);
		else if (*word == 'H')
			input->size.height = read_side(word + 1);
		else if (*word == 'F')
			*fps = read_rate(word + 1);
		else if (*word == 'C')
			sampling = word + 1;
		else if (strcmp(word, "It") == 0)
			input->fields = CAMRING_TOP_FIRST;
		else if (strcmp(word, "Ib") == 0)
			input->fields = CAMRING_BOTTOM_FIRST;
		else if (strcmp(word, "XCOLORRANGE=FULL") == 0)
			input->range = CAMRING_RANGE_FULL;
		else if (strcmp(word, "XCOLORRANGE=LIMITED") == 0)
			input->range = CAMRING_RANGE_LIMITED;
	}
	input->format = sampling_format(sampling);
	if (!input->format)
		return error_blame(
			error, CAMRING_INPUT, "device",
			"%s is Y4M of the kind C%s; camring reads 8-bit 420 and 422, and "
			"mono (ffmpeg converts it with -pix_fmt yuv422p)",
			name, sampling);
	if (!input->size.width || !input->size.height)
		return error_blame(error, CAMRING_INPUT, "device",
				   "the Y4M header of %s needs a width and a height from 1 to %d",
				   name, CAMRING_MAX_SIDE);
	return 0;
}

bool y4m_read_marker(FILE *file)
{
	char line[LONGEST_LINE];

	return read_line(file, line) && strncmp(line, "FRAME", strlen("FRAME")) == 0;
}

void y4m_skip_to_marker(FILE *file)
{
	static const char marker[] = "FRAME\n";
	size_t matched = 0;

	for (int byte; marker[matched] && (byte = getc_unlocked(file)) != EOF;)
		matched = byte == marker[matched] ? matched + 1 : byte == marker[0];
	while (!feof(file) && matched)
		ungetc(marker[--matched], file);
}
