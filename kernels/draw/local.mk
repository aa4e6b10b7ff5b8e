# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += libdraw.la
libdraw_la_SOURCES = \
	kernels/draw/area.h \
	kernels/draw/cloud.c \
	kernels/draw/cloud.h \
	kernels/draw/decor.c \
	kernels/draw/decor.h \
	kernels/draw/drawing.c \
	kernels/draw/drawing.h \
	kernels/draw/fields.c \
	kernels/draw/fields.h \
	kernels/draw/font.c \
	kernels/draw/font.h \
	kernels/draw/keys.c \
	kernels/draw/keys.h \
	kernels/draw/mark.c \
	kernels/draw/mark.h \
	kernels/draw/mask.c \
	kernels/draw/mask.h \
	kernels/draw/sprites.c \
	kernels/draw/sprites.h \
	kernels/draw/text.c \
	kernels/draw/text.h
libdraw_la_CFLAGS = $(AM_CFLAGS) $(FREETYPE_CFLAGS)
libdraw_la_LIBADD = $(FREETYPE_LIBS)
libkernels_la_LIBADD += libdraw.la
