# SPDX-License-Identifier: MIT
bin_PROGRAMS += camring
camring_SOURCES = \
	tools/commands.h \
	tools/convert-options.c \
	tools/convert-options.h \
	tools/convert.c \
	tools/endings.c \
	tools/endings.h \
	tools/main.c \
	tools/output.c \
	tools/output.h
camring_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
camring_LDADD = libreader.la libconfig.la libcapture.la libimage.la libkernels.la $(JANSSON_LIBS)

camring_SOURCES += tools/probe-survey.c tools/probe-survey.h tools/probe.c

camring_SOURCES += \
	tools/cat.c \
	tools/common.c \
	tools/common.h \
	tools/packer.c \
	tools/packer.h \
	tools/recoder.c \
	tools/recoder.h \
	tools/snap.c \
	tools/spool.c \
	tools/spool.h \
	tools/stat.c \
	tools/census-json.c \
	tools/census.c \
	tools/census.h \
	tools/top.c
