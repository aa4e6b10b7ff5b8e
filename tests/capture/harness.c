// SPDX-License-Identifier: MIT
#include "tests/capture/harness.h"

struct camring_error last_error;
struct camring_engine *chosen_engine;

struct camring_engine *test_engine(void)
{
	if (!chosen_engine)
		ck_assert_int_eq(camring_engine_new(CAMRING_BACKEND_CPU, 1, &chosen_engine, NULL),
				 0);
	return chosen_engine;
}

static bool next_pair(char **rest, char **key, char **value)
{
	*value = strtok_r(NULL, " ", rest);
	*key = strsep(value, "=");
	return *key;
}

struct camera_settings *settings_of(const char *keys)
{
	struct camera_settings *settings = keep(calloc(1, sizeof(*settings)));
	char *rest = text_printf("device=/dev/video0 %s", keys), *key, *value;

	fake_camera_directory();
	while (next_pair(&rest, &key, &value))
		ck_assert_msg(camera_settings_set(settings, key, value, NULL, &last_error) == 0,
			      "%s", last_error.text);
	return settings;
}

int try_start(const char *keys, struct source **out)
{
	CAMRING_AUTO(source) *source = NULL;
	int err = source_open(settings_of(keys), &source, &last_error);

	if (err == 0)
		err = source_start(source, test_engine(), &last_error);
	if (err == 0)
		*out = CAMRING_MOVE(source);
	return err;
}

struct source *start(const char *keys)
{
	struct source *source = NULL;

	ck_assert_msg(try_start(keys, &source) == 0, "%s: %s", keys, last_error.text);
	return source;
}

struct source *start_camera(const char *description, const char *keys)
{
	fake_camera_plug("video0", description);
	return start(keys);
}

const char *refusal(const char *keys, int result, const char *key)
{
	struct source *source;
	int err = try_start(keys, &source);

	ck_assert_msg(err == result, "%s gave %d, not %d: %s", keys, err, result, last_error.text);
	ck_assert_str_eq(last_error.key ? last_error.key : "", key ? key : "");
	return last_error.text;
}

int await(struct source *source, bool pixels, struct source_frame *frame)
{
	struct pollfd news = { source_fd(source), SOURCE_POLL_EVENTS };
	int err;

	do {
		if (news.fd >= 0)
			ck_assert_int_eq(poll(&news, 1, PATIENCE_MS), 1);
		err = source_dequeue(source, pixels, frame, &last_error);
	} while (err == -EAGAIN);
	return err;
}

struct source_frame next_frame(struct source *source)
{
	struct source_frame frame;

	ck_assert_msg(await(source, true, &frame) == 0, "no frame: %s", last_error.text);
	return frame;
}

void give_back(struct source *source)
{
	ck_assert_int_eq(source_requeue(source, &last_error), 0);
}

int await_failure(struct source *source)
{
	struct source_frame frame;
	int err;

	WAIT_UNTIL((err = await(source, true, &frame)) < 0 ||
		   (err = source_requeue(source, &last_error)) < 0);
	return err;
}

struct camring_picture packed_picture(const char *format, uint32_t width, uint32_t height)
{
	struct camring_picture picture;

	ck_assert_int_eq(picture_init(&picture, format_from_name(format), CAMRING_LAYOUT_HWC, width,
				      height, 0),
			 0);
	return picture;
}

char *random_clip(const struct camring_picture *picture, unsigned count, uint8_t **bytes)
{
	char *path = temp_file("clip", "");

	*bytes = keep(malloc(count * picture->size));
	random_fill(*bytes, count * picture->size);
	write_file(path, *bytes, count * picture->size);
	return path;
}

void assert_frame_is(const struct source *source, const struct source_frame *frame,
		     const uint8_t *packed)
{
	const struct input_settings *input = &source_info(source)->input;
	struct camring_picture picture =
		packed_picture(input->format->name, input->size.width, input->size.height);
	size_t wrong_rows = 0;

	for (unsigned plane = 0; plane < picture.planes; plane++) {
		const uint8_t *row = frame->image.data[plane];

		for (size_t y = 0; y < picture_rows(&picture, plane); y++) {
			wrong_rows += memcmp(row, packed, picture.stride[plane]) != 0;
			row += frame->image.stride[plane];
			packed += picture.stride[plane];
		}
	}
	ck_assert_uint_eq(wrong_rows, 0);
}

uint8_t *convert(const struct source *source, const struct source_frame *frame, const char *keys)
{
	struct camring_settings settings = { source_info(source)->input };
	CAMRING_AUTO(camring_pipeline) *pipeline = NULL;
	char *rest = text_printf("%s", keys), *key, *value;

	while (next_pair(&rest, &key, &value))
		ck_assert_int_eq(camring_settings_set(&settings, CAMRING_OUTPUT, key, value, NULL),
				 0);
	ck_assert_msg(camring_pipeline_new(test_engine(), &settings, &pipeline, &last_error) == 0,
		      "%s", last_error.text);

	const struct camring_picture *picture = camring_pipeline_picture(pipeline, CAMRING_OUTPUT);
	uint8_t *pixels = keep(malloc(picture->size));
	struct camring_image output = camring_image_at(picture, pixels);

	ck_assert_int_eq(camring_pipeline_run(pipeline, &frame->image, &output, NULL), 0);
	return pixels;
}

void assert_shows_bars(struct source *source)
{
	static const int colours[8][3] = { { 255, 255, 255 }, { 255, 255, 0 }, { 0, 255, 255 },
					   { 0, 255, 0 },     { 255, 0, 255 }, { 255, 0, 0 },
					   { 0, 0, 255 },     { 0, 0, 0 } };
	static const int bt601_luma[8] = { 255, 226, 179, 150, 105, 76, 29, 0 };
	const struct input_settings *input = &source_info(source)->input;
	struct source_frame frame = next_frame(source);
	size_t width = input->size.width, y = input->size.height / 2;
	const uint8_t *rgb =
		convert(source, &frame, input->format->model == MODEL_BAYER ? "develop=off" : "");

	for (size_t bar = 0; bar < 8; bar++) {
		const uint8_t *got = rgb + 3 * (y * width + (2 * bar + 1) * width / 16);

		for (int i = 0; i < 3; i++) {
			int wanted = input->format->model == MODEL_GRAY ? bt601_luma[bar]
									: colours[bar][i];

			ck_assert_msg(abs(got[i] - wanted) <= 2, "%s: bar %zu is %d,%d,%d",
				      input->format->name, bar, got[0], got[1], got[2]);
		}
	}
	give_back(source);
}
