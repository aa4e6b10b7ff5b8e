# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += libimage.la
libimage_la_SOURCES = \
	daemon/image/assets.c \
	daemon/image/assets.h \
	daemon/image/cloud-file.c \
	daemon/image/cloud-file.h \
	daemon/image/cloud-view.c \
	daemon/image/cloud-view.h \
	daemon/image/jpeg-stream.c \
	daemon/image/jpeg.c \
	daemon/image/jpeg.h \
	daemon/image/palette.c \
	daemon/image/palette.h \
	daemon/image/png.c \
	daemon/image/png.h
libimage_la_CFLAGS = $(AM_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS)
libimage_la_LIBADD = $(PNG_LIBS) $(JPEG_LIBS)
