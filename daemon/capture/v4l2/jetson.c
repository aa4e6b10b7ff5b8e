// SPDX-License-Identifier: MIT
#include "daemon/capture/v4l2/jetson.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "common/cleanup.h"
#include "daemon/capture/v4l2/controls.h"

#define STRIDE_MULTIPLE 64
#define RATE_SLACK 1.25
#define USUAL_RATE_FACTOR 1e6
#define COMPATIBLE "/sys/firmware/devicetree/base/compatible"
#define CLOCK_OFFSET "/sys/devices/system/clocksource/clocksource0/offset_ns"

/* A sample's top bit lies just below bit @top of its word. 0: samples are not shifted. */
static const struct {
	const char *compatible;
	unsigned top;
} chips[] = {
	{ "nvidia,tegra210", 0 },  /* Nano, TX1 */
	{ "nvidia,tegra186", 14 }, /* TX2 */
	{ "nvidia,tegra194", 16 }, /* Xavier */
	{ "nvidia,tegra234", 16 }, /* Orin */
};

bool jetson_drives(const struct device *device)
{
	return strcmp(device->driver, "tegra-video") == 0;
}

/* Which of these controls exist depends on the release and on the sensor's driver. */
static void set_if_free(const struct device *device, const struct camera_settings *settings,
			const char *name, int64_t value)
{
	struct control control;

	if (!control_is_configured(settings, name) && control_by_name(device, name, &control))
		control_set(device, &control, CLAMP(value, control.minimum, control.maximum));
}

void jetson_prepare(const struct device *device, const struct camera_settings *settings,
		    const struct mode *mode)
{
	set_if_free(device, settings, "bypass_mode", 0);
	set_if_free(device, settings, "override_enable", 1);
	set_if_free(device, settings, "preferred_stride", settings->input.stride_bytes);
	set_if_free(device, settings, "sensor_mode", mode->size_index);
}

int jetson_align_stride(const struct device *device, const struct camera_settings *settings,
			struct layout *layout, struct camring_error *error)
{
	uint32_t aligned = ROUND_UP(layout->stride[0], STRIDE_MULTIPLE);

	if (layout->stride[0] == aligned || settings->input.stride_bytes)
		return 0;
	set_if_free(device, settings, "preferred_stride", aligned);
	layout->stride[0] = aligned;
	return layout_set(device, layout, error);
}

double jetson_set_fps(const struct device *device, const struct camera_settings *settings,
		      const struct mode *mode, double fps)
{
	struct control rate;
	double factor = USUAL_RATE_FACTOR;
	int64_t value;

	if (!control_by_name(device, "frame_rate", &rate) || rate.maximum <= 0)
		return 0;
	/*
	 * The unit is a power of ten from the device tree, and shows in the control's maximum. That
	 * may be a faster mode's rate, but is hardly below this one's.
	 */
	if (mode->rate_count && mode->rates[0] > 0)
		factor = pow(10, floor(log10(RATE_SLACK * (double)rate.maximum / mode->rates[0])));
	if (fps > 0)
		set_if_free(device, settings, rate.name, llround(fps * factor));
	return control_get(device, &rate, &value) == 0 ? (double)value / factor : 0;
}

static size_t read_file(const char *path, char *text, size_t size)
{
	CAMRING_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);

	length = MAX(length, 0);
	text[length] = '\0';
	return length;
}

bool jetson_shift(unsigned bits, unsigned *shift)
{
	char names[1024];
	size_t length = read_file(COMPATIBLE, names, sizeof(names));

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		if (memmem(names, length, chips[i].compatible, strlen(chips[i].compatible))) {
			*shift = chips[i].top > bits ? chips[i].top - bits : 0;
			return true;
		}
	}
	*shift = 16 - bits;
	return false;
}

bool jetson_clock_offset(int64_t *offset_ns)
{
	char text[32], *end;

	read_file(CLOCK_OFFSET, text, sizeof(text));
	*offset_ns = strtoll(text, &end, 10);
	return end != text;
}
