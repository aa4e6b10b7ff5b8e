# SPDX-License-Identifier: MIT
TESTS += tests/python/run
EXTRA_DIST += tests/python/check-install tests/python/run \
	$(call sources,tests/python/*.py tests/gstreamer/*.py)
tests/python/run.log: export WERROR = $(filter -Werror,$(AM_CFLAGS))

clean-local: clean-python
clean-python:
	rm -rf lib/python/cpython-*
