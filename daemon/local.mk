# SPDX-License-Identifier: MIT
noinst_LTLIBRARIES += liblog.la
liblog_la_SOURCES = daemon/log.c daemon/log.h
liblog_la_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS)
liblog_la_LIBADD = $(SYSTEMD_LIBS)

noinst_LTLIBRARIES += libconfig.la
libconfig_la_SOURCES = \
	daemon/config/config.c \
	daemon/config/config.h \
	daemon/config/discover.c \
	daemon/config/discover.h \
	daemon/config/hints.c \
	daemon/config/hints.h \
	daemon/config/ini-text.c \
	daemon/config/ini-text.h \
	daemon/config/keys.c \
	daemon/config/keys.h \
	daemon/config/load.c \
	daemon/config/parse.c
libconfig_la_CFLAGS = $(AM_CFLAGS) $(INIH_CFLAGS)
libconfig_la_LIBADD = $(INIH_LIBS)

bin_PROGRAMS += camringd
camringd_SOURCES = \
	daemon/camera.c \
	daemon/camera.h \
	daemon/caretaker.c \
	daemon/caretaker.h \
	daemon/directory.c \
	daemon/directory.h \
	daemon/fanout.c \
	daemon/fanout.h \
	daemon/fleet.c \
	daemon/fleet.h \
	daemon/main.c \
	daemon/pacer.h \
	daemon/rehearsal.c \
	daemon/rehearsal.h \
	daemon/service.c \
	daemon/service.h \
	daemon/stop.c \
	daemon/stop.h \
	daemon/stream-plan.c \
	daemon/stream-plan.h \
	daemon/stream.c \
	daemon/stream.h \
	daemon/worker.c \
	daemon/worker.h
camringd_CPPFLAGS = $(AM_CPPFLAGS) -DSYSCONFDIR='"$(sysconfdir)"'
daemon/camringd-main.$(OBJEXT): Makefile
camringd_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS)
camringd_LDADD = libconfig.la libring.la libcapture.la libimage.la liblog.la libkernels.la
