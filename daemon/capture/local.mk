# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += libcapture.la
libcapture_la_SOURCES = \
	daemon/capture/nodes.h \
	daemon/capture/settings.c \
	daemon/capture/settings.h \
	daemon/capture/source.h
libcapture_la_CFLAGS = $(AM_CFLAGS) $(V4L2_CFLAGS)
libcapture_la_LIBADD = $(V4L2_LIBS) -lm
