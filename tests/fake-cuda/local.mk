# SPDX-License-Identifier: MIT
# Without -rpath, libtool would make no shared object of it.
check_LTLIBRARIES += tests/fake-cuda/libcuda.la
tests_fake_cuda_libcuda_la_SOURCES = \
	tests/fake-cuda/driver.c \
	tests/fake-cuda/driver.h \
	tests/fake-cuda/emulator/emulator.h \
	tests/fake-cuda/kernel.c \
	tests/fake-cuda/memory.c \
	tests/fake-cuda/sharing.c \
	tests/fake-cuda/work.c
tests_fake_cuda_libcuda_la_LDFLAGS = -version-info 1 -rpath /nowhere -export-symbols-regex \
	'^(cu[A-Z]|fake_cuda_capture)'
tests_fake_cuda_libcuda_la_LIBADD = libkernels.la

# A test links this, before libsupport.la, to use the fake.
check_LTLIBRARIES += libfakecuda.la
libfakecuda_la_SOURCES = tests/fake-cuda/control.c tests/fake-cuda/fake-cuda.h
EXTRA_libfakecuda_la_DEPENDENCIES = tests/fake-cuda/libcuda.la

fake_cuda_tests = tests/fake-cuda/test-host-code tests/fake-cuda/test-kernels-on-fake
check_PROGRAMS += $(fake_cuda_tests)
TESTS += $(fake_cuda_tests)
tests_fake_cuda_test_host_code_LDADD = libfakecuda.la libtrial.la
tests_fake_cuda_test_kernels_on_fake_LDADD = libfakecuda.la libsupport.la
EXTRA_tests_fake_cuda_test_kernels_on_fake_DEPENDENCIES = $(kernel_tests) $(draw_backend_tests)

# The kernels' source on the CPU.
emulator_sources = $(addprefix tests/fake-cuda/emulator/,cuda_fp16.h intrinsics.h threads.cpp)
EXTRA_DIST += $(emulator_sources)
CLEANFILES += tests/fake-cuda/emulator.so

tests/fake-cuda/emulator.so: $(emulator_sources) $(cuda_sources) $(cuda_includes)
	$(AM_V_GEN)$(CXX) -std=c++23 -O1 -fno-strict-aliasing -Wno-narrowing -U_FORTIFY_SOURCE \
		-fsanitize=alignment,float-cast-overflow -fsanitize-undefined-trap-on-error -shared -fPIC -fvisibility=hidden -fno-extern-tls-init \
		-I$(srcdir)/lib -I$(srcdir)/kernels -I$(srcdir)/tests/fake-cuda/emulator -o $@ \
		$(srcdir)/tests/fake-cuda/emulator/threads.cpp -x c++ $(srcdir)/kernels/cuda/device/kernels.cu

.PHONY: check-emulated
check-emulated: tests/fake-cuda/emulator.so tests/fake-cuda/test-kernels-on-fake
	FAKE_CUDA_EMULATOR=$(abs_builddir)/$< tests/fake-cuda/test-kernels-on-fake
