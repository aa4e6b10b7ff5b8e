# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += libcapture.la
libcapture_la_SOURCES = \
	daemon/capture/backend.h \
	daemon/capture/bars.c \
	daemon/capture/bars.h \
	daemon/capture/clip.c \
	daemon/capture/clip.h \
	daemon/capture/file.c \
	daemon/capture/nodes.c \
	daemon/capture/nodes.h \
	daemon/capture/pace.c \
	daemon/capture/pace.h \
	daemon/capture/pattern.c \
	daemon/capture/settings.c \
	daemon/capture/settings.h \
	daemon/capture/source.c \
	daemon/capture/source.h \
	daemon/capture/v4l2/buffers.c \
	daemon/capture/v4l2/buffers.h \
	daemon/capture/v4l2/camera.c \
	daemon/capture/v4l2/camera.h \
	daemon/capture/v4l2/controls.c \
	daemon/capture/v4l2/controls.h \
	daemon/capture/v4l2/device.c \
	daemon/capture/v4l2/device.h \
	daemon/capture/v4l2/exposure.c \
	daemon/capture/v4l2/exposure.h \
	daemon/capture/v4l2/jetson.c \
	daemon/capture/v4l2/jetson.h \
	daemon/capture/v4l2/layout.c \
	daemon/capture/v4l2/layout.h \
	daemon/capture/v4l2/modes.c \
	daemon/capture/v4l2/modes.h \
	daemon/capture/v4l2/negotiate.c \
	daemon/capture/v4l2/signal.c \
	daemon/capture/v4l2/signal.h \
	daemon/capture/v4l2/snapshot.c \
	daemon/capture/v4l2/snapshot.h \
	daemon/capture/v4l2/stamps.c \
	daemon/capture/v4l2/stamps.h \
	daemon/capture/y4m.c \
	daemon/capture/y4m.h
libcapture_la_CFLAGS = $(AM_CFLAGS) $(V4L2_CFLAGS)
libcapture_la_LIBADD = $(V4L2_LIBS) -lm
