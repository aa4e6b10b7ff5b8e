#!/bin/bash
# SPDX-License-Identifier: MIT
# The units under real systemd: starting, reloading, the watchdog, instances, and who may read.
# shellcheck source=tests/vm/guest.sh
. "$(dirname "$0")/guest.sh"

start() { # start [STREAM_KEY=VALUE...]
	small_config "$@" >$config
	systemctl start camring
}

reads() { # reads USER STREAM
	equal "$(as "$1" camring cat "$2" --raw -n 1 | wc -c)" $((320 * 180 * 3))
}

kept_out() { # kept_out USER STREAM
	refused 'group|[Pp]ermission' as "$1" camring cat "$2" --raw -n 1
}

camera_is_closed() {
	[ -z "$(find "/proc/$(unit_property MainPID)/fd" -lname '/dev/video*')" ]
}

# A reader with namespaces of its own, which sees nothing of the host but programs and the folder.
contained() { # contained USER COMMAND...
	# shellcheck disable=SC2016 # The inner shell expands these.
	unshare --mount --pid --ipc --net --uts --fork bash -ec '
		root=$(mktemp -d) && mount -t tmpfs -o mode=755 root "$root" && cd "$root"
		mkdir -p usr proc dev/shm run/{camring,tests}
		ln -s usr/{bin,lib,lib64} .
		mount --bind -o ro /usr usr
		mount --bind -o ro /run/camring run/camring
		mount --bind /run/tests run/tests
		mount -t proc proc proc
		exec chroot --userspec="$1:$1" --groups="$2" . "${@:3}"' \
		bash "$(id -u "$1")" "$(id -G "$1" | tr ' ' ,)" "${@:2}"
}

case_the_units_are_valid_and_hardened() {
	local unit score
	for unit in camring.service camring@any.service; do
		equal "$(systemd-analyze verify --man=no "$unit" 2>&1)" ''
		score=$(systemd-analyze security "$unit" | grep -oP 'exposure level for .*: \K[0-9.]+')
		echo "$unit scores $score"
		[ "${score/./}" -le 20 ]
	done
}

case_with_no_file_each_camera_is_offered_while_read() {
	load_vivid n_devs=2
	systemctl start camring
	equal "$(as alice camring list --json | jq -r '.. | .name? | strings' | xargs)" 'video0 video1'
	eventually camera_is_closed
	as alice camring snap video1 /run/tests/shot.png
	eventually camera_is_closed
}

case_with_no_file_a_new_camera_is_offered() {
	load_vivid
	unplug
	systemctl start camring
	contains "$(unit_property StatusText)" 'no cameras'
	plug
	eventually test -S /run/camring/video0
	as alice camring snap video0 /run/tests/shot.png
}

case_status_and_journal_name_the_camera_and_stream() {
	load_vivid
	start
	contains "$(systemctl status camring)" 'Status: "cam streaming \(cpu\)"'
	eventually logged ready
	contains "$(journal CAMRING_CAMERA=cam)" 'vivid.*yuyv 320x180 at 10 fps'
	contains "$(journal CAMRING_STREAM=front)" 'rgb8 320x180'
	equal "$(journal -p warning)" ''
	systemctl stop camring
	equal "$(unit_property Result)" success
}

case_a_reload_leaves_untouched_streams_alone() {
	start
	follow front
	frames_flow
	printf '%s\n' '[stream second]' format=gray8 >>$config
	systemctl reload camring
	follow second
	frames_flow second
	frames_flow
	equal "$(seen missed) $(seen renewals)" '0 0'
}

case_a_bad_file_fails_the_reload_and_changes_nothing() {
	start
	follow front
	echo 'formt = gray8' >>$config
	refused 'failed' systemctl reload camring
	eventually logged 'camring.ini:8: .*formt.*format'
	frames_flow
	equal "$(seen missed) $(seen renewals) $(unit_property ActiveState)" '0 0 active'
}

case_a_reload_to_a_missing_mode_goes_back() {
	start
	follow front
	sed -i 's/320x180/1000x1000/' $config
	systemctl reload camring || true
	eventually property_matches StatusText 'cam streaming.*reload was refused'
	frames_flow
	equal "$(seen size) $(unit_property NRestarts)" '320x180 0'
}

case_a_reader_rides_through_a_crash() {
	start
	follow front
	frames_flow
	systemctl kill -s KILL camring
	eventually sees renewals = 1
	equal "$(unit_property NRestarts) $(ls -A /dev/shm)" '1 '
}

case_the_watchdog_restarts_a_hung_daemon() {
	mkdir $drop_ins
	printf '[Service]\nWatchdogSec=4\nLimitCORE=0\n' >$drop_ins/a.conf
	systemctl daemon-reload
	start
	follow front
	eventually sees frames -gt 60
	equal "$(unit_property NRestarts)" 0
	systemctl kill -s STOP camring
	eventually sees renewals = 1
	logged 'Watchdog timeout'
}

case_sibling_instances_share_the_directory() {
	start
	printf '%s\n' '[camera bars]' device=pattern:bars size=320x180 fps=10 '[stream side]' slots=32 \
		>/etc/camring/side.ini
	systemctl start camring@side
	follow side
	systemctl restart camring
	reads alice front
	systemctl stop camring
	frames_flow side
	equal "$(seen missed side) $(seen renewals side)" '0 0'

	cp /etc/camring/{side,twin}.ini
	refused 'failed' systemctl start camring@twin
	eventually logged 'side.*another'
	frames_flow side
	equal "$(seen renewals side)" 0
}

case_an_instance_starts_with_its_camera() {
	local rule=/etc/udev/rules.d/70-plugged.rules
	unplug
	small_config >/etc/camring/plugged.ini
	echo 'SUBSYSTEM=="video4linux", ENV{SYSTEMD_WANTS}+="camring@plugged.service"' >$rule
	udevadm control --reload
	plug
	eventually test -S /run/camring/front
	reads alice front
	rm $rule
	udevadm control --reload
}

case_only_the_streams_group_reads() {
	load_vivid
	start '[stream inspection]' group=inspectors '[stream public]' mode=0666
	reads alice front
	kept_out bob front
	kept_out carol front
	reads carol inspection
	kept_out alice inspection
	reads bob public
}

case_narrowing_the_group_ends_former_readers() {
	start
	follow front
	frames_flow
	echo group=inspectors >>$config
	systemctl reload camring
	eventually sees state = refused
	reads carol front
}

case_a_users_own_daemon_is_private() {
	install -d -o alice -m 755 /run/tests/alice
	small_config >/run/tests/own.ini
	export XDG_RUNTIME_DIR=/run/tests/alice
	as alice camringd -c /run/tests/own.ini 2>/dev/null &
	eventually test -S $XDG_RUNTIME_DIR/camring/front
	reads alice front
	kept_out camring front
}

case_a_stream_that_a_users_own_hides_is_listed_by_its_path() {
	start
	install -d -o alice -m 755 /run/tests/alice-too
	small_config >/run/tests/own.ini
	export XDG_RUNTIME_DIR=/run/tests/alice-too
	as alice camringd -c /run/tests/own.ini 2>/dev/null &
	eventually test -S $XDG_RUNTIME_DIR/camring/front
	equal "$(as alice camring list --json | jq -r '.[].name' | xargs)" 'front /run/camring/front'
}

case_a_contained_reader_needs_only_the_directory() {
	start
	refused 'group|[Pp]ermission' contained bob camring cat front --raw -n 1
	contained alice follow front /run/tests/front.report &
	eventually test -e /run/tests/front.report
	frames_flow
	systemctl restart camring
	eventually sees renewals = 1
}

case_a_reader_cannot_write_to_the_ring() {
	start
	as alice write-routes front | tee /run/tests/routes | paste -sd' '
	contained alice write-routes front | cmp - /run/tests/routes
	# Root may, which shows that the program would notice.
	refused 'reopen the descriptor: ALLOWED' write-routes front
}

install_staged "$@"
run_cases
