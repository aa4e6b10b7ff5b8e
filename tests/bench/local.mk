# SPDX-License-Identifier: MIT
# `make bench` runs these, with $(BENCH_FLAGS). `make check` neither builds nor runs them.
benchmarks = tests/bench/bench-cpu
EXTRA_PROGRAMS += tests/bench/bench-cpu tests/bench/bench-gpu tests/bench/demosaic-quality
EXTRA_DIST += tests/bench/move-bytes.cu tests/bench/opencv.cpp
CLEANFILES += $(benchmarks) tests/bench/demosaic-quality tests/bench/move-bytes.o tests/bench/opencv.o

bench_harness = \
	tests/bench/bench.h \
	tests/bench/check.c \
	tests/bench/main.c \
	tests/bench/race.c \
	tests/bench/rows.c \
	tests/bench/samples.h

tests_bench_bench_cpu_SOURCES = $(bench_harness) tests/bench/cpu-peers.h tests/bench/cpu.c \
	tests/bench/libyuv.c tests/bench/swscale.c
tests_bench_bench_cpu_CFLAGS = $(AM_CFLAGS) $(SWSCALE_CFLAGS)
tests_bench_bench_cpu_LDADD = libreference.la libkernels.la $(LIBYUV_LIBS) $(SWSCALE_LIBS)
if HAVE_OPENCV
tests_bench_bench_cpu_LDADD += tests/bench/opencv.o -lopencv_imgproc -lopencv_core -lstdc++
endif

# It shares structures with the C files, so it follows their headers through one of their objects.
tests/bench/opencv.o: tests/bench/opencv.cpp tests/bench/bench_cpu-cpu.$(OBJEXT)
	$(AM_V_GEN)$(OPENCV_CXX) -fPIC -I. $(AM_CPPFLAGS) -c -o $@ $<

if HAVE_NPP
benchmarks += tests/bench/bench-gpu
endif
tests_bench_bench_gpu_SOURCES = $(bench_harness) tests/bench/gpu.c tests/bench/gpu.h tests/bench/npp.c
tests_bench_bench_gpu_CFLAGS = $(AM_CFLAGS) $(NPP_CFLAGS:-I%=-isystem %)
tests_bench_bench_gpu_LDADD = tests/bench/move-bytes.o libreference.la libkernels.la \
	-L$(NPP_HOME)/lib -L$(CUDA_HOME)/lib64 -lnppicc -lnppidei -lnppif -lnppig -lnppc -lcudart -lstdc++
tests_bench_bench_gpu_LDFLAGS = -R $(NPP_HOME)/lib -R $(CUDA_HOME)/lib64

tests/bench/move-bytes.o: tests/bench/move-bytes.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) $(CUDA_GENCODE) $(NVCCFLAGS) -Xcompiler -fPIC -c -o $@ $<

# These take no options. They run under check, for the tests' helpers and their clearing up.
interface_benchmarks = tests/bench/bench-ring tests/bench/bench-daemon tests/bench/bench-convert
EXTRA_PROGRAMS += $(interface_benchmarks)
CLEANFILES += $(interface_benchmarks)
tests_bench_bench_ring_SOURCES = tests/bench/iceoryx.c tests/bench/ring.c tests/bench/transport.h
tests_bench_bench_ring_CFLAGS = $(AM_CFLAGS) $(ICEORYX_CFLAGS:-I%=-isystem %)
tests_bench_bench_ring_LDADD = $(rig_libraries) $(ICEORYX_LIBS)
tests_bench_bench_daemon_SOURCES = tests/bench/daemon.c tests/bench/programs.h
tests_bench_bench_daemon_LDADD = $(daemon_test_libs)
EXTRA_tests_bench_bench_daemon_DEPENDENCIES = camring camringd
tests_bench_bench_convert_SOURCES = tests/bench/convert.c
tests_bench_bench_convert_LDADD = $(daemon_test_libs)
EXTRA_tests_bench_bench_convert_DEPENDENCIES = camring
if HAVE_GSTREAMER
interface_benchmarks += tests/bench/bench-gstreamer
tests_bench_bench_gstreamer_SOURCES = tests/bench/gstreamer.c
tests_bench_bench_gstreamer_CPPFLAGS = $(lib_gstreamer_libgstcamring_la_CPPFLAGS)
tests_bench_bench_gstreamer_LDADD = $(rig_libraries) $(GST_LIBS)
EXTRA_tests_bench_bench_gstreamer_DEPENDENCIES = lib/gstreamer/libgstcamring.la
endif

tests_bench_demosaic_quality_LDADD = libreference.la libimage.la libkernels.la

.PHONY: bench bench-programs
bench-programs: $(benchmarks) $(interface_benchmarks) tests/bench/demosaic-quality
bench: bench-programs
	@status=0; \
	for program in $(benchmarks); do ./$$program $(BENCH_FLAGS) || status=1; done; \
	for program in $(if $(BENCH_FLAGS),,$(interface_benchmarks)); do ./$$program || status=1; done; \
	$(if $(BENCH_FLAGS),,$(srcdir)/tests/python/run -s tests/python/benchmark.py || [ $$? = 77 ] || status=1;) \
	exit $$status
