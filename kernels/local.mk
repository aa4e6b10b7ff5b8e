# SPDX-License-Identifier: MIT
include_HEADERS += kernels/camring-kernels.h

# The daemon, the tools and the tests link this; users get libcamring-kernels.
noinst_LTLIBRARIES += libkernels.la
libkernels_la_SOURCES = \
	kernels/engine.h \
	kernels/errors.c \
	kernels/errors.h \
	kernels/settings/keys.c \
	kernels/settings/keys.h \
	kernels/settings/setting.c \
	kernels/settings/setting.h \
	kernels/settings/values.c \
	kernels/settings/values.h
libkernels_la_LIBADD = libcommon.la -lm
