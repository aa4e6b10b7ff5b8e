# SPDX-License-Identifier: MIT
check_LTLIBRARIES += librig.la
librig_la_SOURCES = tests/ring/pattern.h tests/ring/rig.c tests/ring/rig.h
rig_libraries = librig.la libsupport.la libring.la libkernels.la libcamring.la

# These run longer with $CAMRING_TEST_FULL.
ring_endurance_tests = tests/ring/test-neighbours tests/ring/test-restarts tests/ring/test-torture
ring_tests = $(ring_endurance_tests) tests/ring/test-pairing tests/ring/test-reader \
	tests/ring/test-cuda tests/ring/test-points tests/ring/test-sharing
check_PROGRAMS += $(ring_tests)
TESTS += $(ring_tests)
tests_ring_test_cuda_LDADD = libfakecuda.la $(rig_libraries)
tests_ring_test_neighbours_LDADD = $(rig_libraries)
tests_ring_test_pairing_LDADD = $(rig_libraries)
tests_ring_test_points_LDADD = $(rig_libraries)
tests_ring_test_reader_LDADD = $(rig_libraries)
tests_ring_test_restarts_LDADD = $(rig_libraries)
tests_ring_test_sharing_LDADD = $(rig_libraries)
tests_ring_test_torture_LDADD = $(rig_libraries)

include tests/fuzz/local.mk

tests/ring/races: tests/ring/races.c $(librig_la_SOURCES) tests/support/main.c \
		tests/support/support.c $(ring_sources)
	$(compile_with_clang) -fsanitize=thread $(CHECK_LIBS) $(SYSTEMD_LIBS) $(ACL_LIBS) -lrt

check-tsan: tests/ring/races
	TSAN_OPTIONS=halt_on_error=1 tests/ring/races

check-model:
	$(srcdir)/tests/model/check

check-full: $(ring_endurance_tests) camringd
	for test in $(ring_endurance_tests); do CAMRING_TEST_FULL=1 $$test || exit; done
	CAMRING_TEST_REPLUGS=200 $(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/daemon/test-life
	CAMRING_TEST_FULL=1 $(MAKE) $(AM_MAKEFLAGS) check-tsan
	$(srcdir)/tests/model/check -DFRAMES=7 -DHISTORY=2 -DHOLDS=2
	$(MAKE) $(AM_MAKEFLAGS) check-fuzz FUZZ_OPTIONS=-max_total_time=600

CLEANFILES += tests/ring/races
EXTRA_DIST += tests/model/check tests/model/slots.pml tests/ring/races.c
