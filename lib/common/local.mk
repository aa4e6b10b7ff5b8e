# SPDX-License-Identifier: MIT
include_HEADERS += lib/camring-format.h

noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
	lib/common/cleanup.h \
	lib/common/clock.h \
	lib/common/cuda-driver.c \
	lib/common/cuda-driver.h \
	lib/common/format.c \
	lib/common/format.h \
	lib/common/geometry.h \
	lib/common/macros.h \
	lib/common/picture.c \
	lib/common/picture.h \
	lib/common/storage.h
libcommon_la_LIBADD = -ldl
