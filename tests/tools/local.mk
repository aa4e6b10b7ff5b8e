# SPDX-License-Identifier: MIT
check_PROGRAMS += tests/tools/test-commands tests/tools/test-pictures
TESTS += tests/tools/test-commands tests/tools/test-pictures
tests_tools_test_commands_LDADD = $(rig_libraries) $(JANSSON_LIBS)
tests_tools_test_pictures_LDADD = libfakescript.la libsupport.la libimage.la libkernels.la
