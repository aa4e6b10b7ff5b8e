# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += liblog.la
liblog_la_SOURCES = daemon/log.c daemon/log.h
liblog_la_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS)
liblog_la_LIBADD = $(SYSTEMD_LIBS)
