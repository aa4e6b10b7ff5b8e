# SPDX-License-Identifier: MIT
config_test_libs = libsupport.la libconfig.la libcapture.la libimage.la libprotocol.la libkernels.la
config_tests = tests/config/test-check tests/config/test-manual tests/config/test-parse
check_PROGRAMS += $(config_tests)
TESTS += $(config_tests)

tests_config_test_check_LDADD = libsupport.la
tests_config_test_manual_LDADD = $(config_test_libs)
tests_config_test_parse_LDADD = $(config_test_libs)

.PHONY: update-docs
update-docs: tests/config/test-manual$(EXEEXT)
	CAMRING_UPDATE_DOCS=1 srcdir=$(srcdir) ./$<
