# SPDX-License-Identifier: MIT
AC_ARG_WITH([gstreamer],
	[AS_HELP_STRING([--without-gstreamer], [leave camringsrc out (default: build it if possible)])])
have_gstreamer=no
AS_IF([test "$with_gstreamer" != no],
	[PKG_CHECK_MODULES([GST], [gstreamer-base-1.0 >= 1.16 gstreamer-video-1.0 >= 1.16 glib-2.0 >= 2.58],
		[have_gstreamer=yes],
		[AS_IF([test "$with_gstreamer" = yes], [AC_MSG_ERROR([$GST_PKG_ERRORS])],
			[AC_MSG_NOTICE([camringsrc is left out: it needs GStreamer 1.16's base plugins])])])])
AM_CONDITIONAL([HAVE_GSTREAMER], [test "$have_gstreamer" = yes])
