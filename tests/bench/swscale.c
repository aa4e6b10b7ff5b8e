// SPDX-License-Identifier: MIT
#ifdef HAVE_SWSCALE
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
#include <string.h>

#include "cpu-peers.h"

static const char *const names[][2] = {
	{ "rgb8", "rgb24" },	  { "bgr8", "bgr24" },	    { "rgba8", "rgba" },
	{ "bgra8", "bgra" },	  { "gray8", "gray" },	    { "rgb16", "rgb48le" },
	{ "bgr16", "bgr48le" },	  { "rgba16", "rgba64le" }, { "bgra16", "bgra64le" },
	{ "gray16", "gray16le" }, { "rgb565", "rgb565le" }, { "yuyv", "yuyv422" },
	{ "yvyu", "yvyu422" },	  { "uyvy", "uyvy422" },    { "nv12", "nv12" },
	{ "nv21", "nv21" },	  { "i420", "yuv420p" },    { "i422", "yuv422p" },
	{ "p010", "p010le" },	  { "p016", "p016le" },
};

static struct SwsContext *context;

static enum AVPixelFormat pixel_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcmp(names[i][0], name) == 0)
			return av_get_pix_fmt(names[i][1]);
	return AV_PIX_FMT_NONE;
}

static bool run(struct race *race, [[maybe_unused]] const struct entrant *entrant, int slot)
{
	uint8_t *planes[2][CAMRING_MAX_PLANES];
	int strides[2][CAMRING_MAX_PLANES], height = race->conversion.in.height;

	for (int side = CAMRING_INPUT; side <= CAMRING_OUTPUT; side++) {
		struct camring_image image = race_image(race, side, slot);

		for (int plane = 0; plane < CAMRING_MAX_PLANES; plane++) {
			planes[side][plane] = image.data[plane];
			strides[side][plane] = image.stride[plane];
		}
	}
	return sws_scale(context, (const uint8_t *const *)planes[CAMRING_INPUT],
			 strides[CAMRING_INPUT], 0, height, planes[CAMRING_OUTPUT],
			 strides[CAMRING_OUTPUT]) == height ||
	       error_set(&race->error, 0, "swscale refused the frame");
}

/* Point sampling is its fastest, and repeats chroma as camring does. */
void swscale_enter(struct race *race)
{
	enum AVPixelFormat from = pixel_format(race->row->input),
			   to = pixel_format(race->row->output);
	int width = race->conversion.in.width, height = race->conversion.in.height;

	if (from == AV_PIX_FMT_NONE || to == AV_PIX_FMT_NONE || race->row->operation)
		return;
	av_log_set_level(AV_LOG_ERROR);
	context = sws_getCachedContext(context, width, height, from, width, height, to, SWS_POINT,
				       NULL, NULL, NULL);
	if (context)
		race_enter(race, (struct entrant){ "swscale", ROLE_PEER, run });
}

const char *swscale_release(void)
{
	return AV_STRINGIFY(LIBSWSCALE_VERSION);
}
#endif
