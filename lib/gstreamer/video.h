/* SPDX-License-Identifier: MIT */
/* camring's pictures in GStreamer's terms. */
#pragma once

#include <gst/video/video.h>

#include "gstreamer/reader.h"

struct video {
	GstCaps *caps;
	struct camring_picture picture;
	double fps;

	/* For raw and Bayer frames: the layout that the caps imply, and the stream's. */
	GstVideoInfo usual, actual;
	bool compressed;
	bool takes_meta; /* the caps are raw video, and downstream reads GstVideoMeta */
};

/* All that video_init() can give with the GStreamer that is running. */
GstCaps *video_all_caps(void);

/* False if GStreamer has no such format. Clear @video first. */
bool video_init(struct video *video, const struct camring_frame *frame);
void video_clear(struct video *video);

bool video_describes(const struct video *video, const struct camring_frame *frame);

/* Takes @frame over. It is repacked only if downstream would misread its strides. Or NULL. */
GstBuffer *video_buffer(const struct video *video, struct reader *reader,
			const struct camring_frame *frame);

/* Its samples do not sit where GStreamer's format of that name has them. */
bool video_is_shifted(const struct camring_picture *picture);
