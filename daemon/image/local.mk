# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += libimage.la
libimage_la_SOURCES = \
	daemon/image/jpeg-stream.c \
	daemon/image/jpeg.c \
	daemon/image/jpeg.h \
	daemon/image/png.c \
	daemon/image/png.h
libimage_la_CFLAGS = $(AM_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS)
libimage_la_LIBADD = $(PNG_LIBS) $(JPEG_LIBS)
