# SPDX-License-Identifier: MIT
# Test programs link this, which brings main() and check.
check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = \
	tests/support/camringd.c \
	tests/support/camringd.h \
	tests/support/main.c \
	tests/support/png-file.h \
	tests/support/proc.h \
	tests/support/program.c \
	tests/support/program.h \
	tests/support/support.c \
	tests/support/support.h
libsupport_la_LIBADD = $(CHECK_LIBS) -ldl

include tests/fake-camera/local.mk
include tests/capture/local.mk

include tests/daemon/local.mk

include tests/kernels/local.mk
include tests/fake-cuda/local.mk
include tests/draw/local.mk
include tests/bench/local.mk
include tests/config/local.mk
include tests/ring/local.mk
include tests/tools/local.mk
include tests/gstreamer/local.mk
include tests/python/local.mk
