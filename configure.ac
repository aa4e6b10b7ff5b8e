# SPDX-License-Identifier: MIT
AC_PREREQ([2.69])
AC_INIT([camring], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE(["$prefix$sysconfdir"], [*" "*],
	[AC_MSG_ERROR([libtool cannot install under a path with a space: choose another])])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
LT_INIT([disable-static pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16
#error
#endif
]])], [], [AC_MSG_ERROR([$CC is not GCC 16 or later: install that, and name it in CC])])

PKG_CHECK_MODULES([V4L2], [libv4l2])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd >= 245])
PKG_CHECK_MODULES([INIH], [inih])
PKG_CHECK_MODULES([ACL], [libacl])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6])
PKG_CHECK_MODULES([JPEG], [libjpeg])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.12])
PKG_CHECK_MODULES([CHECK], [check >= 0.10], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([HOST_AARCH64], [test "$host_cpu" = aarch64])

m4_include([kernels/cuda/configure.m4])
m4_include([lib/gstreamer/configure.m4])

# For scripts/lint alone: pip builds the Python package.
PKG_CHECK_MODULES([PYTHON], [python3], [], [:])
m4_include([kernels/draw/configure.m4])
m4_include([tests/bench/configure.m4])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
