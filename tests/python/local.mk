# SPDX-License-Identifier: MIT
TESTS += tests/python/run
EXTRA_DIST += tests/python/check-install tests/python/run \
	$(call sources,tests/python/*.py tests/gstreamer/*.py)
# Spelled out, the name would make automake leave out its own rule for the log.
python_test_log = tests/python/run.log
$(python_test_log): export WERROR = $(filter -Werror,$(AM_CFLAGS))

clean-local: clean-python
clean-python:
	rm -rf lib/python/cpython-*
