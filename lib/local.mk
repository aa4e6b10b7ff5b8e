# SPDX-License-Identifier: MIT
include_HEADERS += lib/camring.h
pkgconfig_DATA += lib/camring.pc
CLEANFILES += lib/camring.pc
EXTRA_DIST += lib/camring.map lib/camring.pc.in

# What the daemon and its readers share. Whoever links it adds libcommon.
noinst_LTLIBRARIES += libprotocol.la
libprotocol_la_SOURCES = \
	lib/ring/address.c \
	lib/ring/address.h \
	lib/ring/geometry.c \
	lib/ring/geometry.h \
	lib/ring/gpu.c \
	lib/ring/gpu.h \
	lib/ring/layout.h \
	lib/ring/limits.h \
	lib/ring/message.c \
	lib/ring/message.h \
	lib/ring/slots.c \
	lib/ring/slots.h

# The tools link this, and add libcommon; users get libcamring.
noinst_LTLIBRARIES += libreader.la
libreader_la_SOURCES = \
	lib/reader/connection.c \
	lib/reader/connection.h \
	lib/reader/cuda.c \
	lib/reader/device.c \
	lib/reader/device.h \
	lib/reader/failure.c \
	lib/reader/failure.h \
	lib/reader/handle.c \
	lib/reader/handle.h \
	lib/reader/link.c \
	lib/reader/link.h \
	lib/reader/names.c \
	lib/reader/points.c \
	lib/reader/route.c \
	lib/reader/route.h \
	lib/reader/set.c
libreader_la_LIBADD = libprotocol.la

lib_LTLIBRARIES += libcamring.la
libcamring_la_SOURCES =
libcamring_la_LIBADD = libreader.la libcommon.la
libcamring_la_LDFLAGS = -version-info 0:0:0 -Wl,--version-script=$(srcdir)/lib/camring.map
EXTRA_libcamring_la_DEPENDENCIES = lib/camring.map
