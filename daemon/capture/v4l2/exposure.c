// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/exposure.h"

#include <math.h>

#include "common/clock.h"
#include "daemon/capture/v4l2/jetson.h"

#define MIDDLE_GRAY 0.18
#define MUCH_CLIPPED 0.1 /* a share of the picture at which the aim is one stop darker */
#define DARKEST_MEAN 1e-4

/* It rests once this near its aim, in stops, and wakes when this far, so that it never hunts. */
#define REST_STOPS 0.1
#define WAKE_STOPS 0.3
#define DAMPING 0.7
#define LEAST_DAMPING 0.15
#define LARGEST_STEP_STOPS 2
#define SENSOR_DELAY_FRAMES 3

/* Gains count in factors, decibels or register codes, and V4L2 does not say which. */
#define ASSUMED_GAIN_STOPS 6

static bool is_raw(const struct source_info *info)
{
	const struct format *format = info->input.format;

	return format->model == MODEL_BAYER ||
	       (format->model == MODEL_GRAY && format != format_get(CAMRING_FORMAT_Z16));
}

/* Returns whether the user has set that control. */
static bool find_lever(const struct device *device, const struct camera_settings *settings,
		       uint32_t id, const char *name, struct exposure_lever *lever)
{
	struct control *control = &lever->control;
	bool found = control_by_id(device, id, control) || control_by_name(device, name, control);
	bool configured = found && control_is_configured(settings, control->name);

	if (!found || configured || control->flags & V4L2_CTRL_FLAG_READ_ONLY)
		*control = (struct control){};
	return configured || control_is_configured(settings, name);
}

int exposure_plan(struct exposure_loop *loop, const struct device *device,
		  const struct camera_settings *settings, const struct source_info *info,
		  struct camring_error *error)
{
	struct control own;

	*loop = (struct exposure_loop){ .damping = DAMPING };
	if (settings->exposure == EXPOSURE_OFF || (!settings->exposure && !is_raw(info)))
		return 0;
	if (!is_raw(info))
		return error_blame(error, CAMRING_INPUT, "exposure",
				   "exposure = auto needs a Bayer or gray format, and %s delivers "
				   "%s; use the camera's own controls",
				   device->path, info->mjpeg ? "mjpeg" : info->input.format->name);

	bool time_set =
		find_lever(device, settings, V4L2_CID_EXPOSURE_ABSOLUTE, "exposure", &loop->time);
	bool gain_set = find_lever(device, settings, V4L2_CID_ANALOGUE_GAIN, "gain", &loop->gain);

	if (settings->exposure == EXPOSURE_UNSET) {
		loop->running = loop->time.control.id && !time_set && !gain_set &&
				!settings->triggered &&
				!control_by_id(device, V4L2_CID_EXPOSURE_AUTO, &own) &&
				!control_by_id(device, V4L2_CID_AUTOGAIN, &own);
		return 0;
	}
	loop->running = loop->time.control.id || loop->gain.control.id;
	if (loop->running)
		return 0;
	return error_blame(
		error, CAMRING_INPUT, "exposure",
		"exposure = auto has nothing to drive: %s has no exposure or gain control "
		"that is left unset",
		device->path);
}

static void move(const struct device *device, struct exposure_lever *lever, double value)
{
	const struct control *control = &lever->control;
	double steps = round((fmin(value, (double)control->maximum) - (double)control->minimum) /
			     (double)control->step);
	int64_t next = control->minimum + (int64_t)fmax(steps, 0) * control->step;

	next = MIN(next, control->maximum);
	if (next != lever->value && control_set(device, control, next) == 0)
		lever->value = next;
}

static void take_hold(const struct device *device, const struct camera_settings *settings,
		      struct exposure_lever *lever)
{
	if (!lever->control.id)
		return;
	control_make_manual(device, settings, lever->control.id);
	if (!control_by_id(device, lever->control.id, &lever->control) ||
	    control_get(device, &lever->control, &lever->value) < 0)
		*lever = (struct exposure_lever){};
}

void exposure_start(struct exposure_loop *loop, const struct device *device,
		    const struct camera_settings *settings, double fps)
{
	struct control *time = &loop->time.control;

	if (!loop->running)
		return;
	take_hold(device, settings, &loop->time);
	take_hold(device, settings, &loop->gain);

	/* A longer exposure would lower the rate. Sensors that count in lines limit it themselves.
	 */
	double units_per_s = time->id == V4L2_CID_EXPOSURE_ABSOLUTE ? 1e4
			     : jetson_drives(device)		    ? 1e6
								    : 0;

	if (time->id && units_per_s > 0 && fps > 0) {
		time->maximum = CLAMP((int64_t)(units_per_s / fps), time->minimum, time->maximum);
		move(device, &loop->time, (double)loop->time.value);
	}
}

bool exposure_wants(struct exposure_loop *loop, int64_t capture_ns)
{
	if (!loop->running || capture_ns < loop->changed_ns ||
	    ++loop->frames_since <= SENSOR_DELAY_FRAMES)
		return false;
	loop->frames_since = 0;
	return true;
}

/* Of a factor and a share of the range, the smaller step is safe under any of the scales. */
static double gain_after(const struct exposure_lever *gain, double stops)
{
	const struct control *control = &gain->control;
	double value = (double)gain->value;
	double step =
		fabs(stops) * (double)(control->maximum - control->minimum) / ASSUMED_GAIN_STOPS;

	if (control->minimum > 0)
		step = fmin(step, fabs(value * (exp2(stops) - 1)));
	return value + copysign(fmax(step, (double)control->step), stops);
}

/* Gain adds noise, so it is the last to rise and the first to fall. */
static void adjust(struct exposure_loop *loop, const struct device *device, double stops)
{
	struct exposure_lever *time = &loop->time, *gain = &loop->gain;
	int64_t before = time->value;

	if (time->control.id && (stops > 0 || gain->value <= gain->control.minimum))
		move(device, time, fmax((double)time->value, 1) * exp2(stops));
	if (gain->control.id && time->value == before)
		move(device, gain, gain_after(gain, stops));
}

void exposure_step(struct exposure_loop *loop, const struct device *device,
		   struct exposure_reading reading)
{
	double aim = MIDDLE_GRAY * exp2(-fmin(reading.clipped / MUCH_CLIPPED, 1));
	double stops = log2(aim / fmax(reading.mean, DARKEST_MEAN));
	bool overshot = stops * loop->last_stops < 0;

	loop->settled = fabs(stops) < (loop->settled || overshot ? WAKE_STOPS : REST_STOPS);
	/* An overshoot shows that the controls are stronger than we took them for. */
	loop->damping = CLAMP(loop->damping * (overshot ? 0.5 : 1.2), LEAST_DAMPING, DAMPING);
	loop->last_stops = loop->settled ? 0 : stops;
	if (loop->settled)
		return;
	adjust(loop, device, CLAMP(loop->damping * stops, -LARGEST_STEP_STOPS, LARGEST_STEP_STOPS));
	loop->changed_ns = monotonic_ns();
}
