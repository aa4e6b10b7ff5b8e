# SPDX-License-Identifier: MIT
# Whoever links this adds libkernels.
noinst_LTLIBRARIES += libring.la
libring_la_SOURCES = \
	daemon/ring/disposal.c \
	daemon/ring/disposal.h \
	daemon/ring/gpu-slots.c \
	daemon/ring/gpu-slots.h \
	daemon/ring/lobby.c \
	daemon/ring/lobby.h \
	daemon/ring/memory.c \
	daemon/ring/memory.h \
	daemon/ring/name.c \
	daemon/ring/name.h \
	daemon/ring/roster.c \
	daemon/ring/roster.h \
	daemon/ring/writer.c \
	daemon/ring/writer.h \
	daemon/timer.h
libring_la_CFLAGS = $(AM_CFLAGS) $(SYSTEMD_CFLAGS) $(ACL_CFLAGS)
libring_la_LIBADD = libprotocol.la $(SYSTEMD_LIBS) $(ACL_LIBS) -lrt
