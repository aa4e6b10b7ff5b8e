# SPDX-License-Identifier: MIT
# systemd and udev search these folders under both /usr and /usr/local.
unitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d
tmpfilesdir = $(prefix)/lib/tmpfiles.d
udevrulesdir = $(prefix)/lib/udev/rules.d

unit_DATA = systemd/camring.service systemd/camring@.service
dist_sysusers_DATA = systemd/sysusers.d/camring.conf
dist_tmpfiles_DATA = systemd/tmpfiles.d/camring.conf
dist_udevrules_DATA = systemd/60-camring.rules
EXTRA_DIST += systemd/camring.service.in
CLEANFILES += $(unit_DATA)

systemd/camring.service: systemd/camring.service.in Makefile
	$(substitute) -e 's|@label[@]||; s|@options[@]||'

systemd/camring@.service: systemd/camring.service.in Makefile
	$(substitute) -e 's|@label[@]| (%i)|; s|@options[@]| -c $(sysconfdir)/camring/%i.ini|'
