# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034
# What the suites share. They run as root inside the virtual machine; $CASES picks cases by a
# pattern. Emulation is slow and uneven, so cases wait for conditions and assert no speeds.
set -uo pipefail

patience_s=60
camera=/dev/video0
config=/etc/camring/camring.ini
drop_ins=/run/systemd/system/camring.service.d
reference=/run/tests/reference
vivid_driver=/sys/bus/platform/drivers/vivid

fail() {
	echo "line ${BASH_LINENO[-5]}: $*"
	exit 1
}

equal() { # equal ACTUAL EXPECTED
	[ "$1" = "$2" ] || fail "got '$1', expected '$2'"
}

contains() { # contains TEXT PATTERN
	grep -qE -e "$2" <<<"$1" || fail "'$2' is not in: $1"
}

refused() { # refused PATTERN COMMAND...
	local output
	if output=$("${@:2}" 2>&1); then fail "this should have failed: ${*:2}"; fi
	contains "$output" "$1"
}

eventually() { # eventually COMMAND...
	local deadline=$((SECONDS + patience_s))
	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "never came true: $*"
		sleep 0.2
	done
}

# alice is in group video, bob in none, and carol in one that the daemon is not in.
add_users() {
	mkdir -p /run/tests
	chmod 777 /run/tests
	groupadd inspectors
	useradd -U -G video alice
	useradd -U bob
	useradd -U -G inspectors carol
}

as() { # as USER COMMAND...
	setpriv --reuid="$1" --regid="$1" --init-groups "${@:2}"
}

# Installs as a user would, from the tree that "make install DESTDIR=..." made.
install_staged() { # install_staged BUILD STAGED
	tar -C "$2" -c . | tar -C / -x --no-same-owner --no-overwrite-dir --keep-directory-symlink
	cp "$1"/tests/vm/{compare,follow,write-routes} /usr/local/bin/
	systemd-sysusers 2>/dev/null
	systemd-tmpfiles --create camring.conf
	udevadm control --reload
	mkdir -p /etc/camring
	add_users
}

control() { # control NAME=VALUE[,...]
	v4l2-ctl -d "$camera" -c "$1"
}

# Settings outlive their client, so this starts from a new driver, with a still picture.
load_vivid() { # load_vivid [OPTION...]
	rmmod vivid
	modprobe vivid "$@"
	udevadm settle
	control osd_text_mode=2,show_square=1
}

unplug() { echo vivid.0 >$vivid_driver/unbind; }
plug() { echo vivid.0 >$vivid_driver/bind; }

# Saves vivid's own RGB, while nothing else uses the camera.
take_reference() { # take_reference WIDTH HEIGHT
	v4l2-ctl -d "$camera" -v "width=$1,height=$2,pixelformat=RGB3" \
		--stream-mmap --stream-count=1 --stream-to=$reference 2>/dev/null
}

camera_section() { # camera_section [KEY=VALUE...]
	printf '%s\n' '[camera cam]' "device = $camera" "$@"
}

# A small, slow camera with one stream, "front". More lines go to the stream.
small_config() {
	camera_section format=YUYV size=320x180 fps=10 "${camera_keys[@]}"
	printf '%s\n' '[stream front]' slots=32 "$@"
}

unit_property() { # unit_property NAME [UNIT]
	systemctl show --value -p "$1" "${2-camring}"
}

property_matches() { # property_matches NAME PATTERN
	[[ $(unit_property "$1") =~ $2 ]]
}

journal() {
	journalctl -q -o cat --cursor="$cursor" -u 'camring*' "$@"
}

logged() { # logged PATTERN
	grep -qE -e "$1" <(journal)
}

# Starts a reader that keeps one handle for the rest of the case. Its report is named STREAM.
follow() { # follow STREAM [USER]
	as "${2-alice}" follow "$1" "/run/tests/$1.report" &
	eventually test -e "/run/tests/$1.report"
}

seen() { # seen NAME [STREAM]
	sed -n "s/^$1=//p" "/run/tests/${2-front}.report"
}

sees() { # sees NAME OPERATOR VALUE [STREAM]
	test "$(seen "$1" "${4-front}")" "$2" "$3"
}

frames_flow() { # frames_flow [STREAM]
	eventually sees frames -ge $(($(seen frames "$@") + 5)) "$@"
	eventually sees state = streaming "$@"
}

reset() {
	systemctl stop 'camring*'
	systemctl reset-failed
	rm -rf /etc/camring/* /run/tests/*
	if [ -d $drop_ins ]; then
		rm -r $drop_ins
		systemctl daemon-reload
	fi
	[ -e $vivid_driver/vivid.0 ] || plug
}

# Each case runs in a process group of its own, which ends with it.
run_case() {
	local began=$SECONDS cursor status group camera_keys=()
	cursor=$(journalctl -q -n 0 --show-cursor | sed 's/^-- cursor: //')
	set -m
	(
		set -eE
		trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
		"$1"
	) &>/run/case.log &
	group=$!
	set +m
	wait $group
	status=$?
	kill -KILL -- -$group 2>/dev/null
	if [ $status = 0 ]; then
		echo "ok ${1#case_} ($((SECONDS - began)) s)"
		sed 's/^/    /' /run/case.log
	else
		echo "FAILED ${1#case_}"
		{
			cat /run/case.log
			find /run/tests -name '*.report' -exec paste -s {} +
			journal | tail -n 25
		} | sed 's/^/    /'
	fi
	reset
	return $status
}

# Runs the suite's functions named case_*, in the order written.
run_cases() {
	local name names ran=0 failed=0
	mapfile -t names < <(grep -oE "^case_\w*(${CASES-})\w*" "$0")
	for name in "${names[@]}"; do
		run_case "$name"
		failed=$((failed + ($? != 0))) ran=$((ran + 1))
	done
	echo "$failed of $ran cases failed"
	[ $ran != 0 ] && [ $failed = 0 ]
}
