/* SPDX-License-Identifier: MIT */
/* How one stream's frames are made from one mode of its camera. Making a plan disturbs nothing. */
#pragma once

#include "daemon/fanout.h"

/* An outlet, and what it was planned from. */
struct stream_plan {
	struct outlet outlet;
	struct camring_settings settings;
	bool mjpeg;
	double fps;
};

/* The outlet has no writer or rhythm yet. */
int stream_plan_new(struct camring_engine *engine, const struct source_info *info,
		    const struct stream_settings *settings, struct stream_plan **plan,
		    struct camring_error *error);
void stream_plan_free(struct stream_plan *plan);
CAMRING_DEFINE_AUTO(stream_plan)

/* An unknown mode, NULL, suits any plan. */
bool stream_plan_suits_camera(const struct stream_plan *plan, const struct source_info *info);
bool stream_plan_suits_stream(const struct stream_plan *plan,
			      const struct stream_settings *settings);

/* False if either is NULL. */
bool stream_plan_same_picture(const struct stream_plan *one, const struct stream_plan *other);
