# SPDX-License-Identifier: MIT
if HAVE_GSTREAMER
gstplugindir = $(libdir)/gstreamer-1.0
gstplugin_LTLIBRARIES = lib/gstreamer/libgstcamring.la
lib_gstreamer_libgstcamring_la_SOURCES = \
	lib/gstreamer/camringsrc.c \
	lib/gstreamer/reader.c \
	lib/gstreamer/reader.h \
	lib/gstreamer/video.c \
	lib/gstreamer/video.h
lib_gstreamer_libgstcamring_la_CPPFLAGS = $(AM_CPPFLAGS) $(GST_CFLAGS:-I%=-isystem%) -DG_DISABLE_CAST_CHECKS
# libcamring is linked in, so that this one file can be copied to any plugin folder.
lib_gstreamer_libgstcamring_la_LIBADD = libreader.la libcommon.la $(GST_LIBS)
lib_gstreamer_libgstcamring_la_LDFLAGS = -module -avoid-version -export-symbols-regex '^gst_plugin_'
endif
