# SPDX-License-Identifier: MIT
# pip builds and installs the Python package.
EXTRA_DIST += MANIFEST.in pyproject.toml setup.py lib/python/camring/py.typed \
	$(call sources,lib/python/camring/*.py lib/python/camring/*.pyi lib/python/native/*)
