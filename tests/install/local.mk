# SPDX-License-Identifier: MIT
TESTS += tests/install/test-completion
EXTRA_DIST += \
	tests/install/build-packages \
	tests/install/check-libraries \
	tests/install/first-pixel.c \
	tests/install/from-source \
	tests/install/test-completion
