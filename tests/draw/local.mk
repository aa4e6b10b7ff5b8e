# SPDX-License-Identifier: MIT
check_LTLIBRARIES += libsketch.la
libsketch_la_SOURCES = tests/draw/sketch.c tests/draw/sketch.h
libsketch_la_LIBADD = libtrial.la

# These run on every back end, as the kernels' tests do.
draw_backend_tests = \
	tests/draw/test-images \
	tests/draw/test-masks \
	tests/draw/test-shapes \
	tests/draw/test-text
draw_tests = \
	$(draw_backend_tests) \
	tests/draw/test-examples \
	tests/draw/test-files \
	tests/draw/test-privacy
check_PROGRAMS += $(draw_tests)
TESTS += $(draw_tests)

tests_draw_test_examples_LDADD = $(daemon_test_libs) -lm
tests_draw_test_files_LDADD = libreading.la libfakescript.la libsupport.la libreader.la libimage.la \
	libkernels.la
tests_draw_test_images_LDADD = libsketch.la
tests_draw_test_masks_LDADD = libsketch.la
tests_draw_test_privacy_LDADD = $(daemon_test_libs)
tests_draw_test_shapes_LDADD = libsketch.la
tests_draw_test_text_LDADD = libsketch.la
tests_draw_test_text_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=camring_memory_alloc,--wrap=FT_Get_Char_Index
