# SPDX-License-Identifier: MIT
man_MANS = man/camring.1 man/camringd.8
EXTRA_DIST += man/camring.1.in man/camringd.8.in
CLEANFILES += $(man_MANS)

$(man_MANS): %: %.in Makefile
	$(substitute)

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = man/completion/camring
