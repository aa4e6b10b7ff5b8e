# SPDX-License-Identifier: MIT
bin_PROGRAMS += camring
camring_SOURCES = \
	tools/commands.h \
	tools/main.c
camring_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
camring_LDADD = libimage.la libkernels.la $(JANSSON_LIBS)
