// SPDX-License-Identifier: MIT
#include "plan/framing.h"

#include <string.h>

#include "draw/area.h"
#include "plan/horizon.h"
#include "plan/lens-limit.h"

#define MOST_SUBSAMPLES 16

static bool is_undistorted(const struct camring_settings *settings)
{
	const struct format *to = settings->output.as.format;

	/* Points need straight rays. */
	return settings->output.undistort ||
	       (to && to->model == MODEL_POINTS && settings->input.distortion.count);
}

bool framing_is_warped(const struct camring_settings *settings)
{
	return settings->output.affine.count || settings->output.perspective.count ||
	       is_undistorted(settings);
}

static int find_crop(const struct camring_settings *settings, struct rectangle *crop,
		     struct camring_error *error)
{
	struct rectangle frame = { 0, 0, (int)settings->input.size.width,
				   (int)settings->input.size.height };

	*crop = settings->output.crop.width ? settings->output.crop : frame;
	/* A warp can move the picture anywhere. */
	if (framing_is_warped(settings) ||
	    (rectangle_holds(frame, crop->x, crop->y) &&
	     rectangle_holds(frame, crop->x + crop->width - 1, crop->y + crop->height - 1)))
		return 0;
	return error_blame(error, CAMRING_OUTPUT, "crop",
			   "crop %d,%d,%dx%d must lie inside the camera's %dx%d", crop->x, crop->y,
			   crop->width, crop->height, frame.width, frame.height);
}

/* Sets the size and the picture, and maps output edges to the turned crop, from -0.5 to 0.5. */
static struct matrix fit_picture(const struct output_settings *output, struct rectangle crop,
				 struct framing *framing)
{
	struct size turned = output->quarter_turns % 2 ? (struct size){ crop.height, crop.width }
						       : (struct size){ crop.width, crop.height };
	struct size size = framing->size = output->size.width ? output->size : turned;
	double wider = (double)size.width * turned.height / size.height / turned.width;
	double width = size.width, height = size.height;
	struct rectangle *picture = &framing->sampler.picture;

	if (output->fit == FIT_LETTERBOX) {
		/* One division each, so that a half always rounds the same way. */
		width = CLAMP(round((double)size.height * turned.width / turned.height), 1, width);
		height = CLAMP(round((double)size.width * turned.height / turned.width), 1, height);
	}
	*picture =
		(struct rectangle){ ((int)size.width - (int)width) / 2,
				    ((int)size.height - (int)height) / 2, (int)width, (int)height };

	double x_scale = (output->fit == FIT_CROP ? fmin(wider, 1) : 1) / width;
	double y_scale = (output->fit == FIT_CROP ? 1 / fmax(wider, 1) : 1) / height;

	return scale_and_move(x_scale, y_scale, -x_scale * (picture->x + width / 2),
			      -y_scale * (picture->y + height / 2));
}

/* From output pixels to those of the warped frame; both count from the first pixel's centre. */
static struct matrix place_crop(const struct output_settings *output, struct rectangle crop,
				struct framing *framing)
{
	static const struct matrix turn_back = { { { 0, 1, 0 }, { -1, 0, 0 }, { 0, 0, 1 } } };
	struct matrix map =
		after(fit_picture(output, crop, framing), scale_and_move(1, 1, 0.5, 0.5));

	for (uint32_t turn = 0; turn < output->quarter_turns; turn++)
		map = after(turn_back, map);
	return after(scale_and_move(output->flip & FLIP_HORIZONTAL ? -crop.width : crop.width,
				    output->flip & FLIP_VERTICAL ? -crop.height : crop.height,
				    crop.x + (crop.width - 1) / 2.0,
				    crop.y + (crop.height - 1) / 2.0),
		     map);
}

static int undo_warp(const struct output_settings *output, struct matrix *map,
		     struct camring_error *error)
{
	const struct numbers *numbers =
		output->perspective.count ? &output->perspective : &output->affine;
	const char *key = output->perspective.count ? "perspective" : "affine";
	struct matrix warp = scale_and_move(1, 1, 0, 0), inverse;

	if (output->affine.count && output->perspective.count)
		return error_blame(
			error, CAMRING_OUTPUT, "perspective",
			"perspective cannot go with affine; multiply them into one matrix");
	memcpy(warp.at, numbers->at, numbers->count * sizeof(numbers->at[0]));
	if (!invert(&warp, &inverse))
		return error_blame(
			error, CAMRING_OUTPUT, key,
			"%s flattens the picture to a line; check the numbers and their order",
			key);
	*map = after(inverse, *map);
	return 0;
}

static struct camring_lens camera_lens(const struct input_settings *input)
{
	const double *k = input->intrinsics.at;
	struct camring_lens lens = { (float)k[0], (float)k[1], (float)k[2], (float)k[3],
				     .fisheye = input->lens == LENS_FISHEYE };

	for (size_t i = 0; i < ARRAY_SIZE(lens.distortion); i++)
		lens.distortion[i] = (float)input->distortion.at[i];
	return lens;
}

/* The same lens, seen through a map that only scales, moves, flips and turns. */
static struct camring_lens stream_lens(const struct camring_lens *camera,
				       const struct matrix *to_camera, bool transposed)
{
	/* The coefficients that form x, y vectors, and so turn with the picture. */
	static const int vectors[3][2] = { { 3, 2 }, { 8, 10 }, { 9, 11 } };
	const float focal[2] = { camera->fx, camera->fy };
	struct camring_lens lens = *camera;
	struct matrix to_stream;

	invert(to_camera, &to_stream);
	for (int axis = 0; axis < 2; axis++) {
		int from = axis ^ transposed;
		double scale = to_stream.at[axis][from];

		*(axis ? &lens.fy : &lens.fx) = (float)(fabs(scale) * focal[from]);
		*(axis ? &lens.cy : &lens.cx) =
			(float)row_at(&to_stream, axis, camera->cx, camera->cy);
		for (int i = 0; i < 3 && !camera->fisheye; i++)
			lens.distortion[vectors[i][axis]] =
				(scale < 0 ? -1.0f : 1.0f) * camera->distortion[vectors[i][from]];
	}
	return lens;
}

static void describe_lenses(const struct camring_settings *settings, const struct matrix *map,
			    struct framing *framing)
{
	struct camring_lens lens = camera_lens(&settings->input);

	if (is_undistorted(settings)) {
		framing->geometry.undone = lens;
		framing->geometry.undone_limit = lens_limit(&lens);
		lens = (struct camring_lens){ lens.fx, lens.fy, lens.cx, lens.cy };
	}
	if (lens.fx != 0 && !settings->output.affine.count && !settings->output.perspective.count)
		framing->geometry.lens =
			stream_lens(&lens, map, settings->output.quarter_turns % 2);
}

static struct plan_axis plan_axis(const struct plan_sampler *sampler, const struct matrix *map,
				  int axis, int first, int count)
{
	double step = map->at[axis][axis ^ sampler->transposed];
	double start = row_at(map, axis, sampler->picture.x, sampler->picture.y) + 0.5;

	/* A centre that falls on an edge takes the pixel after it, however floats round. */
	if (sampler->interpolation == INTERPOLATION_NEAREST)
		start += ldexp(first + count, -22);
	return (struct plan_axis){ (float)start, (float)step,
				   sampler->interpolation == INTERPOLATION_AREA
					   ? (float)fmax(fabs(step), 1)
					   : 1,
				   first, first + count - 1 };
}

static bool hits_centres(const struct plan_axis *axis)
{
	return axis->span == 1 && axis->step == rintf(axis->step) &&
	       axis->start - floorf(axis->start) == 0.5f;
}

/* The back ends have shorter ways for these, with the same result. */
static void simplify_interpolation(struct plan_sampler *sampler)
{
	if (sampler->sampling != SAMPLING_WARP && hits_centres(&sampler->x) &&
	    hits_centres(&sampler->y))
		sampler->interpolation = INTERPOLATION_NEAREST;
	else if (sampler->interpolation == INTERPOLATION_AREA && sampler->x.span == 1 &&
		 sampler->y.span == 1 && sampler->subsamples <= 1)
		sampler->interpolation = INTERPOLATION_LINEAR;
}

static void plan_axes(struct framing *framing, const struct matrix *map, struct rectangle crop,
		      struct size input)
{
	struct plan_sampler *sampler = &framing->sampler;
	bool whole = crop.width == (int)input.width && crop.height == (int)input.height &&
		     memcmp(&framing->size, &input, sizeof(input)) == 0;

	sampler->x = plan_axis(sampler, map, 0, crop.x, crop.width);
	sampler->y = plan_axis(sampler, map, 1, crop.y, crop.height);
	sampler->sampling =
		whole && !sampler->transposed && sampler->x.step == 1 && sampler->y.step == 1
			? SAMPLING_NONE
			: SAMPLING_AXES;
	framing->shrink = fabsf(sampler->x.step * sampler->y.step);
}

/* An area is averaged from a grid of points, as many as the middle of the picture needs. */
static void plan_warp(struct framing *framing, struct point middle, struct size input)
{
	struct plan_sampler *sampler = &framing->sampler;
	struct point at = geometry_to_sensor(&framing->geometry, middle);
	struct point right =
		geometry_to_sensor(&framing->geometry, (struct point){ middle.x + 1, middle.y });
	struct point below =
		geometry_to_sensor(&framing->geometry, (struct point){ middle.x, middle.y + 1 });
	double across = hypotf(right.x - at.x, right.y - at.y),
	       down = hypotf(below.x - at.x, below.y - at.y);
	double affordable = sqrt(4.0 * input.width * input.height / sampler->picture.width /
				 sampler->picture.height);

	sampler->sampling = SAMPLING_WARP;
	sampler->transposed = false;
	sampler->warp = framing->geometry;
	sampler->x = (struct plan_axis){ .span = 1, .last = (int)input.width - 1 };
	sampler->y = (struct plan_axis){ .span = 1, .last = (int)input.height - 1 };
	sampler->subsamples = 1;
	if (sampler->interpolation == INTERPOLATION_AREA)
		sampler->subsamples = (int)fmax(
			fmin(fmin(fmax(across, down) + 0.75, affordable), MOST_SUBSAMPLES), 1);
	framing->shrink = across * down;
}

static enum interpolation interpolation_for(const struct camring_settings *settings)
{
	const struct format *to = settings->output.as.format;
	/* Between a near thing and a far one, or a hole, a mean is a depth where nothing is. */
	bool depth = format_id(settings->input.format) == CAMRING_FORMAT_Z16 ||
		     (to && to->model == MODEL_POINTS);

	return settings->output.interpolation ?: depth ? INTERPOLATION_NEAREST : INTERPOLATION_AREA;
}

int framing_plan(const struct camring_settings *settings, struct framing *framing,
		 struct camring_error *error)
{
	struct rectangle crop;
	int err = find_crop(settings, &crop, error);

	if (err < 0)
		return err;
	*framing =
		(struct framing){ .sampler = { .interpolation = interpolation_for(settings),
					       .transposed = settings->output.quarter_turns % 2 } };

	struct matrix map = place_crop(&settings->output, crop, framing);
	double handedness = determinant_of(&map);

	err = undo_warp(&settings->output, &map, error);
	if (err < 0)
		return err;

	struct point middle = middle_of_picture(&map, handedness * determinant_of(&map),
						framing->size, settings->input.size);
	double weight = row_at(&map, 2, middle.x, middle.y) ?: 1;

	for (int i = 0; i < 9; i++)
		framing->geometry.to_camera[i] = (float)(map.at[i / 3][i % 3] / weight);
	describe_lenses(settings, &map, framing);
	if (framing_is_warped(settings))
		plan_warp(framing, middle, settings->input.size);
	else
		plan_axes(framing, &map, crop, settings->input.size);
	simplify_interpolation(&framing->sampler);
	return 0;
}

struct rectangle framing_shown(const struct framing *framing, struct rectangle frame)
{
	enum { STEPS = 64 };
	struct rectangle picture = framing->sampler.picture, shown = {};

	for (int i = 0; i < (STEPS + 1) * (STEPS + 1); i++) {
		int x = picture.x + (picture.width - 1) * (i % (STEPS + 1)) / STEPS;
		int y = picture.y + (picture.height - 1) * (i / (STEPS + 1)) / STEPS;
		struct point at = geometry_to_sensor(&framing->geometry,
						     (struct point){ (float)x, (float)y });

		/* NaN fails these too. */
		if (at.x > -0.5f && at.y > -0.5f && at.x < (float)frame.width - 0.5f &&
		    at.y < (float)frame.height - 0.5f)
			shown = area_around(shown, (struct rectangle){ (int)(at.x + 0.5f),
								       (int)(at.y + 0.5f), 1, 1 });
	}
	return area_pixels(shown) ? shown : frame;
}

enum camring_fields framing_fields(const struct framing *framing, enum camring_fields fields)
{
	const struct plan_sampler *sampler = &framing->sampler;
	bool exchanged = ((int)sampler->y.start + sampler->picture.y) % 2;

	if (!fields || sampler->sampling == SAMPLING_WARP || sampler->transposed ||
	    fabsf(sampler->y.step) != 1)
		return CAMRING_PROGRESSIVE;
	return (fields == CAMRING_TOP_FIRST) != exchanged ? CAMRING_TOP_FIRST
							  : CAMRING_BOTTOM_FIRST;
}

struct camring_geometry output_geometry(const struct camring_settings *settings)
{
	struct framing framing = {};

	framing_plan(settings, &framing, NULL);
	return framing.geometry;
}
