# SPDX-License-Identifier: MIT
# libFuzzer needs clang, whatever builds the rest. So each target compiles the code that it is
# about once more, and takes what that calls from the ordinary libraries.
FUZZ_CC = clang-22
FUZZ_OPTIONS = -runs=10000

fuzzers = tests/fuzz/fuzz-config tests/fuzz/fuzz-messages tests/fuzz/fuzz-view
fuzz_libraries = libconfig.la libcapture.la libimage.la libprotocol.la libkernels.la
ring_sources = $(libprotocol_la_SOURCES) $(libreader_la_SOURCES) $(libring_la_SOURCES) \
	$(libcommon_la_SOURCES) kernels/errors.c

compile_with_clang = $(AM_V_CCLD)$(MKDIR_P) $(@D) && $(FUZZ_CC) -I. $(AM_CPPFLAGS) -std=gnu23 \
	-pthread -g -O1 -fno-sanitize-recover=all -o $@ $(filter %.c,$^) -ldl
compile_fuzzer = $(compile_with_clang) -fsanitize=fuzzer,address,undefined

tests/fuzz/fuzz-config: tests/fuzz/config.c $(libconfig_la_SOURCES) daemon/capture/settings.c \
		$(filter kernels/settings/%,$(libkernels_la_SOURCES)) $(fuzz_libraries)
	$(compile_fuzzer) $(INIH_CFLAGS) $(fuzz_libraries:%.la=.libs/%.a) \
		$$(for la in $(fuzz_libraries); do . ./$$la; echo $$dependency_libs; done)

tests/fuzz/fuzz-messages: tests/fuzz/messages.c tests/fuzz/fuzz.h $(ring_sources)
	$(compile_fuzzer) $(SYSTEMD_LIBS) $(ACL_LIBS) -lrt

tests/fuzz/fuzz-view: tests/fuzz/view.c tests/fuzz/fuzz.h $(libprotocol_la_SOURCES) \
		$(libcommon_la_SOURCES)
	$(compile_fuzzer)

check-fuzz: $(fuzzers)
	@for target in $(fuzzers); do $(srcdir)/tests/fuzz/run $$target $(FUZZ_OPTIONS) || exit; done

CLEANFILES += $(fuzzers) $(fuzzers:=.log)
EXTRA_DIST += tests/fuzz/config.c tests/fuzz/fuzz.h tests/fuzz/messages.c tests/fuzz/run \
	tests/fuzz/view.c
