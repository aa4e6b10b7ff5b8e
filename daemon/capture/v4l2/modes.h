/* SPDX-License-Identifier: MIT */
/* The formats, sizes and rates that a camera offers, and the choice among them. */
#pragma once

#include "daemon/capture/settings.h"
#include "daemon/capture/v4l2/device.h"

#define MAX_RATES 24

struct mode {
	uint32_t fourcc;
	const struct format *format; /* NULL if camring cannot read it */
	uint32_t size_index;	     /* in the driver's list for this format */
	struct size size;	     /* from a range, the one to use by default */
	struct size smallest, largest;
	bool any_rate;		 /* between the two in @rates */
	uint32_t rate_count;	 /* 0 if the driver does not say */
	double rates[MAX_RATES]; /* fastest first */
};

struct mode_list {
	struct mode *at;
	size_t count;
};

/* Clear the list whatever this returns. */
int modes_read(const struct device *device, struct mode_list *modes, struct camring_error *error);
void modes_clear(struct mode_list *modes);

static inline bool mode_is_range(const struct mode *mode)
{
	return mode->smallest.width != mode->largest.width ||
	       mode->smallest.height != mode->largest.height;
}

/* Flips change a Bayer order, so the orders of one depth count as one format. */
bool formats_match(const struct format *a, const struct format *b);

/* The best for a wanted @format, @size and @fps, each of which may be unset. NULL if none fits. */
const struct mode *modes_choose(const struct mode_list *modes, const struct format *format,
				struct size size, double fps);

/* The rate to ask of @mode when the user names none. 0 if the driver lists none. */
double mode_default_fps(const struct mode *mode);

/* Appends the modes that camring can read, those of @first before the others. */
void modes_explain(const struct mode_list *modes, const struct format *first,
		   struct camring_error *error);

struct mode_text {
	char text[48];
};

struct mode_text fourcc_text(uint32_t fourcc);
struct mode_text mode_size_text(const struct mode *mode);
