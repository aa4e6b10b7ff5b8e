// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/modes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Some drivers never end a list. */
#define MAX_FORMATS 256
#define MAX_SIZES 128

#define DEFAULT_WIDTH 1920
#define DEFAULT_HEIGHT 1080
#define FLUENT_FPS 25
#define FASTEST_DEFAULT_FPS 60
#define FPS_TOLERANCE 1.01 /* 29.97 serves for 30 */

static double fps_of(struct v4l2_fract interval)
{
	return interval.numerator ? (double)interval.denominator / interval.numerator : 0;
}

static int faster_first(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left < right) - (left > right);
}

static void read_rates(const struct device *device, struct mode *mode)
{
	struct v4l2_frmivalenum entry = { 0, mode->fourcc, mode->size.width, mode->size.height };

	for (; entry.index < MAX_RATES &&
	       device_ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &entry) == 0;
	     entry.index++) {
		if (entry.type != V4L2_FRMIVAL_TYPE_DISCRETE) {
			mode->any_rate = true;
			mode->rates[0] = fps_of(entry.stepwise.min);
			mode->rates[1] = fps_of(entry.stepwise.max);
			mode->rate_count = 2;
			break;
		}
		if (fps_of(entry.discrete) > 0)
			mode->rates[mode->rate_count++] = fps_of(entry.discrete);
	}
	qsort(mode->rates, mode->rate_count, sizeof(*mode->rates), faster_first);
}

static uint32_t side_near(uint32_t wanted, uint32_t least, uint32_t most, uint32_t step)
{
	uint32_t side = MAX(MIN(wanted, most), least);

	return side - (side - least) % MAX(step, 1);
}

static void set_sizes(struct mode *mode, const struct v4l2_frmsizeenum *entry)
{
	const struct v4l2_frmsize_stepwise *range = &entry->stepwise;

	if (entry->type == V4L2_FRMSIZE_TYPE_DISCRETE) {
		mode->size = (struct size){ entry->discrete.width, entry->discrete.height };
		mode->smallest = mode->largest = mode->size;
		return;
	}
	mode->smallest = (struct size){ range->min_width, range->min_height };
	mode->largest = (struct size){ range->max_width, range->max_height };
	mode->size.width =
		side_near(DEFAULT_WIDTH, range->min_width, range->max_width, range->step_width);
	mode->size.height =
		side_near(DEFAULT_HEIGHT, range->min_height, range->max_height, range->step_height);
}

static int add_mode(const struct device *device, const struct v4l2_frmsizeenum *entry,
		    struct mode_list *modes)
{
	struct mode *grown = reallocarray(modes->at, modes->count + 1, sizeof(*grown));

	if (!grown)
		return -ENOMEM;
	modes->at = grown;

	struct mode *mode = &grown[modes->count++];

	*mode = (struct mode){ entry->pixel_format, format_from_fourcc(entry->pixel_format),
			       entry->index };
	set_sizes(mode, entry);
	read_rates(device, mode);
	return 0;
}

static int add_format(const struct device *device, uint32_t fourcc, struct mode_list *modes)
{
	struct v4l2_frmsizeenum entry = { 0, fourcc };
	struct v4l2_format current = { device->buffer_type };
	int err = 0;

	for (; err == 0 && entry.index < MAX_SIZES &&
	       device_ioctl(device, VIDIOC_ENUM_FRAMESIZES, &entry) == 0;
	     entry.index++)
		err = add_mode(device, &entry, modes);
	if (entry.index > 0)
		return err;

	/* A grabber lists no sizes, and has that of its signal. Both kinds of format start alike.
	 */
	err = device_ioctl(device, VIDIOC_G_FMT, &current);
	entry.type = V4L2_FRMSIZE_TYPE_DISCRETE;
	entry.discrete.width = current.fmt.pix.width;
	entry.discrete.height = current.fmt.pix.height;
	return err < 0 ? err : add_mode(device, &entry, modes);
}

int modes_read(const struct device *device, struct mode_list *modes, struct camring_error *error)
{
	int err = 0;

	*modes = (struct mode_list){};
	for (uint32_t index = 0; err == 0 && index < MAX_FORMATS; index++) {
		struct v4l2_fmtdesc entry = { index, device->buffer_type };

		err = device_ioctl(device, VIDIOC_ENUM_FMT, &entry);
		if (err == -EINVAL && index > 0)
			break;
		if (err == 0)
			err = add_format(device, entry.pixelformat, modes);
	}
	if (err < 0 && (err != -EINVAL || !modes->count))
		return device_fail(device, err, "list its modes", error);
	return 0;
}

void modes_clear(struct mode_list *modes)
{
	free(modes->at);
	*modes = (struct mode_list){};
}

bool formats_match(const struct format *a, const struct format *b)
{
	return a == b || (a && b && a->model == MODEL_BAYER && b->model == MODEL_BAYER &&
			  a->sample == b->sample && a->bits == b->bits);
}

static bool holds_size(const struct mode *mode, struct size size)
{
	return size.width >= mode->smallest.width && size.width <= mode->largest.width &&
	       size.height >= mode->smallest.height && size.height <= mode->largest.height;
}

/* Pictures that need no decoding or developing come first, and colour before gray. */
static int format_merit(const struct format *format)
{
	static const int by_model[] = { [MODEL_YUV] = 5,
					[MODEL_RGB] = 4,
					[MODEL_BAYER] = 3,
					[MODEL_NONE] = 2,
					[MODEL_GRAY] = 0 };

	return format->arrangement == ARRANGE_RGB565 ? 1 : by_model[format->model];
}

/* Compared in order; more is better. */
struct merits {
	double of[5];
};

static struct merits mode_merits(const struct mode *mode, const struct format *format,
				 struct size size, double fps)
{
	const struct size *own = size.width ? &size : &mode->size;
	double area = (double)own->width * own->height;
	bool modest = area <= DEFAULT_WIDTH * DEFAULT_HEIGHT;
	bool fast = !mode->rate_count || mode->rates[0] * FPS_TOLERANCE >= fps;

	return (struct merits){ { fast ? fps : mode->rates[0], modest, modest ? area : -area,
				  mode->format == format, format_merit(mode->format) } };
}

static bool is_better(const struct merits *a, const struct merits *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->of); i++)
		if (a->of[i] != b->of[i])
			return a->of[i] > b->of[i];
	return false;
}

const struct mode *modes_choose(const struct mode_list *modes, const struct format *format,
				struct size size, double fps)
{
	const struct mode *best = NULL;
	struct merits best_merits = {};

	for (size_t i = 0; i < modes->count; i++) {
		const struct mode *mode = &modes->at[i];

		if (!mode->format || (format && !formats_match(mode->format, format)) ||
		    (size.width && !holds_size(mode, size)))
			continue;

		struct merits merits = mode_merits(mode, format, size, fps > 0 ? fps : FLUENT_FPS);

		if (!best || is_better(&merits, &best_merits)) {
			best = mode;
			best_merits = merits;
		}
	}
	return best;
}

double mode_default_fps(const struct mode *mode)
{
	double fps = 0;

	if (mode->any_rate)
		return CLAMP(FASTEST_DEFAULT_FPS, mode->rates[1], mode->rates[0]);
	for (uint32_t i = 0; i < mode->rate_count; i++) {
		bool too_fast = i == 0 || fps > FASTEST_DEFAULT_FPS * FPS_TOLERANCE;

		if (too_fast && (i == 0 || mode->rates[i] * FPS_TOLERANCE >= FLUENT_FPS))
			fps = mode->rates[i];
	}
	return fps;
}

struct mode_text fourcc_text(uint32_t fourcc)
{
	char letters[5] = {};
	struct mode_text out;

	for (int i = 0; i < 4; i++)
		letters[i] = (char)(fourcc >> 8 * i & 0x7f);
	for (int i = 3; i > 0 && letters[i] == ' '; i--)
		letters[i] = '\0';
	device_text(out.text, letters, sizeof(letters));
	if (fourcc >> 31)
		memcpy(out.text + strlen(out.text), "-BE", sizeof("-BE"));
	return out;
}

struct mode_text mode_size_text(const struct mode *mode)
{
	struct mode_text out;

	snprintf(out.text, sizeof(out.text), mode_is_range(mode) ? "%ux%u to %ux%u" : "%ux%u",
		 mode->smallest.width, mode->smallest.height, mode->largest.width,
		 mode->largest.height);
	return out;
}

static size_t format_end(const struct mode_list *modes, size_t start)
{
	size_t end = start;

	while (end < modes->count && modes->at[end].fourcc == modes->at[start].fourcc)
		end++;
	return end;
}

static void list_sizes(const struct mode_list *modes, size_t start, struct camring_error *list)
{
	*list->text = '\0';
	for (size_t i = start; i < format_end(modes, start); i++) {
		error_append(list, "%s%s", i > start ? ", " : "",
			     mode_size_text(&modes->at[i]).text);
		if (modes->at[i].rate_count)
			error_append(list, "@%.4g", modes->at[i].rates[0]);
	}
}

/* Neighbouring formats with the same sizes share one list, or few would fit in a message. */
static void explain_some(const struct mode_list *modes, const struct format *first, bool matching,
			 bool *any, struct camring_error *error)
{
	struct camring_error pending = {}, sizes;

	for (size_t i = 0; i < modes->count; i = format_end(modes, i)) {
		const struct format *format = modes->at[i].format;

		if (!format || formats_match(format, first) != matching)
			continue;
		list_sizes(modes, i, &sizes);
		if (*pending.text && strcmp(pending.text, sizes.text) == 0)
			error_append(error, ", ");
		else if (*pending.text)
			error_append(error, " at %s; ", pending.text);
		else if (*any)
			error_append(error, "; ");
		error_append(error, "%s", fourcc_text(modes->at[i].fourcc).text);
		pending = sizes;
		*any = true;
	}
	if (*pending.text)
		error_append(error, " at %s", pending.text);
}

void modes_explain(const struct mode_list *modes, const struct format *first,
		   struct camring_error *error)
{
	bool any = false;

	error_append(error, "; it has ");
	explain_some(modes, first, true, &any, error);
	explain_some(modes, first, false, &any, error);
	if (any)
		return;
	error_append(error, "only formats that camring cannot read:");
	for (size_t i = 0; i < modes->count; i = format_end(modes, i))
		error_append(error, " %s", fourcc_text(modes->at[i].fourcc).text);
}
