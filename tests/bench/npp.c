// SPDX-License-Identifier: MIT
/* Each conversion by the fewest NPP calls. */
#ifdef HAVE_NPP
#include <nppcore.h>
#include <nppi.h>

#include "gpu.h"

#include <string.h>

struct operands {
	const Npp8u *from[3];
	int from_step[3];
	Npp8u *to[3];
	int to_step[3];
	NppiSize size;
};

struct npp_call {
	const char *inputs, *outputs;
	NppStatus (*convert)(struct operands *on);
	bool unchecked; /* NPP lacks the conversion, and this call moves as many bytes or fewer */
};

static NppStreamContext context;
static const struct race *prepared;
static Npp8u *whole_frame; /* room for three 16-bit channels */
static Npp8u *small_frame;
static Npp32f *small_floats;
static void *table; /* a palette, or the two maps of a warp */

#define WHOLE(on) ((NppiRect){ 0, 0, (on)->size.width, (on)->size.height })
#define PACKED(on) (on)->from[0], (on)->from_step[0], (on)->to[0], (on)->to_step[0], (on)->size
#define TWO_PLANES(on) (on)->from, (on)->from_step[0], (on)->to[0], (on)->to_step[0], (on)->size
#define MOSAIC(on, to, to_step, grid)                                                         \
	(const void *)(on)->from[0], (on)->from_step[0], (on)->size, WHOLE(on), (void *)(to), \
		to_step, grid, NPPI_INTER_UNDEFINED
#define CALL(name, function, ...)                      \
	static NppStatus name(struct operands *on)     \
	{                                              \
		return function(__VA_ARGS__, context); \
	}

static const int reversed[] = { 2, 1, 0 };

CALL(yuyv_rgb, nppiYCbCr422ToRGB_8u_C2C3R_Ctx, PACKED(on))
CALL(yuyv_bgr, nppiYCbCr422ToBGR_8u_C2C3R_Ctx, PACKED(on))
CALL(yuyv_bgra, nppiYCbCr422ToBGR_8u_C2C4R_Ctx, PACKED(on), 255)
CALL(yuyv_nv12, nppiYCbCr422ToYCbCr420_8u_C2P2R_Ctx, on->from[0], on->from_step[0], on->to[0],
     on->to_step[0], on->to[1], on->to_step[1], on->size)
CALL(uyvy_rgb, nppiCbYCr422ToRGB_8u_C2C3R_Ctx, PACKED(on))
CALL(uyvy_bgra, nppiCbYCr422ToBGR_8u_C2C4R_Ctx, PACKED(on), 255)
CALL(nv12_rgb, nppiNV12ToRGB_8u_P2C3R_Ctx, TWO_PLANES(on))
CALL(nv12_bgr, nppiNV12ToBGR_8u_P2C3R_Ctx, TWO_PLANES(on))
CALL(nv21_rgba, nppiNV21ToRGB_8u_P2C4R_Ctx, TWO_PLANES(on))
CALL(i420_rgb, nppiYCbCr420ToRGB_8u_P3C3R_Ctx, on->from, on->from_step, on->to[0], on->to_step[0],
     on->size)
CALL(rgb_bgr, nppiSwapChannels_8u_C3R_Ctx, PACKED(on), reversed)
CALL(bgra_rgb, nppiSwapChannels_8u_C4C3R_Ctx, PACKED(on), reversed)
CALL(rgb_gray, nppiRGBToGray_8u_C3C1R_Ctx, PACKED(on))
CALL(rgb_i420, nppiRGBToYCbCr420_8u_C3P3R_Ctx, on->from[0], on->from_step[0], on->to, on->to_step,
     on->size)
CALL(bayer_rgb, nppiCFAToRGB_8u_C1C3R_Ctx, MOSAIC(on, on->to[0], on->to_step[0], NPPI_BAYER_RGGB))
CALL(bayer_bgr, nppiCFAToRGB_8u_C1C3R_Ctx, MOSAIC(on, on->to[0], on->to_step[0], NPPI_BAYER_BGGR))
CALL(bayer_rgba, nppiCFAToRGBA_8u_C1AC4R_Ctx,
     MOSAIC(on, on->to[0], on->to_step[0], NPPI_BAYER_RGGB), 255)
CALL(bayer_bgra, nppiCFAToRGBA_8u_C1AC4R_Ctx,
     MOSAIC(on, on->to[0], on->to_step[0], NPPI_BAYER_BGGR), 255)
CALL(bayer16_rgb16, nppiCFAToRGB_16u_C1C3R_Ctx,
     MOSAIC(on, on->to[0], on->to_step[0], NPPI_BAYER_RGGB))
CALL(bayer16_aside, nppiCFAToRGB_16u_C1C3R_Ctx,
     MOSAIC(on, whole_frame, 6 * on->size.width, NPPI_BAYER_RGGB))

/* The nearest that NPP has to gray: it splits the planes, and leaves luma's range alone. */
static NppStatus yuyv_planes(struct operands *on)
{
	int half = on->size.width / 2;
	Npp8u *planes[] = { on->to[0], whole_frame, whole_frame + half * on->size.height };

	return nppiYCbCr422_8u_C2P3R_Ctx(on->from[0], on->from_step[0], planes,
					 (int[]){ on->to_step[0], half, half }, on->size, context);
}

static NppStatus rgb_aside(struct operands *on)
{
	struct operands first = *on;

	first.to[0] = whole_frame;
	first.to_step[0] = 3 * on->size.width;
	return prepared->conversion.in.format.tile	    ? bayer_rgb(&first)
	       : prepared->conversion.in.format.half_height ? nv12_rgb(&first)
							    : yuyv_rgb(&first);
}

static NppStatus through_rgb_to_gray(struct operands *on)
{
	return rgb_aside(on)
		       ?: nppiRGBToGray_8u_C3C1R_Ctx(whole_frame, 3 * on->size.width, on->to[0],
						     on->to_step[0], on->size, context);
}

static NppStatus through_rgb_to_floats(struct operands *on)
{
	return rgb_aside(on)
		       ?: nppiScale_8u32f_C3R_Ctx(whole_frame, 3 * on->size.width,
						  (Npp32f *)on->to[0], on->to_step[0], on->size, 0,
						  1, context);
}

/* Colour, resize, to float, normalise, split. The bars are spared, as if painted once. */
static NppStatus tensor(struct operands *on)
{
	NppiSize size = { prepared->letterbox.width, prepared->letterbox.height };
	int step = 3 * size.width, float_step = step * sizeof(Npp32f);
	Npp32f twist[3][4] = {}, *planes[3];

	for (int i = 0; i < 3; i++) {
		twist[i][i] = 1 / (255 * prepared->conversion.std[i]);
		twist[i][3] = -prepared->conversion.mean[i] / prepared->conversion.std[i];
		planes[i] = (Npp32f *)(on->to[i] + prepared->letterbox.y * on->to_step[i]) +
			    prepared->letterbox.x;
	}

	NppStatus status = rgb_aside(on);

	status = status
			 ?: nppiResize_8u_C3R_Ctx(whole_frame, 3 * on->size.width, on->size,
						  WHOLE(on), small_frame, step, size,
						  (NppiRect){ 0, 0, size.width, size.height },
						  NPPI_INTER_LINEAR, context);
	status = status
			 ?: nppiConvert_8u32f_C3R_Ctx(small_frame, step, small_floats, float_step,
						      size, context);
	status = status
			 ?: nppiColorTwist_32f_C3IR_Ctx(small_floats, float_step, size,
							(const Npp32f(*)[4])twist, context);
	return status
		       ?: nppiCopy_32f_C3P3R_Ctx(small_floats, float_step, planes, on->to_step[0],
						 size, context);
}

/* Makes the operands' source RGB, if it is not. */
static NppStatus from_rgb(struct operands *on)
{
	if (prepared->conversion.in.format.model == REF_RGB)
		return NPP_SUCCESS;

	NppStatus status = rgb_aside(on);

	on->from[0] = whole_frame;
	on->from_step[0] = 3 * on->size.width;
	return status;
}

static int interpolation(const struct operands *on)
{
	const struct conversion *ours = &prepared->conversion;
	bool shrinks = ours->out.width < on->size.width && ours->out.height < on->size.height;

	return ours->framing.interpolation == REF_CUBIC		    ? NPPI_INTER_CUBIC
	       : ours->framing.interpolation == REF_AREA && shrinks ? NPPI_INTER_SUPER
								    : NPPI_INTER_LINEAR;
}

#define RESIZED(on)                                                                            \
	(const void *)(on)->from[0], (on)->from_step[0], (on)->size, WHOLE(on),                \
		(void *)(on)->to[0], (on)->to_step[0],                                         \
		(NppiSize){ prepared->conversion.out.width, prepared->conversion.out.height }, \
		(NppiRect){ 0, 0, prepared->conversion.out.width,                              \
			    prepared->conversion.out.height },                                 \
		interpolation(on)

CALL(resize_words, nppiResize_16u_C1R_Ctx, RESIZED(on))

static NppStatus resize(struct operands *on)
{
	return from_rgb(on) ?: nppiResize_8u_C3R_Ctx(RESIZED(on), context);
}

static NppStatus flip(struct operands *on)
{
	return from_rgb(on) ?: nppiMirror_8u_C3R_Ctx(PACKED(on), NPP_VERTICAL_AXIS, context);
}

static NppStatus transpose(struct operands *on)
{
	return from_rgb(on) ?: nppiTranspose_8u_C3R_Ctx(PACKED(on), context);
}

static NppStatus remap(struct operands *on)
{
	const Npp32f *x = table, *y = x + (size_t)on->size.width * on->size.height;
	int step = on->size.width * sizeof(*x);

	bool gray = prepared->conversion.in.format.model == REF_GRAY;

	return (gray ? NPP_SUCCESS : from_rgb(on))
		       ?: (gray ? nppiRemap_8u_C1R_Ctx : nppiRemap_8u_C3R_Ctx)(
				  on->from[0], on->size, on->from_step[0], WHOLE(on), x, step, y,
				  step, on->to[0], on->to_step[0], on->size, NPPI_INTER_LINEAR,
				  context);
}

#define BORDERED(on)                                                                     \
	(on)->from[0], (on)->from_step[0], (on)->size, (NppiPoint){ 0, 0 }, (on)->to[0], \
		(on)->to_step[0], (on)->size

#define WARPED(on)                                                                               \
	(on)->from[0], (on)->size, (on)->from_step[0], WHOLE(on), (on)->to[0], (on)->to_step[0], \
		WHOLE(on), (const double (*)[3])prepared->conversion.framing.warp,               \
		interpolation(on)

CALL(affine, nppiWarpAffine_8u_C3R_Ctx, WARPED(on))
CALL(perspective, nppiWarpPerspective_8u_C3R_Ctx, WARPED(on))
CALL(wide_box, nppiFilterBoxBorder_8u_C3R_Ctx, BORDERED(on), (NppiSize){ 17, 17 },
     (NppiPoint){ 8, 8 }, NPP_BORDER_REPLICATE)
CALL(box, nppiFilterBoxBorder_8u_C3R_Ctx, BORDERED(on), (NppiSize){ 5, 5 }, (NppiPoint){ 2, 2 },
     NPP_BORDER_REPLICATE)
CALL(half_sobel, nppiFilterSobelHorizBorder_8u_C1R_Ctx, BORDERED(on), NPP_BORDER_REPLICATE)
CALL(palette, nppiLUTPalette_8u24u_C1R_Ctx, PACKED(on), table, 8)

static const struct npp_call calls[] = {
	{ "yuyv", "rgb8", yuyv_rgb },
	{ "yuyv", "bgr8", yuyv_bgr },
	{ "yuyv", "bgra8", yuyv_bgra },
	{ "yuyv", "rgba8", yuyv_bgra, .unchecked = true },
	{ "yuyv uyvy", "gray8", yuyv_planes, .unchecked = true },
	{ "yuyv", "nv12", yuyv_nv12 },
	{ "yuyv", "rgb32f", through_rgb_to_floats },
	{ "uyvy", "rgb8", uyvy_rgb },
	{ "uyvy", "bgr8", uyvy_rgb, .unchecked = true },
	{ "uyvy", "bgra8", uyvy_bgra },
	{ "uyvy", "rgba8", uyvy_bgra, .unchecked = true },
	{ "nv12", "rgb8", nv12_rgb },
	{ "nv12", "bgr8", nv12_bgr },
	{ "nv12", "rgba8 bgra8", nv21_rgba, .unchecked = true },
	{ "i420", "rgb8", i420_rgb },
	{ "rgb8", "bgr8", rgb_bgr },
	{ "rgb8", "gray8", rgb_gray },
	{ "rgb8", "i420", rgb_i420 },
	{ "bgra8", "rgb8", bgra_rgb },
	{ "bayer-rggb8", "rgb8 developed", bayer_rgb },
	{ "bayer-rggb8", "bgr8", bayer_bgr },
	{ "bayer-rggb8", "rgba8", bayer_rgba },
	{ "bayer-rggb8", "bgra8", bayer_bgra },
	{ "bayer-rggb8", "gray8", through_rgb_to_gray },
	{ "bayer-rggb16", "rgb16", bayer16_rgb16 },
	{ "bayer-rggb10", "developed", bayer16_aside },
	{ "yuyv nv12 bayer-rggb8", "tensor", tensor },
	{ "rgb8 yuyv", "linear cubic area", resize },
	{ "rgb8 yuyv", "flip", flip },
	{ "rgb8 yuyv", "rotate", transpose, .unchecked = true },
	{ "rgb8 yuyv gray8 bayer-rggb8", "undistort", remap },
	{ "gray16", "linear", resize_words },
	{ "rgb8", "affine cubic-warp", affine },
	{ "rgb8", "perspective", perspective },
	{ "rgb8", "wide-box", wide_box },
	{ "rgb8", "box", box },
	{ "gray8", "sobel", half_sobel, .unchecked = true },
	{ "gray8", "colormap", palette },
};

void npp_start(cudaStream_t stream, const struct cudaDeviceProp *device)
{
	const NppLibraryVersion *version = nppGetLibVersion();

	context = (NppStreamContext){
		.hStream = stream,
		.nMultiProcessorCount = device->multiProcessorCount,
		.nMaxThreadsPerMultiProcessor = device->maxThreadsPerMultiProcessor,
		.nMaxThreadsPerBlock = device->maxThreadsPerBlock,
		.nSharedMemPerBlock = device->sharedMemPerBlock,
		.nCudaDevAttrComputeCapabilityMajor = device->major,
		.nCudaDevAttrComputeCapabilityMinor = device->minor,
		.nStreamFlags = cudaStreamNonBlocking,
	};
	printf("NPP %d.%d.%d\n", version->major, version->minor, version->build);
}

static void *device_realloc(void *memory, size_t size)
{
	cudaFree(memory);
	if (cudaMalloc(&memory, size) != cudaSuccess)
		abort();
	return memory;
}

static void upload_table(const void *bytes, size_t size)
{
	table = device_realloc(table, size);
	if (cudaMemcpy(table, bytes, size, cudaMemcpyHostToDevice) || cudaDeviceSynchronize())
		abort();
}

const struct npp_call *npp_prepare(const struct race *race)
{
	const struct conversion_side *in = &race->conversion.in;
	size_t small_samples = 3 * (size_t)race->letterbox.width * race->letterbox.height;

	prepared = race;
	whole_frame = device_realloc(whole_frame, 6 * (size_t)in->width * in->height);
	if (race->row->kind == ROW_TENSOR) {
		small_frame = device_realloc(small_frame, small_samples);
		small_floats = device_realloc(small_floats, small_samples * sizeof(Npp32f));
	}
	if (race->conversion.effects.has_palette)
		upload_table(race->conversion.effects.palette,
			     sizeof(race->conversion.effects.palette));
	if (race->conversion.framing.undistort) {
		CAMRING_AUTO_FREE float *map = race_map(race);

		upload_table(map, 2 * sizeof(*map) * in->width * in->height);
	}
	/* NPP refuses NV12 whose rows do not start on four bytes. */
	if (strcmp(race->row->input, "nv12") == 0 && race->pictures[CAMRING_INPUT].stride[0] % 4)
		return NULL;
	for (size_t i = 0; in->width % 2 == 0 && in->height % 2 == 0 && i < ARRAY_SIZE(calls); i++)
		if (race_is(race, calls[i].inputs, calls[i].outputs))
			return &calls[i];
	return NULL;
}

bool npp_is_unchecked(const struct npp_call *call)
{
	return call->unchecked;
}

bool npp_run(struct race *race, const struct npp_call *call, const struct camring_image *input,
	     const struct camring_image *output)
{
	struct operands on = { .size = { race->conversion.in.width, race->conversion.in.height } };

	for (int plane = 0; plane < 3; plane++) {
		on.from[plane] = input->data[plane];
		on.from_step[plane] = input->stride[plane];
		on.to[plane] = output->data[plane];
		on.to_step[plane] = output->stride[plane];
	}

	NppStatus status = call->convert(&on);

	return status == NPP_SUCCESS || error_set(&race->error, 0, "NPP's status is %d", status);
}
#endif
