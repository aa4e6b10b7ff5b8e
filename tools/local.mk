# SPDX-License-Identifier: MIT
bin_PROGRAMS += camring
camring_SOURCES = \
	tools/commands.h \
	tools/main.c
camring_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
camring_LDADD = libcapture.la libimage.la libkernels.la $(JANSSON_LIBS)

camring_SOURCES += tools/probe-survey.c tools/probe-survey.h tools/probe.c
