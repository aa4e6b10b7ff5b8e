# SPDX-License-Identifier: MIT
# The readers that the suites run in the virtual machine.
vm_programs = tests/vm/compare tests/vm/follow tests/vm/write-routes
EXTRA_PROGRAMS += $(vm_programs)
CLEANFILES += $(vm_programs)
tests_vm_compare_LDADD = libreader.la libcommon.la
tests_vm_follow_LDADD = libreader.la libcommon.la
tests_vm_write_routes_LDADD = libreader.la libcommon.la
tests_vm_write_routes_LDFLAGS = -Wl,--wrap=ring_receive

.PHONY: vm-programs
vm-programs: $(vm_programs)

EXTRA_DIST += \
	tests/vm/faults.sh \
	tests/vm/guest.sh \
	tests/vm/init \
	tests/vm/packages.sh \
	tests/vm/pictures.sh \
	tests/vm/run-in-vm \
	tests/vm/service.sh
