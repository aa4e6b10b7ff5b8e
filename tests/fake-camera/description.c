// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/clock.h"
#include "tests/fake-camera/fake.h"

enum kind { TEXT, WHOLE, REAL };

/* clang-format off */
#define KEY(name, kind) \
	{ #name, kind, offsetof(struct description, name), sizeof(((struct description *)0)->name) }

static const struct key {
	const char *name;
	enum kind kind;
	size_t offset, size;
} keys[] = {
	KEY(card, TEXT), KEY(driver, TEXT), KEY(bus, TEXT), KEY(node, TEXT), KEY(controls, TEXT),
	KEY(fill, TEXT), KEY(clock, TEXT), KEY(refuse_userptr, TEXT), KEY(signal, TEXT),
	KEY(frames, TEXT), KEY(grant_fps, REAL), KEY(scene, REAL), KEY(stamp_offset, REAL),
	KEY(stride, WHOLE), KEY(sizeimage, WHOLE), KEY(data_offset, WHOLE), KEY(shift, WHOLE),
	KEY(lose, WHOLE), KEY(phase_us, WHOLE), KEY(first_sequence, WHOLE), KEY(field, WHOLE),
	KEY(colorspace, WHOLE), KEY(encoding, WHOLE), KEY(quantization, WHOLE),
	KEY(multiplanar, WHOLE), KEY(reset_controls, WHOLE), KEY(silent, WHOLE),
	KEY(lossless, WHOLE), KEY(scribble, WHOLE), KEY(fail_open, WHOLE), KEY(fail_reqbufs, WHOLE),
	KEY(fail_streamon, WHOLE), KEY(fail_dqbuf, WHOLE), KEY(open_ms, WHOLE),
};

static const struct {
	const char *word;
	long value;
} words[] = {
	{ "no", 0 }, { "yes", 1 }, { "good", SEND_GOOD }, { "error", SEND_ERROR },
	{ "lost", SEND_LOST }, { "EACCES", EACCES }, { "EBUSY", EBUSY }, { "EINVAL", EINVAL },
	{ "EIO", EIO }, { "ENODEV", ENODEV }, { "ENOMEM", ENOMEM }, { "ENOSPC", ENOSPC },
	{ "EPERM", EPERM }, { "EPIPE", EPIPE },
};
/* clang-format on */

void fake_die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs("fake camera: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	abort();
}

void fake_log(const struct fake *fake, const char *format, ...)
{
	char path[sizeof(fake->path) + sizeof(".log")];
	va_list arguments;

	snprintf(path, sizeof(path), "%s.log", fake->path);

	FILE *log = fopen(path, "ae");

	if (!log)
		return; /* The test has cleaned up. */
	va_start(arguments, format);
	vfprintf(log, format, arguments);
	va_end(arguments);
	fputc('\n', log);
	fclose(log);
}

bool fake_is_tegra(const struct fake *fake)
{
	return strcmp(fake->is.driver, "tegra-video") == 0;
}

static long whole(const char *text)
{
	char *end;
	long value = strtol(text, &end, 10);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strcmp(text, words[i].word) == 0)
			return words[i].value;
	if (*end)
		fake_die("'%s' is no number", text);
	return value;
}

static struct fake_mode read_mode(const char *text)
{
	struct fake_mode mode = {};
	char fourcc[5];
	int used = 0;

	if (sscanf(text, "%4s %ux%u%n", fourcc, &mode.width, &mode.height, &used) != 3)
		fake_die("'%s' is not FOURCC WxH FPS...", text);
	mode.fourcc = fourcc_code(fourcc);

	char *rest = (char *)text + used;

	for (size_t i = 0; i + 1 < ARRAY_SIZE(mode.rates); i++)
		mode.rates[i] = strtod(rest, &rest);
	return mode;
}

static void store(struct description *is, const char *name, const char *value)
{
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		void *field = (char *)is + key->offset;

		if (strcmp(name, key->name) != 0)
			continue;
		if (key->kind == TEXT)
			snprintf(field, key->size, "%s", value);
		else if (key->kind == REAL)
			*(double *)field = strtod(value, NULL);
		else
			*(long *)field = whole(value);
		return;
	}
	fake_die("no key '%s'", name);
}

static void act_once(struct fake *fake, const char *name, char *value)
{
	if (strcmp(name, "send") == 0) {
		fake->sends[fake->sends_given++ % MAX_SENDS] = whole(value);
		fake->sent_ns = monotonic_ns();
		return;
	}

	const char *control = strsep(&value, " ");

	fake_set_control(fake, control, value ? whole(value) : 0);
	fake->events |= fake->subscribed & 1u << V4L2_EVENT_CTRL;
}

static void obey(struct fake *fake, const char *line)
{
	struct description *is = &fake->is;
	char name[WORD], value[PATH_MAX];

	if (sscanf(line, " %31[a-z_] = %4095[^\n]", name, value) != 2) {
		if (line[strspn(line, " \t\n")])
			fake_die("'%s' is not KEY = VALUE", line);
	} else if (strcmp(name, "send") == 0 || strcmp(name, "set") == 0) {
		if (fake->opened)
			act_once(fake, name, value);
	} else if (strcmp(name, "mode") == 0 && is->mode_count < MAX_MODES) {
		is->modes[is->mode_count++] = read_mode(value);
	} else if (strcmp(name, "grant") == 0) {
		is->grant = read_mode(value);
	} else {
		store(is, name, value);
		if (strcmp(name, "signal") == 0)
			fake->events |= fake->subscribed & 1u << V4L2_EVENT_SOURCE_CHANGE;
	}
}

void fake_read_script(struct fake *fake)
{
	struct stat ours, theirs;
	char line[PATH_MAX + WORD];

	if (fstat(fileno(fake->script), &ours) < 0 || stat(fake->path, &theirs) < 0 ||
	    ours.st_ino != theirs.st_ino)
		fake->gone = true;
	clearerr(fake->script);
	while (fgets(line, sizeof(line), fake->script))
		obey(fake, line);
}
