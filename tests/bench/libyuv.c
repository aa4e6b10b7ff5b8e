// SPDX-License-Identifier: MIT
/* libyuv names little-endian words: its ARGB is bgra8, ABGR rgba8, RGB24 bgr8 and RAW rgb8. */
#ifdef HAVE_LIBYUV
#include <libyuv.h>

#include "cpu-peers.h"

typedef int packed_call(const uint8_t *, int, uint8_t *, int, int, int);

#define PLANE(image, index) (image).data[index], (image).stride[index]

/* One of the five kinds of call is set. */
static const struct libyuv_call {
	const char *input, *output;
	packed_call *packed;
	int (*from_two)(const uint8_t *, int, const uint8_t *, int, uint8_t *, int, int, int);
	int (*from_three)(const uint8_t *, int, const uint8_t *, int, const uint8_t *, int,
			  uint8_t *, int, int, int);
	int (*to_two)(const uint8_t *, int, uint8_t *, int, uint8_t *, int, int, int);
	int (*to_three)(const uint8_t *, int, uint8_t *, int, uint8_t *, int, uint8_t *, int, int,
			int);
	packed_call
		*then; /* a second step from bgra8, a row at a time so that it stays in the cache */
} calls[] = {
	{ "yuyv", "rgb8", YUY2ToARGB, .then = ARGBToRAW },
	{ "yuyv", "bgr8", YUY2ToARGB, .then = ARGBToRGB24 },
	{ "yuyv", "rgba8", YUY2ToARGB, .then = ARGBToABGR },
	{ "yuyv", "bgra8", YUY2ToARGB },
	{ "yuyv", "gray8", YUY2ToARGB, .then = ARGBToJ400 },
	{ "yuyv", "nv12", .to_two = YUY2ToNV12 },
	{ "yuyv", "i420", .to_three = YUY2ToI420 },
	{ "uyvy", "rgb8", UYVYToARGB, .then = ARGBToRAW },
	{ "uyvy", "bgr8", UYVYToARGB, .then = ARGBToRGB24 },
	{ "uyvy", "rgba8", UYVYToARGB, .then = ARGBToABGR },
	{ "uyvy", "bgra8", UYVYToARGB },
	{ "uyvy", "gray8", UYVYToARGB, .then = ARGBToJ400 },
	{ "nv12", "rgb8", .from_two = NV12ToRAW },
	{ "nv12", "bgr8", .from_two = NV12ToRGB24 },
	{ "nv12", "rgba8", .from_two = NV12ToABGR },
	{ "nv12", "bgra8", .from_two = NV12ToARGB },
	{ "nv21", "rgb8", .from_two = NV21ToRAW },
	{ "i420", "rgb8", .from_three = I420ToRAW },
	{ "rgb8", "bgr8", RAWToRGB24 },
	{ "bgr8", "rgb8", RAWToRGB24 },
	{ "rgb8", "gray8", RAWToJ400 },
	{ "rgb8", "i420", .to_three = RAWToI420 },
	{ "bgra8 bgrx8", "rgb8", ARGBToRAW },
	{ "rgba8 rgbx8", "rgb8", ARGBToRGB24 },
};

static int two_steps(const struct libyuv_call *call, struct camring_image in,
		     struct camring_image out, int width, int height)
{
	static alignas(64) uint8_t row[4 * CAMRING_MAX_SIDE];
	int failed = 0;

	for (int y = 0; y < height; y++) {
		failed |=
			call->packed((uint8_t *)in.data[0] + y * in.stride[0], 0, row, 0, width, 1);
		failed |=
			call->then(row, 0, (uint8_t *)out.data[0] + y * out.stride[0], 0, width, 1);
	}
	return failed;
}

static bool run(struct race *race, const struct entrant *entrant, int slot)
{
	const struct libyuv_call *call = entrant->data;
	struct camring_image in = race_image(race, CAMRING_INPUT, slot);
	struct camring_image out = race_image(race, CAMRING_OUTPUT, slot);
	int width = race->conversion.in.width, height = race->conversion.in.height, failed;

	if (call->then)
		failed = two_steps(call, in, out, width, height);
	else if (call->packed)
		failed = call->packed(PLANE(in, 0), PLANE(out, 0), width, height);
	else if (call->from_two)
		failed = call->from_two(PLANE(in, 0), PLANE(in, 1), PLANE(out, 0), width, height);
	else if (call->from_three)
		failed = call->from_three(PLANE(in, 0), PLANE(in, 1), PLANE(in, 2), PLANE(out, 0),
					  width, height);
	else if (call->to_two)
		failed = call->to_two(PLANE(in, 0), PLANE(out, 0), PLANE(out, 1), width, height);
	else
		failed = call->to_three(PLANE(in, 0), PLANE(out, 0), PLANE(out, 1), PLANE(out, 2),
					width, height);
	return !failed || error_set(&race->error, 0, "libyuv refused the frame");
}

static bool scale_nv12(struct race *race, [[maybe_unused]] const struct entrant *entrant, int slot)
{
	const struct conversion *sizes = &race->conversion;
	struct camring_image in = race_image(race, CAMRING_INPUT, slot);
	struct camring_image out = race_image(race, CAMRING_OUTPUT, slot);

	return !NV12Scale(PLANE(in, 0), PLANE(in, 1), sizes->in.width, sizes->in.height,
			  PLANE(out, 0), PLANE(out, 1), sizes->out.width, sizes->out.height,
			  kFilterBox) ||
	       error_set(&race->error, 0, "libyuv refused the frame");
}

void libyuv_enter(struct race *race)
{
	if (race_is(race, "nv12", "scaled"))
		race_enter(race, (struct entrant){ "libyuv", ROLE_PEER, scale_nv12 });
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (race_is(race, calls[i].input, calls[i].output))
			race_enter(race, (struct entrant){ "libyuv", ROLE_PEER, run, &calls[i] });
}

int libyuv_version(void)
{
	return LIBYUV_VERSION;
}
#endif
