// SPDX-License-Identifier: MIT
#include <stdio.h>

#include <jpeglib.h>

#include "daemon/image/jpeg.h"
#include "tests/capture/harness.h"

/* No multiple of a block. */
#define WIDTH 83
#define HEIGHT 51
#define CAMERA "mode = MJPG 83x51 500\nlossless = yes\n"

struct recipe {
	int across, down; /* luma samples for each chroma sample; 0 for gray */
	const char *file_format;
	bool bare, optimised, progressive, restarts;
};

static uint8_t scene(int x, int y, int channel)
{
	return channel == 0 ? 40 + 2 * x : channel == 1 ? 60 + 2 * y : 200 - x - y;
}

static void configure(struct jpeg_compress_struct *jpeg, const struct recipe *recipe)
{
	jpeg->image_width = WIDTH;
	jpeg->image_height = HEIGHT;
	jpeg->input_components = 3;
	jpeg->in_color_space = JCS_RGB;
	jpeg_set_defaults(jpeg);
	jpeg_set_quality(jpeg, 98, TRUE);
	if (!recipe->across)
		jpeg_set_colorspace(jpeg, JCS_GRAYSCALE);
	jpeg->comp_info[0].h_samp_factor = MAX(recipe->across, 1);
	jpeg->comp_info[0].v_samp_factor = MAX(recipe->down, 1);
	jpeg->optimize_coding = recipe->optimised;
	jpeg->restart_in_rows = recipe->restarts;
	if (recipe->progressive)
		jpeg_simple_progression(jpeg);
	for (int i = 0; i < 2; i++)
		jpeg->dc_huff_tbl_ptrs[i]->sent_table = jpeg->ac_huff_tbl_ptrs[i]->sent_table =
			recipe->bare;
}

static struct jpeg_bytes encode(const struct recipe *recipe)
{
	struct jpeg_error_mgr errors;
	struct jpeg_compress_struct jpeg = { jpeg_std_error(&errors) };
	uint8_t *data = NULL, row[3 * WIDTH];
	unsigned long size = 0;

	jpeg_create_compress(&jpeg);
	jpeg_mem_dest(&jpeg, &data, &size);
	configure(&jpeg, recipe);
	jpeg_start_compress(&jpeg, FALSE);
	jpeg_write_marker(&jpeg, JPEG_COM, (const JOCTET *)"\xff\xd8 a thumbnail \xff\xd9", 17);
	for (int y = 0; y < HEIGHT; y++) {
		for (int i = 0; i < 3 * WIDTH; i++)
			row[i] = scene(i / 3, y, i % 3);
		jpeg_write_scanlines(&jpeg, &(JSAMPROW){ row }, 1);
	}
	jpeg_finish_compress(&jpeg);
	jpeg_destroy_compress(&jpeg);
	ck_assert_int_eq(!memmem(data, size, "\xff\xc4", 2), recipe->bare);
	return (struct jpeg_bytes){ keep(data), size };
}

static char *join(const struct jpeg_bytes *frames, size_t count)
{
	char *path = temp_file("clip", "");
	CAMRING_AUTO_FCLOSE FILE *file = fopen(path, "w");

	for (size_t i = 0; i < count; i++)
		fwrite(frames[i].data, 1, frames[i].size, file);
	return path;
}

static void assert_shows_scene(struct source *source, const struct recipe *recipe)
{
	struct source_frame frame = next_frame(source);
	const uint8_t *rgb = convert(source, &frame, "");
	double worst = 0;

	for (int y = 0; y < HEIGHT; y++) {
		for (int i = 0; i < 3 * WIDTH; i++) {
			int x = i / 3;
			double luma = 0.299 * scene(x, y, 0) + 0.587 * scene(x, y, 1) +
				      0.114 * scene(x, y, 2);

			worst = fmax(worst,
				     fabs(*rgb++ - (recipe->across ? scene(x, y, i % 3) : luma)));
		}
	}
	assert_near(worst, 0, 6);
	give_back(source);
}

static const struct recipe recipes[] = {
	{ 2, 1, "i422" },
	{ 2, 1, "i422", .bare = true },
	{ 2, 2, "i420" },
	{ 2, 2, "i420", .bare = true, .restarts = true },
	{ 2, 2, "i420", .progressive = true },
	{ 1, 1, "rgb8" },
	{ 1, 2, "rgb8" },
	{ 0, 0, "gray8" },
};

START_TEST(a_cameras_frames_are_decoded_in_any_sampling)
{
	struct jpeg_bytes jpeg = encode(&recipes[_i]);
	CAMRING_AUTO(source) *source =
		start_camera(text_printf(CAMERA "frames = %s", join(&jpeg, 1)), "");

	assert_shows_scene(source, &recipes[_i]);
}
END_TEST

START_TEST(a_file_is_decoded_to_its_own_sampling)
{
	struct jpeg_bytes jpeg = encode(&recipes[_i]);
	CAMRING_AUTO(source) *source = start(text_printf("device=file:%s fps=500", join(&jpeg, 1)));

	ck_assert_str_eq(source_info(source)->input.format->name, recipes[_i].file_format);
	for (int i = 0; i < 2; i++)
		assert_shows_scene(source, &recipes[_i]);
}
END_TEST

START_TEST(frames_owe_nothing_to_those_before)
{
	static const struct recipe mixed[] = {
		{ 2, 2, .optimised = true }, { 2, 2, .bare = true }, { 2, 1 }, {}, { 1, 1 }
	};
	struct jpeg_bytes frames[ARRAY_SIZE(mixed)];

	for (size_t i = 0; i < ARRAY_SIZE(mixed); i++)
		frames[i] = encode(&mixed[i]);

	CAMRING_AUTO(source) *source =
		start(text_printf("device=file:%s fps=500", join(frames, ARRAY_SIZE(frames))));

	for (size_t i = 0; i < ARRAY_SIZE(mixed); i++)
		assert_shows_scene(source, &mixed[i]);
}
END_TEST

START_TEST(the_compressed_bytes_come_untouched_and_need_no_decoding)
{
	struct jpeg_bytes jpeg = encode(&recipes[1]);
	CAMRING_AUTO(source) *source =
		start_camera(text_printf(CAMERA "frames = %s", join(&jpeg, 1)), "");
	struct source_frame frame;

	ck_assert_int_eq(await(source, false, &frame), 0);
	ck_assert_ptr_eq(frame.image.data[0], NULL);
	ck_assert_uint_eq(frame.bytes, jpeg.size);
	ck_assert_int_eq(memcmp(frame.compressed, jpeg.data, jpeg.size), 0);
}
END_TEST

START_TEST(a_cut_frame_is_dropped_whether_decoded_or_not)
{
	struct jpeg_bytes whole = encode(&recipes[0]), cut = { whole.data, whole.size - 200 };
	CAMRING_AUTO(source) *source = start_camera(
		text_printf(CAMERA "frames = %s", join((struct jpeg_bytes[]){ cut, whole }, 2)),
		"buffers=2");
	struct source_frame frame;

	for (int i = 0; i < 4; i++) {
		ck_assert_int_eq(await(source, i % 2, &frame), -EBADMSG);
		assert_shows_scene(source, &recipes[0]);
	}
}
END_TEST

/* With @removed bytes at @at replaced by @count of @filler. */
static int decode_edited(struct jpeg_bytes jpeg, size_t at, size_t removed, size_t count,
			 int filler)
{
	struct camring_picture picture;
	size_t size = jpeg.size - removed + count;
	CAMRING_AUTO_FREE uint8_t *edited = malloc(size);

	picture_init(&picture, format_from_name("i422"), CAMRING_LAYOUT_HWC, WIDTH, HEIGHT,
		     ROUND_UP(WIDTH, JPEG_STRIDE_MULTIPLE));

	CAMRING_AUTO_FREE void *pixels = malloc(picture.size);

	memcpy(edited, jpeg.data, at);
	memset(edited + at, filler, count);
	memcpy(edited + at + count, jpeg.data + at + removed, jpeg.size - at - removed);
	return jpeg_frame_decode(edited, size, &picture, pixels, NULL);
}

START_TEST(padding_passes_but_missing_or_added_data_does_not)
{
	struct jpeg_bytes jpeg = encode(&recipes[0]);
	size_t end = jpeg.size - 2;

	ck_assert_int_eq(decode_edited(jpeg, end, 0, 5, 0x55), 0);
	ck_assert_int_eq(decode_edited(jpeg, end, 0, 300, 0), 0);
	ck_assert_int_eq(decode_edited(jpeg, jpeg.size, 0, 300, 0), 0);
	ck_assert_int_eq(decode_edited(jpeg, end, 0, 300, 0x55), -EBADMSG);
	ck_assert_int_eq(decode_edited(jpeg, end - 500, 200, 0, 0), -EBADMSG);
	ck_assert_int_eq(decode_edited(jpeg, 0, 2, 2, 0), -EBADMSG);
}
END_TEST

/* JPEG has no checksum, so not all damage can show. The sanitizers watch the bounds here. */
START_TEST(most_lost_packets_are_noticed)
{
	struct jpeg_bytes jpeg = encode(&recipes[_i]);
	unsigned noticed = 0;

	for (int i = 0; i < 200; i++) {
		size_t lost = 64 + random_below(64);

		noticed += decode_edited(jpeg, random_below(jpeg.size - lost), lost, 0, 0) < 0;
		decode_edited(jpeg, random_below(jpeg.size), 1, 1, (int)random_below(256));
	}
	ck_assert_uint_ge(noticed, 180);
}
END_TEST

START_TEST(a_frame_of_another_size_is_dropped)
{
	struct jpeg_bytes jpeg = encode(&recipes[0]);
	CAMRING_AUTO(source) *source =
		start_camera(text_printf("mode = MJPG 64x48 500\nframes = %s", join(&jpeg, 1)), "");

	ck_assert_int_eq(await_failure(source), -EBADMSG);
	assert_contains(last_error.text, "it is 83x51, not 64x48");
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_cameras_frames_are_decoded_in_any_sampling, 0,
			    ARRAY_SIZE(recipes));
	tcase_add_loop_test(tests, a_file_is_decoded_to_its_own_sampling, 0, ARRAY_SIZE(recipes));
	tcase_add_test(tests, frames_owe_nothing_to_those_before);
	tcase_add_test(tests, the_compressed_bytes_come_untouched_and_need_no_decoding);
	tcase_add_test(tests, a_cut_frame_is_dropped_whether_decoded_or_not);
	tcase_add_test(tests, padding_passes_but_missing_or_added_data_does_not);
	tcase_add_loop_test(tests, most_lost_packets_are_noticed, 0, 4);
	tcase_add_test(tests, a_frame_of_another_size_is_dropped);
}
