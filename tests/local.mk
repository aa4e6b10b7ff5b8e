# SPDX-License-Identifier: MIT
# Test programs link this, which brings main() and check.
check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = \
	tests/support/camringd.c \
	tests/support/camringd.h \
	tests/support/main.c \
	tests/support/program.c \
	tests/support/program.h \
	tests/support/support.c \
	tests/support/support.h
libsupport_la_LIBADD = $(CHECK_LIBS) -ldl

include tests/fake-camera/local.mk
include tests/capture/local.mk

check_PROGRAMS += tests/daemon/test-log
TESTS += tests/daemon/test-log
tests_daemon_test_log_LDADD = libsupport.la liblog.la

include tests/kernels/local.mk
include tests/fake-cuda/local.mk
include tests/bench/local.mk
include tests/config/local.mk
