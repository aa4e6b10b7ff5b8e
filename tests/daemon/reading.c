// SPDX-License-Identifier: MIT
#include "tests/daemon/reading.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BAR_TOLERANCE 4

struct camringd *new_with_fake_cameras(const char *ini, const char *setting)
{
	fake_camera_directory();
	return camringd_new(ini, WORDS(fake_camera_preload(), setting));
}

struct camringd *start_with_fake_cameras(const char *ini)
{
	fake_camera_directory();
	return camringd_start(ini, WORDS(fake_camera_preload()));
}

struct outcome failed_start(struct camringd *daemon)
{
	bool ready = camringd_launch(daemon);

	ck_assert_msg(!ready, "camringd started:\n%s", camringd_log(daemon));
	return program_wait(&daemon->program);
}

struct camring *open_stream(const char *name, enum camring_mode mode)
{
	struct camring *ring;
	int err = camring_open(name, &(struct camring_options){ mode, .wait_ms = PATIENCE_MS },
			       &ring);

	ck_assert_msg(err == 0, "%s", camring_last_error());
	return ring;
}

const struct camring_frame *take_frame(struct camring *ring)
{
	const struct camring_frame *frame;
	int err = camring_acquire(ring, PATIENCE_MS, &frame);

	ck_assert_msg(err == 0, "%s", camring_last_error());
	return frame;
}

struct camring_frame copy_frame(struct camring *ring)
{
	const struct camring_frame *frame = take_frame(ring);
	struct camring_frame copy = *frame;

	copy.data = memcpy(keep(malloc(frame->size)), frame->data, frame->size);
	camring_release(ring, frame);
	return copy;
}

void await_state(struct camring *ring, enum camring_state state)
{
	WAIT_UNTIL(camring_state(ring) == state);
}

void assert_bars(const struct camring_frame *frame)
{
	static const char *const lit[] = { "rgb", "rg", "gb", "g", "rb", "r", "b", "" };

	ck_assert_uint_eq(frame->picture.format, CAMRING_FORMAT_RGB8);
	for (uint32_t y = 0; y < frame->height * 3 / 4; y += 7) {
		for (size_t bar = 0; bar < ARRAY_SIZE(lit); bar++) {
			const uint8_t *pixel = (const uint8_t *)frame->data + y * frame->stride +
					       (2 * bar + 1) * frame->width / 16 * 3;

			for (int channel = 0; channel < 3; channel++)
				if (abs(pixel[channel] -
					(strchr(lit[bar], "rgb"[channel]) ? 255 : 0)) >
				    BAR_TOLERANCE)
					ck_abort_msg("bar %zu is %u,%u,%u in row %u", bar, pixel[0],
						     pixel[1], pixel[2], y);
		}
	}
}

uint8_t flat_value(const struct camring_frame *frame)
{
	const uint8_t *bytes = frame->data;

	ck_assert_msg(memcmp(bytes, bytes + 1, frame->size - 1) == 0, "the frame is not flat");
	return bytes[0];
}

static json_t *find_key(json_t *tree, const char *key)
{
	json_t *found = json_object_get(tree, key), *child;
	const char *name;

	if (json_is_array(tree))
		return find_key(json_array_get(tree, 0), key);
	json_object_foreach(tree, name, child)
	{
		if (!found)
			found = find_key(child, key);
	}
	return found;
}

char *stat_text(const char *stream, const char *key)
{
	struct outcome outcome = RUN_BUILT("camring", "stat", "--json", stream);
	json_t *tree = json_loads(outcome.out, 0, NULL), *value = find_key(tree, key);

	ck_assert_msg(value, "no %s in:\n%s%s", key, outcome.out, outcome.err);

	char *text = json_is_string(value) ? text_printf("%s", json_string_value(value))
					   : keep(json_dumps(value, JSON_ENCODE_ANY));

	json_decref(tree);
	return text;
}

double stat_number(const char *stream, const char *key)
{
	char *text = stat_text(stream, key), *end;
	double number = strtod(text, &end);

	ck_assert_msg(end > text, "%s is %s", key, text);
	return number;
}

struct camringd *start_with_mischief(const char *ini, const char *setting)
{
	const char *preload = text_printf("%s:%s", fake_camera_preload(),
					  built_path("tests/daemon/.libs/mischief.so"));

	fake_camera_directory();
	setenv("MISCHIEF_DIR", temp_dir(), 1);
	return camringd_start(ini, WORDS(preload, setting));
}

char *mischief_path(const char *name)
{
	return text_printf("%s/%s", getenv("MISCHIEF_DIR"), name);
}

void make_mischief(const char *name)
{
	write_file(mischief_path(name), "", 0);
}

void hang_camera_thread(void)
{
	const char *path = mischief_path("hang");

	make_mischief("hang");
	WAIT_UNTIL(access(path, F_OK) < 0);
}
