# SPDX-License-Identifier: MIT
check_LTLIBRARIES += libcapturetest.la
libcapturetest_la_SOURCES = tests/capture/harness.c tests/capture/harness.h

capture_test_libs = libcapturetest.la libcapture.la libfakecamera.la libimage.la libkernels.la \
	libfakescript.la libsupport.la
capture_tests = \
	tests/capture/test-controls \
	tests/capture/test-cuda \
	tests/capture/test-files \
	tests/capture/test-jetson \
	tests/capture/test-mjpeg \
	tests/capture/test-modes \
	tests/capture/test-probe \
	tests/capture/test-replay \
	tests/capture/test-stream
check_PROGRAMS += $(capture_tests)
TESTS += $(capture_tests)

tests_capture_test_controls_LDADD = $(capture_test_libs)
tests_capture_test_cuda_LDADD = libfakecuda.la $(capture_test_libs)
tests_capture_test_files_LDADD = $(capture_test_libs)
tests_capture_test_jetson_LDADD = $(capture_test_libs)
tests_capture_test_mjpeg_LDADD = $(capture_test_libs)
tests_capture_test_modes_LDADD = $(capture_test_libs)
tests_capture_test_probe_LDADD = libcamring.la libfakescript.la libsupport.la $(JANSSON_LIBS)
tests_capture_test_replay_LDADD = $(capture_test_libs)
tests_capture_test_stream_LDADD = $(capture_test_libs)
