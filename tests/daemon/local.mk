# SPDX-License-Identifier: MIT
check_LTLIBRARIES += libreading.la
libreading_la_SOURCES = tests/daemon/jpeg-frames.h tests/daemon/reading.c tests/daemon/reading.h \
	tests/daemon/reloading.h
libreading_la_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
libreading_la_LIBADD = $(JANSSON_LIBS) $(JPEG_LIBS)

check_LTLIBRARIES += tests/daemon/mischief.la
tests_daemon_mischief_la_SOURCES = tests/daemon/mischief.c
tests_daemon_mischief_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_daemon_mischief_la_LIBADD = -ldl

daemon_test_libs = libreading.la libfakescript.la libsupport.la libreader.la libcommon.la
daemon_tests = \
	tests/daemon/test-convert \
	tests/daemon/test-cuda \
	tests/daemon/test-gpu \
	tests/daemon/test-life \
	tests/daemon/test-log \
	tests/daemon/test-pacer \
	tests/daemon/test-reload \
	tests/daemon/test-service \
	tests/daemon/test-streams \
	tests/daemon/test-trials
check_PROGRAMS += $(daemon_tests)
TESTS += $(daemon_tests)

tests_daemon_test_convert_LDADD = libsupport.la libimage.la libkernels.la
tests_daemon_test_cuda_LDADD = libfakecuda.la $(daemon_test_libs)
tests_daemon_test_gpu_LDADD = $(daemon_test_libs) libkernels.la
tests_daemon_test_life_LDADD = $(daemon_test_libs)
tests_daemon_test_log_LDADD = libsupport.la liblog.la
tests_daemon_test_pacer_LDADD = libsupport.la -lm
tests_daemon_test_reload_LDADD = $(daemon_test_libs)
tests_daemon_test_service_LDADD = $(daemon_test_libs)
tests_daemon_test_streams_LDADD = $(daemon_test_libs)
tests_daemon_test_trials_LDADD = $(daemon_test_libs)
