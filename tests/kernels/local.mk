# SPDX-License-Identifier: MIT
# The double-precision reference, which the benchmarks use too.
check_LTLIBRARIES += libreference.la
libreference_la_SOURCES = \
	tests/kernels/reference/colour.c \
	tests/kernels/reference/colour.h \
	tests/kernels/reference/compare.c \
	tests/kernels/reference/compare.h \
	tests/kernels/reference/formats.c \
	tests/kernels/reference/formats.h \
	tests/kernels/reference/frame.c \
	tests/kernels/reference/frame.h \
	tests/kernels/reference/mosaic.c \
	tests/kernels/reference/mosaic.h \
	tests/kernels/reference/pixels.c \
	tests/kernels/reference/pixels.h \
	tests/kernels/reference/recipe.c \
	tests/kernels/reference/recipe.h \
	tests/kernels/reference/sampling.c \
	tests/kernels/reference/sampling.h \
	tests/kernels/reference/source.c \
	tests/kernels/reference/source.h

check_LTLIBRARIES += libtrial.la
libtrial_la_SOURCES = \
	tests/kernels/backends.c \
	tests/kernels/backends.h \
	tests/kernels/trial.c \
	tests/kernels/trial.h
libtrial_la_LIBADD = libreference.la libsupport.la libkernels.la

kernel_tests = \
	tests/kernels/test-automatic \
	tests/kernels/test-colour \
	tests/kernels/test-demosaic \
	tests/kernels/test-effects \
	tests/kernels/test-engine \
	tests/kernels/test-geometry \
	tests/kernels/test-gpu \
	tests/kernels/test-matrix \
	tests/kernels/test-raw \
	tests/kernels/test-settings \
	tests/kernels/test-whole-tiles
check_PROGRAMS += $(kernel_tests)
TESTS += $(kernel_tests)
tests_kernels_test_automatic_LDADD = libtrial.la
tests_kernels_test_colour_LDADD = libtrial.la
tests_kernels_test_demosaic_LDADD = libtrial.la
tests_kernels_test_effects_LDADD = libtrial.la
tests_kernels_test_engine_LDADD = libtrial.la
tests_kernels_test_geometry_LDADD = libtrial.la
tests_kernels_test_gpu_LDADD = libtrial.la
tests_kernels_test_matrix_LDADD = libtrial.la
tests_kernels_test_raw_LDADD = libtrial.la
tests_kernels_test_settings_LDADD = libtrial.la
tests_kernels_test_whole_tiles_LDADD = libtrial.la

TESTS += tests/kernels/peers/run
EXTRA_DIST += tests/kernels/peers/run tests/kernels/peers/test_opencv.py

# The C programs alone. Set LOG_COMPILER to run them in an emulator.
.PHONY: check-kernels
check-kernels: $(kernel_tests)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(kernel_tests)' check_PROGRAMS= check_LTLIBRARIES=
