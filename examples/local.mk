# SPDX-License-Identifier: MIT
# tests/python/test_examples.py builds and runs these.
programexamplesdir = $(docdir)/examples
dist_programexamples_DATA = $(call sources,examples/*.c examples/*.cpp examples/*.cu examples/*.py)
