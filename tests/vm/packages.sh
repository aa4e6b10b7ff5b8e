#!/bin/bash
# SPDX-License-Identifier: MIT
# usage: packages.sh FOLDER BUILD
# The Debian packages in FOLDER work with no editing, and purge without a trace.
# shellcheck source=tests/vm/guest.sh
. "$(dirname "$0")/guest.sh"

# Users cannot reach the host's folders.
folder=/run/packages
mkdir $folder
cp "$1"/{*.deb,first-pixel} $folder

traces() {
	find /etc /run /usr /var /dev/shm -name '*camring*' -not -path "$folder/*"
	grep camring /etc/{passwd,group,shadow,gshadow}
	grep -lsx camringd /proc/[0-9]*/comm
}

case_install_read_upgrade_and_purge() {
	local packages
	packages=$(for deb in "$folder"/*.deb; do dpkg-deb -f "$deb" Package; done)
	load_vivid
	dpkg -i "$folder"/*.deb >/dev/null
	equal "$(systemctl is-enabled camring) $(systemctl is-active camring)" 'enabled active'
	# The first of vivid's bars is 75% white.
	contains "$(as alice "$folder/first-pixel" video0)" '^rgb8 [0-9]+x[0-9]+( ?19[0-2],?){3}$'
	contains "$(as alice python3 -c 'import camring
print(*camring.open("video0").read(60).array[0, 0])')" '^( ?19[0-2]){3}$'
	refused 'group|[Pp]ermission' as bob "$folder/first-pixel" video0

	printf '%s\n' '[camera bars]' device=pattern:bars size=320x180 fps=10 '[stream side]' \
		>/etc/camring/side.ini
	systemctl enable -q --now camring@side
	follow side
	frames_flow side
	dpkg -i "$folder"/camring_*.deb >/dev/null
	eventually sees renewals = 1 side
	rm /etc/camring/side.ini

	# shellcheck disable=SC2086 # One name a word.
	dpkg --purge $packages >/dev/null
	equal "$(traces || true)" ''
}

cp "$2"/tests/vm/follow /usr/local/bin/
add_users
run_cases
