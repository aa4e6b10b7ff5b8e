# SPDX-License-Identifier: MIT
ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -include config.h -I$(srcdir) -I$(srcdir)/lib -I$(srcdir)/kernels
# Structures go to drivers and other processes whole, so an initialiser must clear all their bytes.
AM_CFLAGS = -std=gnu23 -fzero-init-padding-bits=all -pthread -fvisibility=hidden \
	-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wmissing-prototypes -Wstrict-prototypes -Wvla \
	-Wno-missing-field-initializers
if WERROR
AM_CFLAGS += -Werror
endif

bin_PROGRAMS =
check_LTLIBRARIES =
check_PROGRAMS =
include_HEADERS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
pkgconfig_DATA =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE scripts $(debian_files)
EXTRA_PROGRAMS =
TESTS =

sources = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$1)))

# In their folders, so that the manual's links hold.
nobase_dist_doc_DATA = README.md $(call sources,docs/*.md conf/*.ini \
	examples/*.c examples/*.cpp examples/*.cu examples/*.py)
# Not the whole folder, in which a package build leaves its own files.
debian_files = $(call sources,$(addprefix debian/, \
	changelog clean control copyright not-installed rules source/format \
	*.dirs *.install *.postinst *.postrm *.prerm))

# For files that name install paths, which make may still change.
substitute = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(SED) \
	$(foreach name,prefix bindir libdir includedir docdir sysconfdir VERSION,-e 's|@$(name)@|$($(name))|g') \
	$< >$@

%.pc: %.pc.in Makefile
	$(substitute)

include lib/common/local.mk
include lib/local.mk
include lib/gstreamer/local.mk
include lib/python/local.mk
include kernels/local.mk
include kernels/draw/local.mk
include daemon/image/local.mk
include daemon/capture/local.mk
include daemon/ring/local.mk
include daemon/local.mk
include tools/local.mk
if HAVE_CHECK
include tests/local.mk
include tests/install/local.mk
include tests/vm/local.mk
endif
include systemd/local.mk
include man/local.mk
