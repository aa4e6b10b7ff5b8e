# SPDX-License-Identifier: MIT
if HAVE_GSTREAMER
check_PROGRAMS += tests/gstreamer/test-element
TESTS += tests/gstreamer/test-element
tests_gstreamer_test_element_CPPFLAGS = $(lib_gstreamer_libgstcamring_la_CPPFLAGS)
tests_gstreamer_test_element_LDADD = libfakecuda.la $(daemon_test_libs) $(GST_LIBS)
endif
